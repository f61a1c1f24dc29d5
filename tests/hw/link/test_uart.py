from fractions import Fraction

import pytest
from amaranth.sim import Simulator

from hopfield_fpga.hw.link.uart import Uart
from hopfield_fpga.link.baud import choose_baud

MESSAGE = [0x55, 0x00, 0xFF, 0x80, 0x7F, 0xAA, 0x01, 0x80]
LEVELS = [(0x200 | byte << 1) >> bit & 1 for byte in MESSAGE for bit in range(10)]


def simulate(uart, bench):
    simulator = Simulator(uart)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("mhz", [12, 15, 25, 36, 100])
@pytest.mark.parametrize("skew", [-0.02, 0.02])
def test_it_receives_back_to_back_bytes_at_a_skewed_rate(mhz, skew):
    baud, clocks = choose_baud(mhz, 3_000_000)
    uart, period, received = Uart(clocks), mhz * 1e6 / baud * (1 + skew), []

    async def bench(ctx):
        for cycle in range(int(period * len(LEVELS))):
            ctx.set(uart.rx, LEVELS[int(cycle / period)])
            *_, done, byte = await ctx.tick().sample(uart.done, uart.incoming)
            received.extend([byte] * done)

    simulate(uart, bench)
    assert received == MESSAGE


def test_it_sends_at_a_fractional_rate_with_no_drift():
    uart, line = Uart(Fraction(67, 8)), []

    async def bench(ctx):
        ctx.set(uart.send, 1)
        for byte in [*MESSAGE, 0]:
            ctx.set(uart.outgoing, byte)
            done = False
            while not done:
                *_, done, level = await ctx.tick().sample(uart.done, uart.tx)
                line.append(level)

    simulate(uart, bench)
    assert [line[line.index(0) + int((bit + 0.5) * 67 / 8)] for bit in range(80)] == LEVELS

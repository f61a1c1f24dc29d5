from fractions import Fraction

import pytest
from link.benches import put, simulate, sink

from hopfield_fpga.hw.link.uart import Uart
from hopfield_fpga.link.baud import choose_baud

MESSAGE = [0x55, 0x00, 0xFF, 0x80, 0x7F, 0xAA, 0x01, 0x80]
LEVELS = [(0x200 | byte << 1) >> bit & 1 for byte in MESSAGE for bit in range(10)]


@pytest.mark.parametrize("mhz", [12, 15, 25, 36, 100])
@pytest.mark.parametrize("skew", [-0.02, 0.02])
def test_it_receives_back_to_back_bytes_at_a_skewed_rate(mhz, skew):
    baud, clocks = choose_baud(mhz, 3_000_000)
    uart, period, received = Uart(clocks), mhz * 1e6 / baud * (1 + skew), []

    async def bench(ctx):
        for cycle in range(int(period * len(LEVELS))):
            ctx.set(uart.rx, LEVELS[int(cycle / period)])
            await ctx.tick()

    simulate(uart, bench, sink(uart.received, received))
    assert received == MESSAGE


def test_it_sends_at_a_fractional_rate_with_no_drift_and_does_not_hear_itself():
    uart, line, received = Uart(Fraction(67, 8)), [], []

    async def watch(ctx):
        async for *_, level in ctx.tick().sample(uart.tx):
            line.append(level)

    async def bench(ctx):
        await put(ctx, uart.sent, [*MESSAGE, 0])

    simulate(uart, bench, watch, sink(uart.received, received))
    assert [line[line.index(0) + int((bit + 0.5) * 67 / 8)] for bit in range(80)] == LEVELS
    assert received == []

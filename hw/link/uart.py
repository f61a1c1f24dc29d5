"""A half-duplex 8N1 UART. The two directions share one timer and one shift register."""

from fractions import Fraction
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

STOP, IDLE, START, DATA = 0, 1, 7, 8  # data bits are steps 8 to 15, which wrap to STOP


class Uart(wiring.Component):
    """Sends `outgoing` again and again while `send` is high, and otherwise listens.

    `shifted` pulses after each data bit, whose value is then `incoming[7]` in either direction.
    `done` pulses with the eighth. `send` and `outgoing` are next read two bit times later.
    """

    def __init__(self, clocks_per_bit: Fraction) -> None:
        self.clocks_per_bit = clocks_per_bit
        super().__init__(
            {
                "rx": In(1, init=1),
                "tx": Out(1, init=1),
                "send": In(1),
                "outgoing": In(8),
                "sending": Out(1),
                "incoming": Out(8),
                "shifted": Out(1),
                "done": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        rx = Signal(init=1)
        m.submodules.synchroniser = FFSynchronizer(self.rx, rx, init=1)

        # The timer keeps its remainder, so a bit need not be a whole number of clocks.
        period, stride = self.clocks_per_bit.as_integer_ratio()
        timer = Signal(range(-stride, period - stride))
        tick = timer[-1]
        m.d.sync += timer.eq(timer + Mux(tick, period - stride, -stride))

        step = Signal(4, init=IDLE)
        byte = self.incoming
        m.d.sync += [self.shifted.eq(tick & step[3]), self.done.eq(tick & step.all())]
        with m.If(step == IDLE):
            with m.If(self.send & tick):
                m.d.sync += [step.eq(DATA), self.sending.eq(1), self.tx.eq(0)]
                m.d.sync += byte.eq(self.outgoing)
            with m.Elif(~self.send & ~rx):
                m.d.sync += [step.eq(START), self.sending.eq(0)]
                m.d.sync += timer.eq(period // 2 - 2 * stride)  # to the middle of the start bit
        with m.Elif(tick):
            m.d.sync += [step.eq(step + 1), self.tx.eq(byte[0] | ~(self.sending & step[3]))]
            with m.If(step[3]):
                m.d.sync += byte.eq(Cat(byte[1:], Mux(self.sending, byte[0], rx)))
        return m

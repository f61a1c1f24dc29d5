"""A register that the host sets, and that then falls in steps."""

from amaranth import Cat, Module, Signal, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.hw.lib.logic import named


def shifted_in(register: Value, part: Value) -> Value:
    """The next value of a register that is written in parts, highest first."""
    return Cat(part, register)[: len(register)]


class Ramp(wiring.Component):
    """A fixed-point number that falls by `step`, unless that would take it below zero.

    Members:
        load, part: `part` is shifted in at the bottom.
        fall, step: `step` is taken off.
        whole: the value without its fraction.

    Latency: one cycle. Throughput: one step a cycle.
    """

    def __init__(self, bits: int, fraction_bits: int, part_bits: int) -> None:
        self._fraction_bits = fraction_bits
        super().__init__(
            {
                "load": In(1),
                "part": In(part_bits),
                "fall": In(1),
                "step": In(bits),
                "whole": Out(bits - fraction_bits),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        value = Signal(len(self.step))
        lower = named(m, value - self.step, "lower")
        with m.If(self.load):
            m.d.sync += value.eq(shifted_in(value, self.part))
        with m.Elif(self.fall & ~lower[-1]):
            m.d.sync += value.eq(lower)
        m.d.comb += self.whole.eq(value[self._fraction_bits :])
        return m

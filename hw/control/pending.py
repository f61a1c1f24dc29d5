"""The flips of one window that have been decided and wait to be applied."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.hw.lib.logic import at_least, named, output_register

GROUP_LANES = 8


class Pending(wiring.Component):
    """A queue of flips, lowest lane first, that knows when it has come to its last.

    Counting 32 bits in one cycle would set the clock, so each group of eight keeps its own count.

    Members:
        take: drop the lowest flip, or load the next window if at most one flip is left.
        clear: drop every flip.
        next_flips, next_targets: the next window.
        flips, targets: the lanes that have still to flip, and the state that each takes.
        several: more than one flip is left.

    Latency: one cycle. Throughput: a flip a cycle, and a cycle for a window that has none.
    """

    def __init__(self, lanes: int) -> None:
        super().__init__(
            {
                "take": In(1),
                "clear": In(1),
                "next_flips": In(lanes),
                "next_targets": In(lanes),
                "flips": Out(lanes),
                "targets": Out(lanes),
                "several": Out(1),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        flips, targets = output_register(m, self.flips), output_register(m, self.targets)
        groups = [slice(low, low + GROUP_LANES) for low in range(0, len(flips), GROUP_LANES)]
        one = Signal(len(groups), reset_less=True)  # the group has at least one flip
        two = Signal(len(groups), reset_less=True)  # or at least two
        spared = named(m, Cat(one[:n].any() for n in range(len(groups))), "spared")
        m.d.comb += self.several.eq(two.any() | (one & spared).any())

        with m.If(self.clear):
            m.d.sync += [flips.eq(0), one.eq(0), two.eq(0)]
        with m.Elif(self.take):
            for n, group in enumerate(groups):
                bits, fresh = flips[group], self.next_flips[group]
                rest = bits & Cat(bits[:lane].any() for lane in range(len(bits)))
                kept, dropped = Cat(bits, one[n], two[n]), Cat(rest, two[n], at_least(3, bits))
                loaded = Cat(fresh, fresh.any(), at_least(2, fresh))
                m.d.sync += kept.eq(Mux(self.several, Mux(spared[n], kept, dropped), loaded))
        with m.If(self.take & ~self.several):
            m.d.sync += targets.eq(self.next_targets)
        return m

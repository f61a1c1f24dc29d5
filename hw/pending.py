"""The flips of one window that have been decided and wait to be applied."""

from typing import Any

from amaranth import Cat, Elaboratable, Module, Mux, Signal

from hopfield_fpga.hw.lib.logic import any_of, named

GROUP = 8


class Pending(Elaboratable):
    """`take` drops the lowest flip, or loads the `next` window if that flip is the last.

    Counting 32 bits in the same cycle would set the clock, so each byte keeps its own count.
    """

    def __init__(self, lanes: int) -> None:
        self.take = Signal()  # in
        self.clear = Signal()  # in
        self.next = Signal(2 * lanes)  # in: flips, then targets
        self.flips = Signal(lanes, reset_less=True)
        self.targets = Signal(lanes, reset_less=True)
        self.several = Signal()

    def elaborate(self, platform: Any) -> Module:
        m, lanes = Module(), len(self.flips)
        spans = [slice(low, min(low + GROUP, lanes)) for low in range(0, lanes, GROUP)]
        one, two = (Signal(len(spans), name=name, reset_less=True) for name in ("one", "two"))
        spared = named(m, Cat(one[:n].any() for n in range(len(spans))), "spared")
        m.d.comb += self.several.eq(two.any() | (one & spared).any())

        with m.If(self.clear):
            m.d.sync += [self.flips.eq(0), one.eq(0), two.eq(0)]
        with m.Elif(self.take):
            for n, span in enumerate(spans):
                bits, fresh = self.flips[span], self.next[span]
                rest = bits & Cat(bits[:lane].any() for lane in range(len(bits)))
                kept, dropped = Cat(bits, one[n], two[n]), Cat(rest, two[n], _at_least(3, bits))
                loaded = Cat(fresh, fresh.any(), _at_least(2, fresh))
                m.d.sync += kept.eq(Mux(self.several, Mux(spared[n], kept, dropped), loaded))
        with m.If(self.take & ~self.several):
            m.d.sync += self.targets.eq(self.next[lanes:])
        return m


def _at_least(count: int, bits: Any) -> Any:
    if count == 1:
        return bits.any()
    if count >= len(bits):
        return bits.all() if count == len(bits) else any_of([])
    low, high = bits[: len(bits) // 2], bits[len(bits) // 2 :]
    shared = [_at_least(n, low) & _at_least(count - n, high) for n in range(1, count)]
    return any_of([_at_least(count, low), _at_least(count, high), *shared])

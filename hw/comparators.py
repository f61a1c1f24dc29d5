"""Which neurons of the window want to flip."""

from typing import Any

from amaranth import Cat, Elaboratable, Module, Mux, Signal

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.fields import Fields
from hopfield_fpga.hw.lib.logic import add_with_carry, gated, named, register
from hopfield_fpga.hw.pipeline import Pipeline


class Comparators(Elaboratable):
    """Compares each margin s h with zero or with its threshold. Outputs are at stage `want`."""

    def __init__(
        self,
        config: CoreConfig,
        pipeline: Pipeline,
        decoder: Decoder,
        window: Fields,
        thresholds: list[Any],
    ) -> None:
        self._op, self._tie = pipeline[Timing(config).field], decoder.mode.tie
        self._window, self._thresholds = window, thresholds
        self.wants = Signal(config.window)
        self.targets = Signal(config.window, reset_less=True)  # the state that each would take
        self.in_range = Signal(config.window, reset_less=True)

    def elaborate(self, platform: Any) -> Module:
        m, op, window = Module(), self._op, self._window
        states, lanes = window.states, len(window.states)
        opposed = Cat(~pull[-1] for pull in window.pulls)
        tied = Cat(pull == Cat(s).as_signed() for pull, s in zip(window.pulls, states, strict=True))
        tied = named(m, tied, "tied")
        on_tie = gated(self._tie[1], states) | gated(self._tie[0], ~states)
        hot = op.hot if self._thresholds else 0
        cold = Mux(hot, 0, tied & on_tie | ~tied & opposed)
        differing = op.half.replicate(lanes) | window.cues ^ states
        wants = window.in_range & Mux(op.cue, differing, cold & ~window.clamped)
        wants = register(m, wants, "certain")
        if self._thresholds:
            # The carry chains end at their own registers: any logic after them would set the clock.
            slacks = map(add_with_carry, self._thresholds, window.pulls, states)
            held = register(m, Cat(slack[-1] for slack in slacks), "held")
            wants |= register(m, gated(hot, window.in_range & ~window.clamped), "exposed") & ~held
        m.d.comb += self.wants.eq(wants)
        m.d.sync += [
            self.targets.eq(Mux(op.cue, window.cues, ~states)),
            self.in_range.eq(window.in_range),
        ]
        return m

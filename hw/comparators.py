"""Which neurons of the window want to flip."""

from typing import Any

from amaranth import Cat, Elaboratable, Module, Mux, Signal

from hopfield_fpga.config import CoreConfig
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.fields import Fields
from hopfield_fpga.hw.logic import gated, named
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.timing import Timing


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
        self.wants = Signal(config.window, reset_less=True)
        self.targets = Signal(config.window, reset_less=True)  # the state that each would take
        self.in_range = Signal(config.window, reset_less=True)

    def elaborate(self, platform: Any) -> Module:
        m, op, window = Module(), self._op, self._window
        states, lanes = window.states, len(window.states)
        negative = Cat(field[-1] for field in window.fields)
        zero = named(m, Cat(field == 0 for field in window.fields), "zero")
        on_tie = gated(self._tie[1], states) | gated(self._tie[0], ~states)
        wants = zero & on_tie | ~zero & ~(negative ^ states)
        if self._thresholds:
            wants = Mux(op.hot, Cat(map(_within, states, window.fields, self._thresholds)), wants)
        differing = op.half.replicate(lanes) | window.cues ^ states
        m.d.sync += [
            self.wants.eq(window.in_range & Mux(op.cue, differing, wants & ~window.clamped)),
            self.targets.eq(Mux(op.cue, window.cues, ~states)),
            self.in_range.eq(window.in_range),
        ]
        return m


def _within(state: Any, field: Any, threshold: Any) -> Any:
    """Whether threshold - s h is not negative, in one carry chain."""
    inverted = field.as_unsigned() ^ state.replicate(len(field))
    return ~(Cat(state, threshold).as_signed() + Cat(state, inverted).as_signed())[-1]

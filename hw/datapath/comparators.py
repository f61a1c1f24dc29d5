"""Which neurons of the window want to flip."""

from amaranth import Cat, Module, Mux, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.datapath.ports import (
    has_thresholds,
    threshold_shape,
    verdict_signature,
    window_signature,
)
from hopfield_fpga.hw.host.ports import settings_signature
from hopfield_fpga.hw.lib.logic import add_with_carry, gated, named, output_register, register


class Comparators(wiring.Component):
    """A neuron wants to flip if its margin s h is negative, or is at most its threshold when hot.

    While a cue loads, those that differ from the cue want to flip.

    Members:
        settings: what a margin of zero does.
        at, window, thresholds, cues, clamped: the operation and its window, at stage `field`.
        verdict: the result, at stage `want`.

    Latency: one cycle. Throughput: a window a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "settings": In(settings_signature(config, "mode")),
                "at": In(Stages(config, "field")),
                "window": In(window_signature(config)),
                "thresholds": In(threshold_shape(config)).array(config.window),
                "cues": In(config.window),
                "clamped": In(config.window),
                "verdict": Out(verdict_signature(config)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, op, window, verdict = Module(), self.at.field, self.window, self.verdict
        hot = op.hot if has_thresholds(self._config) else 0
        cold = Mux(hot, 0, self._unstable(m)) & ~self.clamped
        # Stale sums start from outputs of zero, which differ from any cue.
        differing = op.half.replicate(len(self.cues)) | self.cues ^ window.states
        wants = register(m, window.in_range & Mux(op.cue, differing, cold), "certain")
        if has_thresholds(self._config):
            # The carry chains end at their own registers: any logic after them would set the clock.
            slacks = map(add_with_carry, self.thresholds, window.pulls, window.states)
            held = register(m, Cat(slack[-1] for slack in slacks), "held")
            wants |= register(m, gated(hot, window.in_range & ~self.clamped), "exposed") & ~held
        m.d.comb += verdict.wants.eq(wants)
        m.d.sync += [
            output_register(m, verdict.targets).eq(Mux(op.cue, self.cues, ~window.states)),
            output_register(m, verdict.in_range).eq(window.in_range),
        ]
        return m

    def _unstable(self, m: Module) -> Value:
        """The neurons whose field opposes their state, or is zero where the tie rule moves them."""
        pulls, states, tie = self.window.pulls, self.window.states, self.settings.mode.tie
        opposed = Cat(~pull[-1] for pull in pulls)
        tied = Cat(pull == state.as_signed() for pull, state in zip(pulls, states, strict=True))
        tied = named(m, tied, "tied")
        on_tie = gated(tie[1], states) | gated(tie[0], ~states)
        return tied & on_tie | ~tied & opposed

"""Which neurons of the window want to flip."""

from typing import NamedTuple

from amaranth import Cat, Module, Mux, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.floorplan import STRIP_LANES
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.datapath.ports import (
    has_thresholds,
    threshold_shape,
    verdict_signature,
    window_signature,
)
from hopfield_fpga.hw.host.ports import settings_signature
from hopfield_fpga.hw.lib.logic import (
    add_with_carry,
    fanout_copy,
    gated,
    named,
    output_register,
    register,
)


class Controls(NamedTuple):
    hot: Value
    cue: Value
    half: Value
    tie: Value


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
                "at": In(Stages(config, *["gathered"] * Timing(config).travel, "field")),
                "window": In(window_signature(config)),
                "thresholds": In(threshold_shape(config)).array(config.window),
                "cues": In(config.window),
                "clamped": In(config.window),
                "verdict": Out(verdict_signature(config)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, op, verdict = Module(), self._config, self.at.field, self.verdict
        if not Timing(config).travel:
            controls = Controls(op.hot, op.cue, op.half, self.settings.mode.tie)
            wants = self._compare(m, slice(None), controls)
        else:  # each strip has its own copy of the controls
            early = self.at.gathered
            controls, wants = (
                Controls(early.hot, early.cue, early.half, self.settings.mode.tie),
                Cat(),
            )
            for low in range(0, config.window, STRIP_LANES):
                copies = Controls(*(fanout_copy(m, each, "control", True) for each in controls))
                wants = Cat(wants, self._compare(m, slice(low, low + STRIP_LANES), copies))
        m.d.comb += verdict.wants.eq(wants)
        m.d.sync += [
            output_register(m, verdict.targets).eq(Mux(op.cue, self.cues, ~self.window.states)),
            output_register(m, verdict.in_range).eq(self.window.in_range),
        ]
        return m

    def _compare(self, m: Module, lanes: slice, controls: Controls) -> Value:
        """Which of some lanes want to flip, a cycle later."""
        window, cues, clamped = self.window, self.cues[lanes], self.clamped[lanes]
        pulls, states, in_range = window.pulls[lanes], window.states[lanes], window.in_range[lanes]
        hot = controls.hot if has_thresholds(self._config) else 0
        cold = Mux(hot, 0, _unstable(m, pulls, states, controls.tie)) & ~clamped
        # Stale sums start from outputs of zero, which differ from any cue.
        differing = controls.half.replicate(len(cues)) | cues ^ states
        wants = register(m, in_range & Mux(controls.cue, differing, cold), "certain")
        if has_thresholds(self._config):
            # The carry chains end at their own registers: any logic after them would set the clock.
            slacks = map(add_with_carry, self.thresholds[lanes], pulls, states)
            held = register(m, Cat(slack[-1] for slack in slacks), "held")
            wants |= register(m, gated(hot, in_range & ~clamped), "exposed") & ~held
        return wants


def _unstable(m: Module, pulls: list[Value], states: Value, tie: Value) -> Value:
    """The neurons whose field opposes their state, or is zero where the tie rule moves them."""
    opposed = Cat(~pull[-1] for pull in pulls)
    tied = Cat(pull == state.as_signed() for pull, state in zip(pulls, states, strict=True))
    tied = named(m, tied, "tied")
    on_tie = gated(tie[1], states) | gated(tie[0], ~states)
    return tied & on_tie | ~tied & opposed

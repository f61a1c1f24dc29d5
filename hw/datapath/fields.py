"""One window of neurons: their fields, their states, and which of them are compared."""

from amaranth import Cat, Const, Module, Mux, Value, signed
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.datapath.ports import offset_shape, window_signature
from hopfield_fpga.hw.host.ports import settings_signature
from hopfield_fpga.hw.lib.logic import (
    gated,
    lanes_from,
    lanes_to,
    named,
    output_register,
    probe,
    register,
)
from hopfield_fpga.protocol import Update


class Fields(wiring.Component):
    """Adds the offsets to the window's sums.

    They join here, and not in the accumulators, so that only one window's adders are that wide.

    Members:
        settings: whether the order is random.
        at: the operation, which says where its range of neurons begins.
        end: the last neuron of the range.
        sums, offsets, new_states, flipped: of the operation's window, at stage `gathered`.
        window: the result, at stage `field`.

    Latency: one cycle. Throughput: a window a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "settings": In(settings_signature(config, "update")),
                "at": In(Stages(config, "gathering", "gathered")),
                "end": In(range(config.neurons)),
                "sums": In(signed(config.sum_bits)).array(config.window),
                "offsets": In(offset_shape(config)).array(config.window),
                "new_states": In(config.window),
                "flipped": In(config.window),
                "window": Out(window_signature(config)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, window = Module(), self.window
        for lane, pull in enumerate(window.pulls):
            field = self.sums[lane] + self.offsets[lane]
            m.d.sync += output_register(m, pull).eq(field ^ self.new_states[lane].as_signed())
        m.d.sync += [
            output_register(m, window.states).eq(self.new_states),
            output_register(m, window.flipped).eq(self.flipped),
            output_register(m, window.in_range).eq(self._after_start(m) & self._before_end(m)),
        ]
        probe(m, window.states, "states")
        return m

    def _after_start(self, m: Module) -> Value:
        """From the operation's neuron on, or after it if it flips. In random order, it alone.

        An operation of the annealer that does not look compares none.
        """
        early = self._config.annealer  # whose cores aim at a faster clock
        op = self.at.gathering if early else self.at.gathered
        onward = named(m, lanes_from(op.lane, self._config.window), "onward")
        after = Cat(Const(0), onward[:-1])
        if self._config.annealer:
            lanes = gated(op.look | ~op.anneal, Mux(op.flip | op.again, after, onward))
        else:
            lanes = Mux(op.flip, after, onward)
        if self._config.random_order:
            lanes &= ~gated(op.sequential & self.settings.update.one_of(Update.RANDOM), after)
        return register(m, lanes, "after_start", early)

    def _before_end(self, m: Module) -> Value:
        lanes, shift, op = self._config.window, index_bits(self._config.window), self.at.gathering
        last_lanes = register(m, lanes_to(self.end[:shift], lanes), "last_lanes")
        whole = register(m, op.window_index < self.end[shift:], "whole")
        last = register(m, op.window_index == self.end[shift:], "last")
        return whole.replicate(lanes) | gated(last, last_lanes)

"""The energy monitor: each replica's energy and flip count, exact after every flip."""

from typing import Any

from amaranth import Cat, Elaboratable, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.fields import Fields
from hopfield_fpga.hw.lib.logic import Table, gated, pick, register
from hopfield_fpga.hw.pipeline import Pipeline


def monitor_signature(config: CoreConfig) -> Any:
    """One flip. The other members mean something only while `flip` is high."""
    return wiring.Signature(
        {
            "flip": Out(1),
            "loading": Out(1),  # the flip belongs to a cue
            "replica": Out(max(1, index_bits(config.replicas))),
            "neuron": Out(index_bits(config.neurons)),
            "state": Out(1),  # 1 for +1
            "field": Out(signed(config.field_bits)),  # the neuron's, after the flip
            "energy": Out(signed(config.energy_bits)),  # twice the replica's
        }
    )


class Monitor(Elaboratable):
    """Moving an output by d changes twice the energy by d (d W_jj - 2 h), with h read afterwards.

    `port` and `flips` are at stage `energy`.
    """

    def __init__(
        self, config: CoreConfig, pipeline: Pipeline, window: Fields, own: Any, port: Any
    ) -> None:
        self._config, self._pipeline, self._window, self._own = config, pipeline, window, own
        self.port = port
        self.field = Signal(signed(config.field_bits))  # the operation's own, at stage `picked`
        self.flips = Signal(config.flip_bits, reset_less=True)

    def elaborate(self, platform: Any) -> Module:
        m, config, timing = Module(), self._config, Timing(self._config)
        lanes = list(map(Cat, self._window.states, self._window.pulls))
        picked = pick(m, lanes, self._pipeline[timing.field].lane, timing.encoder)
        field, pull = self.field, picked[1:].as_signed()
        m.d.comb += field.eq(pull ^ picked[0].as_signed())

        op = self._pipeline[timing.picked - 1]
        rest = register(m, Mux(op.half, self._own + (op.up << 1), self._own + op.up << 2), "rest")
        op = self._pipeline[timing.picked]
        change = register(m, gated(op.flip, Mux(op.half, pull << 1, pull << 2) + rest), "change")

        op = self._pipeline[timing.picked + 1]
        energies = Table(m, "energies", signed(config.energy_bits), config.replicas)
        energy = Signal(signed(config.energy_bits))
        m.d.comb += energy.eq(Mux(op.clear & op.cue, 0, energies.peek(op.replica)) + change)
        energies.write(op.replica, energy)
        counts = Table(m, "flip_counts", config.flip_bits, config.replicas)
        flips = Signal(config.flip_bits)
        m.d.comb += flips.eq(Mux(op.start, 0, counts.peek(op.replica) + (op.flip & ~op.cue)))
        counts.write(op.replica, flips)
        m.d.sync += self.flips.eq(flips)

        op, port = self._pipeline[timing.energy], self.port
        m.d.comb += [
            port.flip.eq(op.flip),
            port.loading.eq(op.cue),
            port.replica.eq(op.replica),
            port.neuron.eq(op.neuron),
            port.state.eq(op.up),
            port.field.eq(register(m, field, "field", timing.energy - timing.picked)),
            port.energy.eq(register(m, energy, "energy")),
        ]
        return m

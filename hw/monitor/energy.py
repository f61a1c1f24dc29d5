"""The energy monitor: each replica's energy and count of flips, exact after every flip."""

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.floorplan import STRIP_LANES
from hopfield_fpga.hw.datapath.operation import OperationView, Stages
from hopfield_fpga.hw.datapath.ports import window_signature
from hopfield_fpga.hw.lib.logic import Table, fanout_copy, gated, output_register, pick, register
from hopfield_fpga.hw.monitor.changes import change_signature


def monitor_signature(config: CoreConfig) -> wiring.Signature:
    """One flip. Outside the core, the other members mean something only while `flip` is high."""
    pair = {"pair": Out(1), "pair_neuron": Out(index_bits(config.neurons)), "pair_state": Out(1)}
    return wiring.Signature(
        {
            "flip": Out(1),
            "loading": Out(1),  # the flip belongs to a cue
            "replica": Out(max(1, index_bits(config.replicas))),
            "neuron": Out(index_bits(config.neurons)),
            "state": Out(1),  # 1 for +1
            "field": Out(signed(config.field_bits)),  # the neuron's, after the flip
            "energy": Out(signed(config.energy_bits)),  # twice the replica's
            **(pair if config.two_flips else {}),  # a second flip, which `energy` includes
        }
    )


class Energy(wiring.Component):
    """Moving an output by d changes twice the energy by d (d W_jj - 2 h), with h read afterwards.

    Members:
        at, window: the operation, and its window at stage `field`.
        diagonal: W_jj, at stage `picking`.
        field: h of the operation's own neuron, at stage `picked`.
        annealed: what an operation of the annealer changes, at stage `picked`.
        monitor, flips: the operation, and its replica's energy and flips, at stage `energy`.

    Latency: three cycles from `window` to `monitor`, or four in a deep pipeline.
    Throughput: a flip a cycle, for the same replica or another.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        stages = ("gathered",) * Timing(config).travel + (
            "field",
            "picking",
            "picked",
            "change",
            "energy",
        )
        super().__init__(
            {
                "at": In(Stages(config, *stages)),
                "window": In(window_signature(config)),
                "diagonal": In(signed(config.weight_bits)),
                "field": Out(signed(config.field_bits)),
                "monitor": Out(monitor_signature(config)),
                "flips": Out(config.flip_bits),
                **({"annealed": In(change_signature(config))} if config.annealer else {}),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, timing = Module(), self._config, Timing(self._config)
        lanes = list(map(Cat, self.window.states, self.window.pulls))
        picked = self._pick(m, lanes)
        state, pull = picked[0], picked[1:].as_signed()
        m.d.comb += self.field.eq(pull ^ state.as_signed())

        # The pull plus the state bit is -s h, so that bit joins the diagonal's term.
        op, own = self.at.picking, self.diagonal if config.self_feedback else 0
        rest = register(m, Mux(op.half, own + (op.up << 1), own + op.up << 2), "rest")
        op = self.at.picked
        change = gated(op.flip, Mux(op.half, pull << 1, pull << 2) + rest)
        field = self.field
        if config.annealer:
            change |= self.annealed.energy
            field = Mux(op.anneal, self.annealed.field, field)
        change = register(m, change, "change")

        op = self.at.change
        energies = Table(m, "energies", signed(config.energy_bits), config.replicas)
        energy = Signal(signed(config.energy_bits))
        m.d.comb += energy.eq(Mux(op.clear & op.cue, 0, energies.peek(op.read_replica)) + change)
        energies.write(op.replica, energy)
        counts = Table(m, "flip_counts", config.flip_bits, config.replicas)
        count = Signal(config.flip_bits)
        m.d.comb += count.eq(Mux(op.start, 0, counts.peek(op.replica) + self._flips(op)))
        counts.write(op.replica, count)
        m.d.sync += output_register(m, self.flips).eq(count)

        op, monitor = self.at.energy, self.monitor
        m.d.comb += [
            monitor.flip.eq(op.flip | op.anneal & op.add if config.annealer else op.flip),
            monitor.loading.eq(op.cue),
            monitor.replica.eq(op.replica),
            monitor.neuron.eq(op.row if config.annealer else op.neuron),
            monitor.state.eq(op.up),
            monitor.field.eq(register(m, field, "late_field", timing.energy - timing.picked)),
            monitor.energy.eq(register(m, energy, "late_energy")),
        ]
        if config.two_flips:
            m.d.comb += [monitor.pair.eq(op.pair), monitor.pair_neuron.eq(op.pair_row)]
            m.d.comb += monitor.pair_state.eq(op.pair_up)
        return m

    def _pick(self, m: Module, lanes: list[Value]) -> Value:
        """The operation's own lane. A wide window has a copy of the index for each strip."""
        if not Timing(self._config).travel:
            return pick(m, lanes, self.at.field.lane, Timing(self._config).encoder)
        shift, strips = index_bits(STRIP_LANES), []
        for low in range(0, len(lanes), STRIP_LANES):
            place = fanout_copy(m, self.at.gathered.lane[:shift], "place", keep=True)
            strips.append(pick(m, lanes[low : low + STRIP_LANES], place, 1))
        return pick(m, strips, register(m, self.at.field.lane[shift:], "strip"), 1)

    def _flips(self, op: OperationView) -> Value:
        """How many the operation counts as. A cue's flips do not count."""
        if self._config.annealer:
            return Cat(op.flip & ~op.cue | op.anneal & op.add & ~op.pair, op.pair)
        return op.flip & ~op.cue

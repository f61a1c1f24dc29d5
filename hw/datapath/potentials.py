"""The continuous network's arithmetic: each neuron's potential u, and its output tanh(u / u0)."""

from amaranth import Array, Cat, Const, Module, Mux, Value, signed
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.activation import EDGE_FRACTION_BITS, LEVEL_SHIFT, RATE_BITS, level_edges
from hopfield_fpga.core.config import WORD_BITS, CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.datapath.ports import integration_signature
from hopfield_fpga.hw.host.ports import (
    decoded_signature,
    neuron_write_signature,
    settings_signature,
)
from hopfield_fpga.hw.lib.logic import Table, multiply, named, register
from hopfield_fpga.hw.lib.ramp import Ramp
from hopfield_fpga.protocol import OPERAND_BITS, Register

CHANGE_CYCLES = 3  # two in the multipliers, and one for the difference of their products
EDGE_BITS = 13


class Potentials(wiring.Component):
    """Takes one Euler step for the operation's neuron: u += drive h - leak u.

    An output moves by one level at most, so tanh takes only two comparisons: with the potentials
    at which the present level ends. The block holds the register SPREAD, which is u0.

    Members:
        decoded, settings: from the decoder.
        at: the operation as its potential is read, and as its field arrives.
        field: of the operation's neuron, at stage `picked`.
        new_potentials, new_circuits: the loader's writes.
        integration: from and to the continuous controller.
        word: the neuron's output and potential for the host, at stage `picked`.

    Latency: five cycles from `field` to `integration`. Throughput: a neuron a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "decoded": In(decoded_signature(config)),
                "settings": In(settings_signature(config, "narrowing", "tolerance")),
                "at": In(Stages(config, "potential_read", "picked")),
                "field": In(signed(config.field_bits)),
                "new_potentials": In(neuron_write_signature(config)),
                "new_circuits": In(neuron_write_signature(config)),
                "integration": Out(integration_signature(config)),
                "word": Out(WORD_BITS),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, result, op = Module(), self._config, self.integration, self.at.picked
        timing, bits = Timing(config), config.potential_bits
        latency = timing.integrated - timing.picked
        neurons = Table(m, "neuron_ram", bits + config.output_bits, config.neurons)
        circuits = Table(m, "circuit_ram", 2 * RATE_BITS, config.neurons)
        circuits.write(self.new_circuits.neuron, self.new_circuits.data, self.new_circuits.enable)
        address = self.at.potential_read.neuron
        entry = register(m, neurons.prefer_block_ram(platform).read(address), "entry")
        circuit = register(m, circuits.prefer_block_ram(platform).read(address), "circuit")
        potential, stored_level = entry[:bits].as_signed(), entry[bits:].as_signed()
        level = named(m, Mux(result.from_zero, 0, stored_level), "level")
        m.d.comb += self.word[:LEVEL_SHIFT].eq(potential)
        m.d.comb += self.word[LEVEL_SHIFT:].eq(stored_level)

        change = self._change(m, potential, drive=circuit[:RATE_BITS], leak=circuit[RATE_BITS:])
        total = named(m, register(m, potential, "old_potential", CHANGE_CYCLES) + change, "total")
        beyond = total[bits - 1 :].any() & ~total[bits - 1 :].all()
        extreme = Cat((~total[-1]).replicate(bits - 1), total[-1])
        potential = register(m, Mux(beyond, extreme, total[:bits]).as_signed(), "potential")
        rises, falls = self._compare(m, potential, level)
        drifts = register(m, register(m, abs(change), "drift") > self.settings.tolerance, "drifts")

        valid = register(m, op.integrate, "valid", latency, reset=True)
        m.d.comb += [
            result.neuron.eq(register(m, op.neuron, "neuron", latency)),
            result.moves.eq(valid & (rises | falls)),
            result.rises.eq(rises),
            result.drifts.eq(valid & drifts),
            result.last.eq(register(m, op.integrate & op.last, "last", latency, reset=True)),
        ]
        level = (register(m, level, "old_level", latency) + rises - falls)[: config.output_bits]
        loaded = self.new_potentials
        neurons.write(
            Mux(valid, result.neuron, loaded.neuron),
            Mux(valid, Cat(register(m, potential, "new_potential"), level), loaded.data[:bits]),
            valid | loaded.enable,
        )
        return m

    def _change(self, m: Module, potential: Value, drive: Value, leak: Value) -> Value:
        """Takes CHANGE_CYCLES. A field that fills its width drives u to fill its own."""
        spare = self._config.potential_bits - self._config.field_bits
        field = self.field[max(0, -spare) :].as_signed()
        pushed = multiply(m, drive, field, "pushed").shift_left(max(0, spare))
        leaked = multiply(m, leak, potential, "leaked")
        change = (pushed - leaked + 2 ** (RATE_BITS - 1)).shift_right(RATE_BITS)
        return register(m, Mux(self.integration.frozen, 0, change), "change")

    def _spread(self, m: Module) -> Value:
        narrowing = self.settings.narrowing
        m.submodules.spread = ramp = Ramp(len(narrowing), self._config.sweep_bits, OPERAND_BITS)
        m.d.comb += [
            ramp.load.eq(self.decoded.starts.one_of(Register.SPREAD)),
            ramp.part.eq(self.decoded.operand),
            ramp.fall.eq(self.integration.narrow),
            ramp.step.eq(narrowing),
        ]
        return ramp.whole

    def _compare(self, m: Module, potential: Value, level: Value) -> tuple[Value, Value]:
        """Whether the output rises, and whether it falls, a cycle after the new `potential`."""
        config, spread = self._config, self._spread(m)
        edges, codes = level_edges(config.levels), 2**config.output_bits
        above = {code % codes: edge for code, edge in enumerate(edges, -config.levels)}
        bounds = []
        for sign in (1, -1):  # tanh is odd, so the edge below a level mirrors one above
            table = [Const(above.get(sign * n % codes, 0), signed(EDGE_BITS)) for n in range(codes)]
            edge = register(m, Array(table)[level.as_unsigned()], "level_edge")
            bound = register(m, multiply(m, edge, spread, "bound"), "bound")
            free = register(m, level != sign * config.levels, "free", CHANGE_CYCLES + 1)
            bounds.append((bound.shift_right(EDGE_FRACTION_BITS), free))
        (upper, may_rise), (lower, may_fall) = bounds
        rises = register(m, may_rise & (potential > upper), "rises")
        return rises, register(m, may_fall & (potential + lower)[-1], "falls")

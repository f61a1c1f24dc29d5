"""The continuous network's arithmetic: each neuron's potential u, and its output tanh(u / u0)."""

from typing import Any

from amaranth import Array, Cat, Const, Elaboratable, Module, Mux, Signal, Value, signed

from hopfield_fpga.core.activation import EDGE_FRACTION_BITS, LEVEL_SHIFT, RATE_BITS, level_edges
from hopfield_fpga.core.config import WORD_BITS, CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.lib.logic import Table, multiply, named, register
from hopfield_fpga.hw.loader import Loader
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.protocol import Opcode, Register


class Potentials(Elaboratable):
    """u += drive h - leak u, a neuron a cycle, from stage `picked` to stage `integrated`.

    An output moves by one level at most, so tanh takes only two comparisons: with the potentials
    at which the present level ends.
    """

    def __init__(
        self, config: CoreConfig, pipeline: Pipeline, decoder: Decoder, loader: Loader, field: Any
    ) -> None:
        self._config, self._pipeline, self._decoder = config, pipeline, decoder
        self._loader, self._field = loader, field
        self.frozen = Signal()  # in: leave the potentials as they are
        self.from_zero = Signal()  # in: every output is zero, whatever is stored
        self.narrow = Signal()  # in: one step of the ramp of u0
        self.neuron = Signal(range(config.neurons))
        self.moves = Signal()
        self.rises = Signal()
        self.drifts = Signal()  # u changed by more than the tolerance
        self.last = Signal()
        self.word = Signal(WORD_BITS)  # for the host, at stage `picked`

    def elaborate(self, platform: Any) -> Module:
        m, config, decoder, loader = Module(), self._config, self._decoder, self._loader
        timing, bits = Timing(config), config.potential_bits
        depth = timing.integrated - timing.picked
        neurons = Table(m, "neurons", bits + config.output_bits, config.neurons)
        circuits = Table(m, "circuits", 2 * RATE_BITS, config.neurons)
        circuits.write(loader.neuron, loader.word, loader.stores(Opcode.CIRCUIT))
        address = self._pipeline[timing.picked - 2].neuron
        entry, circuit = (
            register(m, table.prefer_block_ram(platform).read(address), "entry")
            for table in (neurons, circuits)
        )
        potential, stored_level = entry[:bits].as_signed(), entry[bits:].as_signed()
        level = named(m, Mux(self.from_zero, 0, stored_level), "level")
        m.d.comb += self.word[:LEVEL_SHIFT].eq(potential)
        m.d.comb += self.word[LEVEL_SHIFT:].eq(stored_level)

        change = self._change(m, potential, drive=circuit[:RATE_BITS], leak=circuit[RATE_BITS:])
        total = named(m, register(m, potential, "potential", 3) + change, "total")
        beyond = total[bits - 1 :].any() & ~total[bits - 1 :].all()
        extreme = Cat((~total[-1]).replicate(bits - 1), total[-1])
        potential = register(m, Mux(beyond, extreme, total[:bits]).as_signed(), "potential")
        rises, falls = self._compare(m, potential, level)
        tolerance = decoder.registers[Register.TOLERANCE]
        drifts = register(m, register(m, abs(change), "drift") > tolerance, "drifts")

        op = self._pipeline[timing.picked]
        valid, last = (Signal(depth, name=name) for name in ("valid", "last"))
        m.d.sync += [valid.eq(Cat(op.flow, valid)), last.eq(Cat(op.flow & op.last, last))]
        m.d.comb += [
            self.neuron.eq(register(m, op.neuron, "neuron", depth)),
            self.moves.eq(valid[-1] & (rises | falls)),
            self.rises.eq(rises),
            self.drifts.eq(valid[-1] & drifts),
            self.last.eq(last[-1]),
        ]
        level = (register(m, level, "level", depth) + rises - falls)[: config.output_bits]
        neurons.write(
            Mux(valid[-1], self.neuron, loader.neuron),
            Mux(valid[-1], Cat(register(m, potential, "potential"), level), loader.word[:bits]),
            valid[-1] | loader.stores(Opcode.POTENTIALS),
        )
        return m

    def _change(self, m: Module, potential: Any, drive: Any, leak: Any) -> Any:
        """Three cycles. A field that fills its width drives u to fill its own."""
        config = self._config
        spare = config.potential_bits - config.field_bits
        field = self._field[max(0, -spare) : config.field_bits].as_signed()
        pushed = multiply(m, drive, field, "pushed").shift_left(max(0, spare))
        leaked = multiply(m, leak, potential, "leaked")
        change = (pushed - leaked + 2 ** (RATE_BITS - 1)).shift_right(RATE_BITS)
        return register(m, Mux(self.frozen, 0, change), "change")

    def _compare(self, m: Module, potential: Any, level: Any) -> tuple[Any, Any]:
        """`level` comes four cycles before `potential`, and the answers one after it."""
        config = self._config
        spread = self._decoder.ramp(m, Register.SPREAD, Register.NARROWING, self.narrow)
        edges, codes = level_edges(config.levels), 2**config.output_bits
        above = {code % codes: edge for code, edge in enumerate(edges, -config.levels)}
        bounds = []
        for sign in (1, -1):  # tanh is odd, so the edge below a level mirrors one above
            table = Array(Const(above.get(sign * n % codes, 0), signed(13)) for n in range(codes))
            edge = register(m, Value.cast(table[level.as_unsigned()]), "edge")
            bound = register(m, multiply(m, edge, spread, "bound"), "bound")
            free = register(m, level != sign * config.levels, "free", 4)
            bounds.append((bound.shift_right(EDGE_FRACTION_BITS), free))
        (upper, may_rise), (lower, may_fall) = bounds
        rises = register(m, may_rise & (potential > upper), "rises")
        return rises, register(m, may_fall & (potential + lower)[-1], "falls")

"""What an operation of the annealer does to the energy."""

import numpy as np
from amaranth import Cat, Const, Module, Mux, Value, signed
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.network import Quantised
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.datapath.ports import choice_signature
from hopfield_fpga.hw.host.ports import weight_write_signature
from hopfield_fpga.hw.lib.logic import Table, gated, pick, register


def change_signature(config: CoreConfig) -> wiring.Signature:
    return wiring.Signature(
        {
            "energy": Out(signed(config.field_bits + 5)),  # zero, unless the annealer flips
            "field": Out(signed(config.field_bits)),  # of the first neuron that flips
        }
    )


class Changes(wiring.Component):
    """Flipping neurons a and b to u_a and u_b adds -4 (u_a h_a + u_b h_b + 2 u_a u_b W_ab) to 2E.

    The operation that flips them may already be looking at the next window. So their fields are
    kept from the operation before, and W_ab comes from a copy of the squares of weights that lie
    along the diagonal. Those of `network` are held from power-up.

    Members:
        at, choice: the operation, and at stage `planned` the fields of its replica's next flips.
        loaded: the host's writes of weights.
        change: the result, at stage `picked`.

    Latency: the pipeline's, from stage `issue` to `picked`. Throughput: an operation a cycle.
    """

    def __init__(self, config: CoreConfig, network: Quantised | None = None) -> None:
        self._config, self._network = config, network
        self._side = max(config.window, config.tile_lanes)  # of a square
        stages = ("issue", "sum", "gathering", "gathered", "picking", "planned")
        super().__init__(
            {
                "at": In(Stages(config, *stages)),
                "choice": In(choice_signature(config)),
                "loaded": In(weight_write_signature(config, config.tile_lanes)),
                "change": Out(change_signature(config)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, timing, at = Module(), self._config, Timing(self._config), self.at
        bits, choice = config.field_bits, self.choice
        table = Table(m, "fields", 2 * bits, config.replicas)
        table.write(at.planned.replica, Cat(choice.field, choice.pair_field), at.planned.choose)
        fields = register(
            m, table.peek(at.sum.replica), "kept_fields", timing.gathering - timing.sum
        )
        field, pair_field = fields[:bits].as_signed(), fields[bits:].as_signed()

        op = at.gathering
        total = register(m, Mux(op.up, -field, field), "first_term")
        if config.two_flips:
            second = register(m, gated(op.pair, Mux(op.pair_up, -pair_field, pair_field)), "second")
            coupling, op = self._coupling(m), at.gathered
            between = gated(op.pair, Mux(op.up == op.pair_up, -coupling, coupling))
            total = register(m, total + second, "both_terms")
            total = register(m, total + register(m, between, "between").shift_left(1), "total")
        else:
            total = register(m, total, "total", timing.picking - timing.gathered)
        op = at.picking
        m.d.comb += [
            self.change.energy.eq(register(m, gated(op.anneal & op.add, total.shift_left(2)))),
            self.change.field.eq(
                register(m, field, "late_field", timing.picked - timing.gathering)
            ),
        ]
        return m

    def _coupling(self, m: Module) -> Value:
        """W_ab, at stage `gathered`. Its RAMs may lie far away, so there are registers to spare."""
        config, write, timing = self._config, self.loaded, Timing(self._config)
        bits, lane_bits = config.weight_bits, index_bits(config.tile_lanes)
        word_bits = index_bits(self._side) - lane_bits
        depth = config.neurons << word_bits
        table = Table(m, "squares", len(write.data), depth, self._baked())
        inside = write.word[word_bits:] == write.row[index_bits(self._side) :]
        word = Cat(write.word, Const(0, word_bits))[:word_bits]
        table.write(
            register(m, Cat(word, write.row), "write_address", 2),
            register(m, write.data, "write_data", 2),
            register(m, write.enable & inside, "write_enable", 2),
        )
        op = self.at.issue
        address = Cat(Cat(op.pair_row[lane_bits:], Const(0, word_bits))[:word_bits], op.row)
        read = table.read(register(m, address, "read_address", 2))
        read = register(m, read, "word", timing.sum - timing.issue - 3)
        weights = [read.word_select(n, bits) for n in range(config.tile_lanes)]
        weight = pick(m, weights, self.at.sum.pair_row[:lane_bits], 2)
        return register(m, weight, "coupling", timing.gathered - timing.sum - 2).as_signed()

    def _baked(self) -> list[int]:
        config, side = self._config, self._side
        if self._network is None:
            return []
        size = self._network.neurons
        weights = np.pad(self._network.weights.astype(np.int64), ((0, 0), (0, -size % side)))
        rows = np.arange(size)
        squares = weights.reshape(size, -1, side)[rows, rows // side]
        codes = squares.reshape(-1, config.tile_lanes) & 2**config.weight_bits - 1
        return (codes << config.weight_bits * np.arange(config.tile_lanes)).sum(axis=1).tolist()

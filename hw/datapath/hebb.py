"""The arithmetic of on-chip learning: a saturating Hebb step on one window of a row."""

from amaranth import Module, Mux, Signal, Value, signed
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.datapath.ports import window_signature
from hopfield_fpga.hw.host.ports import settings_signature, weight_write_signature
from hopfield_fpga.hw.lib.logic import gated, one_hot, output_register, register
from hopfield_fpga.protocol import Update


class Hebb(wiring.Component):
    """Adds rate s_i s_j to W_ij, if neuron i or neuron j is to be corrected.

    A learning operation that adds no row names the neuron i. Those after it read its row, a window
    at a time.

    Members:
        settings: the rate, and whether the weights are erased instead.
        at: the operation as its states arrive, and as its weights leave.
        sums: the window's weights, at stage `gathered`.
        window, wrong: the window's states, and its neurons to correct, at stage `field`.
        weights: writes to the weight RAM.

    Latency: four cycles from `sums` to `weights`. Throughput: a window a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "settings": In(settings_signature(config, "update", "rate")),
                "at": In(Stages(config, "field", "hebb")),
                "sums": In(signed(config.sum_bits)).array(config.window),
                "window": In(window_signature(config)),
                "wrong": In(config.window),
                "weights": Out(weight_write_signature(config, config.window)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, window, op = Module(), self._config, self.window, self.at.field
        lanes, shift, timing = config.window, index_bits(config.window), Timing(config)
        row = Signal(range(config.neurons))
        row_state = Signal()
        row_wrong = Signal()
        with m.If(op.learn & ~op.add):
            m.d.sync += [
                row.eq(op.neuron),
                row_state.eq(window.states.bit_select(op.lane, 1)),
                row_wrong.eq(self.wrong.bit_select(op.lane, 1)),
            ]

        own = gated(op.window_index == row[shift:], one_hot(row[:shift], lanes))
        moving = window.in_range & ~own & (self.wrong | row_wrong.replicate(lanes))
        moving = register(m, moving, "moving")
        falling = register(m, window.states ^ row_state.replicate(lanes), "falling")
        erased = gated(self.settings.update.one_of(Update.ERASE), window.in_range)
        erased = register(m, erased, "erased", timing.hebb - timing.field)
        rate = self.settings.rate
        negative_rate = register(m, -rate, "negative_rate")

        data = output_register(m, self.weights.data)
        for lane in range(lanes):
            step = gated(moving[lane], Mux(falling[lane], negative_rate, rate))
            weight = Mux(erased[lane], 0, self._moved(m, lane, step))
            m.d.sync += data.word_select(lane, config.weight_bits).eq(weight)

        op, row = self.at.hebb, register(m, row, "late_row", timing.hebb - timing.field)
        m.d.sync += [
            self.weights.enable.eq(op.learn & op.add),
            output_register(m, self.weights.row).eq(row),
            output_register(m, self.weights.word).eq(op.neuron[index_bits(config.tile_lanes) :]),
        ]
        return m

    def _moved(self, m: Module, lane: int, step: Value) -> Value:
        """The lane's weight plus `step`, kept to the symmetric range."""
        bits, top = self._config.weight_bits, self._config.weight_max
        weight = register(m, self.sums[lane][:bits].as_signed(), f"weight{lane}", 2)
        moved = register(m, (weight + step)[: bits + 1].as_signed(), f"moved{lane}")
        beyond = (moved[-1] != moved[-2]) | (moved[:bits] == top + 1)
        return Mux(beyond, Mux(moved[-1], -top, top), moved)

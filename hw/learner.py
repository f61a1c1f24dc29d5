"""On-chip learning: a saturating Hebb step on the rows and columns of the neurons to correct."""

from typing import Any

from amaranth import Cat, Const, Elaboratable, Module, Mux, Signal

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.comparators import Comparators
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.fields import Fields
from hopfield_fpga.hw.lib.logic import Table, gated, named, one_hot, register
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.hw.weight_ram import WeightWrite
from hopfield_fpga.protocol import Opcode, Register, Update


class Learner(Elaboratable):
    """Finds the neurons of replica 0 whose margin is too small, then rewrites every row.

    A row costs a look at its own neuron and one for each window. Adding it to empty
    accumulators brings its weights to the window, so learning needs no read port of its own.
    """

    def __init__(
        self,
        config: CoreConfig,
        pipeline: Pipeline,
        decoder: Decoder,
        window: Fields,
        comparators: Comparators,
        tick: Any,
    ) -> None:
        self._config, self._pipeline, self._timing = config, pipeline, Timing(config)
        self._decoder, self._window, self._comparators = decoder, window, comparators
        self._tick = tick if config.shifts_sums else Const(1)
        self._offer = pipeline.offer(
            "learn", "neuron", "row", "learn", "hot", "last", "add", "up", "half", "clear"
        )
        self.start = Signal()  # in, on a tick
        self.busy = Signal()
        self.learned = Signal()  # the last run found something to correct
        self.weights = WeightWrite(config, config.window, "learned")

    def elaborate(self, platform: Any) -> Module:
        m, config, decoder, tick = Module(), self._config, self._decoder, self._tick
        row, window = Signal(range(config.neurons)), Signal(range(config.window_count))
        last_window = named(m, window == decoder.last_window, "last_window")
        checked = Signal()
        with m.FSM() as fsm:
            with m.State("idle"):
                m.d.sync += [row.eq(0), window.eq(0), checked.eq(0)]
                with m.If(self.start):
                    m.next = "check"
            with m.State("check"), m.If(tick):
                m.d.sync += window.eq(window + 1)
                with m.If(last_window):
                    m.next = "wait"
            with m.State("wait"), m.If(tick & checked):
                m.next = "idle"
                with m.If(self.learned):
                    m.next = "pivot"
            with m.State("pivot"), m.If(tick):
                m.d.sync += window.eq(0)
                m.next = "row"
            with m.State("row"), m.If(tick):
                m.d.sync += window.eq(window + 1)
                with m.If(last_window):
                    m.d.sync += row.eq(row + 1)
                    m.next = "pivot"
                    with m.If(row == decoder.last_neuron):
                        m.next = "idle"
        m.d.comb += self.busy.eq(~fsm.ongoing("idle"))
        checking, pivoting, probing = map(fsm.ongoing, ("check", "pivot", "row"))
        self._offer.drive(
            m,
            named(m, tick & (checking | pivoting | probing), "offering"),
            neuron=Mux(pivoting, row, Cat(Const(0, index_bits(config.window)), window)),
            row=row,
            learn=1,
            hot=checking,
            last=last_window,
            **dict.fromkeys(("add", "up", "half", "clear"), probing),
        )

        op, comparators = self._pipeline[self._timing.want], self._comparators
        wrong = Mux(decoder.runs(Update.ERROR_DRIVEN), comparators.wants, comparators.in_range)
        wrong = named(m, wrong, "wrong")
        table = Table(m, "wrong_plane", config.window, 2 ** index_bits(config.window_count))
        table.write(op.window, wrong, op.learn & op.hot)
        with m.If(decoder.starts(Opcode.RUN)):
            m.d.sync += self.learned.eq(0)
        with m.Elif(op.learn & op.hot):
            m.d.sync += [self.learned.eq(self.learned | wrong.any()), checked.eq(op.last)]
        self._rewrite(m, table.read(self._pipeline[self._timing.field - 1].window))
        return m

    def _rewrite(self, m: Module, wrong: Any) -> None:
        config, decoder, window = self._config, self._decoder, self._window
        lanes, bits, stage = config.window, config.weight_bits, self._timing.field
        shift, op = index_bits(lanes), self._pipeline[stage]
        row, row_state, row_wrong = Signal(range(config.neurons)), Signal(), Signal()
        with m.If(op.learn & ~op.add):
            m.d.sync += [row.eq(op.neuron), row_state.eq(window.states.bit_select(op.lane, 1))]
            m.d.sync += row_wrong.eq(wrong.bit_select(op.lane, 1))

        own = gated(op.window == row[shift:], one_hot(row[:shift], lanes))
        moving = register(
            m, window.in_range & ~own & (wrong | row_wrong.replicate(lanes)), "moving"
        )
        falling = register(m, window.states ^ row_state.replicate(lanes), "falling")
        erased = register(m, gated(decoder.runs(Update.ERASE), window.in_range), "erased", 2)
        rate, top = decoder.registers[Register.RATE], config.weight_max
        negative_rate = register(m, -rate, "negative_rate")
        for lane, total in enumerate(window.sums):
            weight = register(m, total[:bits].as_signed(), "weight", 2)
            step = gated(moving[lane], Mux(falling[lane], negative_rate, rate))
            moved = register(m, (weight + step)[: bits + 1].as_signed(), "moved")
            beyond = (moved[-1] != moved[-2]) | (moved[:bits] == top + 1)
            held = Mux(beyond, Mux(moved[-1], -top, top), moved)
            m.d.sync += self.weights.data.word_select(lane, bits).eq(Mux(erased[lane], 0, held))

        op = self._pipeline[stage + 2]
        m.d.sync += [
            self.weights.enable.eq(op.learn & op.add),
            self.weights.row.eq(register(m, row, "row", 2)),
            self.weights.word.eq(op.neuron[index_bits(config.tile_lanes) :]),
        ]

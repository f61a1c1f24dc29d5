"""The controller for on-chip learning: find the neurons to correct, then rewrite every row."""

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.hw.control.ports import CONTROL
from hopfield_fpga.hw.datapath.operation import Operation, Stages, offer, read_row
from hopfield_fpga.hw.datapath.ports import verdict_signature
from hopfield_fpga.hw.host.ports import decoded_signature, settings_signature
from hopfield_fpga.hw.lib.logic import Table, named
from hopfield_fpga.protocol import LEARNING, Opcode, Update


class Learning(wiring.Component):
    """Marks the neurons of replica 0 whose margin is too small, or all of them for the Hebb rule.

    It then passes every row through the `hebb` block. A row that is added to empty accumulators
    brings its weights to the window, so learning needs no read port of its own.

    Members:
        decoded, settings, control: from the decoder and the sequencer.
        op: the operation that it offers.
        at, verdict: its operations as they come back, and whose margin is too small.
        wrong: the marked neurons of the operation's window, at stage `field`.
        learned: the last run marked a neuron.

    Latency: the rows wait until the last comparison has reached stage `want`.
    Throughput: an operation a cycle, or a slot if the sums are in a shift register. A row takes
    one for its own neuron and one for each window.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "decoded": In(decoded_signature(config)),
                "settings": In(settings_signature(config, "update", "last_neuron", "last_window")),
                "control": In(CONTROL),
                "op": Out(Operation(config)),
                "at": In(Stages(config, "gathered", "want")),
                "verdict": In(verdict_signature(config)),
                "wrong": Out(config.window),
                "learned": Out(1),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, settings = Module(), self._config, self.settings
        slot = self.control.slot if config.shifts_sums else Const(1)
        row = Signal(range(config.neurons))
        window = Signal(range(config.window_count))
        last_window = named(m, window == settings.last_window, "last_window")
        checked = Signal()
        with m.FSM() as fsm:
            with m.State("idle"):
                m.d.sync += [row.eq(0), window.eq(0), checked.eq(0)]
                with m.If(self.control.go & settings.update.one_of(*LEARNING)):
                    m.next = "check"
            with m.State("check"), m.If(slot):
                m.d.sync += window.eq(window + 1)
                with m.If(last_window):
                    m.next = "wait"
            with m.State("wait"), m.If(slot & checked):
                m.next = "idle"
                with m.If(self.learned):
                    m.next = "neuron"
            with m.State("neuron"), m.If(slot):
                m.d.sync += window.eq(0)
                m.next = "row"
            with m.State("row"), m.If(slot):
                m.d.sync += window.eq(window + 1)
                with m.If(last_window):
                    m.d.sync += row.eq(row + 1)
                    m.next = "neuron"
                    with m.If(row == settings.last_neuron):
                        m.next = "idle"
        m.d.comb += self.control.busy.eq(~fsm.ongoing("idle"))

        checking, naming, reading = map(fsm.ongoing, ("check", "neuron", "row"))
        offer(
            m,
            self.op,
            named(m, slot & (checking | naming | reading), "offering"),
            neuron=Mux(naming, row, Cat(Const(0, index_bits(config.window)), window)),
            learn=1,
            hot=checking,
            last=last_window,
            **read_row(row, reading),
        )
        self._mark(m, checked)
        return m

    def _mark(self, m: Module, checked: Signal) -> None:
        config, op, verdict = self._config, self.at.want, self.verdict
        error_driven = self.settings.update.one_of(Update.ERROR_DRIVEN)
        marks = named(m, Mux(error_driven, verdict.wants, verdict.in_range), "marks")
        table = Table(m, "mark_ram", config.window, 2 ** index_bits(config.window_count))
        table.write(op.window_index, marks, op.learn & op.hot)
        m.d.comb += self.wrong.eq(table.read(self.at.gathered.window_index))
        with m.If(self.decoded.starts.one_of(Opcode.RUN)):
            m.d.sync += self.learned.eq(0)
        with m.Elif(op.learn & op.hot):
            m.d.sync += [self.learned.eq(self.learned | marks.any()), checked.eq(op.last)]

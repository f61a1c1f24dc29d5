"""The controller for parallel and hybrid updates, which also loads cues."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.blocks import Blocks
from hopfield_fpga.hw.control.decisions import Decisions
from hopfield_fpga.hw.control.pending import Pending
from hopfield_fpga.hw.control.ports import CONTROL, SWEEP
from hopfield_fpga.hw.datapath.operation import Operation, Stages, offer
from hopfield_fpga.hw.datapath.ports import verdict_signature
from hopfield_fpga.hw.host.ports import settings_signature
from hopfield_fpga.hw.lib.logic import first_set, named, register
from hopfield_fpga.hw.lib.wires import connect_subset
from hopfield_fpga.protocol import Update


class Parallel(wiring.Component):
    """Takes one replica at a time. It compares a block's windows, and then applies all its flips.

    A load is one block, in which the neurons that differ from the cue flip. A replica whose sums
    are stale starts from empty accumulators, and adds every row once. A core without `parallel`
    keeps only the load.

    Members:
        settings, control, sweep: from the decoder, the sequencer and the sweep counter.
        load, valid_replicas: start to load the cues, of which this many have valid sums.
        op: the operation that it offers.
        at, verdict: its comparisons as they come back, and who wants to flip in their windows.
        end: the last neuron of the block, or of the network while it is idle.

    Latency: a block's flips wait until its last comparison has reached stage `decided`.
    Throughput: a comparison or a flip in each slot.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        settings = ("update", "replica", "last_neuron", "block_last")
        super().__init__(
            {
                "settings": In(settings_signature(config, *settings)),
                "control": In(CONTROL),
                "sweep": Out(SWEEP),
                "load": In(1),
                "valid_replicas": In(range(config.replicas + 1)),
                "op": Out(Operation(config)),
                "at": In(Stages(config, "field", "want", "tallied", "decided")),
                "verdict": In(verdict_signature(config)),
                "end": Out(range(config.neurons)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, settings, slot = Module(), self._config, self.settings, self.control.slot
        m.submodules.blocks = blocks = Blocks(config)
        m.submodules.decisions = decisions = Decisions(config)
        m.submodules.pending = pending = Pending(config.vector_lanes)
        shift = index_bits(config.window)
        replica = Signal(range(config.replicas))
        cursor = Signal(range(config.neurons))
        window, end_window = cursor[shift:], blocks.end[shift:]
        next_window = next_step = Cat(Const(0, shift), window + 1)
        # One queue for the flips of the widest window would set the clock, so it takes halves.
        step_shift = index_bits(config.vector_lanes)
        first_step, end_step = blocks.low[step_shift:], blocks.end[step_shift:]
        if step_shift < shift:
            next_step = Cat(Const(0, step_shift), cursor[step_shift:] + 1)
        last_replica = register(m, replica == settings.replica, "last_replica")
        recompute = Signal()  # the replica's sums are stale
        applied = Signal()  # the block's last window is pending
        advance = Signal()  # to the next window of decisions

        with m.FSM() as fsm:
            with m.State("idle"):
                m.d.sync += replica.eq(0)
                with m.If(self.load | self.control.go & settings.update.one_of(Update.BLOCKS)):
                    m.next = "block"
            with m.State("block"), m.If(slot):
                m.d.sync += cursor.eq(blocks.low)
                m.d.sync += recompute.eq(blocks.loading & (replica >= self.valid_replicas))
                m.next = "compare"
            with m.State("compare"), m.If(slot):
                m.d.sync += cursor.eq(next_window)
                with m.If(window == end_window):
                    m.next = "wait"
            with m.State("wait"), m.If(slot & decisions.complete):
                m.next = "next"
                with m.If(decisions.some):
                    m.next = "fetch"
            with m.State("fetch"):
                m.d.sync += [cursor.eq(Cat(Const(0, step_shift), first_step - 1)), applied.eq(0)]
                with m.If(slot):
                    m.next = "apply"
            with m.State("apply"), m.If(advance):
                m.d.sync += cursor.eq(next_step)
                m.d.sync += applied.eq(next_step[step_shift : len(cursor)] == end_step)
                with m.If(applied):
                    m.next = "next"
            with m.State("next"), m.If(slot):
                m.next = "block"
                with m.If(blocks.finished):
                    m.d.sync += replica.eq(replica + 1)
                    with m.If(last_replica):
                        m.next = "flush"
            with m.State("flush"), m.If(slot):  # the last flip reaches the state RAM
                m.next = "idle"

        fetching, applying = fsm.ongoing("fetch"), fsm.ongoing("apply")
        comparing = named(m, fsm.ongoing("compare") & slot, "comparing")
        connect_subset(m, settings, blocks.settings)
        connect(m, blocks.sweep, flipped(self.sweep))
        connect(m, flipped(self.at), decisions.at)
        connect(m, flipped(self.verdict), decisions.verdict)
        m.d.comb += [
            self.control.busy.eq(~fsm.ongoing("idle")),
            self.end.eq(blocks.end),
            advance.eq(slot & (fetching | applying & ~pending.several)),
            blocks.idle.eq(fsm.ongoing("idle")),
            blocks.load.eq(self.load),
            blocks.entering.eq(fsm.ongoing("block") & slot),
            blocks.flipping.eq(fsm.ongoing("wait") & slot & decisions.complete & decisions.some),
            blocks.leaving.eq(fsm.ongoing("next") & slot),
            blocks.differs.eq(decisions.differs),
            decisions.new_block.eq(blocks.entering),
            decisions.new_sweep.eq(blocks.entering & (blocks.low == 0)),
            decisions.first_window.eq(first_step),
            decisions.fetch.eq(advance),
            pending.next_flips.eq(decisions.flips),
            pending.next_targets.eq(decisions.targets),
            pending.clear.eq(fetching),
            pending.take.eq(applying & slot),
        ]

        first = named(m, comparing & ~blocks.loading & (cursor == 0), "first")
        self._offer(
            m,
            pending,
            comparing,
            cursor,
            replica=replica,
            half=recompute,
            cue=blocks.loading,
            first=first,
            start=first & ~blocks.again,
            last=window == end_window,
        )
        return m

    def _offer(
        self, m: Module, pending: Pending, comparing: Value, cursor: Value, **fields: Value
    ) -> None:
        """A comparison waits as long as the encoder takes over a flip, so the two stay in order."""
        delay = Timing(self._config).encoder
        found, lane, up = first_set(m, pending.flips, pending.targets, delay)
        flip = named(m, register(m, pending.take, "late_take", delay, reset=True) & found, "flip")
        comparing = register(m, comparing, "late_comparing", delay, reset=True)
        cursor = register(m, cursor, "late_cursor", delay)
        fields = {name: register(m, value, f"late_{name}", delay) for name, value in fields.items()}
        neuron = named(m, Mux(comparing, cursor, Cat(lane, cursor[len(lane) :])), "neuron")
        offer(
            m,
            self.op,
            named(m, comparing | flip, "offering"),
            neuron=neuron,
            row=neuron,
            add=flip,
            flip=flip,
            up=up,
            clear=flip & fields["half"] & (neuron == 0),
            parallel=comparing,
            **fields,
        )

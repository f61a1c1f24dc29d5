"""The flips that a block of neurons has decided on, before any of them is applied."""

from amaranth import Cat, Module, Signal, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.floorplan import STRIP_LANES
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.datapath.ports import verdict_signature
from hopfield_fpga.hw.host.ports import vector_steps
from hopfield_fpga.hw.lib.logic import Table, output_register, register


class Decisions(wiring.Component):
    """Stores the verdict on each window that the parallel controller compares, and reads them back.

    Members:
        at, verdict: the comparisons as they come back, and who wants to flip in their windows.
        new_block, first_window: a block begins, in this window.
        new_sweep: a sweep begins.
        complete: the block's last window has been stored.
        some: a neuron of the block wants to flip.
        differs: the flips of this sweep are not those of the sweep before.
        fetch, flips, targets: read the block's next window.

    A window of more than `vector_lanes` is read back in halves, which `first_window` then counts.

    Latency: `complete` rises after stage `decided`, and a read takes one cycle.
    Throughput: a window a cycle, in and out.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "at": In(Stages(config, "field", "want", "tallied", "decided")),
                "verdict": In(verdict_signature(config)),
                "new_block": In(1),
                "first_window": In(range(vector_steps(config))),
                "new_sweep": In(1),
                "complete": Out(1),
                "some": Out(1),
                "differs": Out(1),
                "fetch": In(1),
                "flips": Out(config.vector_lanes),
                "targets": Out(config.vector_lanes),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, op, verdict = Module(), self._config, self.at.want, self.verdict
        depth = 2 ** index_bits(config.window_count)
        table = Table(m, "decision_ram", 2 * config.window, depth).prefer_block_ram(platform)
        table.write(op.window_index, Cat(verdict.wants, verdict.targets), op.parallel)
        ahead = Signal(range(vector_steps(config)))
        if config.window == config.vector_lanes:
            m.d.comb += Cat(self.flips, self.targets).eq(table.read(ahead, self.fetch))
        else:
            word = table.peek(ahead[1:])
            for port, bits in (
                (self.flips, word[: config.window]),
                (self.targets, word[config.window :]),
            ):
                half = output_register(m, port)
                with m.If(self.fetch):
                    m.d.sync += half.eq(bits.word_select(ahead[0], len(port)))

        with m.If(self.fetch):
            m.d.sync += ahead.eq(ahead + 1)
        with m.If(self.at.tallied.parallel & self._any_wanted(m)):
            m.d.sync += self.some.eq(1)
        with m.If(self.at.decided.parallel & self.at.decided.last):
            m.d.sync += self.complete.eq(1)
        with m.If(self.new_block):
            m.d.sync += [ahead.eq(self.first_window), self.some.eq(0), self.complete.eq(0)]
        if config.parallel:
            self._compare_with_last_sweep(m, Table(m, "history", config.window, depth))
        return m

    def _any_wanted(self, m: Module) -> Value:
        """At stage `tallied`. A wide window's strips are joined only after their registers."""
        wants = self.verdict.wants
        if not Timing(self._config).travel:
            return register(m, wants.any(), "wanted")
        strips = [wants.word_select(n, STRIP_LANES) for n in range(len(wants) // STRIP_LANES)]
        return register(m, Cat(strip.any() for strip in strips), "wanted").any()

    def _compare_with_last_sweep(self, m: Module, history: Table) -> None:
        """The state of two sweeps ago returns exactly when the same neurons flip again."""
        op, wants, in_range = self.at.want, self.verdict.wants, self.verdict.in_range
        before = history.read(self.at.field.window_index)
        history.write(op.window_index, before & ~in_range | wants, op.parallel)
        unlike = register(m, before & in_range ^ wants, "unlike")
        with m.If(self.at.tallied.parallel & unlike.any()):
            m.d.sync += self.differs.eq(1)
        with m.If(self.new_sweep):
            m.d.sync += self.differs.eq(0)

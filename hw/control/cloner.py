"""Copies the annealer's best replica over its worst."""

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.ports import PAUSE
from hopfield_fpga.hw.datapath.operation import Operation, Stages, offer
from hopfield_fpga.hw.host.ports import settings_signature
from hopfield_fpga.hw.lib.logic import register
from hopfield_fpga.hw.monitor.ranking import ranks_signature


class Cloner(wiring.Component):
    """Holds the annealer between two rounds, once in CLONE_PERIOD hot sweeps of replica 0.

    An operation reads the sums, states and energy of its `source`, and writes those of its
    `replica`. So a copy takes one operation for each window, after one that lets `Best` save it.
    A last operation takes over the flips that wait, and the annealer goes on from its choice.

    Members:
        settings: the period, and the size of the network.
        at: the annealer's operations, whose sweeps it counts.
        pause, ranks: from the annealer, and from the ranking.
        op: the operation that it offers.

    Latency: the rounds stop for `settled` + `loop` + 1 cycles, and two more for each window.
    Throughput: a cloning for each sweep of replica 0, at most.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        settings = ("last_window", "clone_period", "together")
        super().__init__(
            {
                "settings": In(settings_signature(config, *settings)),
                "at": In(Stages(config, "issue")),
                "pause": In(PAUSE),
                "ranks": In(ranks_signature(config)),
                "op": Out(Operation(config)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, timing = Module(), self._config, Timing(self._config)
        pause, ranks = self.pause, self.ranks
        self._count_sweeps(m)
        waiting = Signal(range(max(timing.settled, timing.loop)))
        window = Signal(range(config.window_count))
        m.d.sync += waiting.eq(waiting - 1)
        with m.FSM() as fsm:
            with m.State("idle"), m.If(pause.hold & pause.between):
                m.d.sync += [waiting.eq(timing.settled - 1), window.eq(0)]
                m.next = "rank"
            with m.State("rank"), m.If(waiting == 0):  # the last round has left the pipeline
                m.next = "save"
                with m.If(pause.cooled):
                    m.d.sync += pause.hold.eq(0)
                    m.next = "idle"
            with m.State("save"):
                m.next = "copy"
            with m.State("copy"):
                m.d.sync += window.eq(window + 1)
                m.next = "save"
                with m.If(window == self.settings.last_window):
                    m.next = "choose"
            with m.State("choose"):
                m.d.sync += waiting.eq(timing.loop - 2)
                m.next = "plan"
            with m.State("plan"), m.If(waiting == 0):
                m.d.sync += pause.hold.eq(0)
                m.next = "idle"

        saving, copying, choosing = map(fsm.ongoing, ("save", "copy", "choose"))
        offer(
            m,
            self.op,
            saving | copying | choosing,
            replica=ranks.worst,
            source=Mux(saving, ranks.worst, ranks.best),
            neuron=Cat(Const(0, index_bits(config.window)), Mux(choosing, ranks.window, window)),
            anneal=1,
            save=saving,
            copy=copying,
            choose=choosing,
            hot=1,
            together=self.settings.together,
        )
        return m

    def _count_sweeps(self, m: Module) -> None:
        op, period = self.at.issue, self.settings.clone_period
        begun = Signal(len(period), reset_less=True)
        reached = register(m, (begun == period) & period.any(), "reached")
        with m.If(op.start):
            m.d.sync += begun.eq(0)
        with m.If(op.anneal & op.first & op.hot & (op.replica == 0)):
            m.d.sync += [begun.eq(Mux(reached, 1, begun + 1)), self.pause.hold.eq(reached)]

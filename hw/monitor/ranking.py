"""Which of the annealer's replicas is doing best, and which worst."""

from amaranth import Module, Mux, Signal, signed
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import SMOOTHING_BITS, CoreConfig
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.lib.logic import Table, gated, output_register, register


def ranks_signature(config: CoreConfig) -> wiring.Signature:
    """Of the last round. `window` is where the best replica's operation was."""
    replica = Out(range(config.replicas))
    return wiring.Signature(
        {"best": replica, "worst": replica, "window": Out(range(config.window_count))}
    )


class Ranking(wiring.Component):
    """A replica's score is its energy as each sweep begins, averaged with a falling weight.

    The scores of a round pass by in turn, so two comparators find the lowest and the highest.

    Members:
        at, new_energy: the operation, and its replica's energy at stage `energy`.
        ranks: the result.

    Latency: `ranks` counts an operation from stage `settled` on. Throughput: a score a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "at": In(Stages(config, "picked", "change", "energy", "ranked")),
                "new_energy": In(signed(config.energy_bits)),
                "ranks": Out(ranks_signature(config)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, energy = Module(), self._config, self.new_energy
        shape = signed(config.energy_bits + SMOOTHING_BITS)
        scores = Table(m, "scores", shape, config.replicas)
        old = register(m, scores.peek(self.at.picked.source), "old")
        kept = register(m, old - gated(self.at.change.first, old >> SMOOTHING_BITS), "kept")
        op, score = self.at.energy, Signal(shape, reset_less=True)
        m.d.sync += score.eq(
            Mux(op.start, energy << SMOOTHING_BITS, kept + gated(op.first, energy))
        )
        restart = register(m, op.replica == 0, "restart")

        op = self.at.ranked
        scores.write(op.replica, score, op.choose)
        lowest, highest = Signal(shape, reset_less=True), Signal(shape, reset_less=True)
        ranks = self.ranks
        best, worst, window = (
            output_register(m, p) for p in (ranks.best, ranks.worst, ranks.window)
        )
        with m.If(op.choose & (restart | (score - lowest)[-1])):
            m.d.sync += [lowest.eq(score), best.eq(op.replica), window.eq(op.window_index)]
        with m.If(op.choose & (restart | (highest - score)[-1])):
            m.d.sync += [highest.eq(score), worst.eq(op.replica)]
        return m

"""What the annealer has decided about each window."""

from amaranth import Module, Mux, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.operation import Stages, vector_depth
from hopfield_fpga.hw.datapath.ports import (
    choice_signature,
    verdict_signature,
    window_signature,
    window_write_signature,
)
from hopfield_fpga.hw.lib.logic import Table, gated, lanes_to, named, one_hot, register


class Visits(wiring.Component):
    """Keeps each replica's flips that wait, and whether each neuron flipped at its last visit.

    A look changes the stored states at once. The sums follow, as the flips get their operations.
    Loading a cue clears the memory of last visits.

    Members:
        at, window, verdict, choice: the operation, at the stages of those three.
        just_flipped: the window's neurons that flipped at their last visit, at stage `gathered`.
        waiting: the lanes that are to flip after this operation's own, at stage `want`.
        decided: the window's new states, at stage `recorded`.

    Latency: a replica's next operation sees all this. Throughput: a window a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config, self._timing = config, Timing(config)
        stages = ("visit_read", "gathering", "gathered", "field", "choice", "planned", "recorded")
        super().__init__(
            {
                "at": In(Stages(config, *stages)),
                "window": In(window_signature(config)),
                "verdict": In(verdict_signature(config)),
                "choice": In(choice_signature(config)),
                "just_flipped": Out(config.window),
                "waiting": Out(config.window),
                "decided": Out(window_write_signature(config)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, timing, at = Module(), self._config, self._timing, self.at
        queues = Table(m, "queues", config.window, config.replicas)
        memory = Table(m, "memory", config.window, vector_depth(config)).prefer_block_ram(platform)
        m.d.comb += self.waiting.eq(self.verdict.wants | self._left_over(m, queues))
        word = register(m, memory.read(at.visit_read.address), "word", 1 + timing.travel)
        m.d.comb += self.just_flipped.eq(word)

        def planned(value: Value, name: str, stage: int) -> Value:
            return register(m, value, name, timing.planned - stage)

        # Unless they go together, the neurons after the first flip have not yet had their turn.
        whole = at.choice.together | ~self.choice.found
        visited = register(m, Mux(whole, -1, lanes_to(self.choice.lane, config.window)), "visited")
        flips = named(m, planned(self.waiting, "late_waiting", timing.want) & visited, "flips")
        renewed = planned(self.verdict.in_range, "late_range", timing.want) & visited
        kept = planned(self.just_flipped, "late_word", timing.gathered) & ~renewed
        states = planned(self.window.states, "late_states", timing.field)

        op, flips = at.planned, flips[: config.window]
        new_flips = register(m, flips, "new_flips")
        new_memory = register(m, gated(op.look, kept | flips)[: config.window], "new_memory")
        new_states = register(m, states ^ flips, "new_states")

        op = at.recorded
        queues.write(op.replica, new_flips, op.choose)
        memory.write(op.address, new_memory, op.look | op.cue)
        m.d.comb += [
            self.decided.enable.eq(op.look | op.copy),
            self.decided.address.eq(op.address),
            self.decided.data.eq(new_states),
        ]
        return m

    def _left_over(self, m: Module, queues: Table) -> Value:
        """The flips of an earlier look, less this operation's own."""
        lanes, op = self._config.window, self.at.gathered
        queue = register(m, queues.peek(self.at.gathering.source), "queue")
        own = gated(op.add, one_hot(op.row[: len(op.lane)], lanes))
        if self._config.two_flips:
            own |= gated(op.pair, one_hot(op.pair_row[: len(op.lane)], lanes))
        left = register(m, queue & ~own, "left")
        op = self.at.field
        return register(m, gated(op.choose & ~op.start, left), "left_over")

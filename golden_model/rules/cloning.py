"""Cloning: now and then the annealer's worst replica becomes a copy of its best.

Replicas are ranked by a score, which is their energy averaged over the last few sweeps. The
energy of one moment would be mostly thermal noise. The copy keeps its own best state, its counts,
and its memory of which neurons have just flipped.
"""

from hopfield_fpga.core.config import SMOOTHING_BITS
from hopfield_fpga.golden_model import monitor
from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.cpu.vectors import copy
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.golden_model.rules.annealer import Annealer
from hopfield_fpga.golden_model.rules.sequential import is_hot


@compiled
def begin_score(machine: Machine, replica: int) -> None:
    own = machine.replicas[replica]
    own.score = own.energy << SMOOTHING_BITS


@compiled
def update_score(machine: Machine, replica: int) -> None:
    own = machine.replicas[replica]
    own.score += own.energy - (own.score >> SMOOTHING_BITS)


@compiled
def all_hot(machine: Machine, run: Run, rule: Annealer) -> bool:
    """Cloning stops once any replica has had its last hot sweep."""
    hot = True
    for replica in range(run.replicas):
        hot &= is_hot(machine, run, replica) and not rule.cursors[replica].closing
    return hot


@compiled
def clone(machine: Machine, run: Run, rule: Annealer) -> int:
    """Returns the replica that was replaced. Of equal scores, the first counts."""
    replicas, best, worst = machine.replicas, 0, 0
    for replica in range(run.replicas):
        best = replica if replicas[replica].score < replicas[best].score else best
        worst = replica if replicas[replica].score > replicas[worst].score else worst

    monitor.leave_best(machine, run, worst)
    copy(machine.states[worst], machine.states[best], run.neurons)
    copy(machine.sums[worst], machine.sums[best], run.neurons)
    replicas[worst].energy, replicas[worst].score = replicas[best].energy, replicas[best].score
    rule.cursors[worst].decided = rule.cursors[best].decided
    rule.cursors[worst].decided_in = rule.cursors[best].decided_in
    monitor.note_event(machine, run, worst, best, 0, 0, False)
    return worst

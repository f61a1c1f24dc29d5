"""The annealer in time. As in the sequential rule, a round gives each replica one operation.

An operation applies one or two of the flips that have been decided. If that leaves none, it also
looks at the next window. So a window in which n neurons flip together takes n rounds, or half as
many with `two_flips`, and at least one.

Cycles count from the one in which the controller starts. A slot is always one cycle.
"""

from hopfield_fpga.golden_model import monitor
from hopfield_fpga.golden_model.cpu.compiler import compiled, entry
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.golden_model.rules import annealer, cloning
from hopfield_fpga.golden_model.rules.annealer import Annealer
from hopfield_fpga.golden_model.rules.sequential import is_hot
from hopfield_fpga.golden_model.timetable import noise
from hopfield_fpga.golden_model.timetable.noise import TO_LANE, NoiseStream
from hopfield_fpga.golden_model.timetable.slots import Timetable, time_moves


@entry
def run_annealer(
    machine: Machine, run: Run, rule: Annealer, stream: NoiseStream, time: Timetable, slot: int
) -> int:
    """Runs every replica to its end from `slot`, and returns the slot by which that is done."""
    origin, round_start = slot + 1, 1  # the first round only starts the replicas
    for replica in range(run.replicas):
        monitor.begin_replica(machine, run, replica)
        cloning.begin_score(machine, replica)

    unfinished, end = run.replicas, 0
    begun = 0  # hot sweeps of replica 0 since the last cloning
    while unfinished:
        round_start += max(run.replicas, time.loop)
        if begun > rule.clone_period > 0:
            round_start, begun = _clone(machine, run, rule, stream, time, origin, round_start), 1
        for replica in range(run.replicas):
            cursor, offered = rule.cursors[replica], round_start + replica
            if cursor.finished:
                continue
            noise.renew_through(machine, stream, rule, offered + time.field - TO_LANE)
            for _ in range(annealer.apply_flips(machine, run, rule, replica)):
                time_moves(machine, time, origin + offered, 1)
            if cursor.closing:
                monitor.judge(machine, replica)
                cursor.finished, unfinished, end = True, unfinished - 1, offered + time.decided
                continue
            if not cursor.decided:
                monitor.judge(machine, replica)
                if cursor.start == 0:
                    monitor.begin_sweep(machine, run, replica, 0)
                    cloning.update_score(machine, replica)
                    begun += replica == 0 and is_hot(machine, run, replica)
                annealer.look(machine, run, rule, replica)
            _advance(machine, run, rule, stream, time, replica, offered)

    noise.renew_through(machine, stream, rule, end - 1)
    return origin + end


@compiled
def _advance(
    machine: Machine,
    run: Run,
    rule: Annealer,
    stream: NoiseStream,
    time: Timetable,
    replica: int,
    offered: int,
) -> None:
    if annealer.advance(machine, run, rule, replica):
        if is_hot(machine, run, replica):
            noise.cool_at(stream, offered + time.decided)
        annealer.end_sweep(machine, run, rule, replica)


@compiled
def _clone(
    machine: Machine,
    run: Run,
    rule: Annealer,
    stream: NoiseStream,
    time: Timetable,
    origin: int,
    cycle: int,
) -> int:
    """Takes the place of a round that was due in `cycle`. Returns when that round starts."""
    cycle += time.settled + 1  # the last round leaves the pipeline, and so is ranked
    if not cloning.all_hot(machine, run, rule):
        return cycle
    copy = cloning.clone(machine, run, rule)
    time_moves(machine, time, origin + cycle + 1, 1)
    cycle += 2 * ((run.neurons + rule.window - 1) // rule.window)  # save and copy each window
    _advance(machine, run, rule, stream, time, copy, cycle)  # one more operation plans its next
    return cycle + time.loop

"""Sequential updates in time. A round gives each replica one operation.

An operation compares one group of neurons. If one of them is to flip, the replica's next operation
adds its row, and then compares the rest of that group. So a round lasts for at least the
pipeline's loop, and a sweep takes a round for each group and one for each flip.

Cycles count from the one in which the controller starts, and the generator with it.
"""

from hopfield_fpga.golden_model import monitor
from hopfield_fpga.golden_model.cpu.compiler import compiled, entry
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.golden_model.rules import sequential
from hopfield_fpga.golden_model.rules.sequential import Sequential
from hopfield_fpga.golden_model.timetable import noise
from hopfield_fpga.golden_model.timetable.noise import NoiseStream
from hopfield_fpga.golden_model.timetable.slots import Timetable, slots, time_moves


@entry
def run_sequential(
    machine: Machine, run: Run, rule: Sequential, stream: NoiseStream, time: Timetable, slot: int
) -> int:
    """Runs every replica to its end from `slot`, and returns the slot by which that is done."""
    origin = slot * time.pace + 1  # cycle 0 here is this cycle of the run
    period = time.pace * max(run.replicas, slots(time, time.loop + time.lag))

    # The first round only starts the replicas, while the noise fills its pipeline.
    round_start = time.pace
    for replica in range(run.replicas):
        monitor.begin_replica(machine, run, replica)
        last_beat = round_start + replica * time.pace + time.lag
        _begin_sweep(machine, run, rule, stream, time, replica, last_beat)

    unfinished, end = run.replicas, 0
    while unfinished:
        round_start += period
        for replica in range(run.replicas):
            if rule.cursors[replica].finished:
                continue
            offered = round_start + replica * time.pace
            last_beat = offered + time.lag
            hot = sequential.is_hot(machine, run, replica)
            if hot:
                noise.run_through(machine, stream, last_beat + time.field)
            swept = sequential.operate(machine, run, rule, replica, stream.thresholds)
            time_moves(machine, time, origin + offered, 1)  # the flip, if there was one
            if swept:
                end = last_beat + time.decided
                if hot:
                    noise.cool_at(stream, end)
                if sequential.end_sweep(machine, run, rule, replica):
                    unfinished -= 1
                else:
                    _begin_sweep(machine, run, rule, stream, time, replica, last_beat)

    noise.run_through(machine, stream, end - 1)
    return slots(time, origin + end)


@compiled
def _begin_sweep(
    machine: Machine,
    run: Run,
    rule: Sequential,
    stream: NoiseStream,
    time: Timetable,
    replica: int,
    last_beat: int,
) -> None:
    """A random order is drawn just before the last operation's choice is known."""
    bits = 0
    if rule.order.random:
        noise.run_through(machine, stream, last_beat + time.field)
        bits = noise.bits_at(machine, stream, last_beat + time.choice - 1)
    sequential.begin_sweep(machine, run, rule, replica, bits)

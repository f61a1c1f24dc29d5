"""Parallel and hybrid updates in time, and the loading of cues. Replicas go one after another.

A block is compared a window at a time. Its flips do not depend on each other, so they then follow
one in each slot. Loading a cue takes as long as one block that covers the network.
"""

from hopfield_fpga.golden_model import monitor
from hopfield_fpga.golden_model.cpu.compiler import compiled, entry
from hopfield_fpga.golden_model.cpu.vectors import Array, count
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.golden_model.rules import cues, parallel
from hopfield_fpga.golden_model.rules.parallel import Parallel
from hopfield_fpga.golden_model.timetable.slots import Timetable, slots, time_moves


@entry
def load_cues(machine: Machine, run: Run, valid: int, moved: Array, time: Timetable) -> int:
    """Returns the slot by which it is done. Only the first `valid` replicas have valid sums."""
    slot = 1
    for replica in range(run.replicas):
        cues.load(machine, run, replica, replica >= valid, moved)
        slot = _block(machine, time, slot, moved, 0, run.neurons)
    return slot + 1  # the last flip reaches the states


@entry
def run_parallel(machine: Machine, run: Run, rule: Parallel, time: Timetable, slot: int) -> int:
    """Runs every replica to its end from `slot`, and returns the slot by which that is done."""
    slot += 1
    for replica in range(run.replicas):
        monitor.begin_replica(machine, run, replica)
        finished = False
        while not finished:
            finished = parallel.sweep(machine, run, rule, replica)
            for start in range(0, run.neurons, rule.block):
                stop = min(start + rule.block, run.neurons)
                slot = _block(machine, time, slot, rule.flipped, start, stop)
    return slot + 1


@compiled
def _block(
    machine: Machine, time: Timetable, slot: int, flipped: Array, start: int, stop: int
) -> int:
    """The slot that follows a block of neurons, given those of them that flipped."""
    slot += len(range(start & -time.window, stop, time.window))  # compare each window
    slot += slots(time, time.encoder + time.decided + time.lag + 2) + 1  # wait for the decisions
    if count(flipped, start, stop):
        slot += 2  # fetch the first window's decisions
        lanes = time.vector_lanes  # the widest window's flips are applied in two halves
        for base in range(start & -lanes, stop, lanes):
            flips = count(flipped, max(base, start), min(base + lanes, stop))
            time_moves(machine, time, slot * time.pace + time.encoder + 1, flips)
            slot += max(flips, 1)  # a window with no flip still takes a slot
    return slot + 1  # move on to the next block

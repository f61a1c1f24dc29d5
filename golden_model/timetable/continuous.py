"""The continuous network in time. A step takes a slot for each neuron, and one for each move."""

from hopfield_fpga.golden_model import monitor
from hopfield_fpga.golden_model.cpu.compiler import compiled, entry
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.golden_model.rules import continuous
from hopfield_fpga.golden_model.rules.continuous import Continuous
from hopfield_fpga.golden_model.timetable.slots import Timetable, slots, time_moves


@entry
def run_continuous(
    machine: Machine, run: Run, rule: Continuous, time: Timetable, resume: bool
) -> int:
    """Runs the circuit to its end, and returns the slot by which that is done."""
    slot = 1
    if not resume:  # the outputs start at zero, and walk to where the potentials put them
        continuous.clear_outputs(machine, run)
        for _ in range(rule.levels):
            moves = continuous.move_outputs(machine, run, rule, True)
            slot = _step(machine, run, time, slot, moves)

    monitor.begin_replica(machine, run, 0)
    finished = False
    while not finished:
        moves, finished = continuous.step(machine, run, rule)
        slot = _step(machine, run, time, slot, moves)
    return slot


@compiled
def _step(machine: Machine, run: Run, time: Timetable, slot: int, moves: int) -> int:
    """The slot that follows a step in which `moves` outputs moved."""
    slot += 1 + run.neurons  # integrate each neuron
    slot += slots(time, time.integrated + time.lag + 2)  # wait for the last one's output
    if moves:
        slot += 1  # fetch the first move
        time_moves(machine, time, slot * time.pace + 1, moves)
    return slot + moves + 1

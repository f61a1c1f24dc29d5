"""Loading a cue: each neuron moves from where it is to where the cue has it."""

from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.cpu.vectors import Array
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.golden_model.rules.network import clear, move


@compiled
def load(machine: Machine, run: Run, replica: int, stale: bool, moved: Array) -> None:
    """If the replica's sums are `stale`, every output starts from zero, which recomputes them."""
    if stale:
        clear(machine, replica)
    for neuron in range(run.neurons):
        step = machine.cues[replica, neuron] - (0 if stale else machine.states[replica, neuron])
        moved[neuron] = step != 0
        if step:
            move(machine, run, replica, neuron, step, True)

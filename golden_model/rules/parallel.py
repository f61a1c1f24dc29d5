"""Parallel and hybrid updates: the neurons of a block all decide from one state, and then flip.

A sweep takes the blocks one after another. With one block of every neuron the update is parallel.
"""

from typing import NamedTuple

from hopfield_fpga.golden_model import monitor
from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.cpu.vectors import Array, indices
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.golden_model.rules.network import cold_threshold, flip, wants_to_flip


class Parallel(NamedTuple):
    block: int  # neurons in a block
    flipped: Array  # whether each neuron flipped in the latest sweep


@compiled
def sweep(machine: Machine, run: Run, rule: Parallel, replica: int) -> bool:
    """Returns whether the replica has finished."""
    monitor.begin_sweep(machine, run, replica, 0)
    stable = True
    # The state of two sweeps ago returns exactly when the same neurons flip again.
    two_cycle = machine.replicas[replica].sweeps > 0

    for start in range(0, run.neurons, rule.block):
        stop = min(start + rule.block, run.neurons)
        for neuron in indices(start, stop):
            threshold = cold_threshold(machine, run, replica, neuron)
            wants = wants_to_flip(machine, replica, neuron, threshold)
            stable &= not wants
            two_cycle &= wants == rule.flipped[neuron]
            rule.flipped[neuron] = wants
        for neuron in indices(start, stop):
            if rule.flipped[neuron]:
                flip(machine, run, replica, neuron)

    return monitor.end_sweep(machine, run, replica, stable, two_cycle)

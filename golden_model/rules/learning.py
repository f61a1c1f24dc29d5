"""On-chip learning from a pattern x, which is replica 0's state.

    W_ij += rate x_i x_j,    for i ≠ j, if neuron i or neuron j is to be corrected

Hebb's rule corrects every neuron, and the error-driven rule only those with too small a margin.
"""

from typing import NamedTuple

from hopfield_fpga.golden_model.cpu.compiler import entry
from hopfield_fpga.golden_model.cpu.vectors import Array
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.golden_model.rules.network import wants_to_flip


class Learning(NamedTuple):
    error_driven: bool
    margin: int  # the error-driven rule corrects margins of at most this
    rate: int
    weight_max: int  # weights saturate here
    wrong: Array  # whether each neuron is to be corrected


@entry
def learn(machine: Machine, run: Run, rule: Learning) -> bool:
    """Returns whether any neuron was corrected."""
    x, wrong, any_wrong = machine.states[0], rule.wrong, False
    for i in range(run.neurons):
        wrong[i] = not rule.error_driven or wants_to_flip(machine, 0, i, rule.margin)
        any_wrong |= wrong[i]
    if not any_wrong:
        return False

    for i in range(run.neurons):
        row = machine.weights[i]
        for j in range(run.neurons):
            if i != j and (wrong[i] or wrong[j]):
                moved = row[j] + rule.rate * x[i] * x[j]
                row[j] = max(-rule.weight_max, min(rule.weight_max, moved))
    return True


def erase(machine: Machine, run: Run) -> None:
    machine.weights[: run.neurons, : run.neurons] = 0

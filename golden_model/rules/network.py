"""The network itself: a neuron's field, whether it wants to flip, and what a flip changes.

field    h_i = sum_j W_ij s_j + b_i
margin   m_i = s_i h_i, which is negative if the neuron disagrees with its field
energy   2E  = -s'Ws - 2 b's
"""

from hopfield_fpga.golden_model import monitor
from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.cpu.vectors import add_multiple, narrow
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.protocol import Tie

UP, DOWN = int(Tie.UP), int(Tie.DOWN)


@compiled
def field(machine: Machine, replica: int, neuron: int) -> int:
    return machine.sums[replica, neuron] + machine.offsets[replica, neuron]


@compiled
def wants_to_flip(machine: Machine, replica: int, neuron: int, threshold: int) -> bool:
    """Every discrete rule asks this. They differ in the threshold, and in whom they ask when."""
    margin = narrow(machine.states[replica, neuron] * field(machine, replica, neuron))
    return (margin <= narrow(threshold)) & (not machine.clamped[replica, neuron])


@compiled
def cold_threshold(machine: Machine, run: Run, replica: int, neuron: int) -> int:
    """With no noise a neuron takes the sign of its field. On a zero field, `tie` decides."""
    rising, falling = (0 if run.tie & UP else -1), (0 if run.tie & DOWN else -1)
    return narrow(falling) if machine.states[replica, neuron] > 0 else narrow(rising)


@compiled
def flip(machine: Machine, run: Run, replica: int, neuron: int) -> None:
    move(machine, run, replica, neuron, -2 * machine.states[replica, neuron], False)


@compiled
def move(machine: Machine, run: Run, replica: int, neuron: int, step: int, loading: bool) -> None:
    """Adds `step` to a neuron's output. W is symmetric, so every field moves by that row of it."""
    before = field(machine, replica, neuron)
    add_multiple(machine.sums[replica], step, machine.weights[neuron], run.neurons)
    after = field(machine, replica, neuron)  # which differs only through self-feedback
    machine.replicas[replica].energy -= step * (before + after)
    machine.states[replica, neuron] = 1 if step > 0 else -1
    monitor.note_move(machine, run, replica, neuron, step, after, loading)


@compiled
def clear(machine: Machine, replica: int) -> None:
    """Sets the sums and the energy to what they would be if every output were zero."""
    machine.replicas[replica].energy = 0
    for neuron in range(machine.sums.shape[1]):
        machine.sums[replica, neuron] = 0

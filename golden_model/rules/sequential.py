"""Sequential updates: neurons are visited one at a time, and each sees every earlier flip.

A neuron flips if its margin is at most a threshold. In a hot sweep the thresholds are noise, which
gives the Gibbs or the Metropolis rule. After that a neuron just takes the sign of its field.

A neuron that does not flip changes nothing. So a group of them can be tested at once, as long as
only the first that wants to flip does, and those after it are then tested again.
"""

from typing import NamedTuple

from hopfield_fpga.golden_model import monitor
from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.cpu.shift_register import ShiftRegister, read
from hopfield_fpga.golden_model.cpu.vectors import Array, first_match, unsigned
from hopfield_fpga.golden_model.machine import Machine, Run, record
from hopfield_fpga.golden_model.rules.network import cold_threshold, flip, wants_to_flip
from hopfield_fpga.golden_model.rules.order import Order, group

CURSOR = record(
    "group",  # how far the replica is through its sweep
    "chosen",  # the neuron of that group that is about to flip, or NONE
    "order_bits",
    "changed",  # a neuron has flipped in this sweep
    "finished",
)
NONE = -1


class Sequential(NamedTuple):
    order: Order
    cursors: Array  # a CURSOR for each replica


@compiled
def operate(
    machine: Machine, run: Run, rule: Sequential, replica: int, noise: ShiftRegister
) -> bool:
    """Flips the neuron that was chosen, and chooses the next. Returns whether the sweep has ended.

    `noise` has a threshold for each lane of the window that the present group lies in.
    """
    cursor = rule.cursors[replica]
    start, stop = group(rule.order, run.neurons, cursor.order_bits, cursor.group)
    if cursor.chosen != NONE:
        flip(machine, run, replica, unsigned(cursor.chosen))
        start, cursor.changed = cursor.chosen + 1, True

    window_start = (stop - 1) & -rule.order.window
    neuron = _first_to_flip(window_start, start, stop, machine, run, replica, noise)
    cursor.chosen = neuron if neuron < stop else NONE
    cursor.group += neuron >= stop
    return cursor.group == rule.order.groups


@compiled
def _would_flip(
    neuron: int, lane: int, machine: Machine, run: Run, replica: int, noise: ShiftRegister
) -> bool:
    if is_hot(machine, run, replica):
        return wants_to_flip(machine, replica, neuron, read(noise, lane))
    return wants_to_flip(machine, replica, neuron, cold_threshold(machine, run, replica, neuron))


_first_to_flip = first_match(_would_flip)


@compiled
def is_hot(machine: Machine, run: Run, replica: int) -> bool:
    return machine.replicas[replica].sweeps < run.hot_sweeps


@compiled
def begin_sweep(machine: Machine, run: Run, rule: Sequential, replica: int, bits: int) -> None:
    """The random `bits` pick the order, if it is a random one."""
    cursor = rule.cursors[replica]
    cursor.group, cursor.chosen, cursor.order_bits, cursor.changed = 0, NONE, bits, False
    first_neuron, _ = group(rule.order, run.neurons, bits, cursor.group)
    monitor.begin_sweep(machine, run, replica, first_neuron)


@compiled
def end_sweep(machine: Machine, run: Run, rule: Sequential, replica: int) -> bool:
    """Returns whether the replica has finished. A sweep with noise never counts as stable."""
    cursor = rule.cursors[replica]
    stable = not cursor.changed and not is_hot(machine, run, replica)
    cursor.finished = monitor.end_sweep(machine, run, replica, stable, False)
    return cursor.finished > 0

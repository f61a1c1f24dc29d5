"""Hopfield's circuit, integrated in fixed point by Euler's method. It uses replica 0.

    du/dt = (R h - u) / RC,    v = tanh(u / u0)

An output v takes whole levels, and moves towards its proper one by at most one level in a step.
"""

from typing import NamedTuple

from hopfield_fpga.core.activation import EDGE_FRACTION_BITS, RATE_BITS
from hopfield_fpga.golden_model import monitor
from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.cpu.vectors import Array
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.golden_model.rules.network import clear, field, move


class Continuous(NamedTuple):
    levels: int  # the largest output
    edges: Array  # tanh, as the values of u / u0 between each level and the next
    narrowing: int  # what u0 falls by after each hot step
    tolerance: int  # a potential that changes by at most this is at rest
    field_bits: int
    potential_bits: int
    sweep_bits: int  # the low bits of u0, in which small narrowing steps add up


@compiled
def step(machine: Machine, run: Run, rule: Continuous) -> tuple[int, bool]:
    """Returns how many outputs moved, and whether the run has finished."""
    monitor.begin_sweep(machine, run, 0, 0)
    at_rest = _integrate(machine, run, rule)
    moves = move_outputs(machine, run, rule, False)
    scalars, hot = machine.scalars[0], machine.replicas[0].sweeps < run.hot_sweeps
    if hot and scalars.spread >= rule.narrowing:
        scalars.spread -= rule.narrowing
    stable = at_rest and moves == 0 and not hot
    return moves, monitor.end_sweep(machine, run, 0, stable, False)


@compiled
def _integrate(machine: Machine, run: Run, rule: Continuous) -> bool:
    """u += drive h - leak u, for every neuron from the same outputs. Returns whether all rest."""
    top, half, at_rest = 1 << (rule.potential_bits - 1), 1 << (RATE_BITS - 1), True
    for neuron in range(run.neurons):
        own = machine.circuit[neuron]
        h = (field(machine, 0, neuron) << rule.potential_bits) >> rule.field_bits  # in u's units
        change = (own.drive * h - own.leak * own.potential + half) >> RATE_BITS
        own.potential = max(-top, min(top - 1, own.potential + change))
        at_rest &= abs(change) <= rule.tolerance
    return at_rest


@compiled
def move_outputs(machine: Machine, run: Run, rule: Continuous, loading: bool) -> int:
    """Moves each output by a level if its potential has passed an edge. Returns how many moved."""
    u0, moves = machine.scalars[0].spread >> rule.sweep_bits, 0
    for neuron in range(run.neurons):
        own = machine.circuit[neuron]
        u, above = own.potential << EDGE_FRACTION_BITS, own.level + rule.levels
        rises = own.level < rule.levels and u > u0 * rule.edges[above]
        falls = own.level > -rule.levels and u < u0 * rule.edges[above - 1]
        if rises or falls:
            direction = 1 if rises else -1
            move(machine, run, 0, neuron, direction, loading)
            own.level += direction
            moves += 1
    return moves


@compiled
def clear_outputs(machine: Machine, run: Run) -> None:
    clear(machine, 0)
    for neuron in range(run.neurons):
        machine.circuit[neuron].level = 0

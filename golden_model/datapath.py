"""The dynamics: what a field is, who wants to flip, and what a flip does."""

from typing import Any

import numpy as np

from hopfield_fpga.golden_model.machine import VECTOR, Machine, Run, compiled
from hopfield_fpga.golden_model.monitor import note_flip

Index = int | np.uint64  # an unsigned one spares Numba the test for a negative index


@compiled
def field(m: Machine, replica: int, neuron: Index) -> int:
    return m.sums[replica, neuron] + m.offsets[replica, neuron]


@compiled
def margin(m: Machine, replica: int, neuron: Index) -> int:
    return np.int32(m.states[replica, neuron] * field(m, replica, neuron))  # type: ignore[return-value]


@compiled
def wants_cold(m: Machine, run: Run, replica: int, neuron: Index) -> bool:
    flips_on_tie = run.tie >> 1 if m.states[replica, neuron] > 0 else run.tie & 1
    return wants_hot(m, replica, neuron, np.int32(flips_on_tie - 1))


@compiled
def wants_hot(m: Machine, replica: int, neuron: Index, threshold: Any) -> bool:
    return (margin(m, replica, neuron) <= threshold) & (not m.frozen[replica, neuron])


@compiled
def add_row(m: Machine, run: Run, replica: int, neuron: int, step: int) -> None:
    sums, row, factor = m.sums[replica], m.weights[neuron], np.int8(step)
    for lane in range(run.neurons + VECTOR - 1 & -VECTOR):
        sums[np.uint64(lane)] += factor * row[np.uint64(lane)]


@compiled
def move(
    m: Machine, run: Run, cycle: int, replica: int, neuron: int, step: int, cue: bool, scan: bool
) -> None:
    """Moves a neuron's output by `step`: by 2 in a flip, and by 1 from zero in a rebuild."""
    before = field(m, replica, neuron)
    add_row(m, run, replica, neuron, step)
    after = field(m, replica, neuron)
    m.replicas[replica].energy -= step * (before + after)
    note_flip(m, run, cycle, replica, neuron, step, after, cue, scan)
    m.states[replica, neuron] = 1 if step > 0 else -1

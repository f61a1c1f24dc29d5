"""The annealer: a rule that finds low energies quickly, and samples no distribution.

It sweeps the windows in order. In a hot sweep a neuron with margin m flips if

    m <= g (x - r)    if it flipped at its last visit
    m <= g (x + r)    if it did not

where x is a threshold of the plain noise, r is the inertia, and g is the scale of the neuron's
lane. The inertia discourages a neuron from flipping straight back.

With `together`, all the neurons of a window that want to flip do so, with no second look.
Otherwise, and in every cold sweep, only the first does, as in the sequential rule.

The diagonal of the weights must be zero, since the energy takes no account of it.
"""

from typing import NamedTuple, Self

import numpy as np

from hopfield_fpga.core.config import SCALE_BITS, TEMPERATURE_FRACTION_BITS, CoreConfig
from hopfield_fpga.core.noise_table import FINE_BITS
from hopfield_fpga.golden_model import monitor
from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.cpu.sparse_rows import SparseRows, add_row
from hopfield_fpga.golden_model.cpu.vectors import (
    Array,
    aligned_zeros,
    all_matches,
    first_lanes,
    has_lane,
    highest_bit,
    trailing_zeros,
    unsigned,
)
from hopfield_fpga.golden_model.machine import Machine, Run, record
from hopfield_fpga.golden_model.rules.network import cold_threshold, field, wants_to_flip
from hopfield_fpga.golden_model.rules.noise import Noise, fine_threshold
from hopfield_fpga.golden_model.rules.sequential import is_hot

CURSOR = record(
    "decided",  # a bit for each lane that is to flip and has not yet done so
    "decided_in",  # the first neuron of their window
    "window",  # the first neuron of the window that is looked at next
    "start",  # the neuron of that window to start from
    "changed",  # a flip has been decided in this sweep
    "closing",  # the last sweep is over, but for the flips that it decided
    "finished",
)
STAYED, FLIPPED = 0, 1  # what a neuron did at its last visit
WIDEST_WINDOW = 64


class Annealer(NamedTuple):
    window: int
    two_flips: bool  # in one operation
    together: bool
    clone_period: int  # in hot sweeps of replica 0. With 0 there is no cloning
    thresholds: Array  # by [STAYED or FLIPPED, lane]
    cursors: Array  # a CURSOR for each replica
    sparse: SparseRows  # of the weights, only for speed

    @classmethod
    def of(
        cls, config: CoreConfig, replicas: int, together: bool, period: int, sparse: SparseRows
    ) -> Self:
        thresholds = aligned_zeros((2, WIDEST_WINDOW), np.int32)
        cursors = np.zeros(replicas, CURSOR)
        return cls(config.window, config.two_flips, together, period, thresholds, cursors, sparse)


@compiled
def renew_thresholds(machine: Machine, rule: Annealer, noise: Noise, lane: int, bits: int) -> None:
    """Works out g (x + r) and g (x - r) for one lane, rounded down."""
    scalars, place = machine.scalars[0], unsigned(lane)
    x = fine_threshold(noise, scalars.temperature, bits) << TEMPERATURE_FRACTION_BITS - FINE_BITS
    r, g = scalars.inertia >> noise.sweep_bits, machine.scales[place]
    rule.thresholds[STAYED, place] = g * (x + r) >> SCALE_BITS + TEMPERATURE_FRACTION_BITS
    rule.thresholds[FLIPPED, place] = g * (x - r) >> SCALE_BITS + TEMPERATURE_FRACTION_BITS


@compiled
def _would_flip(
    neuron: int, lane: int, machine: Machine, run: Run, rule: Annealer, replica: int, flipped: int
) -> bool:
    if not is_hot(machine, run, replica):
        return wants_to_flip(
            machine, replica, neuron, cold_threshold(machine, run, replica, neuron)
        )
    low, high = rule.thresholds[FLIPPED, unsigned(lane)], rule.thresholds[STAYED, unsigned(lane)]
    return wants_to_flip(machine, replica, neuron, low if has_lane(flipped, lane) else high)


_wanting = all_matches(_would_flip)


@compiled
def look(machine: Machine, run: Run, rule: Annealer, replica: int) -> None:
    """Decides which neurons of the replica's next window flip."""
    cursor = rule.cursors[replica]
    window, number = cursor.window, unsigned(cursor.window >> trailing_zeros(rule.window))
    width, flipped = min(rule.window, run.neurons - window), machine.just_flipped[replica, number]
    visited = first_lanes(width) & ~first_lanes(cursor.start - window)
    lanes = visited & _wanting(window, width, machine, run, rule, replica, flipped)
    if lanes and not _together(machine, run, rule, replica):
        visited &= lanes ^ lanes - 1  # up to the lowest
        lanes &= visited
    machine.just_flipped[replica, number] = flipped & ~visited | lanes
    cursor.decided, cursor.decided_in = lanes, window
    cursor.changed |= lanes != 0


@compiled
def apply_flips(machine: Machine, run: Run, rule: Annealer, replica: int) -> int:
    """Flips the lowest of the decided lanes, and with `two_flips` the highest. Gives how many."""
    cursor = rule.cursors[replica]
    for done in range(1 + rule.two_flips):
        if not cursor.decided:
            return done
        lane = highest_bit(cursor.decided) if done else trailing_zeros(cursor.decided)
        cursor.decided ^= 1 << lane
        _flip(machine, run, rule, replica, unsigned(cursor.decided_in + lane))
    return 1 + rule.two_flips


@compiled
def _flip(machine: Machine, run: Run, rule: Annealer, replica: int, neuron: int) -> None:
    own = machine.replicas[replica]
    step, before = -2 * machine.states[replica, neuron], field(machine, replica, neuron)
    monitor.leave_best(machine, run, replica)
    machine.states[replica, neuron] += step
    add_row(machine.sums[replica], step, machine.weights, rule.sparse, neuron)
    own.energy -= 2 * step * before
    own.flips += 1
    monitor.note_event(machine, run, replica, neuron, step, before, False)


@compiled
def advance(machine: Machine, run: Run, rule: Annealer, replica: int) -> bool:
    """Says where the replica looks next. Returns whether that begins a new sweep."""
    cursor = rule.cursors[replica]
    cursor.window = cursor.decided_in
    if _together(machine, run, rule, replica):
        left = cursor.decided
        for _ in range(1 + rule.two_flips):
            left &= left - 1
        if left:  # the next operation will not finish with this window
            return False
    elif cursor.decided:
        cursor.start = cursor.window + trailing_zeros(cursor.decided) + 1
        return False
    swept = cursor.window + rule.window >= run.neurons
    cursor.window = cursor.start = 0 if swept else cursor.window + rule.window
    return swept


@compiled
def end_sweep(machine: Machine, run: Run, rule: Annealer, replica: int) -> None:
    cursor = rule.cursors[replica]
    stable = not cursor.changed and not is_hot(machine, run, replica)
    cursor.closing = monitor.end_sweep(machine, run, replica, stable, False)
    cursor.changed = False


@compiled
def _together(machine: Machine, run: Run, rule: Annealer, replica: int) -> bool:
    return rule.together and is_hot(machine, run, replica)

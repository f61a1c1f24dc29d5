"""Sequential and random-order updates. Replicas take turns; a turn is one flip or one look."""

import numpy as np

from hopfield_fpga.core.config import WORD_BITS
from hopfield_fpga.golden_model import noise
from hopfield_fpga.golden_model.datapath import move, wants_cold, wants_hot
from hopfield_fpga.golden_model.machine import Machine, Run, compiled, ticks
from hopfield_fpga.golden_model.monitor import end_sweep, note_start, note_sweep
from hopfield_fpga.protocol import Update

RANDOM = int(Update.RANDOM)


@compiled
def scan(m: Machine, run: Run, start: int) -> int:
    """Runs every replica to its end from tick `start`, and returns the tick that sees it done."""
    origin = start * run.pace + 1
    period = run.pace * max(run.active, ticks(run, run.loop + run.lag))
    noise.start_noise(m)
    for replica in range(run.active):  # an empty first round, while the noise pipeline fills
        note_start(m, run, replica)
        m.replicas[replica].done = 0
        _begin_sweep(m, run, replica, (replica + 1) * run.pace + run.lag)

    live, round_start, end = run.active, run.pace, 0
    while live:
        round_start += period
        for replica in range(run.active):
            if not m.replicas[replica].done:
                cycle = round_start + replica * run.pace
                if _turn(m, run, replica, origin + cycle, cycle + run.lag):
                    live -= 1
                    end = cycle + run.lag + run.choice + 2
    noise.run_noise_to(m, run, end)
    return ticks(run, origin + end)


@compiled
def _turn(m: Machine, run: Run, replica: int, offered: int, clock: int) -> bool:
    """Returns whether the replica has finished. `clock` is the noise's cycle at the last beat."""
    own = m.replicas[replica]
    neuron, hot = own.neuron, own.sweeps < run.hot_sweeps
    if own.first:
        own.first = 0
        note_sweep(m, run, replica, neuron)
    if own.pending:
        move(m, run, offered, replica, neuron, -2 * m.states[replica, neuron], False, True)

    base = min(neuron, run.neurons - 1) & -run.window  # a random order runs past the end
    stop = min(neuron + 1 if run.update == RANDOM else base + run.window, run.neurons)
    samples = noise.window_noise(m, run, clock + run.field) if hot else 0
    chosen = base + _first_wanting(m, run, replica, base, neuron + own.pending - base, hot, samples)

    own.pending = chosen < stop
    own.changed |= own.pending
    own.neuron = min(chosen, stop)
    swept = own.neuron == run.neurons
    if run.update == RANDOM and not own.pending:
        swept = own.count == _span(run)
        own.count += 1
        own.walk += own.stride
        own.neuron = _permuted(run, own.walk, own.key)
    if swept:
        if hot:
            noise.cool_at(m, clock + run.choice + 2)
        own.done = end_sweep(m, run, replica, hot or own.changed > 0, False)
        _begin_sweep(m, run, replica, clock)
    return own.done > 0


@compiled
def _first_wanting(
    m: Machine, run: Run, replica: int, base: int, start: int, hot: bool, samples: int
) -> int:
    """The first lane from `start` that wants to flip. With no early exit, the loop vectorises."""
    first = none = np.int32(WORD_BITS)
    for lane in range(WORD_BITS):
        neuron = np.uint64(base + lane)
        if hot:
            wants = wants_hot(m, replica, neuron, m.samples[np.uint64(samples + lane)])
        else:
            wants = wants_cold(m, run, replica, neuron)
        first = min(first, np.int32(lane) if wants & (np.int32(lane) >= np.int32(start)) else none)
    return int(first)


@compiled
def _begin_sweep(m: Machine, run: Run, replica: int, clock: int) -> None:
    own = m.replicas[replica]
    own.neuron = own.pending = own.changed = own.count = 0
    own.first = 1
    if run.update == RANDOM:
        if own.sweeps >= run.hot_sweeps:
            noise.window_noise(m, run, clock + run.field)  # keeps the look ahead short
        bits, mask = noise.generator_at(m, clock + run.choice - 1), 2**run.neuron_bits - 1
        own.walk = bits & mask
        own.stride = bits >> run.neuron_bits & mask | 1
        own.key = bits >> 2 * run.neuron_bits & mask
        own.neuron = _permuted(run, own.walk, own.key)


@compiled
def _span(run: Run) -> int:
    """The smallest all-ones number that covers every neuron."""
    span = 0
    while span < run.neurons - 1:
        span = 2 * span + 1
    return span


@compiled
def _permuted(run: Run, walk: int, key: int) -> int:
    """An odd stride visits every residue once; a Gray code and a key break up its pattern."""
    span = _span(run)
    walk &= span
    return walk ^ walk >> 1 ^ key & span

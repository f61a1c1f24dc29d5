"""The random generator, the cooling schedule and the stream of noise thresholds.

Cycles count from the start of the scan. In each one the generator steps, and its state makes
`fresh_samples` thresholds, which reach the comparators a fixed time later.
"""

import numpy as np
from numba import njit

from hopfield_fpga.core.config import TEMPERATURE_FRACTION_BITS, WORD_BITS
from hopfield_fpga.core.noise_table import (
    FRACTION_BITS,
    MANTISSA_BITS,
    NOISE_TABLE,
    SAMPLE_BITS,
    ZERO_BITS,
)
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.golden_model.machine import Array, Machine, Run, compiled

TO_PRODUCT, TO_WINDOW = Timing.NOISE_TO_PRODUCT, Timing.NOISE_TO_WINDOW
TRAILING_ZEROS = np.array([(n & -n).bit_length() - 1 for n in range(2**ZERO_BITS)], np.int8)
TRAILING_ZEROS[0] = ZERO_BITS
SHIFTS = tuple(map(np.uint64, (13, 7, 17)))  # Marsaglia's, for a 64-bit generator


def xorshift(state: np.uint64) -> np.uint64:
    state ^= state << SHIFTS[0]
    state ^= state >> SHIFTS[1]
    return state ^ state << SHIFTS[2]


_step = compiled(xorshift)


@njit(cache=True)
def draw_cue(cue: Array, state: np.uint64, window: int) -> np.uint64:
    """Each window takes the low bits of one state. Returns the state that follows."""
    for base in range(0, len(cue), window):
        for lane in range(window):
            cue[base + lane] = 1 if state >> np.uint64(lane) & np.uint64(1) else -1
        state = _step(state)
    return state


@compiled
def threshold(bits: int, temperature: int, metropolis: int) -> int:
    """A neuron flips if its margin is at most this."""
    octave = TRAILING_ZEROS[np.uint64(bits & 2**ZERO_BITS - 1)]
    index = octave << MANTISSA_BITS | bits >> ZERO_BITS & 2**MANTISSA_BITS - 1
    product = temperature * NOISE_TABLE[np.uint64(metropolis), np.uint64(index)]
    negative = bits >> SAMPLE_BITS - 1 & (metropolis ^ 1)
    return product >> FRACTION_BITS + TEMPERATURE_FRACTION_BITS ^ -negative


@compiled
def start_noise(m: Machine) -> None:
    scalars = m.scalars[0]
    scalars.noise_cycle = scalars.coolings_due = scalars.coolings_done = scalars.noise_fill = 0


@compiled
def cool_at(m: Machine, cycle: int) -> None:
    scalars = m.scalars[0]
    m.coolings[scalars.coolings_due & len(m.coolings) - 1] = cycle
    scalars.coolings_due += 1


@compiled
def run_noise_to(m: Machine, run: Run, end: int) -> None:
    """Makes the samples of every cycle before `end`."""
    scalars, samples = m.scalars[0], m.samples
    state, fill = scalars.generator, scalars.noise_fill
    for cycle in range(scalars.noise_cycle, end):
        if run.hot_sweeps:
            _cool_to(m, run, cycle + TO_PRODUCT)
            if fill + 2 * WORD_BITS > len(samples):
                for lane in range(run.window):
                    samples[lane] = samples[fill - run.window + lane]
                fill = run.window
            temperature = scalars.temperature >> run.sweep_bits
            for place in range(run.fresh_samples):
                bits = np.int64(state >> np.uint64(SAMPLE_BITS * place))
                samples[np.uint64(fill)] = threshold(int(bits), temperature, run.metropolis)
                fill += 1
        state = _step(state)
    scalars.generator, scalars.noise_fill, scalars.noise_cycle = state, fill, end


@compiled
def window_noise(m: Machine, run: Run, cycle: int) -> int:
    """Where in `samples` the thresholds begin that the comparators see in `cycle`."""
    run_noise_to(m, run, cycle - TO_WINDOW + 1)
    return m.scalars[0].noise_fill - run.window


@compiled
def generator_at(m: Machine, cycle: int) -> int:
    state = m.scalars[0].generator
    for _ in range(m.scalars[0].noise_cycle, cycle):
        state = _step(state)
    return int(np.int64(state))


@compiled
def _cool_to(m: Machine, run: Run, cycle: int) -> None:
    scalars = m.scalars[0]
    while (
        scalars.coolings_done < scalars.coolings_due
        and m.coolings[scalars.coolings_done & len(m.coolings) - 1] <= cycle
    ):
        scalars.coolings_done += 1
        if scalars.temperature >= run.cooling:
            scalars.temperature -= run.cooling

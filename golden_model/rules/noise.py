"""The random generator, and what is made from its bits: noise thresholds and random cues.

A neuron with margin m flips if m is at most a random threshold. With u uniform on (0, 1]:

    rule         threshold               so the chance of a flip is
    Metropolis   -T ln(u) / 2            min(1, exp(-2m / T))
    Gibbs        ±T ln(2 / u - 1) / 2    1 / (1 + exp(2m / T))
"""

from typing import NamedTuple

import numpy as np

from hopfield_fpga.core.config import TEMPERATURE_FRACTION_BITS
from hopfield_fpga.core.noise_table import (
    FINE_BITS,
    FRACTION_BITS,
    MANTISSA_BITS,
    NOISE_TABLE,
    SAMPLE_BITS,
    SAMPLES_PER_STATE,
    ZERO_BITS,
)
from hopfield_fpga.golden_model.cpu.compiler import compiled, entry
from hopfield_fpga.golden_model.cpu.vectors import trailing_zeros, unsigned
from hopfield_fpga.golden_model.machine import Machine


class Noise(NamedTuple):
    metropolis: int  # 1 for the Metropolis rule, and 0 for the Gibbs rule
    cooling: int
    easing: int  # what the annealer's inertia falls by, as the temperature does by `cooling`
    sweep_bits: int  # the temperature's low bits, in which small cooling steps add up


@compiled
def xorshift(state: np.uint64) -> np.uint64:
    """The next state of Marsaglia's 64-bit generator."""
    state ^= state << np.uint64(13)
    state ^= state >> np.uint64(7)
    return state ^ (state << np.uint64(17))


@compiled
def sample_bits(state: np.uint64, twin: np.uint64, sample: int) -> int:
    """Each of a cycle's samples takes bits of its own. The twin has those that do not fit."""
    if sample >= SAMPLES_PER_STATE:
        state, sample = twin, sample - SAMPLES_PER_STATE
    return int(np.int64(state >> np.uint64(SAMPLE_BITS * sample)))


@compiled
def threshold(noise: Noise, temperature: int, bits: int) -> int:
    return fine_threshold(noise, temperature, bits) >> FINE_BITS


@compiled
def fine_threshold(noise: Noise, temperature: int, bits: int) -> int:
    """The threshold that some random bits make, with a fraction of FINE_BITS."""
    octave = trailing_zeros(bits | 1 << ZERO_BITS)  # of u: each is half as likely as the last
    mantissa = (bits >> ZERO_BITS) % 2**MANTISSA_BITS
    negative = (bits >> (SAMPLE_BITS - 1)) & (1 - noise.metropolis)
    value = NOISE_TABLE[unsigned(noise.metropolis), unsigned(octave << MANTISSA_BITS | mantissa)]
    product = value * (temperature >> noise.sweep_bits)
    size = product >> (FRACTION_BITS + TEMPERATURE_FRACTION_BITS - FINE_BITS)
    return -size - 1 if negative else size  # rounded down, whichever its sign


@compiled
def cool(machine: Machine, noise: Noise) -> None:
    """All replicas share one temperature, which falls whenever any of them ends a hot sweep."""
    scalars = machine.scalars[0]
    if scalars.temperature >= noise.cooling:
        scalars.temperature -= noise.cooling
    if scalars.inertia >= noise.easing:
        scalars.inertia -= noise.easing


@entry
def draw_cue(machine: Machine, replica: int, neurons: int, lanes: int) -> None:
    """Each `lanes` neurons of the cue take the low bits of one state of the generator."""
    scalars = machine.scalars[0]
    for base in range(0, neurons, lanes):
        bits = np.int64(scalars.generator)
        for lane in range(lanes):
            machine.cues[replica, base + lane] = 1 if (bits >> lane) & 1 else -1
        scalars.generator, scalars.twin = xorshift(scalars.generator), xorshift(scalars.twin)

"""The inverse distribution functions behind the noise, as the contents of a ROM.

The ROM is indexed by a uniform number u in floating point. Its octave is the count of trailing
zeros in some random bits, and more random bits are its mantissa. So small values of u, which decide
the rare flips, are as finely spaced as large ones. docs/networks.md gives the accuracy.
"""

import numpy as np

OCTAVE_BITS = 4
MANTISSA_BITS = 5
FRACTION_BITS = 9
ENTRY_BITS = 12

# A sample takes these bits of the generator, from the bottom: zeros to count, mantissa, sign.
ZERO_BITS = 2**OCTAVE_BITS - 1
SAMPLE_BITS = ZERO_BITS + MANTISSA_BITS + 1
GENERATOR_BITS = 64
SAMPLES_PER_STATE = GENERATOR_BITS // SAMPLE_BITS
FINE_BITS = 5  # the fraction that a threshold keeps until the annealer has scaled it


def _table() -> np.ndarray:
    octave, mantissa = np.divmod(np.arange(2 ** (OCTAVE_BITS + MANTISSA_BITS)), 2**MANTISSA_BITS)
    fraction = (mantissa + 0.5) / 2**MANTISSA_BITS
    # The last octave stands for everything below it as well.
    u = np.where(octave < ZERO_BITS, (1 + fraction) / 2, fraction) / 2.0**octave
    gibbs = np.log(2 / u - 1) / 2  # one tail of the logistic; the sign bit chooses which
    metropolis = -np.log(u) / 2
    entries = np.rint(np.stack([gibbs, metropolis]) * 2**FRACTION_BITS)
    return np.minimum(entries, 2**ENTRY_BITS - 1).astype(np.int64)


# Threshold over temperature, by [metropolis, octave and mantissa].
NOISE_TABLE = _table()

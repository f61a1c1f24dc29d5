"""The continuous network's number formats, and tanh as the potentials at which a level changes."""

import numpy as np

RATE_BITS = 16  # drive and leak are fractions of this many bits
EDGE_FRACTION_BITS = 10
LEVEL_SHIFT = 26  # a reply word holds the output level above the potential


def level_edges(levels: int) -> list[int]:
    """The values of u / u0, in fixed point, at which tanh is half way between two levels.

    The outputs are the whole numbers from -`levels` to `levels`, which stand for -1 to 1.
    """
    middles = (np.arange(-levels, levels) + 0.5) / levels
    return np.rint(np.arctanh(middles) * 2**EDGE_FRACTION_BITS).astype(int).tolist()

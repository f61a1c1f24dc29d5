"""The core's random numbers, worked out from its seed with none of the model's code."""

import math


class Generator:
    """Marsaglia's xorshift, indexed by the cycle."""

    def __init__(self, state):
        self._states = [state]

    def __getitem__(self, cycle):
        while len(self._states) <= cycle:
            state = self._states[-1]
            state ^= state << 13 & 2**64 - 1
            state ^= state >> 7
            self._states.append(state ^ state << 17 & 2**64 - 1)
        return self._states[cycle]


def uniform(bits, rule):
    """The number in (0, 1) that 21 bits stand for, as coarsely as the core holds its logarithm."""
    zeros = f"{bits % 2**15:015b}"[::-1].partition("1")[0].count("0")
    mantissa = ((bits >> 15) % 32 + 0.5) / 32
    u = (1 + mantissa) / 2 ** (zeros + 1) if zeros < 15 else mantissa / 2**15
    logarithm = -math.log(u) if rule == "metropolis" else math.log(2 / u - 1)
    logarithm = round(256 * logarithm) / 256 + 1e-9  # a draw on the boundary lies just beyond it
    if rule == "metropolis":
        return math.exp(-logarithm)
    return 1 / (1 + math.exp(-logarithm if bits >> 20 & 1 else logarithm))


class Samples:
    """The first generator gives three samples in each cycle, and the second any others."""

    def __init__(self, seed):
        seed |= 1 << 87 | 1 << 111  # bit 63 is set as each part is written, and then shifts up
        self.generators = Generator(seed % 2**64), Generator(seed >> 64)

    def bits(self, cycle, sample):
        return self.generators[sample // 3][cycle] >> 21 * (sample % 3)


def draw_seed(rng):
    """For two generators, whose top bits a core sets anyway. Most cores keep the low half."""
    low, high = (2**63 + int(rng.integers(2**63)) for _ in range(2))
    return high << 64 | low

"""The rate at which a core's UART runs, given its clock and its serial bridge."""

from fractions import Fraction

from hopfield_fpga.link.frames import BAUDS
from hopfield_fpga.support.errors import InputError

BAUD_TOLERANCE = 0.003


def usable_bauds(clock_mhz: float, highest: int) -> dict[int, Fraction]:
    """The rates that this clock can receive with margin, each with its clocks to a bit."""
    usable = {}
    for baud in (baud for baud in BAUDS if baud <= min(highest, clock_mhz * 1e6)):
        exact = clock_mhz * 1e6 / baud
        near = (Fraction(round(exact * parts), parts) for parts in (2**k for k in range(9)))
        clocks = next(each for each in near if abs(each / exact - 1) <= BAUD_TOLERANCE)
        # A fractional period moves each sample by up to a clock, so it needs more of them.
        if clocks >= (4 if clocks.denominator == 1 else 8):
            usable[baud] = clocks
    return usable


def choose_baud(clock_mhz: float, highest: int) -> tuple[int, Fraction]:
    """The fastest usable rate, and its clocks to a bit."""
    if not (usable := usable_bauds(clock_mhz, highest)):
        raise InputError(f"a clock of {clock_mhz:g} MHz is too slow for the serial link")
    return max(usable.items())

"""The PLL's dividers and the UART's rate. The limits are those of icepll and ecppll."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from hopfield_fpga.link.frames import BAUDS
from hopfield_fpga.support.errors import InputError

BAUD_TOLERANCE = 0.003


class Clock(NamedTuple):
    mhz: float
    dividers: dict[str, int]  # the PLL's parameters; none if the oscillator is used as it is


def choose_clock(family: str, oscillator_mhz: float, wanted_mhz: float) -> Clock:
    """The fastest clock that does not exceed the one wanted."""
    settings = _ice40 if family == "ice40" else _ecp5
    clocks = [Clock(oscillator_mhz, {}), *settings(oscillator_mhz)]
    # Of equals, the first has the fastest phase detector and so the least jitter.
    slower = [clock for clock in clocks if clock.mhz <= wanted_mhz + 1e-6]
    if not slower:
        slowest = min(clock.mhz for clock in clocks)
        raise InputError(f"this board's slowest clock is {slowest:g} MHz, not {wanted_mhz:g}")
    return max(slower, key=lambda clock: clock.mhz)


def _ice40(oscillator: float) -> Iterator[Clock]:
    for reference, feedback, shift in product(range(1, 17), range(1, 129), range(1, 7)):
        detector, vco = oscillator / reference, oscillator * feedback / reference
        if 10 <= detector <= 133 and 533 <= vco <= 1066 and 16 <= vco / 2**shift <= 275:
            loop_filter = 1 + sum(detector >= edge for edge in (17, 26, 44, 66, 101))
            dividers = {"DIVR": reference - 1, "DIVF": feedback - 1, "DIVQ": shift}
            yield Clock(round(vco / 2**shift, 6), dividers | {"FILTER_RANGE": loop_filter})


def _ecp5(oscillator: float) -> Iterator[Clock]:
    for reference, feedback in product(range(1, 129), range(1, 81)):
        mhz = oscillator * feedback / reference
        if 3.125 <= oscillator / reference <= 400 and 10 <= mhz <= 400:
            output = round(600 / mhz)  # the middle of the VCO's 400 to 800 MHz
            dividers = {"CLKI_DIV": reference, "CLKFB_DIV": feedback, "CLKOP_DIV": output}
            yield Clock(round(mhz, 6), dividers | {"CLKOP_CPHASE": output - 1})


def choose_baud(clock_mhz: float, highest: int) -> tuple[int, Fraction]:
    """The fastest rate that this clock can receive with margin, and its clocks to a bit."""
    for baud in (baud for baud in BAUDS if baud <= highest):
        exact = clock_mhz * 1e6 / baud
        near = (Fraction(round(exact * parts), parts) for parts in (2**k for k in range(8)))
        clocks = next(each for each in near if abs(each / exact - 1) <= BAUD_TOLERANCE)
        # A fractional period moves each sample by up to a clock, so it needs more of them.
        if clocks >= (4 if clocks.denominator == 1 else 8):
            return baud, clocks
    raise InputError(f"a clock of {clock_mhz:g} MHz is too slow for the serial link")

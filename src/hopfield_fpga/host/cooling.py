"""An anneal's schedule, as the registers of one run for each straight line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hopfield_fpga.core.config import SCALE_BITS, ceil_div
from hopfield_fpga.core.network import real_array
from hopfield_fpga.support.errors import InputError, whole_number

MOST_CLONINGS = 1000
# The code of the largest scale. With a power of two, equal scales leave the noise exactly as it is.
TOP_SCALE = 2 ** (SCALE_BITS - 1)


@dataclass(frozen=True)
class Annealer:
    """What the annealer adds to the plain rule. Each default adds nothing.

    `inertia` falls along one line from its first value to its second, in the temperature's units.
    `scales` multiply the temperature and the inertia: one for each lane of the window, or for all.
    With `together`, all the neurons of a window that want to flip do so, with no second look.
    The worst replica becomes a copy of the best `clonings` times, or fewer in a short run.
    """

    inertia: Sequence[float] = (0.0, 0.0)
    scales: ArrayLike = 1.0
    together: bool = False
    clonings: int = 0

    def scale_codes(self, window: int) -> tuple[list[int], float]:
        """Each lane's code, and what the temperatures must be multiplied by to make up for it."""
        scales = real_array("scales", self.scales)
        if scales.shape not in ((), (window,)) or scales.min() < 0 or not scales.any():
            raise InputError(f"scales must be one positive number, or {window}: one for each lane")
        codes = np.rint(np.broadcast_to(scales / scales.max() * TOP_SCALE, window))
        return codes.astype(int).tolist(), float(scales.max()) * 2**SCALE_BITS / TOP_SCALE


class Line(NamedTuple):
    """Temperatures and inertias are register values, at the line's start and at its end."""

    sweeps: int
    temperatures: tuple[int, int]
    inertias: tuple[int, int]
    clonings: int

    def registers(self, replicas: int, annealer: bool) -> dict[str, int]:
        steps = max(1, replicas * (self.sweeps - 1))  # one whenever any replica ends a sweep
        (hot, cold), (heavy, light) = self.temperatures, self.inertias
        values = {"temperature": hot, "cooling": (hot - cold) // steps, "hot_sweeps": self.sweeps}
        if annealer:
            period = ceil_div(self.sweeps, self.clonings + 1) if self.clonings else 0
            values |= {"inertia": heavy, "easing": (heavy - light) // steps, "clone_period": period}
        return values


def cooling_lines(
    temperatures: Sequence[float], sweeps: int, annealer: Annealer, code: Callable[[float], int]
) -> list[Line]:
    """Shares the sweeps and the clonings among the lines. `code` gives a register's value."""
    knots = [code(value) for value in real_array("temperatures", temperatures).ravel().tolist()]
    if not knots or any(hot < cold for hot, cold in pairwise(knots)):
        raise InputError("temperatures must be a falling sequence, such as (3.0, 0.5)")
    knots = knots if len(knots) > 1 else knots * 2
    inertia = real_array("inertia", annealer.inertia)
    if inertia.shape != (2,) or not inertia[0] >= inertia[1] >= 0:
        raise InputError("inertia must be two numbers that fall to 0 or more, such as (1.5, 0)")
    inertias = [code(value) for value in np.linspace(inertia[0], inertia[1], len(knots)).tolist()]
    clonings = whole_number("clonings", annealer.clonings, 0, MOST_CLONINGS)

    def shares(total: int) -> list[int]:
        return np.diff(np.linspace(0, total, len(knots)).astype(int)).tolist()

    lines = map(Line, shares(sweeps), pairwise(knots), pairwise(inertias), shares(clonings))
    return [line for line in lines if line.sweeps] or [Line(0, (0, 0), (0, 0), 0)]

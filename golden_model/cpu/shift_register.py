"""A shift register whose values never move.

It is a circular buffer that holds each value twice, so that the lanes always lie side by side,
where a vector instruction can read them.
"""

from typing import NamedTuple, Self

import numpy as np

from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.cpu.vectors import Array, unsigned

CAPACITY = 256  # a power of two


class ShiftRegister(NamedTuple):
    length: int
    buffer: Array
    shifts: Array  # one number: how many values have gone in

    @classmethod
    def blank(cls, length: int) -> Self:
        return cls(length, np.zeros(2 * CAPACITY, np.int32), np.zeros(1, np.int64))


@compiled
def read(register: ShiftRegister, lane: int) -> int:
    """Lane 0 has the oldest value. A search may read past the last lane, and finds rubbish."""
    oldest = (register.shifts[0] - register.length) & (CAPACITY - 1)
    return register.buffer[unsigned(oldest + lane)]


@compiled
def shift_in(register: ShiftRegister, value: int) -> None:
    place = register.shifts[0] & (CAPACITY - 1)
    register.shifts[0] += 1
    register.buffer[place] = register.buffer[place + CAPACITY] = value

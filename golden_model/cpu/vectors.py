"""Arrays and loops in the shapes that the CPU's vector instructions need.

Numba tests every signed index for a negative value, which stops a loop from being vectorised.
That is why the indices here are unsigned.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

from hopfield_fpga.core.config import WORD_BITS, CoreConfig, ceil_div
from hopfield_fpga.golden_model.cpu.compiler import compiled

Array = NDArray[Any]

VECTOR = 64  # bytes in a cache line, and in the widest vector register
SEARCH_LANES = WORD_BITS  # `first_match` tests this many neurons, however narrow the window is


def padded_length(config: CoreConfig) -> int:
    """The length of a row: whole vectors, with room for a search from the last window."""
    return ceil_div(config.neurons + SEARCH_LANES - config.vector_lanes, VECTOR) * VECTOR


def narrowest_types(config: CoreConfig) -> tuple[type, type]:
    """The types for a weight and for a sum. Narrow ones put more neurons in a vector."""
    narrow = config.weight_bits <= 8 and config.sum_bits <= 16
    return (np.int8, np.int16) if narrow else (np.int16, np.int32)


def aligned_zeros(shape: tuple[int, int], dtype: type) -> Array:
    """Zeros that start on a cache line, where rows add in half the time."""
    size = shape[0] * shape[1] * np.dtype(dtype).itemsize
    memory = np.zeros(size + VECTOR, np.uint8)
    return memory[-memory.ctypes.data % VECTOR :][:size].view(dtype).reshape(shape)


@compiled
def unsigned(index: int) -> int:
    return np.uint64(index)  # type: ignore[return-value]


@compiled
def indices(start: int, stop: int) -> range:
    """`range(start, stop)`, for a loop that should be vectorised."""
    return range(unsigned(start), unsigned(stop))


@compiled
def narrow(value: int) -> int:
    """A value that fits 32 bits. Saying so doubles the neurons that one instruction compares."""
    return np.int32(value)  # type: ignore[return-value]


@compiled
def trailing_zeros(value: int) -> int:
    return numbers.trailing_zeros(value)  # type: ignore[call-arg]


@compiled
def highest_bit(value: int) -> int:
    return 63 - numbers.leading_zeros(value)  # type: ignore[call-arg]


@compiled
def add_multiple(total: Array, factor: int, row: Array, length: int) -> None:
    """`total[:length] += factor * row[:length]`, carried on into the padding to end on a vector."""
    for index in indices(0, (length + VECTOR - 1) & -VECTOR):
        total[index] += np.int8(factor) * row[index]


@compiled
def copy(target: Array, source: Array, length: int) -> None:
    for index in indices(0, length):
        target[index] = source[index]


@compiled
def count(flags: Array, start: int, stop: int) -> int:
    """How many of `flags[start:stop]` are set."""
    total = 0
    for index in indices(start, stop):
        total += flags[index]
    return total


def first_match(test: Callable[..., bool]) -> Callable[..., int]:
    """Makes a search for the first neuron that passes `test(neuron, lane, *arguments)`.

    The search is `search(window, start, stop, *arguments)`. It considers the neurons from `start`
    on, in the window that begins at neuron `window`. If none before `stop` passes, its answer is
    `stop` or more.
    """

    @compiled
    def search_half(window: int, half: int, start: int, *arguments: Any) -> int:
        first = none = narrow(SEARCH_LANES)
        for lane in range(SEARCH_LANES):  # with no early exit, a few vector instructions
            passes = test(unsigned(window + half + lane), half + lane, *arguments)
            passes &= narrow(lane) >= narrow(start - window - half)
            first = min(first, narrow(lane) if passes else none)
        return window + half + first

    @compiled
    def search(window: int, start: int, stop: int, *arguments: Any) -> int:
        found = search_half(window, 0, start, *arguments)
        if found == window + SEARCH_LANES < stop:  # a loop here would slow every narrower window
            return search_half(window, SEARCH_LANES, start, *arguments)
        return found

    return search


def all_matches(test: Callable[..., bool]) -> Callable[..., int]:
    """Makes `search(window, width, *arguments)`, which gives a bit for each lane that passes.

    `test` is as for `first_match`. The bits beyond `width` are rubbish.
    """

    @compiled
    def search(window: int, width: int, *arguments: Any) -> int:
        mask = 0
        for first in range(0, width, SEARCH_LANES):
            bits = narrow(0)
            for lane in range(SEARCH_LANES):
                passes = test(unsigned(window + first + lane), first + lane, *arguments)
                bits = narrow(bits | (narrow(1 << lane) if passes else narrow(0)))
            mask |= (bits & 2**SEARCH_LANES - 1) << first
        return mask

    return search


@compiled
def first_lanes(count: int) -> int:
    """A bit for each of the first `count` lanes."""
    return (1 << count) - 1 if count < 64 else -1


@compiled
def has_lane(lanes: int, lane: int) -> bool:
    """Bit `lane` of `lanes`, read in 32-bit halves so that a search can test 16 lanes at once."""
    half = narrow(lanes >> (lane & -SEARCH_LANES))
    return half & narrow(1 << (lane & SEARCH_LANES - 1)) != 0

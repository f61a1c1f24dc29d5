"""The counts and ids of the benchmark formats, checked before anything of their size is made."""

from collections.abc import Sequence

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs.cells import is_number, words
from hopfield_fpga.inputs.text import Text
from hopfield_fpga.optimise.instance import size_fault
from hopfield_fpga.protocol import Integers


def first_numbers(text: Text) -> int:
    """The first row that starts with numbers. Any before it are a title."""
    starts = (all(map(is_number, words(line)[:2])) for line in text.lines[:20])
    return next((row for row, numeric in enumerate(starts) if numeric), 0)


def count_at(text: Text, row: int, word: str) -> int:
    if (value := text.number(row, word)) < 0 or not value.is_integer():
        raise text.error(row, f"a count must be a whole number, not {word}")
    return int(value)


def size_at(text: Text, row: int, word: str) -> int:
    if fault := size_fault(size := count_at(text, row, word)):
        raise text.error(row, fault)
    return size


def check_count(text: Text, header: int | None, promised: int, found: int, what: str) -> None:
    if found != promised:
        cause = f"the header promises {promised:,} {what}, but there are {found:,}"
        raise text.error(header, f"{cause}: the file is cut off" if found < promised else cause)


def ids(text: Text, rows: Sequence[int], table: Floats, first: int, size: int) -> Integers:
    """Checks the ids in `table`, which count from `first`, and counts them from 0."""
    if (wrong := (table < first) | (table >= first + size) | (table != np.rint(table))).any():
        place, column = np.argwhere(wrong)[0]
        wanted = f"a whole number from {first} to {first + size - 1}"
        raise text.error(rows[place], f"id {table[place, column]:.15g} is not {wanted}")
    return table.astype(np.int64) - first

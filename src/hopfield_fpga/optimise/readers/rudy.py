"""`n m`, then m lines of `i j w` from 1: rudy and G-set, Biq Mac's sparse, and OR-Library.

Each line sets both sides of a symmetric matrix, so in x'Qx an off-diagonal entry counts twice.
"""

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.optimise.instance import Instance
from hopfield_fpga.optimise.readers.text import Text, is_numeric, summed, words
from hopfield_fpga.support.errors import whole_number


def read_rudy(text: Text, format: str = "rudy") -> Instance:
    header = text.first_numbers() or 0
    return text.instance(_matrix(text, header, len(text.lines)), format)


def read_sparse(text: Text) -> Instance:
    return read_rudy(text, "sparse")


def read_orlib(text: Text, index: int | None = None) -> Instance:
    """A count of problems, then the problems, which are to be maximised."""
    first = text.first_numbers() or 0
    if len(head := words(text.lines[first])) != 1:
        raise text.unexpected(first, "the number of problems")
    count = text.count(first, head[0])
    starts = [first + 1]
    while starts[-1] < len(text.lines):
        _, entries = _header(text, starts[-1])
        text.check_count(
            starts[-1], entries, min(entries, len(text.lines) - starts[-1] - 1), "entries"
        )
        starts.append(starts[-1] + 1 + entries)
    text.check_count(first, count, len(starts) - 1, "problems")
    if not count:
        raise text.error(first, "the file holds no problems")
    chosen = whole_number(f"{text.name}: the index", 1 if index is None else index, 1, count)
    if count > 1:
        text.notes.append(f"problem {chosen} of {count}; --index chooses another")
    return text.instance(_matrix(text, *starts[chosen - 1 : chosen + 1]), "orlib", maximize=True)


def _header(text: Text, row: int) -> tuple[int, int]:
    head = words(text.lines[row])
    if len(head) < 2 or not is_numeric(head[:2]):
        raise text.unexpected(row, "the numbers of variables and of entries")
    return text.size(row, head[0]), text.count(row, head[1])


def _matrix(text: Text, header: int, end: int) -> Floats:
    size, entries = _header(text, header)
    rows = range(header + 1, end)
    weighted = not rows or len(words(text.lines[rows[0]])) != 2
    table = text.table(rows, 2 + weighted)
    text.check_count(header, entries, len(rows), "entries")
    values = table[:, 2] if weighted else np.ones(len(rows))
    return summed(size, text.ids(rows, table[:, :2], 1, size), values, mirror=True)

"""Telling a file's format from its content."""

import numpy as np

from hopfield_fpga.optimise.readers.dimacs import PROBLEM_LINE
from hopfield_fpga.optimise.readers.matrix_market import BANNER
from hopfield_fpga.optimise.readers.tables import Table
from hopfield_fpga.optimise.readers.text import Text, as_number, is_numeric, words
from hopfield_fpga.optimise.readers.tsplib import KEYWORD

MOST_PREAMBLE_LINES = 1000


def detect_format(text: Text, kind: str) -> str:
    if BANNER.search(text.content, 0, 10_000):
        return "mtx"
    for line in text.lines[:MOST_PREAMBLE_LINES]:
        if (match := PROBLEM_LINE.match(line)) and len(words(line)) > 3:
            return "qbsolv" if match[1].lower() == "qubo" else "dimacs"
        if (match := KEYWORD.match(line)) and match[1].upper().startswith(("DIM", "EDGE_", "NODE")):
            return "tsplib"
    table = Table(text)
    if not table.columns and _has_counts(text, kind):
        first = words(text.lines[text.first_numbers() or 0])
        return "orlib" if len(first) == 1 else "sparse" if kind == "qubo" else "rudy"
    return _table_format(table, kind)


def _has_counts(text: Text, kind: str) -> bool:
    """Whether the first numbers are a header, and not an edge or a row of a matrix."""
    if (header := text.first_numbers()) is None:
        return False
    first, *later = map(words, text.lines[header : header + 2])
    rows = range(header + 1, len(text.lines))
    if len(first) == 1:
        return bool(later)
    size, count = (as_number(word) or 0 for word in first[:2])
    if later and len(later[0]) == 3 and (len(first) == 2 or not is_numeric(first)):
        return True
    if not later:
        return size >= 1 and not (len(first) > 2 and is_numeric(first))
    if len(first) != len(later[0]) or len(first) > 3 or kind == "tsp":
        return False
    # The first line has the shape of an edge. It is a header only if the ids fit under it.
    if not is_numeric(first + later[0]) or not count >= len(rows) or not size >= 1:
        return False
    ids = text.table(rows, len(first))[:, :2]
    if ids.min() < 1 or ids.max() > size:
        return False
    if count <= size + 1 and (len(first) == 3 or count != size):  # as an edge, n n is a loop
        raise text.error(header, _ambiguity("this is a header or an edge", "rudy", "edges"))
    return True


def _table_format(table: Table, kind: str) -> str:
    if table.columns:
        return "points" if kind == "tsp" and "x" in table.columns else "edges"
    if table.width > 3 or table.width == 1:
        return "matrix"
    square = table.numeric and len(table.rows) == table.width
    if kind == "tsp":
        if square and not table.numbers.diagonal().any():
            return "matrix"
        cities = {words(table.text.lines[row])[0] for row in table.rows[:100]}
        return "points" if table.width == 2 or len(cities) == len(table.rows[:100]) else "edges"
    if square:
        numbers, ids = table.numbers, table.numbers[:, :2]
        if (ids < 0).any() or (ids != np.rint(ids)).any():
            return "matrix"
        if kind in ("qubo", "ising") or not numbers.diagonal().any():
            raise table.text.error(None, _ambiguity("this is a matrix or edges", "matrix", "edges"))
    return "edges"


def _ambiguity(question: str, one: str, other: str) -> str:
    return f"cannot tell whether {question}: give --format {one} or --format {other}"

"""DIMACS graphs: `c` comments, `p edge n m`, then `e i j` from 1, with a weight or without."""

import re

import numpy as np

from hopfield_fpga.optimise.instance import Instance
from hopfield_fpga.optimise.readers.text import BLANK, Text, summed, words

PROBLEM_LINE = re.compile(r'"?p[\s,;|"]+([a-z]+)', re.IGNORECASE)


def problem_line(text: Text) -> tuple[int, list[str]]:
    for row, line in enumerate(text.lines):
        if PROBLEM_LINE.match(line):
            return row, words(line)
    raise text.error(None, "there is no problem line, which starts with p")


def rows_after(text: Text, header: int) -> list[int]:
    """The rows that follow `header` and are not comments."""
    rows = range(header + 1, len(text.lines))
    return [row for row in rows if text.lines[row].lstrip('"')[0] not in "cC"]


def read_dimacs(text: Text) -> Instance:
    header, head = problem_line(text)
    if len(head) != 4:
        raise text.unexpected(header, "p edge, and the numbers of vertices and of edges")
    size, promised = text.size(header, head[2]), text.count(header, head[3])
    rows = rows_after(text, header)
    lines = [text.lines[row].lstrip('"') for row in rows]
    for row, line in zip(rows, lines, strict=True):
        if line[0] in "nN":
            raise text.error(row, "weights on vertices are not supported")
        if line[0] not in "eE":
            raise text.unexpected(row, "an edge, which starts with e")
    lines = [line[1:].lstrip(BLANK) for line in lines]
    weighted = bool(rows) and len(words(lines[0])) == 3
    table = text.table(rows, 2 + weighted, lines)
    pairs = text.ids(rows, table[:, :2], 1, size)
    listed = summed(size, pairs, np.ones(len(pairs))) > 0
    # Files list each edge once or both ways, and count the lines or the edges.
    edges, both_ways = np.count_nonzero(np.triu(listed | listed.T)), (listed == listed.T).all()
    if not (both_ways and promised == edges):
        text.check_count(header, promised, len(rows), "edges")
    matrix = summed(size, pairs, table[:, 2]) if weighted else (listed | listed.T).astype(float)
    return text.instance(matrix, "dimacs")

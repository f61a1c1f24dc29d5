"""`c` comments and a problem line: DIMACS graphs from id 1, and qbsolv's QUBOs from id 0."""

import re

import numpy as np

from hopfield_fpga.inputs.cells import words
from hopfield_fpga.inputs.text import BLANK, Text
from hopfield_fpga.optimise.instance import Instance, Links, summed
from hopfield_fpga.optimise.readers.counts import check_count, count_at, ids, size_at

PROBLEM_LINE = re.compile(r'[\s"]*p[\s,;|"]+([a-z]+)(?:[\s,;|"]+\w+){2}', re.IGNORECASE)


def _parts(text: Text, length: int, wanted: str) -> tuple[int, list[str], list[int]]:
    """The problem line's row and words, and the later rows that are not comments."""
    header = next((row for row, line in enumerate(text.lines) if PROBLEM_LINE.match(line)), 0)
    if len(head := words(text.lines[header])) != length:
        raise text.unexpected(header, wanted)
    rows = range(header + 1, len(text.lines))
    return header, head, [row for row in rows if text.lines[row].lstrip(BLANK)[:1] not in "cC"]


def read_dimacs(text: Text) -> Instance:
    header, head, rows = _parts(text, 4, "p edge, and the numbers of vertices and of edges")
    size, promised = size_at(text, header, head[2]), count_at(text, header, head[3])
    for row in rows:
        if (letter := text.lines[row].lstrip(BLANK)[0]) in "nN":
            raise text.error(row, "weights on vertices are not supported")
        if letter not in "eE":
            raise text.unexpected(row, "an edge, which starts with e")
    width = 4 if rows and len(words(text.lines[rows[0]])) == 4 else 3
    table = text.numbers(rows, width, range(1, width))
    pairs = ids(text, rows, table[:, :2], 1, size)
    listed = summed(size, Links(pairs, np.ones(len(pairs)))) > 0
    # Files list each edge once or both ways, and count the lines or the edges.
    if not ((listed == listed.T).all() and promised == np.count_nonzero(np.triu(listed))):
        check_count(text, header, promised, len(rows), "edges")
    links = Links(pairs, table[:, 2] if width == 4 else np.ones(len(pairs)))
    matrix = summed(size, links) if width == 4 else (listed | listed.T).astype(float)
    return Instance(matrix, "dimacs", text.name, links=links)


def read_qbsolv(text: Text) -> Instance:
    """`p qubo TOPOLOGY n DIAGONALS COUPLERS`, then each term once."""
    header, head, rows = _parts(text, 6, "p qubo, a topology and three counts")
    check_count(text, header, sum(count_at(text, header, w) for w in head[4:]), len(rows), "terms")
    size, table = size_at(text, header, head[3]), text.numbers(rows, 3)
    links = Links(np.sort(ids(text, rows, table[:, :2], 0, size)), table[:, 2])
    return Instance(summed(size, links), "qbsolv", text.name, links=links)

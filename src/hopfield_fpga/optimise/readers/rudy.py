"""Files that start with the counts `n m`: rudy and G-set, Biq Mac's sparse, OR-Library and METIS.

Each line sets both sides of a symmetric matrix, so in x'Qx an off-diagonal entry counts twice.
"""

from dataclasses import replace

import numpy as np

from hopfield_fpga.inputs.cells import words
from hopfield_fpga.inputs.text import Text
from hopfield_fpga.optimise.instance import Instance, Links, summed
from hopfield_fpga.optimise.readers.counts import check_count, count_at, first_numbers, ids, size_at
from hopfield_fpga.support.errors import whole_number


def read_rudy(text: Text, format: str = "rudy") -> Instance:
    return _problem(text, format, first_numbers(text), len(text.lines))


def read_orlib(text: Text) -> Instance:
    """A count of problems, then the problems, which are to be maximised."""
    if len(head := words(text.lines[first := first_numbers(text)])) != 1:
        raise text.unexpected(first, "the number of problems")
    count, starts = size_at(text, first, head[0]), [first + 1]
    while starts[-1] < len(text.lines):
        starts.append(starts[-1] + 1 + (entries := _counts(text, starts[-1])[1]))
        found = min(entries, len(text.lines) - starts[-2] - 1)
        check_count(text, starts[-2], entries, found, "entries")
    check_count(text, first, count, len(starts) - 1, "problems")
    index = 1 if text.choices.index is None else text.choices.index
    index = whole_number(f"{text.name}: the index", index, 1, count)
    problem = _problem(text, "orlib", starts[index - 1], starts[index])
    if count > 1:
        problem.notes.append(f"problem {index} of {count}; --index chooses another")
    return replace(problem, maximize=True)


def read_metis(text: Text) -> Instance:
    """A line for each vertex, which lists its neighbours, each perhaps with a weight."""
    header = first_numbers(text)
    size, edges = _counts(text, header)
    wrong = text.error(header, "METIS lists each edge at both ends, with no weights on vertices")
    code = "".join(words(text.lines[header])[2:]).lstrip("0")
    step = 2 if code == "1" else 1
    # A blank line is a vertex with no neighbours.
    lines = [line for line in text.file_lines[text.places[header] + 1 :] if line[:1] != "%"]
    rows = [words(line) for line in lines[:size]]
    if code not in ("", "1") or any(line.strip() for line in lines[size:]):
        raise wrong
    if sum(map(len, rows)) != 2 * edges * step or any(len(row) % step for row in rows):
        raise wrong
    table = np.reshape([text.number(header, word) for row in rows for word in row], (-1, step))
    tails = np.repeat(np.arange(len(rows)), [len(row) // step for row in rows])
    pairs = np.column_stack([tails, ids(text, [header] * len(table), table[:, :1], 1, size)])
    links = Links(pairs, table[:, 1] if step == 2 else np.ones(len(pairs)))
    matrix = summed(size, links)
    if (matrix != matrix.T).any() or matrix.diagonal().any():
        raise wrong
    return Instance(matrix, "metis", text.name, links=links)


def _counts(text: Text, row: int) -> tuple[int, int]:
    if len(head := words(text.lines[row])) < 2:
        raise text.unexpected(row, "the numbers of variables and of entries")
    return size_at(text, row, head[0]), count_at(text, row, head[1])


def _problem(text: Text, format: str, header: int, end: int) -> Instance:
    (size, entries), rows = _counts(text, header), range(header + 1, end)
    weighted = not rows or len(words(text.lines[rows[0]])) != 2
    table = text.numbers(rows, 3 if weighted else 2)
    check_count(text, header, entries, len(rows), "entries")
    from_zero = format == "rudy" and 0 in table[:, :2] and size not in table[:, :2]
    pairs = ids(text, rows, table[:, :2], 0 if from_zero else 1, size)
    links = Links(pairs, table[:, 2] if weighted else np.ones(len(rows)), text.choices.directed)
    matrix = summed(size, links._replace(directed=None))
    matrix = matrix if weighted else np.sign(matrix)
    # As in an edge list, a pair that is listed both ways counts once.
    tails, heads = pairs[matrix[pairs[:, 1], pairs[:, 0]] == 0].T
    matrix[heads, tails] = matrix[tails, heads]
    return Instance(matrix, format, text.name, links=links)

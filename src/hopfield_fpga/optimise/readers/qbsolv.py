"""qbsolv's `.qubo`: `p qubo TOPOLOGY n DIAGONALS COUPLERS`, then each term once, from id 0."""

from hopfield_fpga.optimise.instance import Instance
from hopfield_fpga.optimise.readers.dimacs import problem_line, rows_after
from hopfield_fpga.optimise.readers.text import Text, summed


def read_qbsolv(text: Text) -> Instance:
    header, head = problem_line(text)
    if len(head) != 6:
        raise text.unexpected(header, "p qubo, a topology and three counts")
    diagonals, couplers = (text.count(header, word) for word in head[4:])
    rows = rows_after(text, header)
    text.check_count(header, diagonals + couplers, len(rows), "terms")
    size = text.size(header, head[3])
    table = text.table(rows, 3)
    pairs = text.ids(rows, table[:, :2], 0, size)
    pairs.sort(axis=1)
    return text.instance(summed(size, pairs, table[:, 2]), "qbsolv")

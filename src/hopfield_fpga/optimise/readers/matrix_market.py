"""Matrix Market, in coordinate or array form.

SciPy's reader would allocate whatever a header asks for, and reads `1,5` as 1.
"""

import re

import numpy as np

from hopfield_fpga.inputs.cells import words
from hopfield_fpga.inputs.text import Text
from hopfield_fpga.optimise.instance import Instance, Links, summed
from hopfield_fpga.optimise.readers.counts import check_count, count_at, first_numbers, ids, size_at

BANNER = re.compile(r'^[ \t"]*%+MatrixMarket\b(.*)', re.IGNORECASE | re.MULTILINE)
DESCRIPTION = re.compile(
    r"matrix (coordinate|array) (real|double|integer|pattern) (general|symmetric)"
)


def read_matrix_market(text: Text) -> Instance:
    banner = BANNER.search(text.content)
    described = " ".join(re.findall(r"[a-z-]+", banner[1][:200].lower())) if banner else ""
    if not (parts := DESCRIPTION.fullmatch(described)):
        raise text.error(
            None,
            "the %%MatrixMarket line must describe a real, integer or pattern matrix "
            f"that is general or symmetric, not {described!r}",
        )
    sparse, pattern, symmetric = parts[1] == "coordinate", parts[2] == "pattern", parts[3][0] == "s"
    header = first_numbers(text)
    counts = ["rows", "columns", "entries"] if sparse else ["rows", "columns"]
    if len(head := words(text.lines[header])) != len(counts):
        raise text.unexpected(header, f"the numbers of {', '.join(counts)}")
    size = size_at(text, header, head[0])
    if count_at(text, header, head[1]) != size:
        raise text.error(header, f"the matrix must be square, not {head[0]} by {head[1]}")
    rows = range(header + 1, len(text.lines))
    if sparse:
        table = text.numbers(rows, 2 if pattern else 3)
        check_count(text, header, count_at(text, header, head[2]), len(rows), "entries")
        pairs = ids(text, rows, table[:, :2], 1, size)
        values = np.ones(len(rows)) if pattern else table[:, 2]
    else:  # column by column, and only the lower triangle if it is symmetric
        present = np.ones((size, size), bool)
        pairs = np.argwhere(np.triu(present) if symmetric else present)[:, ::-1]
        check_count(text, header, len(pairs), len(rows), "entries")
        values = text.numbers(rows, 1)[:, 0]
    links = Links(pairs, values, False if symmetric else text.choices.directed or None)
    return Instance(summed(size, links), "mtx", text.name, links=links if sparse else None)

"""Matrix Market, in coordinate or array form.

SciPy's reader would allocate whatever a header asks for, and reads `1,5` as 1.
"""

import re

import numpy as np

from hopfield_fpga.optimise.instance import Instance
from hopfield_fpga.optimise.readers.text import Text, summed, words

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
    header = text.first_numbers() or 0
    if len(head := words(text.lines[header])) != 2 + sparse:
        raise text.unexpected(header, "the numbers of rows, columns" + " and entries" * sparse)
    size = text.size(header, head[0])
    if text.count(header, head[1]) != size:
        raise text.error(header, f"the matrix must be square, not {head[0]} by {head[1]}")
    rows = range(header + 1, len(text.lines))
    if sparse:
        table = text.table(rows, 3 - pattern)
        text.check_count(header, text.count(header, head[2]), len(rows), "entries")
        pairs = text.ids(rows, table[:, :2], 1, size)
        values = np.ones(len(rows)) if pattern else table[:, 2]
    else:  # column by column, and only the lower triangle if it is symmetric
        present = np.ones((size, size), bool)
        pairs = np.argwhere(np.triu(present) if symmetric else present)[:, ::-1]
        text.check_count(header, len(pairs), len(rows), "entries")
        values = text.table(rows, 1)[:, 0]
    return text.instance(summed(size, pairs, values, mirror=symmetric), "mtx")

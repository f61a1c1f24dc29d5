"""The weights that are not zero. Where a row has few, it is quicker to add them one by one."""

from typing import NamedTuple, Self

import numpy as np

from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.cpu.vectors import Array, add_multiple, indices

SPARSE_RATIO = 32  # a row is sparse if it has at most one weight for this many neurons


class SparseRows(NamedTuple):
    dense: Array  # for each row: it is not listed here
    starts: Array  # of each row's entries, and the end of the last
    columns: Array
    values: Array

    @classmethod
    def of(cls, weights: Array, neurons: int) -> Self:
        linked = weights[:neurons, :neurons] != 0
        counts = linked.sum(axis=1, dtype=np.uint16)
        dense = counts > neurons // SPARSE_RATIO
        linked[dense] = counts[dense] = 0
        rows, columns = np.divmod(np.flatnonzero(linked), neurons)
        starts = np.append(0, np.cumsum(counts)).astype(np.uint32)
        return cls(dense, starts, columns.astype(np.uint16), weights[rows, columns])


@compiled
def add_row(total: Array, factor: int, weights: Array, sparse: SparseRows, row: int) -> None:
    """`total += factor * weights[row]`, over the neurons that `sparse` was made for."""
    if sparse.dense[row]:
        add_multiple(total, factor, weights[row], len(sparse.dense))
    else:
        for entry in indices(sparse.starts[row], sparse.starts[row + 1]):
            total[sparse.columns[entry]] += factor * sparse.values[entry]

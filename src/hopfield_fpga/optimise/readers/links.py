"""What every list of edges shares, whether it comes from a table, a graph or a dictionary."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from hopfield_fpga.inputs import counted
from hopfield_fpga.optimise.instance import Instance, Links, size_fault, summed
from hopfield_fpga.optimise.readers.roles import UNWEIGHTED
from hopfield_fpga.support.errors import InputError


def differ_by_zeros(ids: Iterable[str]) -> bool:
    """Ids such as 007 and 7 are names, which would merge as numbers."""
    digits = set(filter(str.isdecimal, ids))
    return len({text.lstrip("0") for text in digits}) < len(digits)


def from_links(
    source: str, format: str, labels: Sequence[Hashable], links: Links, kind: str, weighted: bool
) -> Instance:
    """Repeated weights add up, and an edge that has no weight counts once."""
    size, notes = len(labels), []
    if fault := size_fault(size):
        raise InputError(f"{source}: {fault}")
    matrix = summed(size, links._replace(directed=None))
    listings = np.bincount(links.pairs[:, 0] * size + links.pairs[:, 1])
    if not weighted:
        matrix = np.sign(matrix)
    elif kind != "tsp" and (listings > 1).any():
        notes.append("the weights of repeated lines were added up")
    if kind in UNWEIGHTED and (zeros := int(np.count_nonzero(links.weights == 0))):
        notes.append(f"left out {counted(zeros, 'edge')} of weight 0")
    return Instance(matrix, format, source, labels, notes=notes, links=links)

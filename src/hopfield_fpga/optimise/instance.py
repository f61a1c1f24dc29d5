"""The numbers of a problem, from a file or from Python, before a kind gives them a meaning."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfield_fpga.core.config import MAX_NEURONS
from hopfield_fpga.core.network import Floats, real_array
from hopfield_fpga.protocol import Integers
from hopfield_fpga.support.errors import InputError

Flags = NDArray[np.bool_]

MAGNITUDE = 1e100  # squares and reciprocals of the coefficients stay finite


class Edges(NamedTuple):
    """Each linked pair once, with `low` < `high`."""

    low: Integers
    high: Integers
    weights: Floats


@dataclass(frozen=True)
class Instance:
    """A square matrix: a graph's weights, a QUBO's coefficients or a table of distances."""

    matrix: Floats
    format: str
    source: str = "the input"
    labels: Sequence[Hashable] | None = None  # if the variables have names of their own
    coordinates: Floats | None = None
    maximize: bool = False  # the format says that its quadratic form is to be maximised
    notes: list[str] = field(default_factory=list)  # what a user should know about the reading

    def __post_init__(self) -> None:
        largest = max(self.matrix.max(), -self.matrix.min())
        if largest and not 1 / MAGNITUDE <= largest <= MAGNITUDE:
            raise self.error(
                f"the largest coefficient is {largest:g}, "
                f"but must be from {1 / MAGNITUDE:g} to {MAGNITUDE:g}"
            )

    @property
    def size(self) -> int:
        return len(self.matrix)

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.source}: {cause}")

    @cached_property
    def adjacency(self) -> Flags:
        """Which distinct vertices are linked, in either direction."""
        linked = self.matrix != 0
        linked = linked | linked.T
        np.fill_diagonal(linked, False)
        return linked

    @cached_property
    def edges(self) -> Edges:
        """A pair's weight may stand on either side of the diagonal, or equally on both."""
        low, high = np.divmod(np.flatnonzero(np.triu(self.adjacency)), self.size)
        above, below = self.matrix[low, high], self.matrix[high, low]
        clash = (above != 0) & (below != 0) & ~np.isclose(above, below, rtol=1e-6, atol=0)
        if clash.any():
            k = clash.argmax()
            names = self.labels or range(self.size)
            raise self.error(
                f"the pair {names[low[k]]}, {names[high[k]]} has weight {above[k]:g} one way and "
                f"{below[k]:g} the other; give each pair once, or the same both ways"
            )
        return Edges(low, high, np.where(above != 0, above, below))

    def couplings(self, factor: float = 1.0) -> Floats:
        """The symmetric matrix of `edges`, times `factor`."""
        low, high, weights = self.edges
        matrix = np.zeros(self.matrix.shape)
        matrix[low, high] = matrix[high, low] = factor * weights
        return matrix


def size_fault(size: float) -> str | None:
    if size > MAX_NEURONS:
        return f"the problem has {size:,.0f} variables, but the largest core has {MAX_NEURONS:,}"
    return None if size >= 1 else "the problem has no variables"


def as_instance(data: Any) -> Instance:
    """From a NumPy array or nested lists, a SciPy sparse matrix, or a networkx graph."""
    labels, form = None, "array"
    if hasattr(data, "is_multigraph"):
        import networkx

        _check_shape((len(data), len(data)))
        labels, form = list(data), "networkx"
        try:
            data = networkx.to_numpy_array(data)
        except (TypeError, ValueError):
            raise InputError("the graph's edge weights must be real numbers") from None
    elif hasattr(data, "shape"):
        _check_shape(data.shape)
        if hasattr(data, "toarray"):
            data, form = data.toarray(), "sparse matrix"
    matrix = real_array("the matrix", data)
    _check_shape(matrix.shape)
    return Instance(matrix, form, labels=labels)


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"the matrix must be square, not of shape {shape}")
    if fault := size_fault(shape[0]):
        raise InputError(fault)

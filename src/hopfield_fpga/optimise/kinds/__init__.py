"""The kinds of problem. To add one, write a `Problem` in a file here and list it in `KINDS`."""

from inspect import signature
from os import PathLike
from typing import Any

from hopfield_fpga.optimise.instance import as_instance
from hopfield_fpga.optimise.kinds.bipartition import Bipartition
from hopfield_fpga.optimise.kinds.clique import Clique
from hopfield_fpga.optimise.kinds.coloring import Coloring
from hopfield_fpga.optimise.kinds.independent_set import IndependentSet
from hopfield_fpga.optimise.kinds.ising import Ising
from hopfield_fpga.optimise.kinds.maxcut import MaxCut
from hopfield_fpga.optimise.kinds.qubo import Qubo
from hopfield_fpga.optimise.kinds.rooks import Rooks, empty_board
from hopfield_fpga.optimise.kinds.tsp import TravellingSalesman
from hopfield_fpga.optimise.kinds.vertex_cover import VertexCover
from hopfield_fpga.optimise.problem import Problem
from hopfield_fpga.optimise.readers import read_instance
from hopfield_fpga.support.errors import InputError, one_of

_CLASSES: tuple[type[Problem], ...] = (
    MaxCut,
    Qubo,
    Ising,
    TravellingSalesman,
    VertexCover,
    IndependentSet,
    Clique,
    Bipartition,
    Coloring,
    Rooks,
)
KINDS = {problem.kind: problem for problem in _CLASSES}


def read_problem(
    kind: str, source: Any, *, format: str | None = None, index: int | None = None, **options: Any
) -> Problem:
    """A problem from a file, an array, a sparse matrix or a graph. `rooks` takes a number.

    `index` chooses among a file's problems, from 1. The `options` are `maximize`, and those of the
    kind: `colors` for a colouring, and Hopfield and Tank's `penalties` for a tour.
    """
    problem = one_of("the kind of problem", kind, KINDS)
    options = {name: value for name, value in options.items() if value is not None}
    if unknown := options.keys() - signature(problem).parameters.keys():
        raise InputError(f"{problem.kind} has no option {min(unknown)!r}")
    if isinstance(source, str | PathLike) and problem is not Rooks:
        return problem(read_instance(source, format, index, problem.kind), **options)
    if format is not None or index is not None:
        raise InputError("format and index are for files only")
    return problem(empty_board(source) if problem is Rooks else as_instance(source), **options)

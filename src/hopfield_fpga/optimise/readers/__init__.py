"""Problem files. The format is told from the content: extensions say nothing."""

from collections.abc import Callable
from os import PathLike

from hopfield_fpga.optimise.instance import Instance
from hopfield_fpga.optimise.readers.detection import detect_format
from hopfield_fpga.optimise.readers.dimacs import read_dimacs
from hopfield_fpga.optimise.readers.matrix_market import read_matrix_market
from hopfield_fpga.optimise.readers.qbsolv import read_qbsolv
from hopfield_fpga.optimise.readers.rudy import read_orlib, read_rudy, read_sparse
from hopfield_fpga.optimise.readers.tables import read_edges, read_matrix, read_points
from hopfield_fpga.optimise.readers.text import Text
from hopfield_fpga.optimise.readers.tsplib import read_tsplib
from hopfield_fpga.support.errors import one_of

FORMATS: dict[str, Callable[[Text], Instance]] = {
    "rudy": read_rudy,
    "sparse": read_sparse,
    "orlib": read_orlib,
    "qbsolv": read_qbsolv,
    "tsplib": read_tsplib,
    "dimacs": read_dimacs,
    "mtx": read_matrix_market,
    "edges": read_edges,
    "matrix": read_matrix,
    "points": read_points,
}


def read_instance(
    path: str | PathLike[str], format: str | None = None, index: int | None = None, kind: str = ""
) -> Instance:
    """`kind` tells apart formats that look alike. `index` chooses among problems, from 1."""
    text = Text(path)
    reader = one_of("format", format or detect_format(text, kind), FORMATS)
    if reader is read_orlib:
        return read_orlib(text, index)
    if index not in (None, 1):
        raise text.error(None, f"the file holds one problem, so the index cannot be {index}")
    return reader(text)

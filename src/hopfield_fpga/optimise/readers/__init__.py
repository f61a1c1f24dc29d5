"""Problems from files and from Python. A format is told from the content: extensions say nothing.

Every reading that a file allows is tried. If two give different problems, neither is taken.
"""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from hopfield_fpga.inputs.choices import Choices
from hopfield_fpga.inputs.files import frame_text, read_file
from hopfield_fpga.inputs.table import Table
from hopfield_fpga.inputs.text import MOST_LINES, Text
from hopfield_fpga.optimise.instance import Instance, as_instance
from hopfield_fpga.optimise.readers import libraries
from hopfield_fpga.optimise.readers.columns import is_known
from hopfield_fpga.optimise.readers.detection import Reading, readings, table_readings
from hopfield_fpga.optimise.readers.dimacs import read_dimacs, read_qbsolv
from hopfield_fpga.optimise.readers.matrix_market import read_matrix_market
from hopfield_fpga.optimise.readers.rudy import read_metis, read_orlib, read_rudy
from hopfield_fpga.optimise.readers.tables import read_edges, read_matrix, read_points
from hopfield_fpga.optimise.readers.tsplib import read_tsplib
from hopfield_fpga.support.errors import InputError, one_of

BENCHMARKS: dict[str, Callable[[Text], Instance]] = {
    "rudy": read_rudy,
    "sparse": partial(read_rudy, format="sparse"),
    "orlib": read_orlib,
    "metis": read_metis,
    "qbsolv": read_qbsolv,
    "tsplib": read_tsplib,
    "dimacs": read_dimacs,
    "mtx": read_matrix_market,
}
TABLES: dict[str, Callable[[Table, str], Instance]] = {
    "edges": read_edges,
    "matrix": read_matrix,
    "points": read_points,
    "globe": partial(read_points, format="globe"),
}
GRAPHS = ("graphml", "gml", "gexf", "node-link", "adjlist", "edge-attributes")
FORMATS = {name: name for name in (*BENCHMARKS, *TABLES, *GRAPHS, "dimod", "coo")}


def read_instance(source: Any, kind: str = "maxcut", choices: Choices | None = None) -> Instance:
    """`kind` tells apart layouts that look alike."""
    choices = choices or Choices()
    if isinstance(source, str | PathLike):
        found = read_file(source, choices)
        if isinstance(found, Text):
            return _read_text(found, kind)
        return _read_array(str(source), found, kind, choices)
    if hasattr(source, "is_multigraph"):
        choices.allow("a graph", "columns", "directed")
        return libraries.from_graph(source, kind, choices)
    if hasattr(source, "to_csv") and source.ndim == 2:
        if choices == Choices() and source.index.equals(source.columns):
            with suppress(InputError):  # a plain matrix, which need not become text
                return replace(as_instance(source.to_numpy()), labels=source.columns.tolist())
        return _read_text(frame_text(source, choices), kind)
    if isinstance(source, Mapping):
        choices.allow("a dictionary", "directed")
        return libraries.from_dictionary(source, kind, choices)
    choices.allow("an array or a model: it is for files")
    if hasattr(source, "variables"):
        return libraries.from_model(source, kind)
    return as_instance(source, gaps=kind == "tsp")


def _read_array(name: str, array: Any, kind: str, choices: Choices) -> Instance:
    """A narrow array may list edges or cities, so it follows the rules of a table."""
    try:
        if array.ndim != 2 or array.dtype.kind not in "biuf" or not 1 < array.shape[1] < 5:
            return replace(as_instance(array, gaps=kind == "tsp"), source=name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    np.savetxt(rows := io.StringIO(), array[: MOST_LINES + 1], "%.17g", ",")
    return _read_text(Text(name, rows.getvalue(), replace(choices, header=False), ","), kind)


def _read_text(text: Text, kind: str) -> Instance:
    trials: list[tuple[Reading, Callable[[], Instance]]] = []
    errors: list[InputError] = []
    for reading in readings(text, kind):
        format = reading["format"] and one_of("format", reading["format"], FORMATS)
        if format != "orlib" and text.choices.index not in (None, 1):
            raise text.error(None, "the file holds one problem, so the index can only be 1")
        if format and format not in TABLES:
            trials.append((reading, partial(_read_format, text, format, kind)))
            continue
        with _noting(errors):
            for table, layout in table_readings(Table(text, is_known), kind):
                trials.append((layout, partial(TABLES[layout["format"].lower()], table, kind)))

    found: list[tuple[Reading, Instance]] = []
    for reading, read in trials:
        with _noting(errors):
            instance = read()
            if len(trials) > 1 and kind != "qubo":  # the kind must agree with it too
                _ = instance.distances if kind == "tsp" else instance.edges
            if not any(np.array_equal(instance.matrix, other.matrix) for _, other in found):
                found.append((reading, instance))
    if len(found) > 1:
        shown = "".join(f"\n  {_options(reading)}: {one.summary(kind)}" for reading, one in found)
        raise text.error(None, f"cannot tell which reading is meant, so choose one:{shown}")
    if not found:
        raise errors[0]
    return found[0][1]


@contextmanager
def _noting(errors: list[InputError]) -> Iterator[None]:
    """A reading that fails is only out of the running."""
    try:
        yield
    except InputError as error:
        errors.append(error)


def _read_format(text: Text, format: str, kind: str) -> Instance:
    if format in GRAPHS:
        return libraries.read_graph(text, format, kind)
    if text.choices.header is not None or text.choices.columns is not None:
        raise text.error(None, f"--header and --columns are for tables, but this is {format}")
    if format == "coo":
        terms = read_edges(Table(text, is_known).having(header=False, columns="1-3"), kind)
        return libraries.read_coo(text, terms, kind)
    return libraries.read_model(text, kind) if format == "dimod" else BENCHMARKS[format](text)


def _options(reading: Reading) -> str:
    flags = {True: "--header", False: "--no-header"}
    return " ".join(flags.get(value) or f"--{name} {value}" for name, value in reading.items())

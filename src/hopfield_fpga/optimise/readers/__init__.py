"""Problems from files and from Python. A format is told from the content: extensions say nothing.

Every reading that a file allows is tried. If two give different problems, neither is taken.
The readers of tables and of other libraries' formats are imported on use, for a quick start.
"""

import io
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from hopfield_fpga.inputs.choices import Choices
from hopfield_fpga.inputs.files import frame_text, read_file
from hopfield_fpga.inputs.text import MOST_LINES, Text
from hopfield_fpga.optimise.instance import Instance, as_instance
from hopfield_fpga.optimise.readers.detection import TABLE, possible_formats
from hopfield_fpga.optimise.readers.dimacs import read_dimacs, read_qbsolv
from hopfield_fpga.optimise.readers.matrix_market import read_matrix_market
from hopfield_fpga.optimise.readers.rudy import read_metis, read_orlib, read_rudy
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
TABLES = ("edges", "matrix", "points", "globe")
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
    if hasattr(source, "to_csv") and source.ndim == 2:
        if choices == Choices() and source.index.equals(source.columns):
            with suppress(InputError):  # a plain matrix, which need not become text
                return replace(as_instance(source.to_numpy()), labels=source.columns.tolist())
        return _read_text(frame_text(source, choices), kind)
    if kind == "tsp" and isinstance(source, np.ndarray) and len(set(source.shape)) == 2:
        return _read_array("the array", source, kind, choices)

    from hopfield_fpga.optimise.readers import libraries

    if hasattr(source, "is_multigraph"):
        choices.allow("a graph", "columns", "directed")
        return libraries.from_graph(source, kind, choices)
    if isinstance(source, Mapping):
        choices.allow("a dictionary", "directed")
        return libraries.from_dictionary(source, kind, choices)
    choices.allow("an array or a model: it is for files")
    if hasattr(source, "variables"):
        return libraries.from_model(source, kind)
    return as_instance(source, gaps=kind == "tsp")


def _read_array(name: str, array: Any, kind: str, choices: Choices) -> Instance:
    """A narrow array may list edges or cities, so it follows the rules of a table."""
    if array.ndim == 2 and array.dtype.kind in "biuf" and array.shape[1] in (2, 3, 4):
        rows = io.StringIO()
        np.savetxt(rows, array[: MOST_LINES + 1], "%.17g", ",")
        return _read_text(Text(name, rows.getvalue(), replace(choices, header=False), ","), kind)
    try:
        return replace(as_instance(array, gaps=kind == "tsp"), source=name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _read_text(text: Text, kind: str) -> Instance:
    """A reading that fails is out of the running. If all do, the likeliest gives the cause."""
    if text.choices.format:
        text = text.having(
            replace(text.choices, format=one_of("format", text.choices.format, FORMATS))
        )
    readings, errors = [], []
    for format in possible_formats(text, kind):
        try:
            readings += _readings(text, format, kind)
        except InputError as error:
            errors.append(error)

    found: list[tuple[Choices, Instance]] = []
    for reading in readings:
        try:
            instance = _read_as(text.having(reading), kind)
            if len(readings) > 1:
                _check_suits(instance, kind)
        except InputError as error:
            errors.append(error)
            continue
        if not any(np.array_equal(instance.matrix, other.matrix) for _, other in found):
            found.append((reading, instance))
    if not found:
        raise errors[0]
    if len(found) > 1:
        shown = "".join(f"\n  {way.as_options()}: {one.summary(kind)}" for way, one in found)
        raise text.error(None, f"cannot tell which reading is meant, so choose one:{shown}")
    return found[0][1]


def _readings(text: Text, format: str, kind: str) -> list[Choices]:
    """Each is the choices that would ask for it."""
    if format != "orlib" and text.choices.index not in (None, 1):
        raise text.error(None, "the file holds one problem, so the index can only be 1")
    if format in (TABLE, *TABLES):
        from hopfield_fpga.optimise.readers.tables.layouts import table_readings

        return table_readings(text, kind)
    if text.choices.are_for_a_table and format not in GRAPHS:
        raise text.error(None, f"--header and --columns are for tables, but this is {format}")
    return [replace(text.choices, format=format)]


def _read_as(text: Text, kind: str) -> Instance:
    format = str(text.choices.format)
    if format in BENCHMARKS:
        return BENCHMARKS[format](text)
    if format in TABLES:
        from hopfield_fpga.optimise.readers.tables.layouts import read_table

        return read_table(text, kind)
    from hopfield_fpga.optimise.readers.libraries import read_library_format

    return read_library_format(text, format, kind)


def _check_suits(instance: Instance, kind: str) -> None:
    """A tour needs every distance, and a graph one weight for each pair."""
    if kind == "tsp":
        _ = instance.distances
    elif kind != "qubo":
        _ = instance.edges

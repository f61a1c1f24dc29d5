"""A table as a list of edges, a full matrix, or cities' coordinates."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs.table import PLACEHOLDER, Table, counts_up
from hopfield_fpga.inputs.text import is_number
from hopfield_fpga.optimise.instance import (
    MAGNITUDE,
    Instance,
    Links,
    size_fault,
    summed,
    with_gaps,
)
from hopfield_fpga.optimise.readers.columns import role, weight_among
from hopfield_fpga.optimise.readers.counts import check_count
from hopfield_fpga.optimise.readers.tsplib import euclidean
from hopfield_fpga.protocol import Integers
from hopfield_fpga.support.errors import InputError

EARTH_RADIUS_KM = 6371.0088
TOTAL = re.compile(r"\W*((grand )?total|sum|all)\b\W*[,;|\t ]\W*\d", re.IGNORECASE)
EMPHASIS = re.compile(r"^(\*{1,2}|`)(.+)\1$")  # pasted from Markdown
SNAP_COUNTS = re.compile(r"^# Nodes: (\d{1,18}) Edges: (\d{1,18})\s*$", re.MULTILINE)


def with_role(table: Table, *roles: str) -> list[int]:
    """The columns that have those roles, in the roles' order."""
    found = {k: role(table.names[k]) for k in table.columns[:50]} if table.named else {}
    return [k for wanted in roles for k in found if found[k] == wanted]


def data_columns(table: Table) -> list[int]:
    """All but the index. With no header, three columns may well be data that starts 1, 2, 3."""
    index = table.index if table.names or len(table.columns) > 3 else None
    return [column for column in table.columns if column != index]


def _edge_columns(table: Table, kind: str) -> list[int]:
    columns = data_columns(table)
    if not table.named:
        return columns
    ends = with_role(table, "source", "target")
    if len(ends) != 2 or len(with_role(table, "source")) != 1:
        ends = sorted({*columns} - {*with_role(table, "weight", "other")})
    if len(ends) != 2:
        cause = f"cannot tell which of the columns {table.called(columns)} are an edge's ends"
        raise table.text.error(None, f"{cause}: give --columns FROM,TO or --columns FROM,TO,WEIGHT")
    numeric = [k for k in columns if k in table.numeric and any(map(is_number, table.top(k)))]
    spare = sorted({*numeric, *with_role(table, "weight")} - {*ends})
    rest = {table.called([k]) + "'" * table.names[:k].count(table.names[k]): k for k in spare}
    weight = weight_among(table.text.name, table.called(ends), list(rest), kind)
    return ends if weight is None else [*ends, rest[weight]]


def read_edges(table: Table, kind: str) -> Instance:
    """The vertices are those that appear: numbers in rising order, names as they come."""
    text, columns = table.text, table.chosen() or _edge_columns(table, kind)
    if len(columns) not in (2, 3):
        wanted = "two vertices and perhaps a weight (--columns chooses them)"
        raise text.unexpected(table.rows[0], wanted)
    labels: list[Hashable]
    if all(k in table.numeric and is_number(next(table.cells(k))) for k in columns[:2]):
        numbers = table.numbers(columns)
        ends = numbers[:, :2]
        if (wrong := ((ends < 0) | (ends % 1 != 0) | (ends >= 2**53)).any(axis=1)).any():
            wanted = "vertices that are names or whole numbers from 0 (see --header and --columns)"
            raise text.unexpected(table.rows[wrong.argmax()], wanted)
        found, pairs = np.unique(ends.astype(np.int64), return_inverse=True)
        labels, values = found.tolist(), numbers[:, 2:]
    else:
        (labels, pairs), values = _named_pairs(table, columns[:2]), table.numbers(columns[2:])
    if (counts := SNAP_COUNTS.search(text.content)) and len(values) < int(counts[2]):
        check_count(text, None, int(counts[2]), len(values), "edges")
    types = {cell.lower() for row in table.sample for cell in row} if table.named else set()
    directed = (
        True if table.choices.directed is None and "directed" in types else table.choices.directed
    )
    weights = values[:, 0] if len(columns) == 3 else None
    instance = from_edges(text.name, "edges", labels, pairs.reshape(-1, 2), weights, directed, kind)
    origin = f"weights from the column `{table.called(columns[2:])}`" * (weights is not None)
    return replace(instance, notes=table.left_out(columns) + instance.notes, origin=origin)


def from_edges(
    source: str,
    format: str,
    labels: Sequence[Hashable],
    pairs: Integers,
    weights: Floats | None,
    directed: bool | None,
    kind: str,
) -> Instance:
    """Repeated weights add up, and an edge that has no weight counts once."""
    if fault := size_fault(len(labels)):
        raise InputError(f"{source}: {fault}")
    links = Links(pairs, np.ones(len(pairs)) if weights is None else weights, directed)
    matrix = summed(len(labels), links._replace(directed=None))
    repeats = weights is not None and np.bincount(pairs @ [len(labels), 1], minlength=1).max() > 1
    notes = ["the weights of repeated lines were added up"] * bool(repeats and kind != "tsp")
    matrix = np.sign(matrix) if weights is None else matrix
    return Instance(matrix, format, source, labels, notes=notes, links=links)


def _named_pairs(table: Table, ends: list[int]) -> tuple[list[Hashable], Integers]:
    """Two spellings of one name would silently become two vertices, so they are refused."""
    order: dict[Hashable, int] = {}
    spellings: dict[str, str] = {}
    places = []
    for row, *cells in zip(table.rows, *map(table.cells, ends), strict=True):
        for name in (unicodedata.normalize("NFKC", cell) for cell in cells):
            if name not in order:
                bare = EMPHASIS.sub(r"\2", name)
                key = bare.casefold().rstrip(".") if len(bare) > 2 else bare
                if (first := spellings.setdefault(key, name)) != name:
                    raise table.text.error(row, f"{name!r} and {first!r} may be one vertex")
                if fault := size_fault(len(order) + 1) if name else "a vertex has no name":
                    raise table.text.error(row, fault)
            places.append(order.setdefault(name, len(order)))
    return list(order), np.array(places)


def matrix_columns(table: Table) -> list[int]:
    """All but the rows' names: the index, words, or the first column of one too many."""
    first, *rest = table.columns
    spare = len(rest) == len(table.rows) and (table.names or table.index is not None)
    named = first not in table.numeric or spare or (table.names and table.index is not None)
    return table.chosen() or (rest if named else table.columns)


def read_matrix(table: Table, kind: str) -> Instance:
    """Rows are matched to columns by name. An empty cell is a pair that is not given."""
    text, columns = table.text, matrix_columns(table)
    if fault := size_fault(len(columns)):
        raise text.error(table.rows[0], fault)
    if len(table.rows) != len(columns):
        shape = f"{len(table.rows):,} rows of {len(columns):,}"
        hint = "is it cut off? If it lists edges or cities, give --columns"
        raise text.error(None, f"a matrix must be square, but this has {shape}: {hint}")
    values = table.numbers(columns, missing=True)
    if len(infinite := np.argwhere(values == -np.inf if kind == "tsp" else np.isinf(values))):
        raise text.unexpected(table.rows[infinite[0, 0]], "finite numbers")
    heads = [table.names[k] for k in columns] if table.names else []
    labels, first = heads if table.named else None, table.columns[0]
    if first not in columns and table.choices.columns is None:
        if TOTAL.match(text.lines[-1]):
            raise text.unexpected(table.rows[-1], "a row of the matrix, not a total")
        names = list(table.cells(first))
        rows = {_key(name): row for row, name in enumerate(names)}
        if heads and sorted(rows) == sorted(map(_key, heads)):
            order = [rows[_key(head)] for head in heads]
            values, labels = values[order], labels and [names[row] for row in order]
        elif heads and (table.named or first in table.numeric) and not counts_up(names):
            cause = f"the rows {','.join(names)[:60]} are not the columns {','.join(heads)[:60]}"
            span = f"{columns[0] + 1}-{columns[-1] + 1}"
            raise text.error(None, f"{cause}; to pair them by place, give --columns {span}")
        elif not counts_up(names):
            labels = names
    notes = table.left_out(columns if table.choices.columns else table.columns)
    if gaps := np.count_nonzero(np.isnan(values)):
        notes.append(f"{gaps:,} empty cell(s) were taken as pairs that are not given")
    details = {"source": text.name, "labels": labels, "notes": notes}
    return with_gaps(values, table.choices.directed, "matrix", **details)


def _key(name: str) -> str:
    """R writes New York as New.York over a column, and 7 as X7."""
    match = PLACEHOLDER.fullmatch(name)
    return match[1] if match else re.sub(r"[\W_]", ".", name)


def point_columns(table: Table) -> list[int]:
    if chosen := table.chosen():
        return chosen
    if table.named:
        return with_role(table, "x", "y", "z") or with_role(table, "longitude", "latitude")
    columns = [column for column in data_columns(table) if column in table.numeric]
    return columns[1:] if len(columns) == 3 and table.index == columns[0] else columns


def read_points(table: Table, kind: str, format: str = "points") -> Instance:
    """Distances are not rounded: Euclidean, or for `globe` along great circles, in kilometres."""
    text, axes = table.text, point_columns(table)
    if fault := size_fault(len(table.rows)):
        raise text.error(None, fault)
    roles = [role(table.names[k]) for k in axes] if table.named else []
    named = table.choices.columns or roles[:2] in (["x", "y"], ["longitude", "latitude"])
    if not 2 <= len(axes) <= 2 + (format == "points") or (table.named and not named):
        cause = f"cannot tell which of the columns {table.called(table.columns)} are coordinates"
        raise text.error(None, f"{cause}: give --columns X,Y or --columns X,Y,Z")
    if TOTAL.match(text.lines[-1]):
        raise text.unexpected(table.rows[-1], "a city, not a total")
    if np.abs(points := table.numbers(axes)).max() > MAGNITUDE:
        raise text.error(None, f"coordinates must be within {MAGNITUDE:g} of zero")
    distances = euclidean(points)
    if format == "globe":
        points = points if roles[:1] == ["longitude"] else points[:, ::-1]
        if (np.abs(points) > [360, 90]).any():
            raise text.error(None, "latitudes must be within 90 degrees, and longitudes 360")
        east, north = np.radians(points).T
        sphere = np.cos(north) * [np.cos(east), np.sin(east), np.tan(north)]
        distances = 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(euclidean(sphere.T) / 2, 1))
    where = "on the globe" if format == "globe" else "in the plane" if len(axes) < 3 else "in space"
    origin, notes = f"{where}, from the columns `{table.called(axes)}`", table.left_out(axes)
    return Instance(distances, format, text.name, None, points[:, :2], notes=notes, origin=origin)

"""A table as a list of edges, a full matrix, or cities' coordinates."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs import counted
from hopfield_fpga.inputs.table import PLACEHOLDER, Table, counts_up, is_path
from hopfield_fpga.inputs.text import is_number, value_of
from hopfield_fpga.optimise.instance import (
    MAGNITUDE,
    Instance,
    Links,
    size_fault,
    summed,
    with_gaps,
)
from hopfield_fpga.optimise.readers.columns import UNWEIGHTED, role, weight_among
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


def index_of(table: Table) -> int | None:
    """With no header, a first column that counts may only be the start of a path."""
    return table.index if table.names or not is_path(table.sample) else None


def data_columns(table: Table) -> list[int]:
    """All but the index. With no header, three columns may well be data that starts 1, 2, 3."""
    index = index_of(table) if table.names or len(table.columns) > 3 else None
    return [column for column in table.columns if column != index]


def _edge_columns(table: Table, kind: str) -> list[int]:
    columns = data_columns(table)
    if not table.named:
        return columns
    ends = with_role(table, "source", "target")
    if len(ends) != 2 or len(with_role(table, "source")) != 1:
        # The two that remain, if an id before them is an edge's own and so never repeats.
        others = with_role(table, "other")
        ends = sorted({*columns} - {*with_role(table, "weight"), *others})
        ids = [table.top(k) for k in others if ends and k < ends[0] and k in columns]
        ends = ends if all(len({*cells}) == len(cells) for cells in ids) else []
    if len(ends) != 2:
        cause = f"cannot tell which of the columns {table.called(columns)} are an edge's ends"
        example = table.called(columns[:3])
        raise table.text.error(None, f"{cause}: give --columns FROM,TO[,WEIGHT], as in {example}")
    numeric = [k for k in columns if k in table.numeric and any(map(is_number, table.top(k)))]
    spare = sorted({*numeric, *with_role(table, "weight")} - {*ends})
    names = [table.called([column]) for column in spare]
    weight = weight_among(table.text.name, table.called(ends), names, kind)
    return ends if weight is None else [*ends, spare[names.index(weight)]]


def read_edges(table: Table, kind: str) -> Instance:
    """The vertices are those that appear: numbers in rising order, names as they come."""
    text, columns = table.text, table.chosen() or _edge_columns(table, kind)
    if len(columns) not in (2, 3):
        wanted = "two vertices and perhaps a weight (--columns chooses them)"
        raise text.unexpected(table.rows[0], wanted)
    labels: list[Hashable]
    # Among numbers, a word that stands only once is more likely a slip or a title than a name.
    names = [cell for k in columns[:2] for cell in table.top(k) if value_of(cell) is None]
    if table.numeric >= {*columns[:2]} and len({*names}) == len(names):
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
    if kind in UNWEIGHTED and (zeros := np.count_nonzero(links.weights == 0)):
        notes.append(f"left out {counted(int(zeros), 'edge')} of weight 0")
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
                if not name or name.count("(") + name.count("[") != name.count(")") + name.count(
                    "]"
                ):
                    raise table.text.unexpected(row, "the names of two vertices")
                if fault := size_fault(len(order) + 1):
                    raise table.text.error(row, fault)
            places.append(order.setdefault(name, len(order)))
    return list(order), np.array(places)


def matrix_columns(table: Table) -> list[int]:
    """Those of numbers, but for the index and for rows' names that are numbers."""
    indexed = table.index is not None and (table.names or len(table.columns) == len(table.rows) + 1)
    columns = [k for k in table.columns[bool(indexed) :] if k in table.numeric]
    named_first = len(columns) > 1 and names_rows(table, columns[0], columns[1:])
    return table.chosen() or columns[named_first:]


def names_rows(table: Table, column: int, columns: list[int]) -> bool:
    """Whether `column` lists the headings of `columns`, each once."""
    headings = {_key(table.names[k]) for k in columns} if table.names else set()
    return len(headings) == len(table.rows) and headings == {*map(_key, table.cells(column))}


def read_matrix(table: Table, kind: str) -> Instance:
    """Rows are matched to columns by name. An empty cell is a pair that is not given."""
    text, columns = table.text, matrix_columns(table)
    if fault := size_fault(len(columns) or 1):
        raise text.error(table.rows[0], fault)
    if len(table.rows) != len(columns):
        shape = f"{len(table.rows):,} rows of {len(columns):,}"
        hint = "is it cut off? If it lists edges or cities, give --columns"
        raise text.error(None, f"a matrix must be square, but this has {shape}: {hint}")
    values = table.numbers(columns, missing=True)
    if len(infinite := np.argwhere(values == -np.inf if kind == "tsp" else np.isinf(values))):
        raise text.unexpected(table.rows[infinite[0, 0]], "finite numbers")
    heads = [table.names[k] for k in columns] if table.names else []
    labels, used = heads if table.named else None, columns
    others = sorted({*table.columns} - {*columns})
    if (side := next((k for k in others if names_rows(table, k, columns)), None)) is not None:
        rows = {_key(name): (row, name) for row, name in enumerate(table.cells(side))}
        order, names = map(list, zip(*(rows[_key(head)] for head in heads), strict=True))
        values, labels, used = values[order], labels if counts_up(names) else names, [side, *used]
    elif (before := [k for k in others if k < columns[0]]) and not table.choices.columns:
        names, used = list(table.cells(before[-1])), [before[-1], *used]
        if heads and (table.named or before[-1] in table.numeric) and not counts_up(names):
            cause = f"the rows {','.join(names)[:60]} are not the columns {','.join(heads)[:60]}"
            span = f"{columns[0] + 1}-{columns[-1] + 1}"
            raise text.error(None, f"{cause}; to pair them by place, give --columns {span}")
        labels = labels if counts_up(names) else names
    if TOTAL.match(text.lines[-1]):
        raise text.unexpected(table.rows[-1], "a row of the matrix, not a total")
    notes = table.left_out(used)
    if gaps := np.count_nonzero(np.isnan(values)):
        notes.append(f"no value in {counted(int(gaps), 'cell')}: those pairs are absent")
    details = {"source": text.name, "labels": labels, "notes": notes}
    return with_gaps(values, table.choices.directed, "matrix", **details)


def _key(name: str) -> str:
    """R writes New York as New.York over a column, and 7 as X7."""
    match = PLACEHOLDER.fullmatch(name)
    return match[1] if match else re.sub(r"[\W_]", ".", name.casefold() if len(name) > 2 else name)


def point_columns(table: Table) -> list[int]:
    if chosen := table.chosen():
        return chosen
    if table.named:
        return with_role(table, "x", "y", "z") or with_role(table, "longitude", "latitude")
    columns = [column for column in data_columns(table) if column in table.numeric]
    return columns[1:] if len(columns) == 3 and index_of(table) == columns[0] else columns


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

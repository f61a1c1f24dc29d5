"""Plain and CSV tables: a list of edges, a full matrix, or cities' coordinates."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.optimise.instance import MAGNITUDE, Instance, size_fault
from hopfield_fpga.optimise.readers.text import (
    MOST_TITLE_LINES,
    Text,
    as_number,
    cells,
    is_numeric,
    summed,
)
from hopfield_fpga.optimise.readers.tsplib import euclidean

COLUMN_NAMES = {
    "source": r"source|src|from.*|tail|start|u|i|row|(node|vertex|city|id)(1|a)",
    "target": r"target|dst|dest.*|to|to(node|vertex|city).*|head|end|v|j|col.*"
    r"|(node|vertex|city|id)(2|b)",
    "weight": r".*weight|w|value|cost|distance|length|coupling|bias|coefficient|q",
    "x": r"x",
    "y": r"y",
}
TOTAL = re.compile(r"\W*(total|sum)\b", re.IGNORECASE)
EMPHASIS = re.compile(r"^(\*{1,2}|`)(.+)\1$")  # pasted from Markdown
SNAP_COUNTS = re.compile(r"^# Nodes: (\d{1,18}) Edges: (\d{1,18})\s*$", re.MULTILINE)


def _roles(names: list[str], later: list[list[str]]) -> dict[str, int]:
    """The places of the columns that `names` names, if it is a header."""
    lettered = len(names) > 3 and all(len(name) < 2 for name in names)  # a matrix's variables
    # Vertices may be called u and v, but a header's words stand only once.
    recurs = any(name in row for row in later for name in filter(None, names))
    columns = {
        role: place
        for place, name in enumerate(names)
        for role, pattern in COLUMN_NAMES.items()
        if re.fullmatch(pattern, re.sub(r"[\W_]", "", name.lower()))
    }
    return {} if lettered or recurs or _numbered(names) or len(columns) < 2 else columns


def _numbered(row: list[str]) -> bool:
    return any(as_number(cell) is not None for cell in row)


def _heads_row_names(row: list[str]) -> bool:
    """An empty corner, then names, or the columns' numbers."""
    counting = [[str(first + k) for k in range(len(row) - 1)] for first in (0, 1)]
    return row[:1] == [""] and (not _numbered(row) or row[1:] in counting)


class Table:
    """The rows of data, after any title, and the columns that a header names."""

    def __init__(self, text: Text) -> None:
        self.text = text
        top = [cells(line) for line in text.lines[:MOST_TITLE_LINES]]
        # Lines without a number are a title and a header, unless they are edges between names.
        start = next((place for place, row in enumerate(top) if _numbered(row)), 0)
        if start > 1 and len(top[start - 2]) == len(top[start - 1]) == len(top[start]):
            start = 0
        self.columns: dict[str, int] = {}
        corner = False
        for place, row in enumerate(top[:-1]):
            self.columns = _roles(row, top[place + 1 :])
            corner = place <= start and _heads_row_names(row) and top[place + 1][:1] != [""]
            if self.columns or corner:
                start = place + 1
                break
        self.rows = range(start, len(text.lines))
        self.width = len(top[start - 1] if self.columns else top[start])
        self.first = top[start]
        self.has_row_names = corner or not is_numeric(self.first[:1])

    @cached_property
    def numbers(self) -> Floats:
        return self.text.table(self.rows, self.width)

    @property
    def numeric(self) -> bool:
        return len(self.first) == self.width and is_numeric(self.first)

    def named_rows(
        self, names: Sequence[int], numbers: Sequence[int]
    ) -> tuple[list[Hashable], Floats]:
        """The cells of the columns `names`, row after row, and the columns `numbers`."""
        labels: list[Hashable] = []
        known: dict[str, str] = {}
        values = np.empty((len(self.rows), len(numbers)))
        for place, row in enumerate(self.rows):
            found = cells(self.text.lines[row])
            padded = found + [""] * (self.width - len(found))
            if len(found) > self.width or not all(padded[k] for k in (*names, *numbers)):
                raise self.text.unexpected(row, f"{self.width} filled columns")
            labels += [self._name(row, found[k], known) for k in names]
            values[place] = [self.text.number(row, found[k]) for k in numbers]
            if known and (fault := size_fault(len(known))):
                raise self.text.error(row, f"by this line {fault}")
        return labels, values

    def _name(self, row: int, cell: str, known: dict[str, str]) -> str:
        """Two spellings of one name would silently become two vertices."""
        name = unicodedata.normalize("NFKC", cell)
        bare = EMPHASIS.sub(r"\2", name)
        first = known.setdefault(bare.casefold().rstrip(".") if len(bare) > 2 else bare, name)
        if first != name:
            raise self.text.error(row, f"{name!r} and {first!r} may be one vertex: rename either")
        return first


def read_edges(text: Text) -> Instance:
    """The vertices are those that appear: numbers in rising order, names as they come."""
    table = Table(text)
    columns = table.columns
    if "source" not in columns or "target" not in columns:
        if table.width not in (2, 3) or columns.get("weight", 2) != 2:
            raise text.unexpected(table.rows[0], "two vertices and perhaps a weight")
        columns = dict(zip(("source", "target", "weight"), range(table.width), strict=False))
    elif "weight" not in columns and table.width == 3 and max(columns.values()) == 1:
        columns = columns | {"weight": 2}
    ends = [columns["source"], columns["target"]]
    weight = [columns["weight"]] if "weight" in columns else []
    if table.width > len(ends + weight):
        text.notes.append("columns other than the two ends and a weight were left out")

    labels: list[Hashable]
    if all(k < len(table.first) and as_number(table.first[k]) is not None for k in ends):
        used = ends + weight
        numbers = table.numbers[:, used] if table.numeric else table.named_rows([], used)[1]
        ids, places = np.unique(text.ids(table.rows, numbers[:, :2], 0, 2**53), return_inverse=True)
        labels, values = ids.tolist(), numbers[:, 2:]
    else:
        names, values = table.named_rows(ends, weight)
        order = {name: place for place, name in enumerate(dict.fromkeys(names))}
        labels, places = list(order), np.array([order[name] for name in names])
    if fault := size_fault(len(labels)):
        raise text.error(None, fault)
    if (counts := SNAP_COUNTS.search(text.content)) and len(values) < int(counts[2]):
        text.check_count(None, int(counts[2]), len(values), "edges")

    pairs = places.reshape(-1, 2)
    listings = summed(len(labels), pairs, np.ones(len(pairs)))
    if weight and listings.max() > 1:
        text.notes.append("the weights of repeated lines were added up")
    matrix = summed(len(labels), pairs, values[:, 0]) if weight else np.sign(listings)
    return text.instance(matrix, "edges", labels=labels)


def read_matrix(text: Text) -> Instance:
    """Rows may start with a name or a number of their own, as a spreadsheet's do."""
    table = Table(text)
    size, named = len(table.rows), table.has_row_names
    if fault := size_fault(table.width - named):
        raise text.error(table.rows[0], fault)
    if size != table.width - named:
        shape = f"{size:,} rows of {table.width - named:,}"
        raise text.error(None, f"the matrix must be square, but has {shape}: is it cut off?")
    matrix = table.named_rows([], range(1, table.width))[1] if named else table.numbers
    return text.instance(matrix, "matrix")


def read_points(text: Text) -> Instance:
    """`x y` or `name x y` for each city. Distances are Euclidean, and not rounded."""
    table = Table(text)
    if fault := size_fault(len(table.rows)):
        raise text.error(None, fault)
    if "x" in table.columns and "y" in table.columns:
        axes = [table.columns["x"], table.columns["y"]]
    elif table.width in (2, 3):
        axes = [table.width - 2, table.width - 1]
    else:
        raise text.unexpected(table.rows[0], "x and y, perhaps after a name")
    if TOTAL.match(text.lines[-1]):
        raise text.unexpected(table.rows[-1], "a city, not a total")
    points = table.named_rows([], axes)[1]
    if np.abs(points).max() > MAGNITUDE:
        raise text.error(None, f"coordinates must be within {MAGNITUDE:g} of zero")
    return text.instance(euclidean(points), "points", coordinates=points)

"""TSPLIB: keywords, then sections of coordinates or of distances."""

import re
from collections.abc import Callable

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs.cells import words
from hopfield_fpga.inputs.text import Text
from hopfield_fpga.optimise.instance import MAGNITUDE, Instance
from hopfield_fpga.optimise.readers.counts import check_count, ids, size_at

KEYWORD = re.compile(
    r'[\s"]*(NAME|TYPE|COMMENT|DIMENSION|EOF|[A-Z_]+_(?:TYPE|FORMAT|SECTION))\b[\s:,;"]*(.*)',
    re.IGNORECASE,
)


def _gaps(points: Floats) -> list[Floats]:
    return [np.abs(axis[:, None] - axis) for axis in points.T]


def euclidean(points: Floats) -> Floats:
    return np.sqrt(np.sum(np.square(_gaps(points)), axis=0))


def _nearest(lengths: Floats) -> Floats:
    return np.floor(lengths + 0.5)


def _geographic(points: Floats) -> Floats:
    """Degrees.minutes to kilometres, with the constants that the published optima rest on."""
    degrees = np.trunc(points)
    latitude, longitude = (3.141592 * (degrees + 5 * (points - degrees) / 3) / 180).T
    across = np.cos(longitude[:, None] - longitude)
    apart, summed = np.cos(latitude[:, None] - latitude), np.cos(latitude[:, None] + latitude)
    cosine = ((1 + across) * apart - (1 - across) * summed) / 2
    return np.floor(6378.388 * np.arccos(np.clip(cosine, -1, 1)) + 1)


METRICS: dict[str, Callable[[Floats], Floats]] = {
    "EUC_2D": lambda points: _nearest(euclidean(points)),
    "EUC_3D": lambda points: _nearest(euclidean(points)),
    "MAN_2D": lambda points: _nearest(np.sum(_gaps(points), axis=0)),
    "MAX_2D": lambda points: _nearest(np.max(_gaps(points), axis=0)),
    "CEIL_2D": lambda points: np.ceil(euclidean(points)),
    "ATT": lambda points: np.ceil(np.sqrt(np.sum(np.square(_gaps(points)), axis=0) / 10)),
    "GEO": _geographic,
}
# Which entries are listed, row by row. A triangle by columns is the other triangle by rows.
LAYOUTS: dict[str, Callable[..., object]] = {
    "FULL_MATRIX": lambda row, column: (row >= 0) & (column >= 0),
    "UPPER_ROW": np.less,
    "LOWER_ROW": np.greater,
    "UPPER_DIAG_ROW": np.less_equal,
    "LOWER_DIAG_ROW": np.greater_equal,
    "UPPER_COL": np.greater,
    "LOWER_COL": np.less,
    "UPPER_DIAG_COL": np.greater_equal,
    "LOWER_DIAG_COL": np.less_equal,
}


class _Keywords:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.rows: dict[str, int] = {}
        self.values: dict[str, str] = {}
        self.sections: dict[str, list[int]] = {}
        section: list[int] = []
        for row, line in enumerate(text.lines):
            if not (match := KEYWORD.match(line)):
                section.append(row)
                continue
            if (key := match[1].upper()) == "EOF":
                break
            if key in self.rows and key != "COMMENT":
                raise text.error(row, f"{key} is given twice")
            self.rows[key], self.values[key] = row, [*words(match[2].upper()), ""][0]
            section = self.sections[key] = []

    def row(self, key: str) -> int:
        if key not in self.rows:
            raise self.text.error(None, f"{key} is missing: the file may be cut off")
        return self.rows[key]

    def choice(self, key: str, choices: list[str]) -> str:
        row = self.row(key)
        if self.values[key] not in choices:
            raise self.text.unexpected(row, f"one of {', '.join(choices)}")
        return self.values[key]

    def points(self, key: str, size: int, axes: int) -> Floats:
        header, rows = self.row(key), self.sections[key]
        table = self.text.numbers(rows, 1 + axes)
        check_count(self.text, header, size, len(rows), "cities")
        cities = ids(self.text, rows, table[:, :1], int(table[:, 0].min() != 0), size)[:, 0]
        if len(set(cities)) < size:
            raise self.text.error(header, "a city is listed twice")
        if np.abs(table).max() > MAGNITUDE:
            raise self.text.error(header, f"coordinates must be within {MAGNITUDE:g} of zero")
        return table[np.argsort(cities), 1:]

    def distances(self, size: int) -> Floats:
        layout = self.choice("EDGE_WEIGHT_FORMAT", list(LAYOUTS))
        listed = np.asarray(LAYOUTS[layout](*np.ogrid[:size, :size]))
        header, text, promised = self.row("EDGE_WEIGHT_SECTION"), self.text, int(listed.sum())
        values: list[float] = []
        for row in self.sections["EDGE_WEIGHT_SECTION"]:  # rows wrap anywhere
            values += [text.number(row, word) for word in words(text.lines[row])]
            if len(values) > promised:
                raise text.error(row, f"there are more than the {promised:,} distances expected")
        check_count(text, header, promised, len(values), "distances")
        matrix = np.zeros((size, size))
        matrix[listed] = values
        return np.where(listed, matrix, matrix.T)


def read_tsplib(text: Text) -> Instance:
    keywords = _Keywords(text)
    if "TYPE" in keywords.rows:
        keywords.choice("TYPE", ["TSP", "ATSP"])
    if "FIXED_EDGES_SECTION" in keywords.rows:
        raise text.error(keywords.row("FIXED_EDGES_SECTION"), "fixed edges are not supported")
    size = size_at(text, keywords.row("DIMENSION"), keywords.values["DIMENSION"])
    metric = keywords.choice("EDGE_WEIGHT_TYPE", [*METRICS, "EXPLICIT"])
    points = None
    if metric == "EXPLICIT":
        matrix = keywords.distances(size)
        if "DISPLAY_DATA_SECTION" in keywords.rows:
            points = keywords.points("DISPLAY_DATA_SECTION", size, 2)
    else:
        points = keywords.points("NODE_COORD_SECTION", size, 3 if metric == "EUC_3D" else 2)
        matrix = METRICS[metric](points)
        points = points[:, ::-1] if metric == "GEO" else points[:, :2]  # north is up
    np.fill_diagonal(matrix, 0)
    return Instance(matrix, "tsplib", text.name, coordinates=points)

"""Patterns as numbers, separated by commas, semicolons, tabs, bars or spaces."""

import csv
import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

import numpy as np

from hopfield_fpga.memory.patterns import Levels, Patterns, Shape, as_patterns
from hopfield_fpga.support.errors import InputError

WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(("", "?", "na", "n/a", "#n/a"), math.nan)
LABEL_HEADINGS = {"label", "name", "class", "id", "index", "digit", "letter"}
TEXT = math.inf  # the value of a cell that is not a number
MOST_SPARE_COLUMNS = 16
LONE_NUMBER = re.compile(r"\s*[+-]?[01](\.\d*([eE][+-]?\d+)?)?\s*")
SEMEION_SHAPE, SEMEION_CLASSES = (16, 16), 10


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    text: str
    values: Levels
    after_gap: bool


@lru_cache(4096)
def _value(cell: str) -> float:
    word = cell.strip().strip("'").lower().replace("\N{MINUS SIGN}", "-")
    try:
        value = WORDS[word] if word in WORDS else float(word.replace(",", "."))
    except ValueError:
        return TEXT
    return TEXT if abs(value) > 1e30 else value


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"a line cannot be split into cells: {error}") from None


def separator_of(lines: list[str]) -> str | None:
    """The separator that finds the most numbers, or None if the lines are not a table."""
    sample = [line[:2000] for line in islice(filter(str.strip, lines), 30)]
    if all(map(LONE_NUMBER.fullmatch, sample)):
        return ","

    def numbers(separator: str) -> int:
        rows = ([*map(_value, _cells(line, separator))] for line in sample)
        return sum(sum(map(math.isfinite, row)) for row in rows if len(row) > 1)

    best = max(";\t,| ", key=numbers)
    found = numbers(best)
    drawn = sum(line.count(symbol) for line in sample for symbol in "#@*Xx█")
    return best if found >= max(2, len(sample) / 2, drawn / 4) else None


def read_table(lines: list[str], separator: str, shape: Shape | None) -> Patterns:
    """A pattern in each row, or in each block of rows. Titles, headings and labels may be there."""
    rows, headings = _rows(lines, separator)
    width = Counter(len(row.values) for row in rows).most_common(1)[0][0]
    for row in rows:
        if len(row.values) != width:
            raise InputError(
                f"line {row.line}: the row has {len(row.values)} cells, but others have {width}"
            )
    table = np.stack([row.values for row in rows])
    columns, labels = _pixel_columns(rows, table, headings, separator, shape)
    table = table[:, columns]
    if (wrong := np.abs(table) > 1).any():
        at, column = np.unravel_index(wrong.argmax(), wrong.shape)
        cell = _cells(rows[at].text, separator)[columns[column]].strip()
        raise InputError(
            f"line {rows[at].line}: {cell[:40]!r} is not a value from -1 to 1, a boolean or ?"
        )
    if width == 1:  # how np.savetxt writes one pattern
        return as_patterns(table.T, shape)
    if _is_semeion(table, shape):
        table, classes = np.hsplit(table, [-SEMEION_CLASSES])
        labels, shape = list(map(str, classes.argmax(axis=1))), SEMEION_SHAPE
    patterns = as_patterns(table, shape or _block_shape(rows, len(columns)))
    return replace(patterns, labels=tuple(labels)) if len(labels) == len(patterns) else patterns


def _rows(lines: list[str], separator: str) -> tuple[list[Row], list[str]]:
    rows: list[Row] = []
    headings: list[str] = []
    gap = False
    for number, line in enumerate(lines, 1):
        cells = _cells(line, separator)
        values = np.fromiter(map(_value, cells), np.float32, len(cells))
        words, numbers = np.isinf(values).sum(), np.isfinite(values).sum()
        # pandas heads its columns 0, 1, 2 and so on.
        counted = values[np.isfinite(values)]
        counting = not rows and numbers > 2 and counted[0] in (0, 1) and all(np.diff(counted) == 1)
        caption = words > numbers + cells.count("?") or (words == 1 and len(cells) == 2)
        if caption and rows and len(cells) == len(rows[-1].values) and numbers:
            caption = False  # a row with mistakes must be refused, not passed over
        if caption or counting:
            gap = True
            if len(cells) > 1 and not rows:
                headings = [cell.strip().lower() for cell in cells]
        elif line.lstrip().startswith("# ") or not "".join(cells).strip():
            gap = True
        else:
            rows.append(Row(number, line, values, gap))
            gap = False
    if not rows:
        raise InputError("there are no patterns, only headings")
    return rows, headings


def _pixel_columns(
    rows: list[Row], table: Levels, headings: list[str], separator: str, shape: Shape | None
) -> tuple[list[int], list[str]]:
    """Sets aside the columns at either end that are empty, or hold labels or row numbers."""
    columns, labels = list(range(table.shape[1])), list[str]()
    headed = len(headings) == len(columns)
    for end in (0, -1):
        for _ in range(MOST_SPARE_COLUMNS):
            if len(columns) <= 2 or (shape and len(columns) == math.prod(shape)):
                break
            column = columns[end]
            values = table[:, column]
            named = headed and headings[column] in LABEL_HEADINGS
            unheaded = headed and end == 0 and not headings[column]
            counting = len(rows) > 2 and values[0] in (0, 1) and all(values[1:] == values[:-1] + 1)
            if named or np.isinf(values).sum() > len(rows) / 2:
                labels = [_cells(row.text, separator)[column].strip() for row in rows]
            elif not (unheaded or counting or _is_empty(rows, column, separator)):
                break
            columns.pop(end)
    return columns, labels


def _is_empty(rows: list[Row], column: int, separator: str) -> bool:
    return not any(_cells(row.text, separator)[column].strip() for row in rows)


def _is_semeion(table: Levels, shape: Shape | None) -> bool:
    pixels = math.prod(SEMEION_SHAPE)
    if table.shape[1] != pixels + SEMEION_CLASSES or (shape and math.prod(shape) != pixels):
        return False
    return bool(((table[:, pixels:] == 1).sum(axis=1) == 1).all())


def _block_shape(rows: list[Row], width: int) -> Shape | None:
    """Blocks are pictures if, taken as a pattern a row, they would be too many to store."""
    starts = [0, *(at for at, row in enumerate(rows) if at and row.after_gap)]
    heights = np.diff([*starts, len(rows)])
    if len(starts) < 2 or heights.min() < max(3, width / 4):
        return None
    if (odd := heights != heights[0]).any():
        raise InputError(
            f"line {rows[starts[odd.argmax()]].line}: this block has {heights[odd][0]} rows, the "
            f"first {heights[0]}; if each row is a pattern, give --shape {width}"
        )
    return int(heights[0]), width

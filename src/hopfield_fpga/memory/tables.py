"""Patterns as a table of numbers: one in each row, or in each block of rows."""

import math
import re
from dataclasses import replace

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs import counted
from hopfield_fpga.inputs.cells import is_number, is_word, words
from hopfield_fpga.inputs.table import Table
from hopfield_fpga.inputs.text import Text
from hopfield_fpga.memory.columns import is_known, label_column, pixel_columns, without_classes
from hopfield_fpga.memory.patterns import Patterns, Shape, as_patterns
from hopfield_fpga.support.errors import InputError

LONE_NUMBER = re.compile(r"\s*[+-]?[01](\.\d*([eE][+-]?\d+)?)?\s*")
SEMEION_SHAPE, SEMEION_CLASSES = (16, 16), 10


def is_table(text: Text) -> bool:
    """Whether the lines hold separate numbers, and are not text art."""
    sample = [line[:2000] for line in text.file_lines[:200] if line.strip()][:30]
    if text.separator or all(map(LONE_NUMBER.fullmatch, sample)):
        return True
    rows = [words(re.sub(r"[,\[\]()]", " ", line)) for line in sample]
    if any(map(_is_drawn_with_digits, rows)):
        return any(mark in sample[-1] for mark in ",;\t")
    # Labels and captions of text art hold numbers too, but few beside the lines and the ink.
    numbers = sum(is_number(cell) for row in rows if len(row) > 1 for cell in row)
    drawn = "".join(line for line in sample if not re.search(r"\w\w", line))
    ink = sum(map(drawn.count, "#@*Xx█"))
    return numbers >= max(2, len(sample) / 2, ink / 4)


def _is_drawn_with_digits(row: list[str]) -> bool:
    """Such as `1 . . 1`."""
    return set(row) <= set("01.-_?") and not set(row).isdisjoint(".-_")


def read_table(text: Text, shape: Shape | None, threshold: float | None) -> Patterns:
    table = _pattern_rows(text)
    pixels = table.chosen or pixel_columns(table, shape)
    values = table.numbers(pixels, missing=True)
    if len(values) > 2 and np.allclose(values[-1], values[:-1].sum(axis=0)):
        table.check_no_total()
    if not table.chosen and not table.named:
        kept = without_classes(table, pixels, values, shape)
        pixels, values = pixels[kept], values[:, kept]

    labels, notes = [], table.left_out(pixels)
    if (column := label_column(table, pixels)) is not None:
        labels, notes = list(table.cells(column)), table.left_out([*pixels, column])
        notes.append(f"labels from the column `{table.called([column])}`")
    if _is_semeion(values, shape):
        values, classes = np.hsplit(values, [-SEMEION_CLASSES])
        labels, shape = list(map(str, classes.argmax(axis=1))), SEMEION_SHAPE
        notes.append("labels from Semeion's ten class columns")
    if table.width == 1:  # how np.savetxt writes one pattern
        values = values.T
    shape = shape or _block_shape(table, len(pixels))
    try:
        patterns = as_patterns(values, shape, threshold)
    except InputError as error:
        strays = np.flatnonzero((np.abs(values) > 1).any(axis=1))
        row = table.rows[strays[0]] if len(strays) and "holds" in str(error) else None
        raise text.error(row, str(error)) from None
    if len(labels) == len(patterns):
        patterns = replace(patterns, labels=tuple(labels))
    return replace(patterns, notes=tuple(notes))


def _pattern_rows(text: Text) -> Table:
    """The table, without the rows that are no patterns."""
    table = Table(text, is_known)
    if table.may_have_header and table.width > 2:  # 0, 1, 2 and so on is no pattern
        table = Table(text.having(replace(text.choices, header=True)), is_known)
    if not text.choices.decimal:  # no pixel is in the thousands, so any mark is decimal
        has_commas = table.text.separator != "," and "," in text.lines[-1]
        table.text.decimal = "," if has_commas else table.text.decimal or "."
    rows = [row for row in table.rows if not (_is_caption(table, row) or _is_dashes(table, row))]
    if not rows:
        raise text.error(None, "there are no patterns, only headings")
    if skipped := len(table.rows) - len(rows):
        table.notes.append(f"left out {counted(skipped, 'row')} of captions or dashes")
    table.rows = rows
    return table


def _is_caption(table: Table, row: int) -> bool:
    """A short row of words with at most one number, such as `Pattern 2`. Others are mistakes."""
    line = table.text.lines[row]
    if not line.lstrip('"')[:1].isalpha():
        return False
    cells = [cell for cell in table.text.split(line) if cell]
    values = sum(not is_word(cell) for cell in cells)
    return len(cells) < table.width and values <= 1 and values < table.width / 2


def _is_dashes(table: Table, row: int) -> bool:
    """Dashes and no number, such as a row of units. It would be a pattern of unknown pixels."""
    line = table.text.lines[row]
    if table.width == 1 or "-" not in line or "-1" in line:  # most rows need no splitting
        return False
    cells = table.text.split(line)
    return "-" in cells and not any(map(is_number, cells))


def _is_semeion(values: Floats, shape: Shape | None) -> bool:
    """256 pixels, and then ten columns of which one is set."""
    pixels = math.prod(SEMEION_SHAPE)
    if values.shape[1] != pixels + SEMEION_CLASSES or (shape and math.prod(shape) != pixels):
        return False
    return bool(((values[:, pixels:] == 1).sum(axis=1) == 1).all())


def _block_shape(table: Table, width: int) -> Shape | None:
    """Blocks are pictures if, taken as a pattern a row, they would be too many to store."""
    places = [table.text.places[row] for row in table.rows]
    starts = np.flatnonzero(np.diff(places, prepend=-2) > 1)
    heights = np.diff([*starts, len(places)])
    if len(starts) < 2 or heights.min() < max(3, width / 4):
        return None
    if (odd := heights != heights[0]).any():
        raise table.text.error(
            table.rows[starts[odd.argmax()]],
            f"this block has {heights[odd][0]} rows, the first {heights[0]}; "
            f"if each row is a pattern, give --shape {width}",
        )
    return int(heights[0]), width

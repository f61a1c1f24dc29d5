"""Patterns as a table of numbers: one in each row, or in each block of rows."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs import counted
from hopfield_fpga.inputs.table import Table, commonest
from hopfield_fpga.inputs.text import Text, is_number, value_of, words
from hopfield_fpga.memory.patterns import Patterns, Shape, as_patterns
from hopfield_fpga.support.errors import InputError

LABEL_NAME = re.compile(
    r"([a-z]+[_ .])?(label|name|class|target|digit|letter|category|outcome|id)s?([_ .][a-z]+)?",
    re.IGNORECASE,
)
LONE_NUMBER = re.compile(r"\s*[+-]?[01](\.\d*([eE][+-]?\d+)?)?\s*")
SEMEION_SHAPE, SEMEION_CLASSES = (16, 16), 10


def is_table(text: Text) -> bool:
    """Whether the lines hold separate numbers, more than symbols of text art."""
    sample = [line[:2000] for line in text.file_lines[:200] if line.strip()][:30]
    rows = [words(re.sub(r"[,\[\]()]", " ", line)) for line in sample]
    if any({*row} & {*".-_"} and {*row} <= {*"01.-_?"} for row in rows) and not text.separator:
        return any(mark in sample[-1] for mark in ",;\t")
    found = sum(sum(map(is_number, row)) for row in rows if len(row) > 1)
    drawn = sum(line.count(s) for line in sample if not re.search(r"\w\w", line) for s in "#@*Xx█")
    lone = all(map(LONE_NUMBER.fullmatch, sample))
    return bool(text.separator) or lone or found >= max(2, len(sample) / 2, drawn / 4)


def read_table(text: Text, shape: Shape | None, threshold: float | None) -> Patterns:
    table = Table(text, lambda names: len(names) > 2 and any(map(LABEL_NAME.fullmatch, names)))
    if table.unsure and table.width > 2:  # 0, 1, 2 and so on is no pattern
        table = table.having(header=True)
    if not table.choices.decimal:  # no pixel is in the thousands
        commas = table.text.separator != "," and "," in table.text.lines[-1]
        table.text.decimal = "," if commas else table.text.decimal or "."
    rows, table.rows = table.rows, [row for row in table.rows if not _is_caption(table, row)]
    if captions := len(rows) - len(table.rows):
        table.notes.append(f"left out {counted(captions, 'caption')}")
    if not table.rows:
        raise text.error(None, "there are no patterns, only headings")
    pixels = table.chosen() or _pixel_columns(table, shape)
    values = table.numbers(pixels, missing=True)
    if table.choices.columns is None and not table.named:
        kept = _without_bare_labels(table, pixels, values, shape)
        pixels, values = pixels[kept], values[:, kept]
    label = _label_column(table, pixels)
    labels = [] if label is None else list(table.cells(label))
    notes = table.left_out([*pixels, *([] if label is None else [label])])
    notes += [] if label is None else [f"labels from the column `{table.called([label])}`"]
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
        strays = np.flatnonzero((np.abs(values) > 1).any(axis=1) & ("holds" in str(error)))
        raise table.text.error(table.rows[strays[0]] if len(strays) else None, str(error)) from None
    names = tuple(labels) if len(labels) == len(patterns) else patterns.labels
    return replace(patterns, labels=names, notes=tuple(notes))


def _is_caption(table: Table, row: int) -> bool:
    """Words between blocks. A row with mistakes must be refused, not passed over."""
    if not (line := table.text.lines[row]).lstrip('"')[:1].isalpha():
        return False
    cells = [*filter(None, table.text.split(line))]
    values = sum(value_of(cell) is not None for cell in cells)
    return len(cells) < table.width and values < 2 and table.width - 2 * values > 0


def _pixel_columns(table: Table, shape: Shape | None) -> list[int]:
    """An empty column among the pixels is unknown. Labels and the index are not pixels."""
    spare = {k for k in table.columns if k not in table.numeric}
    if table.index is not None and (table.names or len(table.rows) > 2):
        spare.add(table.index)
    if table.named:
        families = {k: re.sub(r"\d+", "0", table.names[k]) for k in table.columns}
        usual = commonest(families.values())
        odd = {k for k in families if families[k] != usual}
        spare |= odd if "0" in usual and 3 * len(odd - spare) <= len(families) - 2 else set()
        spare |= {k for k in table.columns if table.names[k] == "y" and "x" not in table.names}
        spare |= {k for k in table.columns if LABEL_NAME.fullmatch(table.names[k])}
    elif shape and table.width == math.prod(shape) and not table.names:
        return list(range(table.width))
    pixels = [k for k in range(table.columns[0], table.columns[-1] + 1) if k not in spare]
    numbered = {k: re.fullmatch(r"(\D*)(\d{1,9})", table.names[k]) for k in pixels if table.names}
    places = {k: (match[1], int(match[2])) for k, match in numbered.items() if match}
    if len(places) == len(pixels) and len({prefix for prefix, _ in places.values()}) == 1:
        return sorted(pixels, key=places.__getitem__)  # p10 follows p9, wherever it stands
    return pixels


def _without_bare_labels(
    table: Table, pixels: Sequence[int], values: Floats, shape: Shape | None
) -> slice:
    """With no heading, a class at either end shows only by its values and by the pixels' count."""
    if (count := len(pixels) - 1) < 2:
        return slice(None)
    fits = count == math.prod(shape) if shape else count > 8 and math.isqrt(count) ** 2 == count
    doubtful = False
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        column, others = values[:, end], values[:, rest]
        low, high = np.fmin.reduce(others, None), np.fmax.reduce(others, None)
        if (
            not np.isfinite(column).all()
            or (column % 1).any()
            or np.isin(column, (low, high)).all()
        ):
            continue
        large, two_tones = column.max() > 1, not ((others > low) & (others < high)).any()
        unlike = large and (high <= 1 or two_tones)
        if fits and unlike:
            return rest
        doubtful |= unlike or (fits and len(values) > 1 and (high > 1 or two_tones))
    if doubtful and not (shape and math.prod(shape) == len(pixels)):
        first, last = pixels[0] + 1, pixels[-1] + 1
        raise table.text.error(
            None,
            f"the first or last column may hold labels: give --columns {first + 1}-{last} or "
            f"--columns {first}-{last - 1}, or --columns {first}-{last} if all are pixels",
        )
    return slice(None)


def _label_column(table: Table, pixels: Sequence[int]) -> int | None:
    """Of the spare columns: one named as a label, or else one of words, or else the first."""

    def rank(column: int) -> tuple[bool, bool, int]:
        name = table.names[column] if table.names else ""
        return (
            bool(LABEL_NAME.fullmatch(name)) and len(name) > 2,
            column not in table.numeric,
            -column,
        )

    spare = set(table.columns).difference(pixels, {table.index} & table.numeric)
    return max(spare, key=rank) if 0 < len(spare) < 5 else None


def _is_semeion(values: Floats, shape: Shape | None) -> bool:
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

"""Which of a table's columns are pixels, and which holds the labels."""

import math
import re
from collections import Counter

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs.table import Table
from hopfield_fpga.memory.patterns import Shape

LABEL_NAME = re.compile(
    r"([a-z]+[_ .])?(label|name|class|target|digit|letter|category|outcome|id)s?([_ .][a-z]+)?",
    re.IGNORECASE,
)
NUMBERED_NAME = re.compile(r"(\D*)(\d{1,9})")
MOST_SPARE_COLUMNS = 4  # among more than these, none is taken for the labels


def is_known(names: list[str]) -> bool:
    return len(names) > 2 and any(map(LABEL_NAME.fullmatch, names))


def pixel_columns(table: Table, shape: Shape | None) -> list[int]:
    """All but words, the index and labels. An empty column among the pixels is unknown."""
    if shape and table.width == math.prod(shape) and not table.names:
        return list(range(table.width))
    spare = set(table.columns) - table.numeric
    # Two rows that start with 0 and 1 are too common to be an index.
    if table.index is not None and (table.names or len(table.rows) > 2):
        spare.add(table.index)
    if table.named:
        spare |= _odd_ones_out(table, spare)
        spare |= {k for k in table.columns if _is_headed_as_labels(table, k)}
    span = range(table.columns[0], table.columns[-1] + 1)
    return _in_numbered_order(table, [k for k in span if k not in spare])


def _is_headed_as_labels(table: Table, column: int) -> bool:
    name = table.names[column]
    return bool(LABEL_NAME.fullmatch(name)) or (name == "y" and "x" not in table.names)


def _odd_ones_out(table: Table, spare: set[int]) -> set[int]:
    """Among headings such as p0, p1 and p2, the others, if they are well under a third."""
    forms = {k: re.sub(r"\d+", "0", table.names[k]) for k in table.columns}
    usual = Counter(forms.values()).most_common(1)[0][0]
    odd = {k for k in forms if forms[k] != usual}
    are_few = len(odd - spare) <= (len(forms) - 2) / 3
    return odd if "0" in usual and are_few else set()


def _in_numbered_order(table: Table, pixels: list[int]) -> list[int]:
    """p10 follows p9, wherever it stands."""
    matches = {k: match for k in pixels if (match := NUMBERED_NAME.fullmatch(table.heading(k)))}
    prefixes = {match[1] for match in matches.values()}
    if len(matches) < len(pixels) or len(prefixes) != 1:
        return pixels
    return sorted(pixels, key=lambda k: int(matches[k][2]))


def without_classes(table: Table, pixels: list[int], values: Floats, shape: Shape | None) -> slice:
    """With no heading, an end column holds classes if it is unlike the rest, and they fit a shape.

    With only one of those two signs, the table is refused.
    """
    if len(pixels) < 3:
        return slice(None)
    rest_fit, in_doubt = _fit_a_shape(len(pixels) - 1, shape), False
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        column, others = values[:, end], values[:, rest]
        low, high = np.fmin.reduce(others, None), np.fmax.reduce(others, None)
        are_whole = np.isfinite(column).all() and not (column % 1).any()
        if not are_whole or np.isin(column, (low, high)).all():
            continue
        two_tones = not ((others > low) & (others < high)).any()
        is_unlike = column.max() > 1 and (high <= 1 or two_tones)
        if rest_fit and is_unlike:
            return rest
        may_hide_classes = len(values) > 1 and (high > 1 or two_tones)
        if is_unlike or (rest_fit and may_hide_classes):
            in_doubt = True
    all_fit = shape and math.prod(shape) == len(pixels)
    if in_doubt and not all_fit:
        first, last = pixels[0] + 1, pixels[-1] + 1
        raise table.text.error(
            None,
            f"the first or last column may hold labels: give --columns {first + 1}-{last} or "
            f"--columns {first}-{last - 1}, or --columns {first}-{last} if all are pixels",
        )
    return slice(None)


def _fit_a_shape(count: int, shape: Shape | None) -> bool:
    """That which is given, or else a square of at least 3 x 3."""
    if shape:
        return count == math.prod(shape)
    side = math.isqrt(count)
    return side >= 3 and side**2 == count


def label_column(table: Table, pixels: list[int]) -> int | None:
    """Of the spare columns: one named as labels, or else one of words, or else the first."""
    spare = sorted(set(table.columns) - set(pixels))
    spare = [k for k in spare if k != table.index or k not in table.numeric]
    if not spare or len(spare) > MOST_SPARE_COLUMNS:
        return None
    named = [k for k in spare if LABEL_NAME.fullmatch(table.heading(k))]
    named = [k for k in named if table.heading(k).lower() != "id"] or spare
    return next((k for k in named if k not in table.numeric), named[0])

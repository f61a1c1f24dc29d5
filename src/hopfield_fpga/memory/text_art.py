"""Patterns drawn with characters, one block each, with an optional label above."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from hopfield_fpga.memory.patterns import (
    Patterns,
    Shape,
    as_patterns,
    check_size,
    describe,
    picture_shape,
)
from hopfield_fpga.support.errors import InputError

INK = set("#@*Xx1+█■●")
PAPER = set("._-·░□…")
RINGS = set("0Oo○")  # paper beside ink, and ink beside paper
UNKNOWN = "?"


@dataclass
class Block:
    label: str
    rows: dict[int, str] = field(default_factory=dict)  # by line number


def read_text_art(lines: list[str], shape: Shape | None, ink: str | None) -> Patterns:
    blocks = _blocks(lines, INK | PAPER | RINGS | {UNKNOWN, " ", "\t", *(ink or "")})
    if not blocks:
        raise InputError("there are no patterns: draw them with # and ., or give rows of numbers")
    used = set().union(*(row for block in blocks for row in block.rows.values()))
    inks = _inks(used - {UNKNOWN, " ", "\t"}, ink)
    if used - inks - {UNKNOWN, " ", "\t"} or not used & inks:
        for block in blocks:  # beside a symbol for paper, white space is only layout
            block.rows = {line: "".join(row.split()) for line, row in block.rows.items()}
    else:
        _pad(blocks, shape)

    first = blocks[0]
    height, width = len(first.rows), len(next(iter(first.rows.values())))
    for block in blocks:
        for line, row in block.rows.items():
            if len(row) != width:
                raise InputError(f"line {line}: the row has {len(row)} pixels, the first {width}")
        if len(block.rows) != height:
            raise InputError(
                f"line {min(block.rows)}: the pattern has {describe((len(block.rows), width))}, "
                f"the first {describe((height, width))}"
            )
    text = "".join(row for block in blocks for row in block.rows.values())
    found: Shape = (height, width) if height > 1 else (width,)
    labels = [block.label or str(number + 1) for number, block in enumerate(blocks)]
    if shape and height > 1 and width == math.prod(shape):  # each line is a whole pattern
        found, labels = (width,), [str(row + 1) for row in range(height * len(blocks))]
    check_size(len(labels), found)
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).reshape(len(labels), -1)
    levels = np.where(np.isin(codes, list(map(ord, inks))), np.float32(1), np.float32(-1))
    levels[codes == ord(UNKNOWN)] = 0
    return as_patterns(Patterns(levels, found, tuple(labels)))


def _blocks(lines: list[str], symbols: set[str]) -> list[Block]:
    drawn = [line for line in lines if line.strip() and set(line) <= symbols]
    if not drawn:
        return []
    width = int(np.median([len("".join(line.split())) for line in drawn]))
    spaces_are_paper = not set().union(*drawn) & (PAPER | RINGS)
    full = max(map(len, drawn))
    blocks = [Block("")]
    for number, line in enumerate(lines, 1):
        pixels = "".join(line.split())
        strange = [symbol for symbol in pixels if symbol not in symbols]
        # X, O, 0 and 10 could be pixels, but are labels above wider rows.
        short_name = pixels.isalnum() and 2 * len(pixels) <= width and not blocks[-1].rows
        if strange and len(strange) < len(pixels) / 2 and abs(len(pixels) - width) <= 1:
            raise InputError(
                f"line {number}: {strange[0]!r} is not a pixel; use # for ink, . for paper and ? "
                "for unknown, or name the ink with --ink"
            )
        if strange or (short_name and not (spaces_are_paper and set(pixels) <= set(drawn[-1]))):
            blocks.append(Block(line.strip().removeprefix("# ").removesuffix(":")))
        elif pixels or (spaces_are_paper and len(line) >= full):
            blocks[-1].rows[number] = line
        elif blocks[-1].rows:
            blocks.append(Block(""))
    blocks = [block for block in blocks if block.rows]
    if len(blocks) > 1 and all(len(block.rows) == 1 for block in blocks) and blocks[0].label:
        return _double_spaced(blocks)
    return blocks


def _double_spaced(rows: list[Block]) -> list[Block]:
    """With an empty line after every row, only the labels tell the patterns apart."""
    blocks: list[Block] = []
    for row in rows:
        if row.label:
            blocks.append(Block(row.label))
        blocks[-1].rows |= row.rows
    return blocks


def _inks(used: set[str], named: str | None) -> set[str]:
    if named:
        return set(named)
    inks = INK | RINGS if used & PAPER and not used & INK else INK
    if len({symbol.lower() for symbol in used}) > 1 and (used <= inks or not used & inks):
        raise InputError(f"say with --ink which of {''.join(sorted(used))!r} is ink")
    return inks


def _pad(blocks: list[Block], shape: Shape | None) -> None:
    """Where spaces are the paper, editors trim the ends of lines."""
    rows = [row for block in blocks for row in block.rows.values()]
    width = max(len(row.rstrip()) for row in rows)
    if shape and len(shape) == 2:
        width = max(width, shape[1])
    elif len(set(map(len, rows))) == 1:
        width = len(rows[0])
    for block in blocks:
        for line, row in block.rows.items():
            if "\t" in row.rstrip():
                raise InputError(f"line {line}: a tab has no fixed width; use spaces")
            block.rows[line] = row.rstrip().ljust(width)


def draw(levels: ArrayLike, shape: Shape, symbols: tuple[str, ...] = (".", "?", "#")) -> list[str]:
    """The lines of one pattern, with the symbols for paper, unknown and ink."""
    signs = (
        np.sign(np.round(np.asarray(levels, float), 2)).astype(int).reshape(picture_shape(shape))
    )
    return ["".join(symbols[sign + 1] for sign in row) for row in signs]

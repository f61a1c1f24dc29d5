"""Which mark separates a table's cells."""

import re
from collections.abc import Sequence

from hopfield_fpga.inputs.cells import DECIMAL_COMMAS, is_number
from hopfield_fpga.inputs.text import SAMPLE_ROWS


def separator_of(lines: Sequence[str]) -> str:
    """The first of tab, semicolon, bar and comma that half the lines hold; otherwise spaces."""
    unquoted = [re.sub(r'"[^"]*"', "q", line.strip()) for line in lines[:SAMPLE_ROWS]]
    sample = unquoted[-max(2, len(unquoted) // 2) :]  # the later half is past any title
    for mark in "\t;|,":
        marked = [line for line in sample if mark in line]
        if mark == ",":
            marked = [line for line in marked if not _has_decimal_commas(line)]
        if mark == "\t" and _tabs_only_align([line for line in unquoted if mark in line]):
            continue
        if len(marked) >= len(sample) / 2:
            return mark
    return " "


def _has_decimal_commas(line: str) -> bool:
    """The commas are all inside numbers that stand between spaces."""
    with_comma = [word for word in line.split() if "," in word]
    return bool(DECIMAL_COMMAS.fullmatch(line)) and all(map(is_number, with_comma))


def _tabs_only_align(lines: list[str]) -> bool:
    """Some tabs are doubled, and the lines differ in their count of tabs but not of words."""
    tab_counts = {line.count("\t") for line in lines}
    word_counts = {len(line.split()) for line in lines}
    return any("\t\t" in line for line in lines) and len(tab_counts) > 1 and len(word_counts) == 1

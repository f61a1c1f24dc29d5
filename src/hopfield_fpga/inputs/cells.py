"""What one cell holds: a number, a missing value or a word."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

TRUTHS = {"true": 1.0, "false": 0.0}
MISSING = {"", "?", "-", "na", "n/a", "#n/a", "<na>", "null", "none"}
# Digits in groups of three, as in 1,234.5 or 1 234,5.
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.' \xa0\u202f\u2019])\d{3}(\1\d{3})*((?!\1)[,.]\d+)?")
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")
# Words between spaces, with any comma before a digit, as in `1 2 0,5`.
DECIMAL_COMMAS = re.compile(r"[^\s,]+(,\d[^\s,]*)?(\s+[^\s,]+(,\d[^\s,]*)?)+")


@lru_cache(4096)
def value_of(cell: str) -> float | None:
    """NaN if the cell marks a missing value, and None if it is a word."""
    word = cell.strip("'").lower().replace("\N{MINUS SIGN}", "-")
    if word in MISSING:
        return math.nan
    if word in TRUTHS:
        return TRUTHS[word]
    if (grouped := GROUPED.fullmatch(word)) and not THOUSANDS_OR_DECIMALS.fullmatch(word):
        word = word.replace(grouped[1], "")
    try:
        return None if "_" in word else float(word.replace(",", "."))
    except ValueError:
        return None


def is_word(cell: str) -> bool:
    return value_of(cell) is None


def is_number(cell: str) -> bool:
    value = value_of(cell)
    return value is not None and not math.isnan(value)


def is_numeric(column: Sequence[str]) -> bool:
    """At most half of the filled cells are words, which are then slips to be reported."""
    return sum(map(is_word, column)) <= sum(map(bool, column)) / 2


def counts_up(cells: Sequence[str]) -> bool:
    """The cells are 0, 1, 2 and so on, or 1, 2, 3."""
    return any(list(cells) == [str(first + k) for k in range(len(cells))] for first in (0, 1))


def words(line: str) -> list[str]:
    """Splits at every separator, for the formats that hold only keywords and numbers."""
    commas_are_decimal = ";" in line or "|" in line or DECIMAL_COMMAS.fullmatch(line.strip())
    return re.findall(r'[^\s;|"]+' if commas_are_decimal else r'[^\s,;|"]+', line)

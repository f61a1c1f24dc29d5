"""Text as numbered lines, cells and numbers, with errors that name the line."""

import csv
import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from hopfield_fpga.core.config import MAX_NEURONS
from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs.choices import Choices
from hopfield_fpga.support.errors import InputError

# Room for every entry of the largest matrix, a line each or a row to a line.
MOST_LINES = MAX_NEURONS**2 + 100_000
MOST_LINE_LENGTH = 2**17 - 1
PART_ROWS = 10_000  # a faulty line sends only this many down the slow path

BLANK = ' \t,;|"\x1a'  # spreadsheets pad rows with separators
# A mark that stands alone, or Markdown's fences and rules.
SURE_COMMENT = re.compile(r"[#%]+([\s,;]|$)|//|```|[-=:+| ]*---[-=:+| ]*\|[-=:+| ]*$")
COMMENT = re.compile(rf"{SURE_COMMENT.pattern}|%|#(?!N/A|[A-Z/0]+[!?])")  # but not Excel's errors
HASHED_NAME = re.compile(r'^(?![#%]+\s)([^,;\t\n]+[,;\t] ?|\S+ )"?[#%][^\s#%]')
TRAILING_COMMENT = re.compile(r'(?<=\S)[ \t]+#( [^"]*)?$')
AFTER_NUMBERS = re.compile(r"^([-+\d.eE]+(?:[ \t,;]+[-+\d.eE]+)+)[ \t]+#.*")
BRACKETED = re.compile(r"[\[(]+[^\[\]()]+[\])]+,?")
DECIMAL_COMMAS = re.compile(r"[^\s,]+(,\d[^\s,]*)?(\s+[^\s,]+(,\d[^\s,]*)?)+")
# Digits in groups of three, as in 1,234.5 or 1 234,5.
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.' \xa0\u202f\u2019])\d{3}(\1\d{3})*((?!\1)[,.]\d+)?")
TWO_WAYS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")  # thousands, or three decimals
DECIMAL_POINT = re.compile(r"\.(?!\d{3}(?!\d))\d|(?<!\d)(0|\d{4,})\.\d")
WORDS = {"true": 1.0, "false": 0.0}
WORDS |= dict.fromkeys(("", "?", "-", "na", "n/a", "#n/a", "<na>", "null", "none"), math.nan)


@lru_cache(4096)
def value_of(cell: str) -> float | None:
    """NaN if the cell marks a missing value, and None if it is text. Either mark may be decimal."""
    word = cell.strip("'").lower().replace("\N{MINUS SIGN}", "-")
    if word in WORDS:
        return WORDS[word]
    if (grouped := GROUPED.fullmatch(word)) and not TWO_WAYS.fullmatch(word):
        word = word.replace(grouped[1], "")
    with suppress(ValueError):
        return None if "_" in word else float(word.replace(",", "."))
    return None


def is_number(cell: str) -> bool:
    return (value := value_of(cell)) is not None and not math.isnan(value)


def words(line: str) -> list[str]:
    """Splits at every separator, for the formats that hold only keywords and numbers."""
    decimal = ";" in line or "|" in line or DECIMAL_COMMAS.fullmatch(line.strip())
    return re.findall(r'[^\s;|"]+' if decimal else r'[^\s,;|"]+', line)


class Text:
    """The lines that are neither blank nor comments. A `row` counts those from 0."""

    def __init__(self, name: str, content: str, choices: Choices, separator: str = "") -> None:
        self.name, self.choices, self.separator = name, choices, separator
        self.notes: list[str] = []
        composed = unicodedata.normalize("NFC", content)
        self.content = composed.replace("\r\n", "\n").replace("\r", "\n")
        if self.content.count("\n") > MOST_LINES:
            raise self.error(None, f"the file has more than {MOST_LINES:,} lines")
        self.file_lines = self.content.split("\n")
        longest = max(self.file_lines, key=len)  # only JSON and XML may have very long ones
        self.too_long = len(longest) > MOST_LINE_LENGTH and self.file_lines.index(longest) + 1

    @cached_property
    def hashed_names(self) -> bool:
        """Whether `#ai` is a name and no comment, as it shows by standing in a second column."""
        if self.choices.comments is not None:
            return not self.choices.comments
        marked = (line for line in self.file_lines if "#" in line or "%" in line)
        return ("#" in self.content or "%" in self.content) and any(map(HASHED_NAME.match, marked))

    @cached_property
    def places(self) -> list[int]:
        """Each row's place among the file's lines."""
        if self.too_long:
            cause = f"line {self.too_long}: longer than {MOST_LINE_LENGTH:,} characters"
            raise InputError(f"{self.name}, {cause}")
        comment = SURE_COMMENT if self.hashed_names else COMMENT
        places = [
            place
            for place, line in enumerate(self.file_lines)
            if line[:1].isalnum()  # nearly every line, and quick to tell
            or (line.strip().strip(BLANK) and not comment.match(line.lstrip(' \t"')))
        ]
        if not places:
            hint = " but comments (see --no-comments)" * ("#" in self.content)
            raise self.error(None, f"the file holds no data{hint}")
        return places

    @cached_property
    def lines(self) -> list[str]:
        lines = [self.file_lines[place].strip(" ") for place in self.places]
        if BRACKETED.fullmatch(lines[0]) and BRACKETED.fullmatch(lines[-1]):  # as Python prints
            return [line.strip("[](), ") or line for line in lines]
        if "#" in self.content:
            return [self._uncommented(line) if "#" in line else line for line in lines]
        return lines

    def _uncommented(self, line: str) -> str:
        line = TRAILING_COMMENT.sub("", line)
        return line if self.hashed_names else AFTER_NUMBERS.sub(r"\1", line)

    def error(self, row: int | None, cause: str) -> InputError:
        place = "" if row is None else f", line {self.places[row] + 1}"
        return InputError(f"{self.name}{place}: {cause}")

    def unexpected(self, row: int, wanted: str) -> InputError:
        return self.error(row, f"expected {wanted}, but found {self.lines[row][:60]!r}")

    def split(self, line: str) -> list[str]:
        if not self.separator:
            return words(line)
        if '"' not in line:
            cells = line.split(self.separator.strip(" ") or None)
        else:
            line = " ".join(line.split()) if self.separator == " " else line
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        return [cell.strip() for cell in cells]

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark, if the user, the numbers or the separator show it."""
        if self.choices.decimal:
            return self.choices.decimal
        cells = {c for line in self.lines[:200] if "," in line for c in self.split(line)}
        marked = (cell for cell in cells if "," in cell and "." not in cell)
        if any(is_number(cell) and not GROUPED.fullmatch(cell) for cell in marked):
            return ","
        # Where semicolons separate, 1.500 is often fifteen hundred.
        doubtful = ";" in self.lines[-1] and "." in self.content
        return None if doubtful and not DECIMAL_POINT.search(self.content) else "."

    def number(self, row: int, cell: str, missing: bool = False) -> float:
        """With `missing`, an absent value is NaN, and an infinite one passes."""
        if len(cell) > 4 and (grouped := GROUPED.fullmatch(cell)) and grouped[1] != self.decimal:
            if TWO_WAYS.fullmatch(cell) and not self.choices.decimal:
                cause = f"the mark in {cell} may be for thousands: give --decimal . or --decimal ,"
                raise self.error(row, cause)
            cell = cell.replace(grouped[1], "")
        if (value := value_of(cell)) is None or not (missing or math.isfinite(value)):
            raise self.error(row, f"{cell[:40]!r} is not a finite number")
        return value

    def numbers(
        self,
        rows: Sequence[int],
        width: int,
        columns: Sequence[int] | None = None,
        missing: bool = False,
    ) -> Floats:
        """Those `columns`, or else all, of rows that have `width` cells."""
        columns = list(range(width) if columns is None else columns)
        table = np.empty((len(rows), len(columns)))
        for start in range(0, len(rows), PART_ROWS):
            part = rows[start : start + PART_ROWS]
            if (clean := self._clean_numbers(part, width, columns)) is not None:
                table[start : start + PART_ROWS] = clean
                continue
            for place, row in enumerate(part, start):
                cells = self.cells(row, width)
                table[place] = [self.number(row, cells[column], missing) for column in columns]
        return table

    def _clean_numbers(self, rows: Sequence[int], width: int, columns: list[int]) -> Floats | None:
        """NumPy is quick on clean lines, but names no causes."""
        if self.decimal == ".":
            with suppress(ValueError):
                unused: Any = dict.fromkeys(set(range(width)) - set(columns), len)
                lines, mark = [self.lines[row] for row in rows], self.separator.strip(" ") or None
                table = np.loadtxt(lines, float, None, mark, unused, ndmin=2, quotechar='"')
                if table.shape == (len(rows), width) and np.isfinite(table).all():
                    return table[:, columns]
        return None

    def cells(self, row: int, width: int) -> list[str]:
        cells = self.split(line := self.lines[row])
        if len(cells) != width and self.separator == "\t" and len(line.split()) == width:
            aligned = "\t\t" in line or all(map(is_number, line.split()))  # typed by hand
            cells = line.split() if aligned else cells
        if len(cells) < width or any(cells[width:]):
            cut = ": the file is cut off" * (len(cells) < width and row == len(self.lines) - 1)
            raise InputError(f"{self.unexpected(row, f'{width} cells')}{cut}")
        return cells

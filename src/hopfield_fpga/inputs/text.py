"""Text as numbered lines, cells and numbers, with errors that name the line."""

import csv
import math
import re
import unicodedata
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np

from hopfield_fpga.core.config import MAX_NEURONS
from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs.cells import GROUPED, THOUSANDS_OR_DECIMALS, is_number, value_of, words
from hopfield_fpga.inputs.choices import Choices
from hopfield_fpga.support.errors import InputError

# Room for every entry of the largest matrix, a line each or a row to a line.
MOST_LINES = MAX_NEURONS**2 + 100_000
MOST_LINE_LENGTH = 2**17 - 1
MOST_PARSED_BYTES = 2**25  # a parser of XML or JSON needs many times the memory
PART_ROWS = 10_000  # a faulty line sends only this many down the slow path
SAMPLE_ROWS = 60  # these suggest the layout, and every row must then agree with it

BLANK = ' \t,;|"\x1a'  # spreadsheets pad rows with separators
# Few files need these patterns, so they are compiled on first use.
SURE_COMMENT = r"[#%]+([\s,;]|$)|//|```|[-=:+| ]*---[-=:+| ]*\|[-=:+| ]*$"  # and Markdown's rules
COMMENT = rf"{SURE_COMMENT}|%|#(?!N/A|[A-Z/0]+[!?])"  # but not Excel's errors
TRAILING_COMMENT = r'(?<=\S)[ \t]+#( [^"]*)?$'
COMMENT_AFTER_NUMBERS = r"^([-+\d.eE]+(?:[ \t,;]+[-+\d.eE]+)+)[ \t]+#.*"
HASHED_SECOND_CELL = r'^(?![#%]+\s)([^,;\t\n]+[,;\t] ?|\S+ )"?[#%][^\s#%]'
PRINTED_LIST = r"[\[(]+[^\[\]()]+[\])]+,?"
SURE_DECIMAL_POINT = r"\.(?!\d{3}(?!\d))\d|(?<!\d)(0|\d{4,})\.\d"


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

    def having(self, choices: Choices) -> "Text":
        """The same lines, to be read with other choices of format, header and columns."""
        text = copy(self)
        text.choices = choices
        return text

    def separated_by(self, separator: str) -> "Text":
        text = copy(self)
        text.separator = separator
        text.decimal = text._decimal_mark()
        return text

    def error(self, row: int | None, cause: str) -> InputError:
        place = "" if row is None else f", line {self.places[row] + 1}"
        return InputError(f"{self.name}{place}: {cause}")

    def unexpected(self, row: int, wanted: str) -> InputError:
        return self.error(row, f"expected {wanted}, but found {self.lines[row][:60]!r}")

    def check_line_lengths(self) -> None:
        """Only JSON and XML may have very long lines."""
        if len(longest := max(self.file_lines, key=len)) > MOST_LINE_LENGTH:
            place = f"{self.name}, line {self.file_lines.index(longest) + 1}"
            raise InputError(f"{place}: longer than {MOST_LINE_LENGTH:,} characters")

    @cached_property
    def has_hashed_names(self) -> bool:
        """`#ai` is a name, and no comment, if such a name stands in a second column."""
        if self.choices.comments is not None:
            return not self.choices.comments
        marked = (line for line in self.file_lines if "#" in line or "%" in line)
        return any(re.match(HASHED_SECOND_CELL, line) for line in marked)

    def _holds_data(self, line: str) -> bool:
        if not line.strip().strip(BLANK):
            return False
        start = line.lstrip(' \t"')
        comment = SURE_COMMENT if self.has_hashed_names else COMMENT
        return start[:1].isalnum() or not re.match(comment, start)

    @cached_property
    def places(self) -> list[int]:
        """Each row's place among the file's lines."""
        self.check_line_lengths()
        places = [
            place
            for place, line in enumerate(self.file_lines)
            if line[:1].isalnum() or self._holds_data(line)  # the first is only for speed
        ]
        if not places and "#" in self.content:
            raise self.error(None, "the file holds no data but comments (see --no-comments)")
        if not places:
            raise self.error(None, "the file holds no data")
        return places

    @cached_property
    def lines(self) -> list[str]:
        lines = [self.file_lines[place].strip(" ") for place in self.places]
        if re.fullmatch(PRINTED_LIST, lines[0]) and re.fullmatch(PRINTED_LIST, lines[-1]):
            return [line.strip("[](), ") or line for line in lines]
        return [self._uncommented(line) if "#" in line else line for line in lines]

    def _uncommented(self, line: str) -> str:
        line = re.sub(TRAILING_COMMENT, "", line)
        return line if self.has_hashed_names else re.sub(COMMENT_AFTER_NUMBERS, r"\1", line)

    def split(self, line: str) -> list[str]:
        if not self.separator:
            return words(line)
        if self.separator == "\t" and _has_spaced_numbers(line):
            return line.split()
        if self.separator == " ":
            line = " ".join(line.split())
        if '"' in line:
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        else:
            cells = line.split(self.separator)
        return [cell.strip() for cell in cells]

    def cells(self, row: int, width: int) -> list[str]:
        cells = self.split(self.lines[row])
        if len(cells) < width and row == len(self.lines) - 1:
            raise InputError(f"{self.unexpected(row, f'{width} cells')}: the file is cut off")
        if len(cells) < width or any(cells[width:]):
            raise self.unexpected(row, f"{width} cells")
        return cells

    @cached_property
    def decimal(self) -> str | None:
        return self._decimal_mark()

    def _decimal_mark(self) -> str | None:
        """A comma if a number such as 0,5 shows it. Between semicolons, a point must show too."""
        if self.choices.decimal:
            return self.choices.decimal
        cells = {cell for line in self.lines[:200] if "," in line for cell in self.split(line)}
        with_comma = (cell for cell in cells if "," in cell and "." not in cell)
        if any(is_number(cell) and not GROUPED.fullmatch(cell) for cell in with_comma):
            return ","
        if ";" in self.lines[-1] and "." in self.content:
            return "." if re.search(SURE_DECIMAL_POINT, self.content) else None
        return "."

    def number(self, row: int, cell: str, missing: bool = False) -> float:
        """With `missing`, an absent value is NaN, and an infinite one passes."""
        grouped = GROUPED.fullmatch(cell) if len(cell) >= len("1,000") else None
        if grouped and grouped[1] != self.decimal:
            if THOUSANDS_OR_DECIMALS.fullmatch(cell) and not self.choices.decimal:
                cause = f"the mark in {cell} may be for thousands: give --decimal . or --decimal ,"
                raise self.error(row, cause)
            cell = cell.replace(grouped[1], "")
        value = value_of(cell)
        if value is None or not (missing or math.isfinite(value)):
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
        if self.decimal != ".":
            return None
        lines, mark = [self.lines[row] for row in rows], self.separator.strip(" ") or None
        # `len` makes a number of any cell, so NumPy still checks each row's width.
        unused: Any = dict.fromkeys(set(range(width)) - set(columns), len)
        try:
            table = np.loadtxt(
                lines, comments=None, delimiter=mark, converters=unused, ndmin=2, quotechar='"'
            )
        except ValueError:
            return None
        is_clean = table.shape == (len(rows), width) and np.isfinite(table).all()
        return table[:, columns] if is_clean else None


def _has_spaced_numbers(line: str) -> bool:
    """Lines of numbers that were typed by hand mix spaces with tabs."""
    return bool(re.search(r"\d +[-+.\d]", line)) and all(map(is_number, line.split()))

"""A problem file as numbered lines, cells and numbers, with errors that name the line."""

import csv
import gzip
import math
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from hopfield_fpga.core.config import MAX_NEURONS
from hopfield_fpga.core.network import Floats
from hopfield_fpga.optimise.instance import Instance, size_fault
from hopfield_fpga.protocol import Integers
from hopfield_fpga.support.errors import InputError

# Room for every entry of the largest matrix, a line each or a row to a line.
MOST_BYTES = 2**27
MOST_LINES = MAX_NEURONS**2 + 100_000
MOST_LINE_LENGTH = 2**17 - 1
MOST_TITLE_LINES = 20
PART_ROWS = 10_000  # a faulty line sends only this many down the slow path

COMMENT_MARKS = ("#", "%", "//", "```")
BLANK = ' \t,;|"\x1a'  # spreadsheets pad rows with separators
DECIMAL_COMMAS = re.compile(r"[^\s,]+(,\d[^\s,]*)?(\s+[^\s,]+(,\d[^\s,]*)?)+")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")
NETWORKX_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,})]*)")
LETTER = re.compile(r"[^\W\d_eE]")


def cells(line: str) -> list[str]:
    """Splits at the line's separator. Only a name may hold a space."""
    line = line.partition(" #")[0]
    if line.endswith("}"):  # networkx's edge lists end in a dictionary
        line, _, details = line.partition("{")
        line += weight[1] if (weight := NETWORKX_WEIGHT.search(details)) else "1"
    if ";" in line or "|" in line:
        separator = ";" if ";" in line else "|"
    elif "\t" in line and LETTER.search(line):
        separator = "\t"
    elif "," in line and (LETTER.search(line) or not DECIMAL_COMMAS.fullmatch(line)):
        separator = ","
    else:
        separator, line = " ", " ".join(line.split())
    reader = csv.reader([line], delimiter=separator, skipinitialspace=True)
    row = [cell.strip() for cell in next(reader)]
    while row and not row[-1]:
        row.pop()
    return row


def words(line: str) -> list[str]:
    return [word for cell in cells(line) for word in cell.split()]


def as_number(word: str) -> float | None:
    try:
        return float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None


def is_numeric(row: Sequence[str]) -> bool:
    return bool(row) and all(as_number(word) is not None for word in row)


class Text:
    """The lines that are neither blank nor comments. A `row` counts those from 0."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.name = str(path)
        self.content = self._read(Path(path))
        if self.content.count("\n") > MOST_LINES:
            raise self.error(None, f"the file has more than {MOST_LINES:,} lines")
        lines = list(map(str.strip, self.content.split("\n")))
        self._kept = [
            place
            for place, line in enumerate(lines)
            if line[:1].isalnum()  # nearly every line, and quick to tell
            or ((bare := line.lstrip(BLANK)) and not bare.startswith(COMMENT_MARKS))
        ]
        self.lines = [lines[place] for place in self._kept]
        self.notes: list[str] = []
        if not self.lines:
            raise self.error(None, "the file holds no data")
        if len(longest := max(self.lines, key=len)) > MOST_LINE_LENGTH:
            row = self.lines.index(longest)
            raise self.error(row, f"the line has more than {MOST_LINE_LENGTH:,} characters")

    def _read(self, path: Path) -> str:
        try:
            with path.open("rb") as file:
                packed = file.peek(2).startswith(b"\x1f\x8b")
                data = (gzip.GzipFile(fileobj=file) if packed else file).read(MOST_BYTES + 1)
            if len(data) > MOST_BYTES:
                raise self.error(None, f"the file holds more than {MOST_BYTES >> 20} MiB of text")
            content = data.decode("utf-8-sig")
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise self.error(None, "the gzip file is cut off or damaged") from None
        except OSError as error:
            raise self.error(None, str(error.strerror)) from None
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(f"{self.name}, line {line}: this is not UTF-8 text") from None
        if "\0" in content:
            raise self.error(None, "this is not UTF-8 text")
        return content.replace("\r\n", "\n").replace("\r", "\n")

    def error(self, row: int | None, cause: str) -> InputError:
        place = "" if row is None else f", line {self._kept[row] + 1}"
        return InputError(f"{self.name}{place}: {cause}")

    def unexpected(self, row: int, wanted: str) -> InputError:
        return self.error(row, f"expected {wanted}, but found {self.lines[row][:60]!r}")

    def first_numbers(self) -> int | None:
        """The first row that starts with numbers. Any before it are a title or column names."""
        starts = (is_numeric(words(line)[:2]) for line in self.lines[:MOST_TITLE_LINES])
        return next((row for row, numeric in enumerate(starts) if numeric), None)

    @cached_property
    def _decimal_commas(self) -> bool:
        """Whether some number has a comma that can only be a decimal mark."""
        found = (word for line in self.lines[:200] if "," in line for word in words(line))
        return any("," in w and is_numeric([w]) and not THOUSANDS.fullmatch(w) for w in found)

    def number(self, row: int, word: str) -> float:
        if THOUSANDS.fullmatch(word) and ("," in word) != self._decimal_commas:
            raise self.error(row, f"the mark in {word} may be for thousands: write it without")
        if (value := as_number(word)) is None or not math.isfinite(value):
            raise self.error(row, f"{word[:40]!r} is not a finite number")
        return value

    def count(self, row: int, word: str) -> int:
        if (value := self.number(row, word)) < 0 or not value.is_integer():
            raise self.error(row, f"a count must be a whole number, not {word}")
        return int(value)

    def size(self, row: int, word: str) -> int:
        """A number of variables, checked before anything of that size is made."""
        if fault := size_fault(size := self.count(row, word)):
            raise self.error(row, fault)
        return size

    def check_count(self, header: int | None, promised: int, found: int, what: str) -> None:
        if found != promised:
            cause = f"the header promises {promised:,} {what}, but there are {found:,}"
            raise self.error(header, cause + ": the file is cut off" * (found < promised))

    def table(self, rows: Sequence[int], width: int, lines: list[str] | None = None) -> Floats:
        """`width` finite numbers from each row, or from the part of each that is in `lines`."""
        lines = lines or [self.lines[row] for row in rows]
        parts = (slice(start, start + PART_ROWS) for start in range(0, len(rows), PART_ROWS))
        tables = [self._part(rows[part], width, lines[part]) for part in parts]
        return np.concatenate([np.empty((0, width)), *tables])

    def _part(self, rows: Sequence[int], width: int, lines: list[str]) -> Floats:
        if all(lines) and not self._decimal_commas:
            with suppress(ValueError):  # NumPy is quick on clean lines, but names no causes
                separator = next((mark for mark in ";|," if mark in lines[0]), None)
                table = np.loadtxt(lines, delimiter=separator, comments=None, ndmin=2)
                if table.shape == (len(rows), width) and np.isfinite(table).all():
                    return table
        table = np.empty((len(rows), width))
        for place, (row, line) in enumerate(zip(rows, lines, strict=True)):
            if len(found := words(line)) != width:
                last = ": the file is cut off" * (len(found) < width and row == len(self.lines) - 1)
                raise InputError(f"{self.unexpected(row, f'{width} numbers')}{last}")
            table[place] = [self.number(row, word) for word in found]
        return table

    def ids(self, rows: Sequence[int], table: Floats, first: int, size: int) -> Integers:
        """Checks the ids in `table`, which count from `first`, and counts them from 0."""
        wrong = (table < first) | (table >= first + size) | (table != np.rint(table))
        if wrong.any():
            place, column = np.argwhere(wrong)[0]
            raise self.error(
                rows[place],
                f"id {table[place, column]:.15g} is not a whole number "
                f"from {first} to {first + size - 1}",
            )
        return table.astype(np.int64) - first

    def instance(self, matrix: Floats, format: str, **details: Any) -> Instance:
        return Instance(matrix, format, self.name, notes=self.notes, **details)


def summed(size: int, pairs: Integers, values: Floats, mirror: bool = False) -> Floats:
    """A matrix in which repeated entries add up. `mirror` puts each on both sides."""
    if mirror:
        apart = pairs[:, 0] != pairs[:, 1]
        pairs, values = np.vstack([pairs, pairs[apart, ::-1]]), np.append(values, values[apart])
    flat = np.bincount(pairs[:, 0] * size + pairs[:, 1], values, size * size)
    return flat.astype(np.float64, copy=False).reshape(size, size)

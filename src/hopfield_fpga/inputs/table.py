"""A table: its separator, title, header and columns, each found by a rule."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from typing import TypeVar

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs.text import BLANK, DECIMAL_COMMAS, Text, is_number, value_of, words

T = TypeVar("T")

MOST_TITLE_LINES = 20
MOST_CELLS = 2**25 + 2**22
SAMPLE_ROWS = 60  # these suggest the layout, and every row must then agree with it
PLACEHOLDER = re.compile(r"(?:[VvX]|[Vv]ar|[Cc]ol(?:umn)? ?)?(\d+)")
INDEX_NAME = re.compile(r"|unnamed: ?\d+|index|idx|row ?names?|#|no\.?|nr\.?", re.IGNORECASE)
NAMES_HEADING = re.compile(r"name|city|label|node|id|index", re.IGNORECASE)
FLOAT_STYLE = re.compile(r"-?\d+[.,](0+|\d{6,}.*)")


def commonest(values: Iterable[T]) -> T:
    return Counter(values).most_common(1)[0][0]


def counts_up(cells: Sequence[str], starts: Sequence[int] = (0, 1)) -> bool:
    return any(list(cells) == [str(first + k) for k in range(len(cells))] for first in starts)


def is_path(rows: Sequence[Sequence[str]]) -> bool:
    """Whether each row starts where the last one ended, so that 1, 2, 3 is no index."""
    return len(rows) > 1 and all(row[1:2] == after[:1] for row, after in pairwise(rows))


def separator_of(lines: Sequence[str]) -> str:
    """The first mark that most lines hold outside quotes, and otherwise spaces."""
    sample = [re.sub(r'"[^"]*"', "q", line.strip()) for line in lines[:SAMPLE_ROWS]]
    sample = sample[-max(2, len(sample) // 2) :]  # past any title
    for mark in "\t;|,":
        marked = [line for line in sample if mark in line]
        if mark == ",":
            marked = [line for line in marked if not _commas_are_decimal(line)]
        cells = (cell.split(" ") for line in marked for cell in line.split(mark))
        spaced = mark == "\t" and any(len(c) > 1 and all(map(is_number, c)) for c in cells)
        if 2 * len(marked) >= len(sample) and not spaced:
            return mark
    return " "


def _commas_are_decimal(line: str) -> bool:
    marked = (word for word in line.split() if "," in word)
    return bool(DECIMAL_COMMAS.fullmatch(line)) and all(map(is_number, marked))


class Table:
    """`is_known` says whether some cells are names of columns that the caller understands.

    If the first row may be a header or data, it is data and `unsure` is set.
    """

    def __init__(self, text: Text, is_known: Callable[[list[str]], bool]) -> None:
        separator = text.separator or separator_of(text.lines)
        self.text = text = copy(text)
        text.separator = separator
        vars(text).pop("decimal", None)  # it depends on the separator
        _check_comments(text, is_known)
        self.is_known, self.choices = is_known, text.choices
        top = [text.split(line) for line in text.lines[:SAMPLE_ROWS]]
        self.width = commonest(map(len, reversed(top)))  # a tie goes to the later rows
        if self.width * len(text.lines) > MOST_CELLS:
            raise text.error(None, f"the table has more than {MOST_CELLS:,} cells")
        start = 0
        while start < min(MOST_TITLE_LINES, len(top) - 1) and self._is_title(start, top):
            start += 1
        title = " / ".join(line.strip(BLANK) for line in text.lines[:start])
        self.notes = [*text.notes, *[f"left out the title {title[:100]!r}"] * bool(start)]
        header = self.choices.header
        header = self._is_header(start, top[start], top[start + 1 :]) if header is None else header
        self.unsure, self.names = header is None, self._commented_header(start)
        self.rows: Sequence[int] = range(start + bool(header), len(text.lines))
        if header:
            self.names = [""] * self._is_short(top[start], top[start + 1 :]) + top[start]
            if text.lines.count(line := text.lines[start]) > 1 and not is_number(self.names[-1]):
                self.rows = [row for row in self.rows if text.lines[row] != line]  # joined files
        if not self.rows:
            raise text.error(start, "there is a header, but no data")
        self.sample = [text.split(text.lines[row]) for row in self.rows[:SAMPLE_ROWS]]
        self._find_columns()

    def _find_columns(self) -> None:
        """Sets aside those that are empty, and finds those that hold numbers."""
        self.names += [""] * (self.width - len(self.names)) * bool(self.names)
        sample = [[*row, *[""] * self.width][: self.width] for row in self.sample]
        heads = self.names or [""] * self.width
        empty = {k for k in range(self.width) if not heads[k] and not any(row[k] for row in sample)}
        for row in self.rows[SAMPLE_ROWS:] if empty else ():
            cells = self.text.split(self.text.lines[row])
            empty -= {k for k in empty if any(cells[k : k + 1])}
        self.columns = [k for k in range(self.width) if k not in empty]
        self.numeric = {k for k in self.columns if _mostly_values([row[k] for row in sample])}
        if not self.columns:
            raise self.text.unexpected(self.rows[0], f"{self.width} cells")

    def _is_title(self, row: int, top: list[list[str]]) -> bool:
        cells, below = top[row], top[row + 1 :]
        filled = [*filter(None, cells)] or [""]
        if value_of(filled[0]) is not None:  # a number is a title only if it counts the rows
            count = len(self.text.lines) - row - 1
            over_names = len(filled) == 2 and not any(is_number(other[0]) for other in below)
            alone = len(filled) == 1 < min(count, self.width)
            return filled[-1] == str(count) and (alone or over_names)
        if len(filled) == 1:
            return self.width > 1 or is_number(below[-1][0])
        if self._has_known_names(cells, below) or self._is_short(cells, below):
            return False
        words_only = [cell for cell in filled if value_of(cell) is None]
        if _recurs(words_only, below) or (is_number(filled[-1]) and not is_number(below[-1][0])):
            return False  # it looks like the data
        if any(self._has_known_names(c, below[k + 1 :]) for k, c in enumerate(below[:5])):
            return True
        used = max(len(other) - (not other[-1]) for other in below[-3:])
        places = self.text.places
        set_apart = places[row + 1] - places[row] > 1 and places[-1] - places[-2] == 1
        wrong_width = len(cells) < used or any(cells[self.width :])
        return wrong_width or (set_apart and self.text.separator == " ")

    def _has_known_names(self, cells: list[str], below: list[list[str]]) -> bool:
        fits = self.text.separator != " " or 0 <= self.width - len(cells) <= 1
        named = fits and not any(map(is_number, cells)) and self.is_known(cells)
        return named and not _recurs(cells, below)

    def _is_short(self, cells: list[str], below: list[list[str]]) -> bool:
        """R, and pandas with spaces, write no heading over the rows' names."""
        firsts = [row[0] for row in below]
        if len(cells) != self.width - 1 or not firsts or not all(row[-1] for row in below):
            return False
        quoted = self.text.lines[-1].startswith('"') and len(set(firsts)) == len(firsts)
        named = self.is_known(cells) or _are_placeholders(cells) or self.choices.header
        square = len(cells) > 2 and set(firsts) <= set(cells)
        return square or quoted or bool(named and counts_up(firsts) and not is_path(below))

    def _is_header(self, row: int, cells: list[str], below: list[list[str]]) -> bool | None:
        """None if it may as well be data."""
        if self._has_known_names(cells, below) or self._is_short(cells, below):
            return True
        columns = list(zip(*(other for other in below if len(other) >= len(cells)), strict=False))
        pairs = [(cell, column) for cell, column in zip(cells, columns, strict=False) if cell]
        if not pairs:
            return False
        corner = not cells[0] and all(columns[0])
        if any(value_of(cell) is not None for cell, _ in pairs):
            return self._are_numbered_headings(row, cells, columns, corner)
        numeric = [list(column) for _, column in pairs if any(column) and _mostly_values(column)]
        if corner or (numeric and not _recurs(cells, numeric)):
            return True  # words over numbers
        first, last = cells[0], cells[-1]
        later = (line for line in self.text.lines[row + 1 :] if first in line or last in line)
        if _recurs(cells, map(self.text.split, later)):
            return None if self.is_known(cells) else False
        return _are_placeholders(cells) or None

    def _are_numbered_headings(
        self, row: int, cells: list[str], columns: list[tuple[str, ...]], corner: bool
    ) -> bool | None:
        """pandas heads its columns 0, 1, 2, and a matrix's vertices may be numbers too."""
        under = {c: column for c, column in zip(cells, columns, strict=False) if is_number(c)}
        if len(under) < 2 or len(under) != sum(map(is_number, cells)):
            return False
        rows, is_plain = len(self.text.lines) - row - 1, is_number(cells[0])
        if not is_plain and rows == len(cells) - 1 > 2 and {*columns[0]} <= {*cells[1:]}:
            return True
        if not counts_up([*under], (0, 1) if len(under) > 3 or corner else (0,)):
            hollow = not any(value_of(c[k]) for k, c in enumerate(columns) if k < len(c))
            ids = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 19]
            rising = len(ids) == rows and ids == sorted(ids) and self.text.separator != " "
            return None if is_plain and rows == len(cells) > 2 and (hollow or rising) else False
        if any(not _mostly_values(column) or _are_floats(column) for column in under.values()):
            return True
        if (names := [cell for cell in cells if cell and cell not in under]) or corner:
            return corner or len(under) > 2 or bool(NAMES_HEADING.fullmatch(names[0]))
        return None if len(under) > 3 or not self.text.places[row] else False

    def _commented_header(self, row: int) -> list[str]:
        """NumPy and SNAP write the header as a comment."""
        above = self.text.file_lines[: self.text.places[row]][-1:] or [""]
        line = above[0].lstrip("#%/ ") * (self.choices.header is not False)
        names = max(self.text.split(line), words(line), key=lambda n: len(n) == self.width)
        listed = " " not in line and self.width > 1 and all(value_of(n) is None for n in names)
        return names if len(names) == self.width and (listed or self.is_known(names)) else []

    def having(self, **choices: object) -> "Table":
        """The same table, read with those choices."""
        text = copy(self.text)
        text.choices = replace(self.choices, **choices)  # type: ignore[arg-type]
        return Table(text, self.is_known)

    @cached_property
    def index(self) -> int | None:
        """The first column, if its heading says that it names the rows, or it counts them."""
        first = self.columns[0]
        if self.names:
            return first if INDEX_NAME.fullmatch(self.names[first]) else None
        return first if len(self.rows) > 1 and self.counts(first) else None

    @cached_property
    def named(self) -> bool:
        """Headings such as 0, 1, 2 and V1, V2, V3 only give the columns' places."""
        names = {k: self.names[k] for k in self.columns if k != self.index} if self.names else {}
        over_numbers = [name for k, name in names.items() if k in self.numeric] or [""]
        return not (_are_placeholders([*names.values()]) or _are_placeholders(over_numbers))

    def top(self, column: int) -> list[str]:
        return [row[column] for row in self.sample if column < len(row)]

    def counts(self, column: int) -> bool:
        return counts_up(self.top(column)) and counts_up(list(self.cells(column)))

    def chosen(self) -> list[int] | None:
        """The columns that the user asked for, by name, by number from 1 or by a range of those."""
        if self.choices.columns is None:
            return None
        names = [name.casefold() for name in self.names] if self.named else []
        found: list[int] = []
        for word in self.choices.column_list:
            span = re.fullmatch(r"([1-9]\d{0,8})(?:-(\d{1,9}))?", word)
            if span and int(span[1]) <= int(span[2] or span[1]) <= self.width:
                found += range(int(span[1]) - 1, int(span[2] or span[1]))
            elif names.count(word.casefold()) == 1:
                found.append(names.index(word.casefold()))
            else:
                there = self.called(self.columns)
                raise self.text.error(None, f"{word!r} is not one of the columns {there}")
        if not found or len({*found}) < len(found):
            raise self.text.error(None, "--columns must name each of its columns once")
        return found

    def called(self, columns: Sequence[int]) -> str:
        """As --columns would name them."""
        names = [(self.named and self.names[k]) or str(k + 1) for k in columns[:12]]
        return ",".join(name[:40] for name in names) + ",..." * (len(columns) > 12)

    def left_out(self, used: Sequence[int]) -> list[str]:
        """The notes on everything but the `used` columns."""
        unused = sorted(set(self.columns) - set(used))
        return self.notes + [f"left out the column(s) {self.called(unused)}"] * bool(unused)

    def cells(self, column: int) -> Iterator[str]:
        return (self.text.cells(row, self.width)[column] for row in self.rows)

    def numbers(self, columns: Sequence[int], missing: bool = False) -> Floats:
        return self.text.numbers(self.rows, self.width, columns, missing)


def _mostly_values(cells: Sequence[str]) -> bool:
    return 2 * sum(value_of(cell) is None for cell in cells) <= sum(map(bool, cells))


def _are_floats(cells: Sequence[str]) -> bool:
    """As a program prints them, which would not have written the cell above as a bare digit."""
    marked = len(cells) > 2 and not any(cell.lstrip("-").isdecimal() for cell in cells)
    return marked and any(map(FLOAT_STYLE.fullmatch, cells))


def _are_placeholders(names: Sequence[str]) -> bool:
    matches = [PLACEHOLDER.fullmatch(name) for name in names]
    return counts_up([match[1] if match else "" for match in matches])


def _recurs(cells: list[str], below: Iterable[list[str]]) -> bool:
    """Vertices may be called u and v, but a header's words stand only once."""
    return not {*filter(None, cells)}.isdisjoint(c for row in below if row != cells for c in row)


def _check_comments(text: Text, is_known: Callable[[list[str]], bool]) -> None:
    """Among rows of names, `#ai,bob` may be one too, unless it is a row that was commented out."""
    last = text.split(text.lines[-1])
    if text.choices.comments or text.hashed_names or is_number(last[0]) or len(last) < 2:
        return
    marked = (text.split(line) for line in text.file_lines if re.match(r'"?[#%][^\s#%]', line))
    shape = [*map(is_number, last[1:])]
    alike = (row for row in islice(marked, 1000) if [*map(is_number, row[1:])] == shape)
    rows = [row for row in alike if not is_known(row)]
    names = {cell for line in text.lines for cell in text.split(line)} if rows else set()
    if doubtful := [row[0] for row in rows if row[0][1:] not in names]:
        cause = "may start a comment or be a name: give --comments or --no-comments"
        raise text.error(None, f"{doubtful[0][:40]!r} {cause}")

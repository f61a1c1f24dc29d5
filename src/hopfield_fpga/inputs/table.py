"""A table's rows and columns, for problems and patterns alike."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs import headers
from hopfield_fpga.inputs.cells import counts_up, is_number, is_numeric, is_word
from hopfield_fpga.inputs.headers import KnownNames, TopRow, Verdict, are_placeholders
from hopfield_fpga.inputs.separators import separator_of
from hopfield_fpga.inputs.text import BLANK, SAMPLE_ROWS, Text

MOST_TITLE_LINES = 20
MOST_CELLS = 2**25 + 2**22
INDEX_NAME = re.compile(r"|unnamed: ?\d+|index|idx|row ?names?|#|no\.?|nr\.?", re.IGNORECASE)
TOTAL = re.compile(r"\W*((grand )?totals?|sum|all)\W*", re.IGNORECASE)
COLUMN_RANGE = re.compile(r"([1-9]\d{0,8})(?:-(\d{1,9}))?")


class Table:
    """If the first row may be a header or data, it is data here, and `may_have_header` is set."""

    def __init__(self, text: Text, is_known: KnownNames) -> None:
        self.text = text = text.separated_by(text.separator or separator_of(text.lines))
        self.choices, self.notes = text.choices, list(text.notes)
        _check_quotes(text)
        _check_comments(text, is_known)
        first, *below = map(text.split, text.lines[:SAMPLE_ROWS])
        widths = Counter(map(len, reversed([first, *below])))  # a tie goes to the later rows
        self.width = widths.most_common(1)[0][0]
        if self.width * len(text.lines) > MOST_CELLS:
            raise text.error(None, f"the table has more than {MOST_CELLS:,} cells")

        top = self._past_the_title(TopRow(text, 0, first, below, self.width, is_known))
        _check_outline(top)
        if self.choices.header is None:
            verdict = headers.header_verdict(top)
        else:
            verdict = Verdict.HEADER if self.choices.header else Verdict.DATA
        self.may_have_header = verdict is Verdict.EITHER
        self.names: list[str] = []
        self.rows: Sequence[int] = range(top.row, len(text.lines))
        if verdict is Verdict.HEADER:
            self._take_header(top)
        elif self.choices.header is None:
            self.names = headers.commented_header(top)

        self.sample = [self._padded(text.split(text.lines[row])) for row in self.rows[:SAMPLE_ROWS]]
        self.columns = self._filled_columns()
        self.numeric = {k for k in self.columns if is_numeric(self.sampled(k))}

    def _past_the_title(self, top: TopRow) -> TopRow:
        while top.row < MOST_TITLE_LINES and headers.is_title(top):
            top = top.next()
        if title := " / ".join(line.strip(BLANK) for line in self.text.lines[: top.row]):
            self.notes.append(f"left out the title {title[:100]!r}")
        return top

    def _take_header(self, top: TopRow) -> None:
        """Files that were joined repeat a header of words, and those rows are not data."""
        self.names = self._padded(
            ["", *top.cells] if headers.lacks_first_heading(top) else top.cells
        )
        lines, self.rows = self.text.lines, self.rows[1:]
        if lines.count(lines[top.row]) > 1 and not is_number(top.cells[-1]):
            self.rows = [row for row in self.rows if lines[row] != lines[top.row]]
        if not self.rows:
            raise self.text.error(top.row, "there is a header, but no data")

    def _padded(self, cells: list[str]) -> list[str]:
        return cells + [""] * (self.width - len(cells))

    def _filled_columns(self) -> list[int]:
        empty = {k for k in range(self.width) if not self.heading(k)}
        for row in self.rows:
            if not empty:
                break
            cells = self._padded(self.text.split(self.text.lines[row]))
            empty = {k for k in empty if not cells[k]}
        if len(empty) == self.width:
            raise self.text.unexpected(self.rows[0], f"{self.width} cells")
        return [k for k in range(self.width) if k not in empty]

    def heading(self, column: int) -> str:
        return self.names[column] if self.names else ""

    def sampled(self, column: int) -> list[str]:
        return [row[column] for row in self.sample]

    def cells(self, column: int) -> Iterator[str]:
        return (self.text.cells(row, self.width)[column] for row in self.rows)

    def numbers(self, columns: Sequence[int], missing: bool = False) -> Floats:
        return self.text.numbers(self.rows, self.width, columns, missing)

    @cached_property
    def index(self) -> int | None:
        """The first column, if it is headed as an index, or has no heading and counts the rows."""
        first = self.columns[0]
        if self.names:
            return first if INDEX_NAME.fullmatch(self.names[first]) else None
        may_count = len(self.rows) > 1 and counts_up(self.sampled(first))
        return first if may_count and counts_up(list(self.cells(first))) else None

    @cached_property
    def named(self) -> bool:
        """Whether there are headings that do more than number the columns of numbers."""
        columns = [k for k in self.columns if k != self.index] if self.names else []
        over_numbers = [k for k in columns if k in self.numeric] or columns
        return not any(
            are_placeholders([self.names[k] for k in some]) for some in (columns, over_numbers)
        )

    @cached_property
    def chosen(self) -> list[int]:
        """The columns that the user asked for, if any."""
        if self.choices.columns is None:
            return []
        columns = [k for word in self.choices.column_list for k in self._columns_called(word)]
        if not columns or len(set(columns)) < len(columns):
            raise self.text.error(None, "--columns must name each of its columns once")
        return columns

    def _columns_called(self, word: str) -> Sequence[int]:
        """By number from 1, by a range of those, or by name."""
        if span := COLUMN_RANGE.fullmatch(word):
            first, last = int(span[1]), int(span[2] or span[1])
            if first <= last <= self.width:
                return range(first - 1, last)
        matches = [k for k, name in enumerate(self.names) if name.casefold() == word.casefold()]
        if not self.named or len(matches) != 1:
            cause = f"{word!r} is not one of the columns {self.called(self.columns)}"
            raise self.text.error(None, cause)
        return matches

    def check_no_total(self) -> None:
        """A last row that is called `Total` or the like, as no other row is, is refused."""
        text, last = self.text, self.rows[-1]
        name = next(filter(is_word, text.split(text.lines[last])), "")
        others = (text.split(text.lines[row]) for row in self.rows[:-1])
        if TOTAL.fullmatch(name) and not any(name in cells for cells in others):
            raise text.error(last, f"{name!r} looks like a total: remove the row, or move it up")

    def called(self, columns: Sequence[int]) -> str:
        """As --columns would name them."""
        names = [
            self.names[k][:40] if self.named and self.names[k] else str(k + 1) for k in columns
        ]
        return ",".join(names if len(names) <= 12 else [*names[:12], "..."])

    def left_out(self, used: Sequence[int]) -> list[str]:
        """The notes on everything but the `used` columns."""
        if unused := sorted(set(self.columns) - set(used)):
            return [*self.notes, f"left out the column(s) {self.called(unused)}"]
        return list(self.notes)


def _check_outline(top: TopRow) -> None:
    """Names two common causes of rows that differ in width."""
    widths = [len(cells) for cells in [top.cells, *top.below]]
    if len(widths) > 2 and set(np.diff(widths)) in ({1}, {-1}):
        raise top.text.error(None, "the rows form a triangle: fill it out to a square matrix")
    if widths[0] == 1 and top.width > 1 and is_number(top.cells[0]):
        cause = f"a number stands alone, and it does not count the {top.rows_below:,} rows below"
        raise top.text.error(top.row, cause)


def _check_quotes(text: Text) -> None:
    """A row is one line, so a quoted cell must end on the line where it starts."""
    left_open = re.compile(rf'(^|[{text.separator}]) ?"([^"]|"")*$')
    for row, line in enumerate(text.lines if '"' in text.content else ()):
        if line.count('"') % 2 and left_open.search(line):
            raise text.error(row, "a quoted cell holds a line break, or its quote is not closed")


def _check_comments(text: Text, is_known: KnownNames) -> None:
    """Among rows of names, `#ai,bob` is in doubt, unless `ai` is a name or it is a header."""
    name, *rest = text.split(text.lines[-1])
    if text.choices.comments or text.has_hashed_names or is_number(name) or not rest:
        return
    looks_hashed = re.compile(r'"?[#%][^\s#%]').match
    marked = map(text.split, filter(looks_hashed, text.file_lines))
    shape = list(map(is_number, rest))
    alike = [row for row in marked if list(map(is_number, row[1:])) == shape]
    names = {cell for line in text.lines for cell in text.split(line)} if alike else set()
    for row in alike:
        if row[0][1:] not in names and not is_known(row):
            cause = "may start a comment or be a name: give --comments or --no-comments"
            raise text.error(None, f"{row[0][:40]!r} {cause}")

"""Whether a row at the top of a table is a title, a header or data."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from hopfield_fpga.inputs.cells import counts_up, is_number, is_numeric, is_word, value_of, words
from hopfield_fpga.inputs.text import Text

KnownNames = Callable[[list[str]], bool]  # whether a reader understands a row as columns' names

PLACEHOLDER = re.compile(r"(?:[VvX]|[Vv]ar|[Cc]ol(?:umn)? ?)?(\d+)")
NAMES_HEADING = re.compile(r"name|city|label|node|id|index", re.IGNORECASE)
PRINTED_FLOAT = re.compile(r"-?\d+[.,](0+|\d{6,}.*)")
MOST_SUBTITLES = 5


class Verdict(Enum):
    HEADER = auto()
    DATA = auto()
    EITHER = auto()


@dataclass(frozen=True)
class TopRow:
    text: Text
    row: int
    cells: list[str]
    below: list[list[str]]  # a sample of the later rows
    width: int  # of most rows
    is_known: KnownNames

    @property
    def rows_below(self) -> int:
        return len(self.text.lines) - self.row - 1

    def column(self, place: int) -> list[str]:
        return [cells[place] for cells in self.below if len(cells) >= len(self.cells)]

    def next(self) -> "TopRow":
        return replace(self, row=self.row + 1, cells=self.below[0], below=self.below[1:])


def is_title(top: TopRow) -> bool:
    filled = [cell for cell in top.cells if cell]
    if not top.below or not filled:
        return False
    if not is_word(filled[0]):
        return _counts_the_rows(top, filled)
    if len(filled) == 1:
        return top.width > 1 or is_number(top.below[-1][0])
    if _has_known_names(top) or lacks_first_heading(top) or _resembles_data(top, filled):
        return False
    return _is_above_known_names(top) or _has_another_width(top) or _is_set_apart(top)


def _counts_the_rows(top: TopRow, filled: list[str]) -> bool:
    """The number of rows stands alone above a table, or second of two numbers above names."""
    if filled[-1] != str(top.rows_below):
        return False
    if len(filled) == 1:
        return top.width > 1 and top.rows_below > 1
    return len(filled) == 2 and not any(is_number(cells[0]) for cells in top.below)


def _resembles_data(top: TopRow, filled: list[str]) -> bool:
    """One of its words comes again, or it ends in a number above rows that start with names."""
    if _recurs([cell for cell in filled if is_word(cell)], top.below):
        return True
    return is_number(filled[-1]) and not is_number(top.below[-1][0])


def _is_above_known_names(top: TopRow) -> bool:
    for _ in top.below[:MOST_SUBTITLES]:
        top = top.next()
        if _has_known_names(top):
            return True
    return False


def _has_another_width(top: TopRow) -> bool:
    """It is narrower or wider than the rows, which may end in a separator."""
    needed = top.width if any(cells[-1] for cells in top.below) else top.width - 1
    return len(top.cells) < needed or any(top.cells[top.width :])


def _is_set_apart(top: TopRow) -> bool:
    """Between spaces any phrase has cells, so a blank line after it marks it as a title."""
    places = top.text.places
    blank_after = places[top.row + 1] - places[top.row] > 1
    double_spaced = places[-1] - places[-2] > 1
    return top.text.separator == " " and blank_after and not double_spaced


def header_verdict(top: TopRow) -> Verdict:
    if _has_known_names(top) or lacks_first_heading(top):
        return Verdict.HEADER
    if not top.column(0):
        return Verdict.DATA
    if all(is_word(cell) for cell in top.cells if cell):
        return _verdict_on_words(top)
    return _verdict_on_numbers(top)


def _has_known_names(top: TopRow) -> bool:
    """It names columns that the reader knows, and holds no number and no word that comes again."""
    is_a_phrase = top.text.separator == " " and len(top.cells) not in (top.width, top.width - 1)
    if is_a_phrase or any(map(is_number, top.cells)):
        return False
    return top.is_known(top.cells) and not _recurs(top.cells, top.below)


def lacks_first_heading(top: TopRow) -> bool:
    """It is one cell short, above rows' names that are quoted, repeat it, or count the rows."""
    if len(top.cells) != top.width - 1 or not top.below or not all(row[-1] for row in top.below):
        return False
    names = top.column(0)
    if top.text.lines[-1].startswith('"') and len(set(names)) == len(names):
        return True
    if len(top.cells) > 2 and set(names) <= set(top.cells):
        return True
    is_header = top.text.choices.header or top.is_known(top.cells) or are_placeholders(top.cells)
    return is_header and counts_up(names) and not is_path(top.below)


def _has_empty_corner(top: TopRow) -> bool:
    return not top.cells[0] and all(top.column(0))


def _verdict_on_words(top: TopRow) -> Verdict:
    """Words over numbers are a header. Words over words are data if one of them comes again."""
    columns = [top.column(place) for place, cell in enumerate(top.cells) if cell]
    numeric = [column for column in columns if any(column) and is_numeric(column)]
    if _has_empty_corner(top) or (numeric and not _recurs(top.cells, numeric)):
        return Verdict.HEADER
    first, last = top.cells[0], top.cells[-1]
    likely = (line for line in top.text.lines[top.row + 1 :] if first in line or last in line)
    if _recurs(top.cells, map(top.text.split, likely)):
        return Verdict.EITHER if top.is_known(top.cells) else Verdict.DATA
    return Verdict.HEADER if are_placeholders(top.cells) else Verdict.EITHER


def _verdict_on_numbers(top: TopRow) -> Verdict:
    """Numbers are data, unless they may number the columns or name a matrix's vertices."""
    numbers = [cell for cell in top.cells if is_number(cell)]
    if len(numbers) < 2 or len(set(numbers)) < len(numbers):
        return Verdict.DATA
    if _is_repeated_down_the_side(top):
        # A symmetric matrix with nothing on its diagonal repeats its first row too.
        diagonal = [top.cells[0], *_diagonal(top, shift=1)]
        is_bare = not any(is_number(cell) or is_word(cell) for cell in diagonal)
        return Verdict.EITHER if is_bare else Verdict.HEADER
    # Three numbers from 1 are too common as data.
    if counts_up(numbers) and (numbers[0] == "0" or len(numbers) > 3 or _has_empty_corner(top)):
        return _verdict_on_column_numbers(top, numbers)
    return Verdict.EITHER if _may_name_vertices(top) else Verdict.DATA


def _verdict_on_column_numbers(top: TopRow, numbers: list[str]) -> Verdict:
    """0, 1, 2 is a header beside other headings, or over cells of another sort."""
    columns = [top.column(place) for place, cell in enumerate(top.cells) if is_number(cell)]
    if _has_empty_corner(top) or any(map(_is_unlike_a_digit, columns)):
        return Verdict.HEADER
    if others := [cell for cell in top.cells if cell and not is_number(cell)]:
        is_an_edge = len(numbers) == 2 and not NAMES_HEADING.fullmatch(others[0])
        return Verdict.DATA if is_an_edge else Verdict.HEADER
    opens_the_file = top.text.places[top.row] == 0  # as pandas writes it
    return Verdict.EITHER if opens_the_file or len(numbers) > 3 else Verdict.DATA


def _is_unlike_a_digit(column: list[str]) -> bool:
    """It holds words, or floats from a program that would not have printed a bare digit."""
    no_digits = len(column) > 2 and not any(cell.lstrip("-").isdecimal() for cell in column)
    return not is_numeric(column) or (no_digits and any(map(PRINTED_FLOAT.fullmatch, column)))


def _is_repeated_down_the_side(top: TopRow) -> bool:
    corner, *headings = top.cells
    is_square = top.rows_below == len(headings) and len(headings) > 1
    return is_square and not is_number(corner) and set(top.column(0)) <= set(headings)


def _may_name_vertices(top: TopRow) -> bool:
    """Beneath it is a square, and either the square's diagonal is zero or the numbers rise."""
    if top.rows_below != len(top.cells) or len(top.cells) < 3 or not is_number(top.cells[0]):
        return False
    if all(value_of(cell) == 0 for cell in _diagonal(top, shift=0)):
        return True
    are_ids = top.text.separator != " " and all(cell.isdecimal() for cell in top.cells)
    return are_ids and top.cells == sorted(top.cells, key=float)


def _diagonal(top: TopRow, shift: int) -> list[str]:
    return [cells[k] for k, cells in enumerate(top.below, shift) if k < len(cells)]


def commented_header(top: TopRow) -> list[str]:
    """A comment just above the data, with a known name or a bare word for each column."""
    place = top.text.places[top.row]
    line = top.text.file_lines[place - 1].lstrip("#%/ ") if place else ""
    for names in (top.text.split(line), words(line)):
        is_a_list = " " not in line and len(names) > 1 and all(map(is_word, names))
        if len(names) == top.width and (is_a_list or top.is_known(names)):
            return names
    return []


def are_placeholders(names: Sequence[str]) -> bool:
    """Headings such as 0, 1, 2 and V1, V2, V3 only give the columns' places."""
    matches = [PLACEHOLDER.fullmatch(name) for name in names]
    return counts_up([match[1] if match else "" for match in matches])


def is_path(rows: Sequence[Sequence[str]]) -> bool:
    """Each row starts where the last one ended, so a first column of 1, 2, 3 is no index."""
    return len(rows) > 1 and all(row[1:2] == after[:1] for row, after in pairwise(rows))


def _recurs(cells: list[str], rows: Iterable[list[str]]) -> bool:
    """Vertices may be called u and v, but a header's words stand only once."""
    filled = set(cells) - {""}
    return any(not filled.isdisjoint(row) for row in rows if row != cells)

"""A table as a list of edges. Its vertices are numbers in rising order, or names as they come."""

import re
import string
import unicodedata
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs.cells import is_number, is_word
from hopfield_fpga.inputs.table import Table
from hopfield_fpga.optimise.instance import Instance, Links, size_fault
from hopfield_fpga.optimise.readers.counts import check_count
from hopfield_fpga.optimise.readers.links import differ_by_zeros, from_links
from hopfield_fpga.optimise.readers.roles import weight_among
from hopfield_fpga.optimise.readers.tables.columns import data_columns, with_role
from hopfield_fpga.protocol import Integers

EMPHASIS = re.compile(r"^(\*{1,2}|`)(.+)\1$")  # pasted from Markdown
PLAIN_ENDS = ("source", "target", "from", "to")
LEADING_ZERO = re.compile(r"0(?<![\d.+-]0)\d")
SNAP_COUNTS = re.compile(r"^# Nodes: \d+ Edges: (\d{1,18})\s*$", re.MULTILINE)


def read_edges(table: Table, kind: str) -> Instance:
    text, columns = table.text, table.chosen or _edge_columns(table, kind)
    if len(columns) not in (2, 3):
        wanted = "two vertices and perhaps a weight (--columns chooses them)"
        raise text.unexpected(table.rows[0], wanted)
    table.check_no_total()
    ends, weighted = columns[:2], len(columns) == 3
    if _are_numbered(table, ends):
        numbers = table.numbers(columns)
        labels, pairs = _numbered_pairs(table, numbers[:, :2])
    else:
        labels, pairs = _named_pairs(table, ends)
        _check_ends_are_alike(table, ends)
        numbers = table.numbers(columns[2:])
    weights = numbers[:, -1] if weighted else np.ones(len(pairs))
    if (promised := SNAP_COUNTS.search(text.content)) and len(pairs) < int(promised[1]):
        check_count(text, None, int(promised[1]), len(pairs), "edges")
    links = Links(pairs, weights, _directed(table))
    instance = from_links(text.name, "edges", labels, links, kind, weighted)
    origin = f"weights from the column `{table.called(columns[2:])}`" if weighted else ""
    return replace(instance, notes=table.left_out(columns) + instance.notes, origin=origin)


def _edge_columns(table: Table, kind: str) -> list[int]:
    columns = data_columns(table)
    if not table.named:
        return columns
    ends = _named_ends(table, columns)
    if len(ends) != 2:
        cause = f"cannot tell which of the columns {table.called(columns)} are an edge's ends"
        example = table.called(columns[:3])
        raise table.text.error(None, f"{cause}: give --columns FROM,TO[,WEIGHT], as in {example}")
    numeric = {k for k in columns if k in table.numeric and any(map(is_number, table.sampled(k)))}
    spare = sorted(numeric.union(with_role(table, "weight")).difference(ends))
    names = [table.called([k]) for k in spare]
    weight = weight_among(table.text.name, table.called(ends), names, kind)
    return ends if weight is None else [*ends, spare[names.index(weight)]]


def _named_ends(table: Table, columns: list[int]) -> list[int]:
    """Those named as ends, or else all that remain, unless an id before them repeats."""
    sources, targets = _headed_as(table, "source"), _headed_as(table, "target")
    if len(sources) == 1 and len(targets) == 1:
        return sources + targets
    unused = with_role(table, "other")
    known = {*unused, *with_role(table, "weight")}
    remaining = [k for k in columns if k not in known]
    ids = [table.sampled(k) for k in unused if k in columns and k < min(remaining, default=0)]
    if any(len(set(cells)) < len(cells) for cells in ids):
        return []  # an edge's own id would not repeat, so this may be a vertex
    return remaining


def _headed_as(table: Table, end: str) -> list[int]:
    """The plain names win over `row`, `i` and the like."""
    columns = with_role(table, end)
    return [k for k in columns if table.names[k].lower() in PLAIN_ENDS] or columns


def _directed(table: Table) -> bool | None:
    """Gephi says so in a column."""
    says_so = table.named and any("directed" in map(str.lower, row) for row in table.sample)
    return True if says_so and table.choices.directed is None else table.choices.directed


def _are_numbered(table: Table, ends: list[int]) -> bool:
    """Among numbers, a word that stands only once is taken for a slip and not for a name."""
    names = [cell for k in ends for cell in table.sampled(k) if is_word(cell)]
    if not table.numeric.issuperset(ends) or len(set(names)) < len(names):
        return False
    has_leading_zeros = LEADING_ZERO.search(table.text.content)
    return not (has_leading_zeros and differ_by_zeros(c for k in ends for c in table.cells(k)))


def _check_ends_are_alike(table: Table, ends: list[int]) -> None:
    """Names beside numbers may be things and their values, unless headed or chosen as ends."""
    if table.chosen or with_role(table, "source"):
        return
    for names, numbers in (ends, ends[::-1]):
        if all(map(is_word, table.cells(names))) and all(map(is_number, table.cells(numbers))):
            cause = "one column holds names and the other numbers: if both are vertices"
            raise table.text.error(None, f"{cause}, give --columns {table.called(ends)}[,WEIGHT]")


def _numbered_pairs(table: Table, ids: Floats) -> tuple[list[Hashable], Integers]:
    wrong = ((ids < 0) | (ids % 1 != 0) | (ids >= 2**53)).any(axis=1)
    if wrong.any():
        wanted = "vertices that are names or whole numbers from 0 (see --header and --columns)"
        raise table.text.unexpected(table.rows[wrong.argmax()], wanted)
    labels, places = np.unique(ids.astype(np.int64), return_inverse=True)
    return labels.tolist(), places.reshape(-1, 2)


def _named_pairs(table: Table, ends: list[int]) -> tuple[list[Hashable], Integers]:
    """Two spellings of one name would silently become two vertices, so they are refused."""
    order: dict[Hashable, int] = {}
    spellings: dict[str, str] = {}
    places = []
    for row in table.rows:
        cells = table.text.cells(row, table.width)
        for name in (unicodedata.normalize("NFKC", cells[k]) for k in ends):
            if name not in order:
                if not _is_a_whole_name(name):
                    raise table.text.error(row, f"{name[:40]!r} is not the name of a vertex")
                if (first := spellings.setdefault(_plain_spelling(name), name)) != name:
                    raise table.text.error(row, f"{name!r} and {first!r} may be one vertex")
                if fault := size_fault(len(order) + 1):
                    raise table.text.error(row, fault)
            places.append(order.setdefault(name, len(order)))
    return list(order), np.reshape(places, (-1, 2))


def _is_a_whole_name(name: str) -> bool:
    """It is not empty, a sign such as `=` or `->`, a key such as `a:`, or half of a tuple."""
    opened, closed = sum(map(name.count, "([")), sum(map(name.count, ")]"))
    return bool(name.strip(string.punctuation)) and not name.endswith(":") and opened == closed


def _plain_spelling(name: str) -> str:
    """Short names such as `a` and `A` may differ by their case alone."""
    bare = EMPHASIS.sub(r"\2", name)
    return bare.casefold().rstrip(".") if len(bare) > 2 else bare

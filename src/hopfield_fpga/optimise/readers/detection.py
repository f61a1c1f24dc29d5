"""The readings that a file allows, each as the choices that would ask for it."""

import re
from collections.abc import Iterator
from operator import eq
from typing import Any

import numpy as np

from hopfield_fpga.inputs.table import Table, is_path
from hopfield_fpga.inputs.text import Text, is_number, value_of, words
from hopfield_fpga.optimise.instance import QUADRATIC
from hopfield_fpga.optimise.readers.columns import is_known, role
from hopfield_fpga.optimise.readers.counts import first_numbers
from hopfield_fpga.optimise.readers.libraries import VARTYPE
from hopfield_fpga.optimise.readers.matrix_market import BANNER
from hopfield_fpga.optimise.readers.tables import (
    data_columns,
    matrix_columns,
    names_rows,
    point_columns,
    with_role,
)

Reading = dict[str, Any]
TABLE: Reading = {"format": None}
EDGES: Reading = {"format": "edges"}
MATRIX: Reading = {"format": "matrix"}
POINTS: Reading = {"format": "points"}
GLOBE: Reading = {"format": "globe"}

# What a format's own marks look like, near the start of a file. A phrase names a kind of
# file that we do not read.
MARKS = {
    "mtx": BANNER.pattern,
    "a satisfiability problem": r"^p\s+w?cnf\s",
    "qbsolv": r'^[ \t"]*p[\s,;|"]+qubo\b',
    "dimacs": r'^[ \t"]*p[ \t,;|"]+[a-z]{2,}\W+\d+\W+\d',
    "a tour, not a problem": r"^[ \t]*TOUR_SECTION",
    "tsplib": r'^[ \t"]*(DIMENSION\W+\d|EDGE_WEIGHT_TYPE|NODE_COORD_SECTION)',
    "graphml": r"<graphml\b",
    "gexf": r"<gexf\b",
    "gml": r"^[ \t]*graph\s*\[",
    "dimod": r'\A\s*\{[\s\S]*"(bqm_schema|linear_biases)"',
    "node-link": r'\A\s*\{[\s\S]*"(nodes|links|edges)"',
    "coo": VARTYPE.pattern,
    "a linear or quadratic program": r"^[ \t]*(subject to|ENDATA|(max|min)imi[sz]e)\s*$",
    "a Pajek or Graphviz graph: save it as GraphML": r"^\*vertices|^(strict )?(di)?graph\b.*\{",
    "XML or HTML of an unknown kind": r"\A\s*<[?!a-z][^\n>]*(>\s*(<|$)|$)",
    "JSON, but neither a dimod model nor a node-link graph": r'\A\s*(\{\s*"|\[\s*[\[{])',
    "adjlist": r"\A#.*\n# GMT .*\n#",
    "edge-attributes": r"^[^#%\n{]+[ \t,;]\{.*\}[ \t]*$",
}


def readings(text: Text, kind: str) -> list[Reading]:
    """The likeliest comes first. Those with which the whole file agrees are then compared."""
    if text.choices.format:
        return [{"format": text.choices.format}]
    later = (line for line in text.file_lines[30:2000] if not line[:1].isdigit())
    start = "\n".join(line[:5000] for line in [*text.file_lines[:30], *later])[:100_000]
    has_marks = re.search(r"[A-Za-z]{2}|[{[<]", start)  # bare numbers need none of the searches
    for format, marks in MARKS.items():
        if has_marks and re.search(marks, start, re.IGNORECASE | re.MULTILINE):
            if " " in format:
                raise text.error(None, f"this is {format}")
            return [{"format": format}]
    table_asked = text.choices.header is not None or text.choices.columns is not None
    return ([] if table_asked else _with_counts(text, kind)) or [TABLE]


def _with_counts(text: Text, kind: str) -> list[Reading]:
    """The readings of a file whose first numbers may be the counts of vertices and of edges."""
    header = first_numbers(text)
    first, *later = map(words, text.lines[header : header + 50])
    rows, counts = range(header + 1, len(text.lines)), first[:2]
    corner = text.lines[header][0] in ",;\t" and text.lines[-1][0] not in ",;\t"
    headed = header and is_known(words(text.lines[header - 1]))
    if corner or headed or not re.fullmatch(r"[1-9]\d{0,14}( \d{1,15})?", " ".join(counts)):
        return []
    if len(first) == 1:
        if sum(len(words(line)) for line in text.lines[:999]) == 1 + 2 * int(first[0]) ** 2 > 9:
            raise text.error(None, "this is a quadratic assignment problem")
        return [{"format": "orlib"}] if [*map(len, later[:2])] in ([2, 3], [2]) else []
    size, edges = map(int, counts)
    rudy: list[Reading] = [{"format": "sparse" if kind == "qubo" else "rudy"}]
    metis: list[Reading] = [{"format": "metis"}] if len(rows) <= size and kind != "qubo" else []
    if len(first) > 3 or not all(is_number(word) for row in later[:1] for word in row[:2]):
        return []
    if not rows or not is_number(first[-1]) or any(len(row) != len(first) for row in later):
        is_header = (len(first) == 2 or not is_number(first[-1])) and (rows or not edges)
        return rudy + metis if is_header else [TABLE, *metis]

    # The first line has the shape of an edge. It is a header only if the ids fit under it.
    bare_mtx = first[2:] == [str(len(rows))] and size == edges
    if (2 * edges < len(rows) and not bare_mtx) or (kind == "tsp" and len(first) == 2):
        return []
    ids = text.numbers(rows, len(first), [0, 1])
    if edges == len(rows) and ids.max() > size == len(np.unique(ids)) and len(first) == 2:
        cause = "this line may count the vertices and edges: give --header if so, or --no-header"
        raise text.error(header, cause)
    if not 0 <= ids.min() <= ids.max() <= size or (ids % 1).any() or not first[-1].isdecimal():
        return []
    no_edge = (len(first) == 2 and size == edges) or edges > ids.max() + 1  # a loop, or a stranger
    if edges == len(rows) and np.ptp(ids) < size:
        return rudy + metis + [TABLE] * (not no_edge)
    if bare_mtx or (no_edge and size != edges and len(first) == 2):
        cause = f"as counts, this line disagrees with the {len(rows):,} rows: is the file cut off?"
        raise text.error(header, f"{cause} If the line is data, give --no-header")
    return [TABLE, *metis]


def table_readings(table: Table, kind: str) -> Iterator[tuple[Table, Reading]]:
    # Between spaces, 0 1 is how networkx starts nearly every list, and seldom a header.
    starts_a_list = table.text.separator == " " and table.width < 4 and table.sample[0][0] == "0"
    for version in (table, table.having(header=True)) if table.unsure else (table,):
        for reading in _layouts(version, kind):
            if starts_a_list and version is not table and reading["format"] == "edges":
                continue
            chosen = version.having(columns=reading["columns"]) if "columns" in reading else version
            yield chosen, reading | ({"header": version is not table} if table.unsure else {})


def _layouts(table: Table, kind: str) -> list[Reading]:
    if table.choices.format:
        return [{"format": table.choices.format}]
    matrix, certain = _as_matrix(table, kind)
    columns = table.chosen() or data_columns(table)
    if certain or (len(columns) > 3 + (kind == "tsp") and (table.chosen() or not table.named)):
        return [MATRIX]
    if kind != "tsp":
        return matrix + ([EDGES] if table.chosen() else _as_edges(table))
    on_globe = [GLOBE] if {*with_role(table, "latitude")} & {*point_columns(table)} else []
    if table.chosen():
        return matrix + [EDGES] * (len(columns) == 3) + [POINTS] + on_globe
    if table.named:
        ends = with_role(table, "source") and with_role(table, "target")
        listed = ends or (with_role(table, "weight") and len(point_columns(table)) < 2)
        return matrix + ([EDGES] if listed else [POINTS, *on_globe])
    return matrix + _as_unnamed_map(table, columns)


def _as_matrix(table: Table, kind: str) -> tuple[list[Reading], bool]:
    """The reading as a matrix, if it is credible, and whether it rules out all others."""
    columns = matrix_columns(table)
    others = [k for k in table.columns if k not in columns] if table.named else []
    if any(len({*table.top(k)} & {*table.names}) > max(2, len(columns) / 2) for k in others[:9]):
        return [MATRIX], True  # a column repeats the headings
    if len(columns) != len(table.rows) or len(columns) < 2 or not table.numeric >= {*columns}:
        return [], False
    if len(columns) > 16 or any(names_rows(table, k, columns) for k in others):
        return [MATRIX], True
    # Vertices may be called u, v and w, but hardly source and target.
    names = [table.names[k] for k in columns] if table.named else []
    weighted = any(role(name) == "weight" for name in names if len(name) > 1)
    listed = len(names) < 4 and (weighted or [*map(role, names[:2])] == ["source", "target"])
    long_names = [name for name in table.names if len(name) > 2 or name.lower() in ("id", "to")]
    if listed or is_known(long_names):
        return [], False
    values = np.nan_to_num(table.numbers(columns, missing=True))
    hollow = not values.diagonal().any()
    symmetric = len(values) > 2 and bool((values == values.T).all())
    telling = len(values) > 3 or bool(table.names)
    certain = (hollow or symmetric) if kind == "tsp" else hollow and symmetric and telling
    own_names = len(names) > 2 and not is_known(names) and not is_number(names[-1])
    credible = hollow or symmetric or own_names or (len(values) > 3 and not names)
    return [MATRIX] if credible or kind in QUADRATIC else [], certain and len(values) > 2


def _as_edges(table: Table) -> list[Reading]:
    """Of three columns, one that counts may be an index: but not in a path, or if weights agree."""
    if table.names or table.index is None or len(table.columns) != 3:
        return [EDGES]
    both = [EDGES | {"columns": table.called(table.columns[start:])} for start in (0, 1)]
    if table.columns[2] not in table.numeric:
        return both[1:]
    counted, ends, last = (table.top(column) for column in table.columns)
    # pandas counts from 0, and R quotes its count. Taken for a vertex, a count makes loops.
    written = counted[0] == "0" or '"' in table.text.lines[-1] or any(map(eq, counted, ends))
    varied = "".join(last).isdecimal() and len({*last}) > 1
    return both if written and varied and not is_path(table.sample) else [EDGES]


def _as_unnamed_map(table: Table, columns: list[int]) -> list[Reading]:
    """Roads or cities. A third number is a height, unless it may be a name or a demand."""
    axes = point_columns(table)
    whole = {k for k in axes if not any(float(value_of(cell) or 0) % 1 for cell in table.top(k))}
    ends = [k for k in columns[:2] if k in whole or k not in axes]
    roads = [EDGES] if len(columns) == 3 and len(ends) == 2 else []
    if len(axes) != 3:
        return [POINTS, *roads] if len(axes) == 2 or not roads else roads
    if roads and len({*table.top(axes[0]), *table.top(axes[1])}) <= len(table.sample):
        return roads
    flat = [axes[1:]] * (axes[0] in whole) + [axes[:2]] * (axes[2] in whole)
    return roads + [POINTS | {"columns": table.called(some)} for some in [*flat, axes]]

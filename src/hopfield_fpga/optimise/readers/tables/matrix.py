"""A table as a full matrix. An empty cell is a pair that is not given."""

import re

import numpy as np

from hopfield_fpga.inputs import counted
from hopfield_fpga.inputs.cells import counts_up
from hopfield_fpga.inputs.headers import PLACEHOLDER
from hopfield_fpga.inputs.table import Table
from hopfield_fpga.optimise.instance import Instance, size_fault, with_gaps


def read_matrix(table: Table, kind: str) -> Instance:
    text, columns = table.text, matrix_columns(table)
    if columns and (fault := size_fault(len(columns))):
        raise text.error(table.rows[0], fault)
    table.check_no_total()
    if len(table.rows) != len(columns):
        shape = f"{len(table.rows):,} rows of {len(columns):,}"
        hint = "is it cut off? If it lists edges or cities, give --columns"
        raise text.error(None, f"a matrix must be square, but this has {shape}: {hint}")
    values = table.numbers(columns, missing=True)
    wrong = values == -np.inf if kind == "tsp" else np.isinf(values)
    if wrong.any():
        raise text.unexpected(table.rows[np.argwhere(wrong)[0, 0]], "finite numbers")

    labels = [table.names[k] for k in columns] if table.named else None
    side = _side_column(table, columns)
    if side is not None:
        names = list(table.cells(side))
        order = _row_order(table, side, names, columns)
        values, names = values[order], [names[row] for row in order]
        labels = labels if counts_up(names) else names
    notes = table.left_out(columns if side is None else [side, *columns])
    if gaps := int(np.count_nonzero(np.isnan(values))):
        notes.append(f"no value in {counted(gaps, 'cell')}: those pairs are absent")
    directed = table.choices.directed
    return with_gaps(values, directed, "matrix", source=text.name, labels=labels, notes=notes)


def matrix_columns(table: Table) -> list[int]:
    """Those of numbers, but for the index and for rows' names that are numbers."""
    if table.chosen:
        return table.chosen
    columns = [k for k in table.columns if k in table.numeric]
    if table.names or len(table.columns) == len(table.rows) + 1:
        columns = [k for k in columns if k != table.index]
    if len(columns) > 1 and names_rows(table, columns[0], columns[1:]):
        return columns[1:]
    return columns


def names_rows(table: Table, column: int, columns: list[int]) -> bool:
    """Whether `column` lists the headings of `columns`, each once."""
    headings = {_key(table.names[k]) for k in columns} if table.names else set()
    return len(headings) == len(table.rows) and headings == set(map(_key, table.cells(column)))


def _side_column(table: Table, columns: list[int]) -> int | None:
    """The rows' names: a column that lists the headings, or else the one before the numbers."""
    others = sorted(set(table.columns) - set(columns))
    for k in others:
        if names_rows(table, k, columns):
            return k
    before = [k for k in others if k < columns[0]]
    return before[-1] if before and not table.chosen else None


def _row_order(table: Table, side: int, names: list[str], columns: list[int]) -> list[int]:
    """Rows are matched to columns by name, and by place only if one side is merely numbered."""
    headings = [table.heading(k) for k in columns]
    rows = {_key(name): row for row, name in enumerate(names)}
    if table.names and len(rows) == len(names) and rows.keys() == set(map(_key, headings)):
        return [rows[_key(heading)] for heading in headings]
    both_have_names = table.named or (table.names and side in table.numeric)
    if both_have_names and not counts_up(names):
        cause = f"the rows {','.join(names)[:60]} are not the columns {','.join(headings)[:60]}"
        span = f"{columns[0] + 1}-{columns[-1] + 1}"
        raise table.text.error(None, f"{cause}; to pair them by place, give --columns {span}")
    return list(range(len(names)))


def _key(name: str) -> str:
    """R writes New York as New.York over a column, and 7 as X7."""
    if match := PLACEHOLDER.fullmatch(name):
        return match[1]
    return re.sub(r"[\W_]", ".", name.casefold() if len(name) > 2 else name)

"""Which of a table's columns hold data, and which have a known role."""

from hopfield_fpga.inputs.headers import is_path
from hopfield_fpga.inputs.table import Table
from hopfield_fpga.optimise.readers.roles import MOST_NAMES, role


def with_role(table: Table, *roles: str) -> list[int]:
    """The columns that have those roles, in the roles' order."""
    found = {k: role(table.names[k]) for k in table.columns[:MOST_NAMES]} if table.named else {}
    return [k for wanted in roles for k in found if found[k] == wanted]


def data_columns(table: Table) -> list[int]:
    """All but the index. With no header, a path or a weighted edge may simply start 1, 2, 3."""
    count = len(table.columns)
    may_be_all_data = count < 3 or (count == 3 and table.columns[2] in table.numeric)
    if not table.names and (may_be_all_data or is_path(table.sample)):
        return table.columns
    return [k for k in table.columns if k != table.index]

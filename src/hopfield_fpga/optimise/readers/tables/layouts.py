"""The readings that a table allows: as a matrix, as edges or as cities, with a header or none."""

from dataclasses import replace

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs.cells import value_of
from hopfield_fpga.inputs.choices import Choices
from hopfield_fpga.inputs.headers import is_path
from hopfield_fpga.inputs.table import Table
from hopfield_fpga.inputs.text import SAMPLE_ROWS, Text
from hopfield_fpga.optimise.instance import QUADRATIC, Instance
from hopfield_fpga.optimise.readers.roles import is_known, role
from hopfield_fpga.optimise.readers.tables.columns import data_columns, with_role
from hopfield_fpga.optimise.readers.tables.edges import read_edges
from hopfield_fpga.optimise.readers.tables.matrix import matrix_columns, names_rows, read_matrix
from hopfield_fpga.optimise.readers.tables.points import point_columns, read_points

WIDEST_LIST = 3  # two ends and a weight, or three coordinates


def read_table(text: Text, kind: str) -> Instance:
    table = Table(text, is_known)
    if text.choices.format == "edges":
        return read_edges(table, kind)
    return read_matrix(table, kind) if text.choices.format == "matrix" else read_points(table)


def table_readings(text: Text, kind: str) -> list[Choices]:
    """Each is the choices that would ask for it. The likeliest comes first."""
    table = Table(text, is_known)
    readings = _layouts(table, kind)
    if not table.may_have_header:
        return readings
    headed = _layouts(Table(text.having(replace(text.choices, header=True)), is_known), kind)
    if _starts_like_networkx(table):
        headed = [reading for reading in headed if reading.format != "edges"]
    return [replace(reading, header=False) for reading in readings] + headed


def _starts_like_networkx(table: Table) -> bool:
    """Between spaces, `0 1` starts nearly every edge list, and is seldom a header."""
    is_narrow = table.width <= WIDEST_LIST
    return table.text.separator == " " and is_narrow and table.sample[0][0] == "0"


def _reading(table: Table, format: str, columns: list[int] | None = None) -> Choices:
    called = table.called(columns) if columns else table.choices.columns
    return replace(table.choices, format=format, columns=called)


def _layouts(table: Table, kind: str) -> list[Choices]:
    if table.choices.format:
        return [table.choices]
    matrix, columns = _reading(table, "matrix"), matrix_columns(table)
    if _lists_its_headings(table, columns):
        return [matrix]
    if _is_too_wide_for_a_list(table):
        if len(columns) <= WIDEST_LIST:  # the first column counts the rows, but along a path
            raise table.text.error(None, "the first column may be an index or not: give --columns")
        return [matrix]
    lists = _tour_readings(table) if kind == "tsp" else _edge_readings(table)
    is_square = len(columns) == len(table.rows) and table.numeric.issuperset(columns)
    if not is_square or len(columns) < 2:
        return lists
    values = _sampled_values(table, columns[:SAMPLE_ROWS])
    if _is_headed_as_a_list(table, columns, kind):
        return [matrix, *lists] if _is_like_distances(values) else lists
    if _is_surely_a_matrix(table, values, kind):
        return [matrix]
    return [matrix, *lists] if _may_be_a_matrix(table, values, kind) else lists


def _is_like_distances(values: Floats) -> bool:
    """A square of at least three rows is symmetric, or has zeros on its diagonal."""
    return len(values) > 2 and (np.array_equal(values, values.T) or not values.diagonal().any())


def _is_surely_a_matrix(table: Table, values: Floats, kind: str) -> bool:
    """A tour's needs one of those signs. Others need both, and a header or over three rows."""
    if kind == "tsp":
        return _is_like_distances(values)
    has_both = np.array_equal(values, values.T) and not values.diagonal().any()
    return has_both and len(values) > (2 if table.names else WIDEST_LIST)


def _may_be_a_matrix(table: Table, values: Floats, kind: str) -> bool:
    """Any square may be a QUBO. A small one is a graph only if it shows a sign or has names."""
    if kind in QUADRATIC or len(values) > WIDEST_LIST:
        return True
    if len(values) == 2:
        return not values.diagonal().any()
    return table.named or _is_like_distances(values)


def _lists_its_headings(table: Table, columns: list[int]) -> bool:
    """A column repeats the headings, or most of them if the matrix is cut off."""
    others = sorted(set(table.columns) - set(columns)) if table.named else []
    for k in others[:SAMPLE_ROWS]:
        repeated = set(table.sampled(k)) & set(table.names)
        if len(repeated) > max(2, len(columns) / 2) or names_rows(table, k, columns):
            return True
    return False


def _is_too_wide_for_a_list(table: Table) -> bool:
    """There are more than three columns of numbers, and no names to choose among them."""
    if table.named and not table.chosen:
        return False
    return len(table.chosen or table.numeric.intersection(data_columns(table))) > WIDEST_LIST


def _is_headed_as_a_list(table: Table, columns: list[int], kind: str) -> bool:
    """A heading is a known word, or all are like `i,j,w` or a tour's `x,y,z`."""
    names = [table.names[k] for k in columns] if table.named else []
    if any(role(name) for name in names if len(name) > 2):
        return True
    first_two = {role(name) for name in names[:2]}
    is_a_list = first_two == {"source", "target"} or (kind == "tsp" and first_two == {"x", "y"})
    return is_a_list and len(names) <= WIDEST_LIST


def _sampled_values(table: Table, columns: list[int]) -> Floats:
    """A word or a missing value is 0."""
    values = [[value_of(row[k]) for k in columns] for row in table.sample]
    return np.nan_to_num(np.array(values, float))


def _edge_readings(table: Table) -> list[Choices]:
    """Of three bare columns, a first that counts the rows may be a vertex or an index."""
    is_bare = not table.chosen and not table.names and len(table.columns) == 3
    if is_bare and table.index is not None and _may_be_indexed_pairs(table):
        return [_reading(table, "edges", table.columns[start:]) for start in (0, 1)]
    return [_reading(table, "edges")]


def _may_be_indexed_pairs(table: Table) -> bool:
    """The count starts at 0, is quoted or would make loops, and the last column may be vertices."""
    counts, seconds, thirds = map(table.sampled, table.columns)
    makes_loops = any(count == second for count, second in zip(counts, seconds, strict=True))
    is_like_an_index = counts[0] == "0" or '"' in table.text.lines[-1] or makes_loops
    are_vertices = all(cell.isdecimal() for cell in thirds) and len(set(thirds)) > 1
    return is_like_an_index and are_vertices and not is_path(table.sample)


def _tour_readings(table: Table) -> list[Choices]:
    """Roads or cities. Latitudes may be meant in the plane or on the globe."""
    axes = point_columns(table)
    roads, cities = [_reading(table, "edges")], [_reading(table, "points")]
    if set(with_role(table, "latitude")) & set(axes):
        cities.append(_reading(table, "globe"))
    if table.named and not table.chosen:
        has_ends = with_role(table, "source") and with_role(table, "target")
        has_only_lengths = with_role(table, "weight") and len(axes) < 2
        return roads if has_ends or has_only_lengths else cities
    if len(table.chosen or data_columns(table)) != 3:
        roads = []
    if len(axes) == 3 and not table.chosen:
        return _three_number_readings(table, axes, roads)
    return cities + roads if len(axes) > 1 else roads + cities


def _three_number_readings(table: Table, axes: list[int], roads: list[Choices]) -> list[Choices]:
    """Roads if the ends keep recurring. Else a whole first or last number may be no coordinate."""
    values = _sampled_values(table, axes)
    is_whole = (values % 1 == 0).all(axis=0)
    if roads and is_whole[:2].all() and len(np.unique(values[:, :2])) <= len(values):
        return roads
    cities = [_reading(table, "points", axes)]
    if is_whole[2]:  # such as a demand
        cities.insert(0, _reading(table, "points", axes[:2]))
    if is_whole[0]:  # such as an id
        cities.insert(0, _reading(table, "points", axes[1:]))
    return roads + cities

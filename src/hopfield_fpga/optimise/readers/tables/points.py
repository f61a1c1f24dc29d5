"""A table as cities, at unrounded distances: Euclidean, or along great circles in kilometres."""

import numpy as np

from hopfield_fpga.core.network import Floats
from hopfield_fpga.inputs.headers import is_path
from hopfield_fpga.inputs.table import Table
from hopfield_fpga.optimise.instance import MAGNITUDE, Instance, size_fault
from hopfield_fpga.optimise.readers.tables.columns import data_columns, with_role
from hopfield_fpga.optimise.readers.tsplib import euclidean

EARTH_RADIUS_KM = 6371.0088


def point_columns(table: Table) -> list[int]:
    """Those named as coordinates. With no names, those of numbers but for an index."""
    if table.chosen:
        return table.chosen
    if table.named:
        for axes in (("x", "y"), ("longitude", "latitude")):
            if all(len(with_role(table, axis)) == 1 for axis in axes):
                return with_role(table, *axes, "z") if "x" in axes else with_role(table, *axes)
        return []
    columns = [k for k in data_columns(table) if k in table.numeric]
    is_indexed = len(columns) == 3 and columns[0] == table.index and not is_path(table.sample)
    return columns[1:] if is_indexed else columns


def read_points(table: Table) -> Instance:
    text, axes, on_globe = table.text, point_columns(table), table.choices.format == "globe"
    if fault := size_fault(len(table.rows)):
        raise text.error(None, fault)
    if len(axes) not in ((2,) if on_globe else (2, 3)):
        cause = f"cannot tell which of the columns {table.called(table.columns)} are coordinates"
        raise text.error(None, f"{cause}: give --columns X,Y or --columns X,Y,Z")
    table.check_no_total()
    points = table.numbers(axes)
    if np.abs(points).max() > MAGNITUDE:
        raise text.error(None, f"coordinates must be within {MAGNITUDE:g} of zero")
    if on_globe:
        if axes[0] not in with_role(table, "longitude"):
            points = points[:, ::-1]
        if (np.abs(points) > [360, 90]).any():
            raise text.error(None, "latitudes must be within 90 degrees, and longitudes 360")
        format, where, distances = "globe", "on the globe", _great_circles(points)
    else:
        where = "in the plane" if len(axes) == 2 else "in space"
        format, distances = "points", euclidean(points)
    origin, notes = f"{where}, from the columns `{table.called(axes)}`", table.left_out(axes)
    return Instance(distances, format, text.name, None, points[:, :2], notes=notes, origin=origin)


def _great_circles(degrees: Floats) -> Floats:
    east, north = np.radians(degrees).T
    on_sphere = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    chords = euclidean(np.column_stack(on_sphere))
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1))

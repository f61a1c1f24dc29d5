"""Ordinary files that are easy to misread, each with its right value."""

from pathlib import Path

import networkx as nx
import pytest

from hopfield_fpga import read_patterns, solve

FAULTS = Path(__file__).parent / "faults"


@pytest.mark.parametrize(
    ("kind", "name", "right"),
    [
        ("maxcut", "counts_then_edges.txt", 4),
        ("maxcut", "unusual_header.csv", 2),
        ("maxcut", "pandas_edges.csv", 4),
        ("maxcut", "pandas_matrix.csv", 18),
        ("maxcut", "rows_reordered.csv", 18),
        ("maxcut", "timestamps.csv", 3),
        ("vertex-cover", "edge_ids.csv", 2),
        ("maxcut", "hash_names.csv", 5),  # a square with a tail, so every edge is cut
        ("maxcut", "json_weights.txt", 14),
        ("maxcut", "both_directions.txt", 2),
        ("maxcut", "excel_unicode.txt", 18),
        ("qubo", "dimod.json", 1),
        ("qubo", "spin_header.coo", -5.5),
        ("ising", "dimod.json", 1),
        ("ising", "spin_header.coo", -5.5),
        ("tsp", "points_3d.csv", 383.42),
        ("tsp", "zero_leg_directed.csv", 5),
    ],
)
def test_the_right_value(hopfield, kind, name, right):
    assert hopfield("solve", kind, FAULTS / name)["objective"] == pytest.approx(right, abs=0.005)


@pytest.mark.parametrize(
    ("kind", "name", "options", "other", "right"),
    [
        ("maxcut", "cycle.graph", "--format metis", "--format rudy", 6),
        ("tsp", "pandas_points.csv", "--format points --header", "--no-header: 7 cities", 254.58),
        ("tsp", "id_last.csv", "--format points", "--format globe", 254.58),
    ],
)
def test_a_refusal_shows_both_readings(hopfield, kind, name, options, other, right):
    message = hopfield("solve", kind, FAULTS / name, status=2)
    assert options in message and other in message
    answer = hopfield("solve", kind, FAULTS / name, *options.split())
    assert answer["objective"] == pytest.approx(right, abs=0.005)


def test_a_target_is_a_label():
    patterns = read_patterns(FAULTS / "patterns_with_target.csv")
    assert (patterns.shape, patterns.labels[:4]) == ((16,), ("0", "1", "1", "0"))


def test_a_missing_arc_is_missing():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([(0, 1, 10), (1, 2, 10), (2, 0, 10), (1, 0, 1), (2, 1, 1)])
    assert solve("tsp", graph).objective == 30


def test_parallel_roads_are_alternatives():
    graph = nx.MultiGraph()
    graph.add_weighted_edges_from([(0, 1, 2), (0, 1, 7), (1, 2, 3), (0, 2, 4)])
    assert solve("tsp", graph).objective == 9

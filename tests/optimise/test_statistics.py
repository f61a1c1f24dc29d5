import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from hopfield_fpga import solve
from hopfield_fpga.optimise.statistics import Success


@given(st.integers(0, 200), st.integers(0, 200))
def test_the_interval_is_wilsons(hits, misses):
    reads = max(1, hits + misses)
    expected = binomtest(hits, reads).proportion_ci(method="wilson")
    assert Success(0, hits, reads, 1, 1).interval == pytest.approx(expected, abs=1e-6)


def test_time_to_solution():
    assert Success(0, 10, 100, 5000, 16).cycles_to_solution == pytest.approx(50 * 43.709, rel=1e-4)
    assert Success(0, 90, 100, 5000, 1).cycles_to_solution == pytest.approx(100)
    assert Success(0, 100, 100, 5000, 16).cycles_to_solution == 16 * 50
    assert Success(0, 0, 100, 5000, 16).cycles_to_solution is None


@pytest.mark.parametrize(("kind", "met", "missed"), [("maxcut", 4, 5), ("vertex-cover", 3, 2)])
def test_hits_follow_the_sense(kind, met, missed):
    answer = solve(kind, nx.cycle_graph(5), reads=16, restarts=0)
    assert (answer.success(met).hits, answer.success(missed).hits) == (16, 0)


def test_a_target_forgives_floating_point_but_not_one_part_in_a_large_integer():
    assert solve("qubo", [[0.1, 0.2], [0, 0.3]], maximize=True).success(0.6000000000000002).hits
    assert not solve("maxcut", [[0, 10**12], [0, 0]]).success(10**12 + 1).hits

"""Merging, shrinking and polishing, against every state in exact arithmetic."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopfield_fpga import Network, solve
from hopfield_fpga.optimise.polish import polish
from hopfield_fpga.optimise.reduction import merge, shrink


def all_states(size):
    return np.array(list(itertools.product((-1, 1), repeat=size)), np.int8)


def ground_states(network):
    states = all_states(network.neurons)
    energies = network.energy(states)  # whole numbers below 2^53, so exact
    return states[energies == energies.min()]


def as_set(states):
    return set(map(tuple, states.tolist()))


def network_of(size, couplers, biases=None):
    upper = np.zeros((size, size))
    for pair, weight in couplers.items():
        upper[pair] = weight
    return Network(upper + upper.T, biases)


@st.composite
def tiered_networks(draw):
    rng, size = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(1, 9))
    scales = rng.choice([0, 1, 1e4, 1e12], (size + 1, size), p=rng.dirichlet([2, 2, 1, 1]))
    values = scales * rng.choice([-2, -1, 1, 2], scales.shape)
    upper = np.triu(values[:-1], 1)
    return Network(upper + upper.T, values[-1] * draw(st.booleans()))


@settings(max_examples=200)
@given(tiered_networks())
def test_merging_keeps_every_ground_state(network):
    merged = merge(network)
    grounds = ground_states(merged.network)
    assert as_set(merged.expand(grounds)) == as_set(ground_states(network))
    assert as_set(merged.project(merged.expand(grounds))) <= as_set(grounds)


@pytest.mark.parametrize(("closing", "groups"), [(1e9, 1), (-1e9, 5)])
def test_a_huge_ring_is_merged_unless_it_is_frustrated(closing, groups):
    couplers = dict.fromkeys(itertools.combinations(range(10), 2), -1)
    couplers |= dict.fromkeys(itertools.pairwise(range(5)), 1e9) | {(0, 4): closing}
    assert len(set(merge(network_of(10, couplers)).groups[:5])) == groups


@pytest.mark.parametrize("seed", range(5))
def test_shrinking_a_penalty_keeps_the_costs_and_the_flips(seed):
    rng = np.random.default_rng(seed)
    costs = np.triu(rng.integers(-3, 4, (9, 9)), 1)
    same_group = np.kron(np.eye(3), 1 - np.eye(3))  # exactly one of each three is +1
    network = Network(costs + costs.T - 1e10 * same_group, rng.integers(-5, 6, 9) - 1e10)
    shrunk, states = shrink(network), all_states(9)
    assert np.abs(shrunk.weights).max() < 200
    valid = states[(states.reshape(-1, 3, 3).sum(axis=2) == -1).all(axis=1)]
    assert np.ptp(network.energy(valid) - shrunk.energy(valid)) == 0
    assert as_set(ground_states(shrunk)) == as_set(ground_states(network))


def test_what_merging_leaves_may_be_far_too_small_to_square():
    matrix = 1e-300 * nx.to_numpy_array(nx.petersen_graph())
    matrix[0, 1] = matrix[1, 0] = 1
    sides = solve("maxcut", matrix, reads=16).solution
    assert nx.cut_size(nx.petersen_graph(), np.flatnonzero(sides)) == 12


def test_even_weights_are_not_shrunk():
    assert shrink(Network(nx.to_numpy_array(nx.petersen_graph()))) is None


@given(tiered_networks(), st.sampled_from([0, 10**6]))
def test_polishing_ends_in_local_minima_and_never_climbs(network, effort):
    starts = all_states(network.neurons)
    ends = polish(network, starts, effort)
    assert (network.energy(ends) <= network.energy(starts)).all()
    assert (ends * (ends @ network.weights + network.biases) >= 0).all()


def test_a_kick_crosses_a_penalty_that_single_flips_cannot():
    one_of_two, start = network_of(2, {(0, 1): -100}, [1, 2]), np.array([[1, -1]], np.int8)
    assert polish(one_of_two, start).tolist() == [[1, -1]]
    assert polish(one_of_two, start, effort=1000).tolist() == [[-1, 1]]


@pytest.mark.parametrize("huge", [1e3, 1e5, 1e12])
@pytest.mark.parametrize("shape", [[(0, 1)], [(0, 1), (1, 2), (2, 3)], [(0, 1), (1, 2), (0, 2)]])
def test_the_core_itself_solves_the_glass_beneath_huge_couplers(huge, shape):
    upper = np.triu(np.random.default_rng(1).choice([-1.0, 1.0], (14, 14)), 1)
    upper[*zip(*shape, strict=True)] = huge
    lowest = Network(-upper - upper.T).energy(all_states(14)).min()
    assert solve("ising", upper, reads=16, sweeps=200).core_objective == lowest

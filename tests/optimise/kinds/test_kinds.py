"""Each kind against brute force, with objectives written out again from their definitions."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopfield_fpga import InputError, read_problem, solve
from hopfield_fpga.optimise.problem import Attempt


@st.composite
def matrices(draw, low=-9, smallest=1, largest=7):
    size = draw(st.integers(smallest, largest))
    entry = st.just(0) | st.integers(low, 9)
    return np.reshape(draw(st.lists(entry, min_size=size**2, max_size=size**2)), (size, size))


def pairs(size):
    return itertools.combinations(range(size), 2)


def cut(m, x):
    return sum(m[i, j] for i, j in pairs(len(x)) if x[i] != x[j])


def qubo(m, x):
    return sum(m[i, j] * x[i] * x[j] for i in range(len(x)) for j in range(len(x)))


def ising(m, x):
    s = [1 if bit > 0 else -1 for bit in x]
    return sum(m[i, j] * s[i] * s[j] for i, j in pairs(len(s))) + m.diagonal() @ s


def cover(m, x):
    return sum(x) if all(x[i] or x[j] for i, j in np.argwhere(m)) else None


def independent(m, x):
    return None if any(x[i] and x[j] for i, j in np.argwhere(m)) else sum(x)


def clique(m, x):
    return sum(x) if all(m[i, j] for i, j in pairs(len(x)) if x[i] and x[j]) else None


def bisection(m, x):
    return cut(m, x) if sum(x) in (len(x) // 2, (len(x) + 1) // 2) else None


def length(m, tour):
    return sum(m[a, b] for a, b in zip(tour, [*tour[1:], tour[0]], strict=True) if a != b)


def shortest_tour(m):
    return min(length(m, (0, *rest)) for rest in itertools.permutations(range(1, len(m))))


def ground_objectives(problem, attempt):
    """The objectives of every lowest state of the encoding."""
    network = problem.encode(attempt).network
    states = np.arange(2**network.neurons)[:, None] >> np.arange(network.neurons) & 1 > 0
    energies = network.energy(states)
    lowest = states[energies < energies.min() + 1e-9]
    return {problem.objective(problem.decode(state)) for state in lowest}


@pytest.mark.parametrize(
    ("kind", "definition", "pick"),
    [
        ("maxcut", cut, max),
        ("maxcut", cut, min),
        ("qubo", qubo, min),
        ("qubo", qubo, max),
        ("ising", ising, min),
        ("ising", ising, max),
        ("vertex-cover", cover, min),
        ("independent-set", independent, max),
        ("clique", clique, max),
        ("bipartition", bisection, min),
        ("bipartition", bisection, max),
    ],
)
@given(matrix=matrices())
def test_the_ground_state_and_the_answer_are_the_optimum(kind, definition, pick, matrix):
    matrix = matrix if kind == "qubo" else np.triu(matrix)
    values = (definition(matrix, x) for x in itertools.product((0, 1), repeat=len(matrix)))
    optimum = pick(value for value in values if value is not None)
    problem = read_problem(kind, matrix, maximize=pick is max)
    assert ground_objectives(problem, Attempt()) == {optimum}
    answer = solve(problem, reads=16 * problem.attempts, sweeps=50)
    assert answer.objective == optimum == definition(matrix, answer.solution)
    assert answer.loss is None


@given(matrices(low=1, largest=6), st.booleans())
def test_tours(matrix, symmetric):
    matrix = matrix + 1
    matrix = matrix + matrix.T if symmetric else matrix
    answer = solve("tsp", matrix, reads=128, sweeps=200)
    assert sorted(answer.solution) == list(range(len(matrix)))
    assert answer.objective == shortest_tour(matrix) == length(matrix, answer.solution)


@pytest.mark.parametrize("penalties", [None, (500, 500, 200, 200)])
@pytest.mark.parametrize("seed", range(3))
def test_the_ground_state_of_four_cities_is_the_shortest_tour(penalties, seed):
    matrix = np.random.default_rng(seed).integers(1, 50, (4, 4))
    problem = read_problem("tsp", matrix, penalties=penalties)
    assert ground_objectives(problem, Attempt()) == {shortest_tour(matrix)}


def test_hopfield_and_tank_energy_is_their_formula():
    rng = np.random.default_rng(0)
    a, b, c, d, size = 500, 300, 200, 400, 4
    far = rng.random((size, size))
    far = (far + far.T) * (1 - np.eye(size))
    far /= far.max()
    network = read_problem("tsp", far, penalties=(a, b, c, d)).encode(Attempt()).network

    def formula(v):  # v[position, city]
        twice, crowded = (v.sum(0) ** 2 - v.sum(0)).sum(), (v.sum(1) ** 2 - v.sum(1)).sum()
        legs = (v @ far * (np.roll(v, 1, 0) + np.roll(v, -1, 0))).sum()
        return (a * twice + b * crowded + c * (v.sum() - size - 4) ** 2 + d * legs) / 2

    grids = rng.integers(0, 2, (20, size, size))
    gaps = network.energy(grids.reshape(20, -1)) - [formula(grid) for grid in grids]
    assert np.ptp(gaps) < 1e-6


def test_far_apart_clusters_are_joined_by_the_best_legs():
    rng = np.random.default_rng(1)
    points = rng.random((8, 2)) + 30 * (np.arange(8)[:, None] % 2)
    matrix = np.linalg.norm(points[:, None] - points, axis=2)
    assert solve("tsp", matrix).objective <= 1.005 * shortest_tour(matrix)


@given(matrices(largest=5))
def test_colourings(matrix):
    edges = np.argwhere(np.triu(matrix, 1))
    proper = [
        colours
        for colours in itertools.product(range(len(matrix)), repeat=len(matrix))
        if all(colours[i] != colours[j] for i, j in edges)
    ]
    answer = solve("coloring", np.triu(matrix, 1))
    assert tuple(answer.solution) in proper
    assert answer.objective == min(map(max, proper)) + 1 == max(answer.solution) + 1


def test_a_fixed_number_of_colours():
    assert solve("coloring", nx.petersen_graph(), colors=3).objective == 3
    answer = solve("coloring", nx.petersen_graph(), colors=2)
    assert (answer.feasible, answer.objective, answer.solution) == (False, None, None)
    assert set(answer.reads) == {None}


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_the_ground_states_of_a_board_are_full(size):
    assert ground_objectives(read_problem("rooks", size), Attempt()) == {size}


def test_thirty_two_rooks():
    answer = solve("rooks", 32)
    assert sorted(answer.solution) == list(range(32))
    assert (answer.config.weight_bits, set(answer.reads)) == (2, {32})


def test_karate_is_split_as_well_as_by_kernighan_and_lin():
    graph = nx.karate_club_graph()
    answer = solve("bipartition", graph)
    theirs = nx.community.kernighan_lin_bisection(graph, seed=0)
    assert sum(answer.solution) == 17
    assert answer.objective == nx.cut_size(graph, np.flatnonzero(answer.solution), weight="weight")
    assert answer.objective <= nx.cut_size(graph, *theirs, weight="weight")


def test_a_disconnected_graph():
    graph = nx.disjoint_union_all([nx.complete_graph(7), nx.cycle_graph(4), nx.empty_graph(1)])
    expected = {"maxcut": 16, "clique": 7, "vertex-cover": 8, "coloring": 7, "bipartition": 6}
    assert {kind: solve(kind, graph).objective for kind in expected} == expected


@pytest.mark.parametrize(
    ("kind", "source", "options", "cause"),
    [
        ("tsp", np.ones((46, 46)), {}, "46 cities need 2,116 neurons"),
        ("tsp", nx.path_graph(4), {}, "no distance between 0 and 2"),
        ("tsp", np.ones((4, 4)), {"penalties": (1, 1, 0, 1)}, "four positive numbers"),
        ("coloring", nx.complete_graph(50), {}, "50 vertices in 50 colours"),
        ("rooks", 46, {}, "from 1 to 45"),
        ("rooks", "eight", {}, "whole number"),
        ("clique", np.ones((3, 3)), {"maximize": False}, "can only maximise"),
        ("maxcut", np.ones((3, 3)), {"colors": 3}, "no option 'colors'"),
        ("maxcut", [[0, 1], [2, 0]], {}, "1 one way and 2 the other"),
        ("maxcut", np.ones((2, 3)), {}, "square"),
        ("maxcut", nx.empty_graph(3000), {}, "3,000 variables"),
        ("qubo", [[1, np.nan], [0, 1]], {}, "finite"),
        ("qubo", [[1e300]], {}, "largest coefficient"),
        ("knapsack", np.ones((3, 3)), {}, "one of maxcut"),
    ],
)
def test_refusals(kind, source, options, cause):
    with pytest.raises(InputError, match=cause):
        solve(kind, source, **options)

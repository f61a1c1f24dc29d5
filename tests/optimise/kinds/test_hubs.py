import networkx as nx
import pytest

from hopfield_fpga import CoreConfig, Device, solve


@pytest.mark.parametrize(
    ("graph", "colours"),
    [
        (nx.star_graph(200), 2),
        (nx.wheel_graph(61), 3),
        (nx.windmill_graph(12, 4), 4),
        (nx.complete_multipartite_graph(1, 1, 2, 60), 4),
    ],
)
def test_the_core_itself_colours_hubs(graph, colours):
    answer = solve("coloring", graph, sweeps=300)
    assert (answer.core_objective, answer.polished) == (colours, None)


@pytest.mark.parametrize(("name", "colours"), [("anna", 11), ("jean", 10)])
def test_the_book_graphs(public_data, name, colours):
    answer = solve("coloring", public_data / f"dimacs/{name}.col", sweeps=300)
    assert answer.core_objective == colours


def test_a_greedy_colouring_is_reported_as_the_hosts():
    device = Device(CoreConfig(neurons=200, weight_bits=2, replicas=16))  # no room for rewards
    answer = solve("coloring", nx.star_graph(60), device=device, sweeps=50)
    assert set(answer.reads) == {None}
    assert answer.polished == (answer.objective, answer.solution) == (2, [0] + [1] * 60)


@pytest.mark.parametrize(
    ("kind", "size"), [("independent-set", 30), ("vertex-cover", 61), ("clique", 4)]
)
def test_hubs_do_not_trouble_sets(kind, size):
    assert solve(kind, nx.windmill_graph(30, 4), sweeps=200).core_objective == size

import networkx
import pytest

from hopfield_fpga import solve


@pytest.mark.parametrize("huge", [1e4, 1e9])
def test_huge_edges_that_the_best_cut_avoids_do_not_drown_the_rest(huge):
    graph = networkx.gnp_random_graph(100, 0.06, seed=2)
    plain = solve("bipartition", graph, sweeps=500)
    uncut = [(u, v) for u, v in graph.edges if plain.solution[u] == plain.solution[v]]
    networkx.set_edge_attributes(graph, dict.fromkeys(uncut[:21:7], huge), "weight")
    assert solve("bipartition", graph, sweeps=500).objective <= plain.objective


def test_the_lighter_of_two_components_is_the_one_that_is_cut():
    graph = networkx.disjoint_union(networkx.path_graph(4), networkx.complete_graph(6))
    graph.add_nodes_from([10, 11])
    networkx.set_edge_attributes(graph, dict.fromkeys([(0, 1), (1, 2), (2, 3)], 1e6), "weight")
    graph.add_edges_from([(4, 10), (5, 11)])
    assert solve("bipartition", graph).objective == 2

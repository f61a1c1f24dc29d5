import re

import networkx as nx
import numpy as np
import pytest

from hopfield_fpga import CoreConfig, Device, InputError, solve

RNG = np.random.default_rng(0)
GLASS = np.triu(RNG.normal(size=(40, 40)))
CITIES = RNG.integers(1, 100, (7, 7))
NUMBERS = RNG.integers(1, 1000, 40)


def narrow(bits, neurons=64):
    return Device(CoreConfig(neurons=neurons, weight_bits=bits, replicas=16))


@pytest.mark.parametrize(
    ("kind", "source", "bits", "neurons"),
    [
        ("ising", GLASS, 2, 64),
        ("ising", np.triu(np.outer(NUMBERS, NUMBERS), 1), 4, 64),
        ("ising", np.triu(np.outer(NUMBERS, NUMBERS) ** 2, 1), 2, 64),  # too wide for any core
        ("tsp", CITIES, 2, 64),
        ("maxcut", nx.cycle_graph(100), 8, 64),
    ],
)
def test_the_preset_that_a_refusal_names_takes_the_problem(kind, source, bits, neurons):
    device, effort = narrow(bits, neurons), {"reads": 8, "sweeps": 100}
    with pytest.raises(InputError, match="cannot hold the problem") as refusal:
        solve(kind, source, device=device, **effort)
    assert device.cost.link_bytes == 0
    preset = re.search(r"The preset (\S+) holds it", str(refusal.value))[1]
    assert solve(kind, source, device=Device(CoreConfig.preset(preset)), **effort).feasible


@pytest.mark.parametrize("bits", [4, 8])
@pytest.mark.parametrize(("kind", "source"), [("ising", GLASS), ("tsp", CITIES + 0.01)])
def test_mild_rounding_goes_on_and_is_reported(kind, source, bits):
    answer = solve(kind, source, device=narrow(bits), reads=16, sweeps=200)
    assert answer.feasible and "rounded" in answer.loss


def test_the_widest_core_is_never_refused():
    spread = np.triu(np.sign(GLASS) * 10 ** RNG.uniform(0, 12, GLASS.shape), 1)
    assert "100% RMS error" in solve("ising", spread, device=narrow(16), reads=1, sweeps=9).loss


def test_merging_lets_two_bits_hold_a_huge_edge():
    graph = nx.hypercube_graph(4)
    graph.edges[next(iter(graph.edges))]["weight"] = 1e10
    answer = solve("maxcut", graph, device=narrow(2))
    assert (answer.objective, answer.loss, answer.settled > 0) == (1e10 + 31, None, True)

from itertools import permutations

import networkx
import numpy as np
import pytest

from hopfield_fpga import CoreConfig, Device, InputError, solve


@pytest.mark.parametrize("preset", [None, "ulx3s-25f-continuous"])
def test_most_runs_give_a_short_tour_of_ten_cities(preset):
    orders = np.array([(0, *rest) for rest in permutations(range(1, 10)) if rest[0] < rest[-1]])
    device, ratios = preset and Device(CoreConfig.preset(preset)), []
    for cities in np.random.default_rng(0).random((4, 10, 2)):
        distances = np.linalg.norm(cities[:, None] - cities, axis=2)
        optimum = distances[orders, np.roll(orders, 1, axis=1)].sum(axis=1).min()
        reads = solve("tsp", distances, device=device, update="continuous", reads=16).reads
        ratios += [length / optimum for length in reads if length is not None]
    assert len(ratios) >= 0.8 * 64
    assert np.median(ratios) <= 1.1


@pytest.mark.parametrize(
    ("kind", "best"),
    [
        *(("maxcut", 12), ("independent-set", 4), ("vertex-cover", 6)),
        *(("clique", 2), ("bipartition", 5), ("coloring", 3)),
    ],
)
def test_the_petersen_graph(kind, best):
    assert solve(kind, networkx.petersen_graph(), update="continuous").objective == best


def test_small_and_uncoupled_problems():
    assert solve("rooks", 6, update="continuous", reads=4).objective == 6
    assert solve("rooks", 1, update="continuous", reads=4).objective == 1
    assert solve("qubo", np.diag([3, -2, 0.5]), update="continuous").solution == [0, 1, 0]
    assert solve("tsp", 1 - np.eye(3), update="continuous").objective == 3


def test_given_dynamics_are_used():
    dynamics = {"gain": 2, "final_gain": 5, "time_constant": 3, "step": 0.1}
    options = {"update": "continuous", "sweeps": 50, "trace": True, "dynamics": dynamics}
    answer = solve("maxcut", networkx.cycle_graph(4), initial_states=[1, 0, 1, 0], **options)
    circuit = answer.runs[0].trajectory.circuit
    assert (circuit.first_u0, circuit.last_u0, circuit.ramp_steps) == (0.5, 0.2, 50)
    assert circuit.leak == pytest.approx(0.1 / 3)
    assert (answer.runs[0].states == [1, -1, 1, -1]).all()


def test_options_of_the_other_method_are_refused():
    with pytest.raises(InputError, match="no noise"):
        solve("rooks", 3, update="continuous", temperatures=[1])
    with pytest.raises(InputError, match="for continuous"):
        solve("rooks", 3, dynamics={"gain": 1})

import numpy as np
import pytest

from hopfield_fpga import CoreConfig, Device, InputError, Network, relax
from hopfield_fpga.boltzmann.exact import all_states

FLIP_FLOP = [[0, -1], [-1, 0]]


def core(**settings):
    return Device(CoreConfig(**{"neurons": 8, "continuous": True} | settings))


def tieless_network(seed):
    random = np.random.default_rng(seed)
    upper = np.triu(random.choice([-6, -4, -2, 2, 4, 6], (8, 8)), 1)
    return Network(upper + upper.T, random.choice([-1, 1], 8))


@pytest.mark.parametrize("seed", range(3))
def test_a_high_gain_has_the_discrete_networks_stable_states(seed):
    network, states = tieless_network(seed), all_states(8)
    stable = (states * (states @ network.weights + network.biases) > 0).all(axis=1)
    flow = relax(network, None, core(), potentials=states, gain=20, jitter_seed=0)
    settled = np.array(flow.statuses) == "stable"
    assert settled.mean() > 0.95
    assert (flow.outputs[stable] == states[stable]).all()
    assert {*map(tuple, flow.outputs[settled])} == {*map(tuple, states[stable])}
    assert flow.energies[settled] == pytest.approx(network.energy(flow.states[settled]))


def test_a_low_gain_forgets_and_a_ramp_remembers():
    assert np.abs(relax(FLIP_FLOP, [0.9, -0.9], gain=0.5).outputs).max() < 0.04
    flow = relax(FLIP_FLOP, [0.9, -0.9], gain=0.9, final_gain=9, ramp_steps=500, record=50)
    (path,) = flow.trajectories
    assert flow.outputs.tolist() == [[1, -1]]
    u0 = np.interp(path.steps, (0, 500), (1 / 0.9, 1 / 9))[:, None]
    assert path.outputs == pytest.approx(np.tanh(path.potentials / u0), abs=0.02)


@pytest.mark.parametrize("record", [1, 7, 5000])
@pytest.mark.parametrize("max_steps", [None, 45])
def test_recording_changes_no_result(record, max_steps):
    random = np.random.default_rng(0)
    starts, inputs = random.uniform(-1, 1, (2, 3, 8))
    options = {"inputs": inputs, "clamp": random.random((3, 8)) < 0.3, "max_steps": max_steps}
    plain = relax(tieless_network(0), starts, core(), **options)
    flow = relax(tieless_network(0), starts, core(), record=record, recorded=2, **options)
    for name in ("potentials", "outputs", "energies", "statuses", "sweeps", "flips"):
        assert np.array_equal(getattr(flow, name), getattr(plain, name))
    assert [path.steps[-1] for path in flow.trajectories] == flow.sweeps[:2].tolist()
    assert [path.energies[-1] for path in flow.trajectories] == pytest.approx(flow.energies[:2])
    assert flow.trajectories[1].outputs[0] == pytest.approx(starts[1], abs=0.072)


def test_clamps_and_inputs_overrule_the_start():
    assert relax(FLIP_FLOP, [0.9, 0.2], clamp=[0, 1]).outputs.tolist() == [[-1, 1]]
    flow = relax(FLIP_FLOP, [[1, -1]] * 2, inputs=[[0, 0], [-1.5, 0]])
    assert flow.states.tolist() == [[1, -1], [-1, 1]]


def test_a_looser_tolerance_stops_sooner():
    tight, loose = (relax(FLIP_FLOP, [1, -1], gain=5, tolerance=x) for x in (0.01, 1))
    assert loose.sweeps[0] < tight.sweeps[0]
    assert 0.1 < 5 * (1 - loose.potentials[0, 0]) <= 1.01
    assert 5 * (1 - tight.potentials[0, 0]) <= 0.011


def test_the_device_is_left_with_the_plain_network():
    network, device, starts = tieless_network(1), core(), np.full((1, 8), 0.5)
    relax(network, starts, device, inputs=np.ones(8), jitter_seed=1)
    results = device.recall(all_states(8))
    assert results.energies == pytest.approx(network.energy(results.states))
    assert (starts == 0.5).all()


@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_the_defaults_do_not_depend_on_units(factor):
    network, starts = tieless_network(2), np.random.default_rng(0).uniform(-1, 1, (5, 8))
    scaled = Network(factor * network.weights, factor * network.biases)
    assert (relax(scaled, starts, core()).outputs == relax(network, starts, core()).outputs).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outputs": [2, 0]}, "from -1 to 1"),
        ({"outputs": [1, 0, 1]}, "rows of 2"),
        ({"potentials": [1, 0]}, "not both"),
        ({"inputs": np.ones((3, 2))}, "one row or 1"),
        ({"inputs": [1e9, 0]}, "external inputs are"),
        ({"gain": 0}, "gain must be a positive"),
        ({"gain": 1e-9}, "too large for this core"),
        ({"gain": 2, "final_gain": 1}, "only rise"),
        ({"step": 2}, "at most the shortest"),
        ({"step": 1e-6}, "too short"),
        ({"resistance": [1, 2, 3]}, "or 2 of them"),
        ({"capacitance": 1, "time_constant": 1}, "not both"),
        ({"outputs": np.ones((10_000, 2)), "record": 1}, "record less often"),
        ({"device": Device(CoreConfig())}, "built with continuous"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        relax(FLIP_FLOP, **{"outputs": [1, 0]} | options)


@pytest.mark.slow
def test_the_rtl_follows_the_models_trajectory():
    config = CoreConfig.preset("icebreaker-continuous", neurons=8)
    starts = np.random.default_rng(0).uniform(-1, 1, (4, 8))
    options = {"resistance": np.linspace(1, 2, 8), "record": 3, "recorded": 1}
    model, rtl = (
        relax(tieless_network(0), starts, Device(config, backend), **options)
        for backend in ("model", "rtl")
    )
    assert (model.trajectories[0].potentials == rtl.trajectories[0].potentials).all()
    assert (model.potentials == rtl.potentials).all()
    assert model.cost == rtl.cost

import numpy as np
import pytest

from hopfield_fpga import CoreConfig, Device, InputError, Network, sample, stream_samples
from hopfield_fpga.boltzmann.exact import (
    all_states,
    exact_distribution,
    frequencies,
    total_variation,
)
from hopfield_fpga.boltzmann.sampling import sampling_core


def random_network(size, seed=0):
    random = np.random.default_rng(seed)
    upper = np.triu(random.normal(0, 0.5, (size, size)))
    return Network(upper + upper.T, random.normal(0, 0.5, size))


def test_the_exact_distribution_of_a_worked_example():
    network = Network([[0, 1], [1, 0]], [0.5, 0])
    assert all_states(2).tolist() == [[-1, -1], [1, -1], [-1, 1], [1, 1]]
    weights = np.exp(np.array([0.5, -0.5, -1.5, 1.5]) / 2)
    assert exact_distribution(network, 2) == pytest.approx(weights / weights.sum())
    first = [weights[::2].sum(), weights[1::2].sum()] / weights.sum()
    assert exact_distribution(network, 2, visible=1) == pytest.approx(first)
    assert frequencies([[1, -1], [1, 1]]).tolist() == [0, 0.5, 0, 0.5]


@pytest.mark.parametrize(("update", "temperature"), [("sequential", 1), ("random", 2.5)])
def test_samples_follow_the_boltzmann_distribution(update, temperature):
    network = random_network(5)  # whose diagonal must take no part
    drawn = sample(network, 1500, temperature=temperature, update=update, thinning=3)
    seen = frequencies(drawn.states)
    assert total_variation(seen, exact_distribution(network, temperature)) < 0.02
    assert total_variation(seen, exact_distribution(network, 1.25 * temperature)) > 0.03


def test_a_network_of_biases_alone():
    biases = np.array([0.123456, -0.7071, 1.4142])
    means = sample(Network(np.zeros((3, 3)), biases), 500).pooled.mean(axis=0)
    assert means == pytest.approx(np.tanh(biases), abs=0.04)


def test_clamped_neurons_give_the_conditional_distribution():
    network = random_network(4, seed=1)
    options = {"initial_states": [1, 1, 1, 0], "clamp": [0, 0, 1, 1], "chains": 16}
    seen = frequencies(sample(network, 500, **options).states)
    exact = exact_distribution(network) * (all_states(4)[:, 2:] == [1, -1]).all(axis=1)
    assert not seen[exact == 0].any()
    assert total_variation(seen, exact / exact.sum()) < 0.02


@pytest.mark.parametrize("window", [2, 32])
def test_chains_are_uncorrelated(window):
    network = Network(np.zeros((32, 32)), np.full(32, 0.5))
    states = sample(network, 1000, Device(sampling_core(32, window=window))).states
    table = np.corrcoef(states.transpose(0, 2, 1).reshape(-1, 1000)) - np.eye(512)
    assert np.abs(table).max() < 6 / np.sqrt(1000)


@pytest.mark.parametrize("temperature", [1.6, 2.0])
def test_an_ising_lattice_follows_onsager(temperature):
    ring = np.roll(np.eye(16), 1, axis=1) + np.roll(np.eye(16), -1, axis=1)
    lattice = np.kron(ring, np.eye(16)) + np.kron(np.eye(16), ring)
    starts = np.ones((16, 256))
    drawn = sample(lattice, 50, temperature=temperature, thinning=5, initial_states=starts)
    expected = (1 - np.sinh(2 / temperature) ** -4) ** 0.125
    assert np.abs(drawn.pooled.mean(axis=1)).mean() == pytest.approx(expected, abs=0.01)


def test_burn_in_and_thinning_count_sweeps():
    # Near zero temperature, a chain of ever weaker bonds turns one more neuron in each sweep.
    bonds = np.diag(np.arange(1, 12), 1)
    options = {"temperature": 0.02, "initial_states": [-1] * 11 + [1], "clamp": [0] * 11 + [1]}
    drawn = sample(bonds + bonds.T, 3, burn_in=2, thinning=3, **options)
    assert (drawn.states[0] > 0).sum(axis=1).tolist() == [6, 9, 12]


def test_the_stream_holds_the_samples_of_more_chains_than_replicas():
    network, device = random_network(3), Device(sampling_core(3, replicas=4))
    options = {"chains": 6, "thinning": 9000, "seed": 3}
    blocks = list(stream_samples(network, 7, device, **options))
    chains, states = (np.concatenate(part) for part in zip(*blocks, strict=True))
    kept = sample(network, 7, device, **options).states
    assert len(blocks) > 1
    assert kept.tolist() == [states[chains == chain].tolist() for chain in range(6)]
    assert kept.tolist() != sample(network, 7, device, **options | {"seed": 4}).states.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"temperature": 0}, "temperature must be a positive"),
        ({"thinning": 0}, "thinning"),
        ({"clamp": [1, 0]}, "needs initial_states"),
        ({"update": "parallel", "device": Device(CoreConfig())}, "sequential or random"),
        ({"device": Device(CoreConfig(noise=False))}, "built with noise"),
        ({"draws": 10**10}, "use stream_samples"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        sample(random_network(2), **{"draws": 1} | options)


@pytest.mark.slow
def test_the_rtl_gives_the_models_samples():
    config = sampling_core(10, window=4, random_order=False)
    options = {"initial_states": np.ones(10), "clamp": np.arange(10) < 2, "chains": 20}
    model, rtl = (
        sample(random_network(10), 50, Device(config, backend), **options)
        for backend in ("model", "rtl")
    )
    assert (model.states == rtl.states).all()
    assert model.cost == rtl.cost

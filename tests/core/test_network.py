import numpy as np
import pytest
import textbook
from hypothesis import given
from hypothesis import strategies as st

from hopfield_fpga import CoreConfig, InputError, Network
from hopfield_fpga.core.network import common_step, quantise


@pytest.mark.parametrize(
    ("weights", "biases", "cause"),
    [
        ([[0, 1], [2, 0]], None, r"symmetric, but W\[0, 1\] = 1 and W\[1, 0\] = 2"),
        ([[0, np.nan], [np.nan, 0]], None, r"finite, but entry \[0, 1\] is nan"),
        ([[0, 1, 2], [1, 0, 3]], None, "square"),
        ([[0, 1], [1]], None, "rectangular"),
        ([[0, 1j], [1j, 0]], None, "real numbers"),
        ([[0, 1], [1, 0]], [1, 2, 3], r"biases must have shape \(2,\)"),
        ([[0, 1], [1, 0]], [1, np.inf], "biases must be finite"),
    ],
)
def test_a_bad_network_is_refused_with_its_cause(weights, biases, cause):
    with pytest.raises(InputError, match=cause):
        Network(weights, biases)


@given(st.integers(0, 2**32), st.sampled_from([1e-6, 0.1, 1 / 3, 1, 1000, 1e9]), st.integers(2, 16))
def test_any_multiple_of_a_network_that_fits_is_held_exactly(seed, unit, bits):
    config = CoreConfig(weight_bits=bits)
    weights, biases = textbook.random_network(np.random.default_rng(seed), 9, config.weight_max)
    held = quantise(Network(weights * unit, biases * unit), config)
    assert held.lossless
    np.testing.assert_allclose(held.weights / held.scale, weights * unit, rtol=1e-9)


def test_fractional_bits_set_the_number_format():
    held = quantise(Network([[0, 0.5], [0.5, 0]], [1.5, 0]), CoreConfig(fractional_bits=2))
    assert (held.scale, held.weights[0, 1], held.biases[0]) == (4, 2, 6)


def test_a_loss_is_reported_and_shrinks_with_more_bits():
    weights = np.random.default_rng(0).normal(size=(40, 40))
    network = Network(weights + weights.T)
    coarse, fine = (quantise(network, CoreConfig(weight_bits=bits)) for bits in (2, 8))
    actual = np.linalg.norm(coarse.weights / coarse.scale - network.weights)
    assert coarse.error == pytest.approx(actual / np.linalg.norm(network.weights))
    assert fine.error < 0.02 < 0.3 < coarse.error < 0.5
    assert coarse.zeroed == np.count_nonzero(coarse.weights == 0) and "RMS error" in str(coarse)


def chain(couplers, biases=None):
    upper = np.diag(np.array(couplers, float), 1)
    return Network(upper + upper.T, biases)


@pytest.mark.parametrize(
    ("magnitudes", "step"),
    [
        ([0.1, 0.2, 0.3, 0.1 + 0.2], 0.1),
        ([6, 10, 15], 1),
        ([1 / 3, 1 / 7], 1 / 21),
        ([0.37, 0.37 * 8_388_593], 0.37),
        ([1, 1e10], None),
        ([1, 1e30], None),
        ([1, 1 + 1e-12], None),
        ([1e15, 1e15 + 1], None),
    ],
)
def test_a_common_step_swallows_nothing(magnitudes, step):
    found = common_step(np.array(magnitudes, float), 2**23)
    assert found == (step and pytest.approx(step, rel=1e-14))


@pytest.mark.parametrize("odd", [1e-10, 1e-30, 1 + 1e-12])
def test_one_changed_coefficient_is_not_exact(odd):
    config = CoreConfig(weight_bits=16)
    assert not quantise(chain([1] * 30 + [odd]), config).lossless
    assert not quantise(chain([1] * 30, [odd] + [0] * 30), config).lossless


@pytest.mark.parametrize(
    "network",
    [
        chain([1, -1] * 20 + [1e5]),
        chain([1, -1] * 20 + [1e30]),
        chain([1, -1e6] * 20),
        chain([1, -1] * 20, [1e12] + [0] * 40),
        chain(10 ** np.linspace(0, 12, 40)),
        chain([1e9] * 35 + [1e9 - 1] * 5),
        chain(1e9 + np.arange(40) % 7),
        chain([1e9, -2e9] * 20, 3e9 + np.arange(41) % 7),
    ],
)
def test_a_vanished_problem_cannot_look_small(network):
    assert quantise(network, CoreConfig(weight_bits=12)).error > 0.5


@pytest.mark.parametrize(
    ("weights", "config", "cause"),
    [
        (np.zeros((3, 3)), CoreConfig(neurons=2), "3 neurons, but the core only 2"),
        (np.eye(2), CoreConfig(self_feedback=False), "self_feedback"),
        ([[0, 1, 0], [1, 0, 1], [0, 1, 0]], CoreConfig(weight_bits=1), "one bit cannot hold"),
    ],
)
def test_a_network_that_the_core_cannot_hold_is_refused(weights, config, cause):
    with pytest.raises(InputError, match=cause):
        quantise(Network(weights), config)

import numpy as np
import pytest

from hopfield_fpga import CoreConfig, Device, Network, sample
from hopfield_fpga.boltzmann.exact import exact_distribution, frequencies, total_variation
from hopfield_fpga.core.noise_table import FRACTION_BITS, MANTISSA_BITS, NOISE_TABLE, ZERO_BITS
from hopfield_fpga.golden_model.rules.noise import xorshift

RULES = ["gibbs", "metropolis"]
TWO_GENERATORS = CoreConfig(64, 8, replicas=16, window=64, annealer=True, two_flips=True)


def test_the_generator_follows_marsaglias_example():
    assert xorshift.py_func(np.uint64(88172645463325252)) == 8748534153485358512


def flip_probabilities(rule):
    """The table's and the exact ones, on both sides of every m / T at which the table can step."""
    steps = np.arange(8 * 2**FRACTION_BITS) / 2**FRACTION_BITS
    ratios = np.concatenate([steps, steps + 1e-9])
    octave = np.arange(NOISE_TABLE.shape[1]) >> MANTISSA_BITS
    chances = 0.5 ** np.minimum(octave + 1, ZERO_BITS) / 2**MANTISSA_BITS
    above = (ratios[:, None] <= NOISE_TABLE[RULES.index(rule)] / 2**FRACTION_BITS) @ chances
    if rule == "gibbs":  # half of its thresholds are negative
        return above / 2, 1 / (1 + np.exp(2 * ratios))
    return above, np.exp(-2 * ratios)


@pytest.mark.parametrize(
    ("one_in", "percent"),
    [
        (30_000, {"gibbs": 1.7, "metropolis": 1.7}),
        (100_000, {"gibbs": 2.4, "metropolis": 4.8}),
        (1_000_000, {"gibbs": 20.1, "metropolis": 33.4}),
    ],
)
@pytest.mark.parametrize("rule", RULES)
def test_the_tables_worst_error_is_what_the_docs_say(rule, one_in, percent):
    table, exact = flip_probabilities(rule)
    worst = np.abs(table / exact - 1)[exact >= 1 / one_in].max()
    assert 100 * worst == pytest.approx(percent[rule], abs=0.06)


@pytest.mark.parametrize(("rule", "millions"), [("gibbs", 4.2), ("metropolis", 2.1)])
def test_rarer_flips_than_the_docs_say_never_happen(rule, millions):
    table, exact = flip_probabilities(rule)
    assert round(1e-6 / exact[table > 0].min(), 1) == millions


@pytest.mark.parametrize("update", ["sequential", "random"])
def test_the_widest_window_samples_the_boltzmann_distribution(update):
    """Every fourth lane has its noise from the second generator."""
    rng = np.random.default_rng(0)
    upper = np.triu(rng.integers(-8, 9, (5, 5)), 1)
    network = Network(upper + upper.T, rng.integers(-8, 9, 5))
    drawn = sample(network, 1500, Device(TWO_GENERATORS), temperature=10, update=update, thinning=3)
    seen = frequencies(drawn.states)
    assert total_variation(seen, exact_distribution(network, 10)) < 0.02
    assert total_variation(seen, exact_distribution(network, 12.5)) > 0.03


def test_the_lanes_of_the_widest_window_are_unbiased_and_uncorrelated():
    network = Network(np.zeros((64, 64)), np.full(64, 0.5))
    states = sample(network, 1000, Device(TWO_GENERATORS)).states
    assert states.mean(axis=(0, 1)) == pytest.approx(np.tanh(0.5), abs=4 / np.sqrt(16_000))
    table = np.corrcoef(states.transpose(0, 2, 1).reshape(-1, 1000)) - np.eye(1024)
    assert np.abs(table).max() < 6 / np.sqrt(1000)

import numpy as np
import pytest

from hopfield_fpga.core.noise_table import FRACTION_BITS, MANTISSA_BITS, NOISE_TABLE, ZERO_BITS
from hopfield_fpga.golden_model.rules.noise import xorshift

RULES = ["gibbs", "metropolis"]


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

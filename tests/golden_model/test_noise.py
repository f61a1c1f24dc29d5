import numpy as np
import pytest

from hopfield_fpga.core.noise_table import FRACTION_BITS, MANTISSA_BITS, NOISE_TABLE, ZERO_BITS
from hopfield_fpga.golden_model.rules.noise import xorshift


def test_the_generator_follows_marsaglias_example():
    assert xorshift.py_func(np.uint64(88172645463325252)) == 8748534153485358512


@pytest.mark.parametrize("margin_over_temperature", [0.1, 0.5, 1, 2, 3, 4.5])
def test_thresholds_give_the_gibbs_and_metropolis_probabilities(margin_over_temperature):
    octave = np.arange(NOISE_TABLE.shape[1]) >> MANTISSA_BITS
    chances = 0.5 ** np.minimum(octave + 1, ZERO_BITS) / 2**MANTISSA_BITS
    gibbs, metropolis = (margin_over_temperature <= NOISE_TABLE / 2**FRACTION_BITS) @ chances
    odds = np.exp(2 * margin_over_temperature)
    assert gibbs / 2 == pytest.approx(1 / (1 + odds), rel=0.02)
    assert metropolis == pytest.approx(1 / odds, rel=0.02)

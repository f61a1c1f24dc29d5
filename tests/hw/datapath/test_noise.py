import numpy as np
from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.hw.datapath.noise import Noise

CONFIG = CoreConfig(4, sweep_bits=4)


def test_the_generator_is_xorshift64_and_steps_only_on_request():
    inputs = {0: {"decoded.starts": {"seed": 1}, "decoded.operand": 7}, 3: {"decoded.starts": {}}}
    states = run(Noise(CONFIG), 8, inputs | {4: {"drawing": 1}, 5: {"drawing": 0}})["random"]
    state = 1 << 63 | 7 << 48 | 7 << 24 | 7
    assert states[3:5] == [state] * 2
    state ^= state << 13 & 2**64 - 1
    state ^= state >> 7
    state ^= state << 17 & 2**64 - 1
    assert states[5:] == [state] * 3


def test_metropolis_thresholds_have_half_the_temperature_as_their_mean():
    temperature = 100 << 8 + CONFIG.sweep_bits
    inputs = {
        0: {"decoded.starts": {"temperature": 1}, "decoded.operand": temperature},
        1: {"decoded.starts": {}, "sweeping": 1, "settings.mode": {"metropolis": 1}},
    }
    samples = np.array(run(Noise(CONFIG), 1000, inputs)["thresholds.3"][10:])
    assert samples.min() >= 0
    assert 45 < samples.mean() < 55  # three standard errors

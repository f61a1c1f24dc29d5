from block_bench import array, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.noise_table import FINE_BITS
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.heat import Heat

CONFIG = CoreConfig(4, replicas=2, sweep_bits=4, annealer=True)
UNIT = 2 ** (8 + CONFIG.sweep_bits)
SCALES = [128, 64, 255, 0]  # in 256ths
START = 10  # the generator's first step


def thresholds(changes, update="anneal"):
    """The inertia is 10, and every sample 40. Gives the thresholds of each cycle from START."""
    inputs = {
        lane: {"decoded.starts": {"scale": 1}, "decoded.operand": lane << 8 | scale}
        for lane, scale in enumerate(SCALES)
    }
    inputs[4] = {"decoded.starts": {"inertia": 1}, "decoded.operand": 10 * UNIT}
    inputs[5] = {"decoded.starts": {}, "settings.update": {update: 1}, "settings.easing": 4 * UNIT}
    inputs[START] = {"samples.running": 1, "samples.fresh": [40 << FINE_BITS]}
    inputs |= {START + cycle: change for cycle, change in changes.items()}
    seen = run(Heat(CONFIG), START + 50, inputs)
    return [array(seen, "thresholds", START + cycle) for cycle in range(50)]


def test_a_neuron_that_has_just_flipped_gets_the_lower_threshold():
    seen = thresholds({30: {"just_flipped": 0b0101}})
    assert seen[30] == [25, 12, 49, 0]  # 50 g, rounded down
    assert seen[31] == [15, 12, 29, 0]  # and 30 g


def test_the_inertia_falls_with_the_temperature():
    assert thresholds({20: {"cool": 1}, 21: {"cool": 0}})[-1] == [23, 11, 45, 0]


def test_a_sample_renews_one_lane():
    arrives = 20 + Timing.NOISE_TO_WINDOW - 1  # from the generator's state in cycle 20
    seen = thresholds({arrives: {"samples.fresh": [-30 << FINE_BITS]}})[20 + Timing.NOISE_TO_LANE :]
    assert seen[:3] == [[-10, 12, 49, 0], [-10, -5, 49, 0], [-10, -5, -20, 0]]


def test_under_another_rule_the_plain_thresholds_pass_through():
    assert thresholds({30: {"plain": [7, -8, 0, 9]}}, "sequential")[31] == [7, -8, 0, 9]

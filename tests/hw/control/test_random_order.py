import random

from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.random_order import RandomOrder


def test_each_sweep_is_a_new_permutation_of_the_next_power_of_two():
    config, rng = CoreConfig(32), random.Random(0)
    ops = {4 * n: {"start": int(n == 0)} for n in range(24)}
    moments = [cycle + Timing(config).choice for cycle in ops]

    def inputs(cycle, ops):
        return {"settings.last_neuron": 5, "random": rng.getrandbits(64), "step": cycle in moments}

    seen = run(RandomOrder(config), moments[-1] + 1, inputs, ops)
    sweeps = [tuple(seen["neuron"][moment] for moment in moments[n : n + 8]) for n in (0, 8, 16)]
    assert [sorted(sweep) for sweep in sweeps] == [[*range(8)]] * 3
    assert len(set(sweeps)) == 3
    assert [moment for moment in moments if seen["wraps"][moment]] == moments[::8]

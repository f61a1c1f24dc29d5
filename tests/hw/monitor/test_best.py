from collections import defaultdict

from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.monitor.best import Best


def test_the_lowest_state_outlives_later_flips_in_every_window():
    config = CoreConfig(4, window=2)
    timing, ops, inputs, state = Timing(config), {0: {"start": 1}}, defaultdict(dict), 0
    inputs[0] = {"loaded": 1, "new_energy": 5}
    for n, (neuron, energy) in enumerate([(0, 7), (3, -2), (1, 0), (0, -2), (2, 9)], 1):
        state ^= 1 << neuron
        ops[2 * n] = {"sequential": 1, "flip": 1, "neuron": neuron}
        window = {"window.states": state >> (neuron & 2) & 3, "window.flipped": 1 << neuron % 2}
        inputs[2 * n + timing.field] |= window
        inputs[2 * n + timing.energy] |= {"new_energy": energy}
    ops |= {20: {"neuron": 0}, 21: {"neuron": 2}}
    seen = run(Best(config), 40, inputs, ops)
    assert seen["best_energy"][-1] == -2
    assert seen["best_states"][20 + timing.settled :][:2] == [0b01, 0b10]

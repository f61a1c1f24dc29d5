from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.states import States


def test_flips_in_one_window_may_come_back_to_back_and_stay_in_their_replica():
    config, up = CoreConfig(8, window=4, replicas=2), {"flip": 1, "up": 1}
    ops = [up | {"neuron": 4}, up | {"neuron": 6}, {"flip": 1, "neuron": 4}]
    ops += [{"neuron": 4, "replica": 1}, {"neuron": 0}, {"neuron": 7}]
    seen, stage = run(States(config), 20, ops=dict(enumerate(ops))), Timing(config).gathered
    assert seen["new_states"][stage:][:6] == [0b0001, 0b0101, 0b0100, 0, 0, 0b0100]
    assert seen["flipped"][stage:][:6] == [0b0001, 0b0100, 0b0001, 0, 0, 0]


def test_a_start_that_comes_before_a_flip_is_written_does_not_hide_it():
    config, up = CoreConfig(8, window=4, replicas=2, annealer=True), {"flip": 1, "up": 1}
    ops = {0: up | {"neuron": 3}, 1: up | {"neuron": 4}}
    ops |= {3: {"sequential": 1, "start": 1}, 19: {"sequential": 1}}
    seen = run(States(config), 40, ops=ops)
    assert seen["new_states"][19 + Timing(config).gathered] == 0b1000

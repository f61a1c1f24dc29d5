from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.sweeps import Sweeps


def test_it_counts_one_replicas_sweeps_through_the_hot_ones_to_the_limit():
    config = CoreConfig(8, replicas=2)
    ops = {0: {"replica": 1, "start": 1}} | {cycle: {"replica": 1} for cycle in (16, 32, 48)}
    moments = [cycle + Timing(config).choice for cycle in ops]
    inputs = {0: {"settings.sweep_limit": 3, "settings.hot_sweeps": 2}}
    for moment in moments[1:]:
        inputs[moment] = {"controllers.1.ends": 1, "controllers.1.stable": moment == moments[-1]}
        inputs[moment + 1] = {"controllers.1.ends": 0}
    seen = run(Sweeps(config, 2), 85, inputs, ops | {60: {"replica": 0}})
    assert [seen["controllers.0.next_hot"][moment] for moment in moments] == [1, 1, 0, 0]
    assert [seen["controllers.0.at_limit"][moment] for moment in moments] == [0, 0, 0, 1]
    assert (seen["count"][66], seen["status"][66], seen["count"][-1]) == (3, 1, 0)

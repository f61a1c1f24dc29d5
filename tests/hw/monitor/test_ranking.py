from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.monitor.ranking import Ranking

CONFIG = CoreConfig(16, window=4, replicas=3, annealer=True)


def test_a_score_follows_the_energy_slowly_and_only_as_a_sweep_begins():
    rounds = [  # each with the scores that it leaves
        ({"start": 1}, [0, -8, 8]),  # 0, -32, 32
        ({"first": 1}, [-4, 0, -20]),  # -4, -24, 4
        ({}, [-90, 90, -90]),  # the same
        ({"first": 1}, [21, 36, -20]),  # 18, 18, -17
    ]
    timing, ops, inputs = Timing(CONFIG), {}, {}
    for n, (flags, energies) in enumerate(rounds):
        for replica, energy in enumerate(energies):
            cycle, indices = n * timing.loop + replica, {"replica": replica, "source": replica}
            ops[cycle] = flags | indices | {"choose": 1, "neuron": 4 * (replica + 1)}
            inputs[cycle + timing.energy] = {"new_energy": energy}
    seen = run(Ranking(CONFIG), max(ops) + timing.settled + 1, inputs, ops)
    ends = slice(2 + timing.settled, None, timing.loop)
    assert seen["ranks.best"][ends] == [1, 1, 1, 2]
    assert seen["ranks.worst"][ends] == [2, 2, 2, 0]
    assert seen["ranks.window"][ends] == [2, 2, 2, 3]

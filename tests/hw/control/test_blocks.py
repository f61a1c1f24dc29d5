from block_bench import high, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.hw.control.blocks import Blocks


def test_the_last_block_is_cut_short_and_a_sweep_with_no_flip_ends_the_replica():
    def inputs(cycle, ops):
        events = {"entering": cycle % 4 == 1, "flipping": cycle == 6, "leaving": cycle % 4 == 3}
        sizes = {"settings.last_neuron": 7, "settings.block_last": 2}
        return events | sizes | {"idle": cycle == 0, "differs": 1}

    seen = run(Blocks(CoreConfig(10)), 24, inputs)
    assert list(zip(seen["low"], seen["end"], strict=True))[3::4] == [(0, 2), (3, 5), (6, 7)] * 2
    assert high(seen["sweep.ends"]) == [11, 23]
    assert seen["finished"][3::4] == [0, 0, 0, 0, 0, 1]

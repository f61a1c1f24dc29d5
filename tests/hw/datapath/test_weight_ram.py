import pytest
from block_bench import array, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.weight_ram import WeightRam


@pytest.mark.parametrize("pipeline", ["short", "deep"])
def test_a_row_and_its_diagonal_weight_come_back_at_their_stages(pipeline):
    config = CoreConfig(6, 8, pipeline=pipeline)
    inputs = {
        0: {"loaded.enable": 1, "loaded.row": 5, "loaded.word": 0, "loaded.data": 0x04030201},
        1: {"loaded.word": 1, "loaded.data": 0xFA05},
        2: {"loaded.enable": 0},
    }
    ops = {4: {"row": 5, "neuron": 5}, 5: {"row": 4, "neuron": 4}}
    seen, timing = run(WeightRam(config), 20, inputs, ops), Timing(config)
    assert array(seen, "tiles", 4 + timing.row) == [0x04030201, 0xFA05]
    assert array(seen, "tiles", 5 + timing.row) == [0, 0]
    assert seen["diagonal"][4 + timing.picking :][:2] == [-6, 0]


def test_the_write_port_reads_the_second_row_of_a_pair():
    config = CoreConfig(4, 8, replicas=2, annealer=True, two_flips=True)
    inputs = {
        row: {"loaded.enable": 1, "loaded.row": row, "loaded.data": 10 + row} for row in range(4)
    }
    ops = {8: {"row": 0, "pair_row": 3}, 9: {"row": 1, "pair_row": 2}}
    seen = run(WeightRam(config), 20, inputs | {4: {"loaded.enable": 0}}, ops)
    first = 8 + Timing(config).row
    assert seen["tiles.0"][first:][:2] == [10, 11]
    assert seen["pair_tiles.0"][first:][:2] == [13, 12]

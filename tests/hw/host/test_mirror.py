from block_bench import run, writes

from hopfield_fpga import CoreConfig
from hopfield_fpga.hw.host.mirror import Mirror


def test_a_square_is_written_and_then_its_transpose_within_the_network():
    inputs = {
        0: {"settings.last_neuron": 2, "loaded.enable": 1, "loaded.row": 2, "loaded.data": 0xB000A},
        1: {"loaded.row": 3, "loaded.data": 0xD000C},
        2: {"loaded.row": 2, "reflecting": 1},
        3: {"loaded.row": 3},
        4: {"loaded.enable": 0},
    }
    seen = run(Mirror(CoreConfig(4, 16, weight_load="triangle")), 6, inputs)
    expected = [(2, 0, 0xB000A), (0, 1, 0xC000A), (1, 1, 0xD000B)]
    assert writes(seen, "weights", "row", "word", "data") == expected

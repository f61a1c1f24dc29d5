from block_bench import run

from hopfield_fpga.hw.lib.ramp import Ramp


def test_it_is_written_in_parts_and_stops_short_of_zero():
    inputs = {
        0: {"load": 1, "part": 0x7},
        1: {"part": 0x8},
        2: {"load": 0, "fall": 1, "step": 0x30},
    }
    assert run(Ramp(8, 4, 4), 7, inputs)["whole"][2:] == [7, 4, 1, 1, 1]

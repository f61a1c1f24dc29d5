import pytest
from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.decisions import Decisions


@pytest.mark.parametrize("second", [0b0110, 0b0100, 0])
def test_a_sweep_is_stored_and_compared_with_the_one_before(second):
    config = CoreConfig(8, window=4)
    timing, op = Timing(config), {"parallel": 1, "last": 1, "neuron": 4}
    inputs = {
        0: {"verdict.in_range": 0b1111, "verdict.wants": 0b0110, "verdict.targets": 0b0011},
        15: {"verdict.wants": second, "new_block": 1, "new_sweep": 1, "first_window": 1},
        16: {"new_block": 0, "new_sweep": 0},
        28: {"fetch": 1},
    }
    seen = run(Decisions(config), 30, inputs, {0: op, 16: op})
    assert seen["complete"][16 + timing.decided :][:2] == [0, 1]
    assert (seen["some"][-1], seen["differs"][-1]) == (second != 0, second != 0b0110)
    assert (seen["flips"][-1], seen["targets"][-1]) == (second, 0b0011)

import pytest
from block_bench import pulls, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.comparators import Comparators
from hopfield_fpga.protocol import Tie

CONFIG = CoreConfig(8)
FIELDS, STATES = [-2, 0, 2, 3] * 2, 0b1111_0000  # so the margins are 2, 0, -2, -3, -2, 0, 2, 3


@pytest.mark.parametrize(
    ("op", "inputs", "wants"),
    [
        ({}, {}, 0b0001_1100),
        ({}, {"settings.mode": {"tie": Tie.UP}}, 0b0001_1110),
        ({}, {"settings.mode": {"tie": Tie.DOWN}}, 0b0011_1100),
        ({}, {"clamped": 0b0100, "window.in_range": 0b1111}, 0b0000_1000),
        ({"hot": 1}, {"thresholds": [2] * 8}, 0b0111_1111),
        ({"hot": 1}, {"thresholds": [-3] * 8}, 0b0000_1000),
        ({"cue": 1}, {"cues": 0b0011_0011}, 0b1100_0011),
        ({"cue": 1, "half": 1}, {"cues": 0b0011_0011}, 0b1111_1111),
    ],
)
def test_who_wants_to_flip(op, inputs, wants):
    window = {"window.pulls": pulls(FIELDS, STATES), "window.states": STATES}
    seen = run(Comparators(CONFIG), 9, {0: window | {"window.in_range": 0xFF} | inputs}, {0: op})
    stage = Timing(CONFIG).want
    assert seen["verdict.wants"][stage] == wants
    assert seen["verdict.targets"][stage] == inputs.get("cues", STATES ^ 0xFF)

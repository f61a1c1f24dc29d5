import pytest
from block_bench import array, pulls, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.fields import Fields

CONFIG = CoreConfig(12, window=4)


def test_a_field_is_the_sum_plus_the_offset():
    inputs = {0: {"sums": [5, -5, 0, 9], "offsets": [1, 1, -3, -9], "new_states": 0b1010}}
    seen = run(Fields(CONFIG), 2, inputs)
    assert array(seen, "window.pulls", 1) == pulls([6, -4, -3, 0], 0b1010)


@pytest.mark.parametrize(
    ("op", "update", "lanes"),
    [
        ({"neuron": 1}, "sequential", 0b1110),
        ({"neuron": 1, "flip": 1}, "sequential", 0b1100),
        ({"neuron": 4}, "sequential", 0b0111),
        ({"neuron": 8}, "sequential", 0),
        ({"neuron": 1}, "random", 0b0010),
    ],
)
def test_the_range_runs_from_the_operations_neuron_to_the_end(op, update, lanes):
    inputs = {0: {"end": 6, "settings.update": {update: 1}}}
    seen = run(Fields(CONFIG), 10, inputs, {0: op | {"sequential": 1}})
    assert seen["window.in_range"][Timing(CONFIG).field] == lanes

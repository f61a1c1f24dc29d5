import pytest
from block_bench import run, writes

from hopfield_fpga import CoreConfig
from hopfield_fpga.hw.datapath.hebb import Hebb


@pytest.mark.parametrize(
    ("update", "wrong", "row"),
    [("hebb", 0b1111, [7, 0, -7, 3]), ("hebb", 0b1000, [6, 0, -6, 3]), ("erase", 0, [0] * 4)],
)
def test_a_step_on_row_1_saturates_and_spares_the_diagonal(update, wrong, row):
    inputs = {"settings.update": {update: 1}, "settings.rate": 2, "wrong": wrong}
    inputs |= {"sums": [6, 0, -6, 1], "window.states": 0b1011, "window.in_range": 0b1111}
    ops = {0: {"learn": 1, "neuron": 1}, 1: {"learn": 1, "add": 1}}
    seen = run(Hebb(CoreConfig(4, learning=True)), 14, {0: inputs}, ops)
    word = sum(weight % 16 << 4 * lane for lane, weight in enumerate(row))
    assert writes(seen, "weights", "row", "word", "data") == [(1, 0, word)]

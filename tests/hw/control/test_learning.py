import pytest
from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.hw.control.learning import Learning


@pytest.mark.parametrize(
    ("update", "wants", "wrong"), [("error_driven", 0, 0), ("error_driven", 2, 2), ("hebb", 0, 3)]
)
def test_the_rows_are_read_only_if_a_neuron_is_marked(update, wants, wrong):
    first = {"settings.update": {update: 1}, "settings.last_neuron": 2, "settings.last_window": 1}
    first |= {"control.go": 1, "verdict.wants": wants, "verdict.in_range": 3}
    config = CoreConfig(4, window=2, learning=True)
    seen = run(Learning(config), 40, {0: first, 1: {"control.go": 0}})
    ops = list(seen["ops"].values())
    assert [op.get("neuron", 0) for op in ops if "hot" in op] == [0, 2]
    reads = [(op.get("row", 0), op.get("neuron", 0)) for op in ops if "add" in op]
    assert reads == [(row, neuron) for row in range(3) for neuron in (0, 2) if wrong]
    assert (seen["wrong"][-1], seen["learned"][-1]) == (wrong, wrong != 0)
    assert not seen["control.busy"][-1]

from block_bench import high, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.hw.datapath.pipeline import Pipeline

FLIP = {"valid": 1, "flip": 1, "neuron": 5}


def test_an_offer_moves_a_stage_a_cycle_and_leaves_its_indices_behind():
    seen = run(Pipeline(CoreConfig(8), 2), 9, {1: {"offers.1": FLIP}, 2: {"offers.1": {}}})
    assert seen["stages.4"][4:7] == [{}, FLIP, {"neuron": 5}]


def test_a_folded_row_takes_only_the_networks_beats_and_is_issued_with_the_last():
    inputs = {0: {"settings.last_beat": 2, "offers.0": FLIP}, 1: {"offers.0": {}}}
    seen = run(Pipeline(CoreConfig(16, lanes=4), 1), 9, inputs)
    assert [op.get("beat", 0) for op in seen["beats.2"] if "valid" in op] == [0, 1, 2]
    assert high("valid" in op for op in seen["stages.2"]) == [4]

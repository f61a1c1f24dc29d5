import pytest
from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.bit_vectors import BitVectors


@pytest.mark.parametrize("clamp", [0, 1])
def test_each_vector_arrives_at_its_stage_and_clamps_count_only_on_request(clamp):
    config, first = CoreConfig(8, window=4, replicas=2), {"settings.mode": {"clamp": clamp}}
    for port, bits in {"new_cues": 0b0011, "new_known": 0b0110, "new_clamps": 0b1000}.items():
        first |= {f"{port}.enable": 1, f"{port}.address": 0b11, f"{port}.data": bits}
    ops = {0: {"replica": 1, "neuron": 5}, 1: {"replica": 0, "neuron": 5}}
    seen, timing = run(BitVectors(config), 14, {0: first}, ops), Timing(config)
    assert seen["external.cues"][timing.cue :][:2] == [0b0011, 0]
    assert seen["external.known"][timing.cue :][:2] == [0b0110, 0]
    assert seen["cues"][timing.field :][:2] == [0b0011, 0]
    assert seen["clamped"][timing.field :][:2] == [0b1000 * clamp, 0]

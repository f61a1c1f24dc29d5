import pytest
from block_bench import array, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.offsets import Offsets


@pytest.mark.parametrize("pipeline", ["short", "deep"])
def test_the_gain_joins_the_bias_with_the_cues_sign_where_the_cue_is_known(pipeline):
    config = CoreConfig(8, bias_bits=4, window=4, pipeline=pipeline)
    timing = Timing(config)
    inputs = {
        lane: {"biases.enable": 1, "biases.neuron": 4 + lane, "biases.data": bias % 2**32}
        for lane, bias in enumerate([7, -8, 1, -2])
    }
    inputs[4] = {"biases.enable": 0, "settings.input_gain": 7}
    inputs[5 + timing.cue] = {"external.known": 0b0011, "external.cues": 0b0101}
    seen = run(Offsets(config), 20, inputs, {5: {"neuron": 6}})
    assert array(seen, "offsets", 5 + timing.gathered) == [14, -15, 1, -2]

import numpy as np
import pytest
from block_bench import high, pulls, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.monitor.energy import Energy

WEIGHTS, BIASES = np.array([[2, -3], [-3, -1]]), np.array([1, -4])


@pytest.mark.parametrize("pipeline", ["short", "deep"])
def test_the_energy_is_its_definition_after_each_move(pipeline):
    config = CoreConfig(2, pipeline=pipeline)
    timing, outputs = Timing(config), np.zeros(2, int)
    ops, inputs, energies = {}, {cycle: {} for cycle in range(20)}, []
    for cycle, (neuron, output) in enumerate([(0, 1), (1, -1), (1, 1), (0, -1), (1, -1)]):
        loading = int(outputs[neuron] == 0)
        ops[cycle] = {"flip": 1, "neuron": neuron, "up": int(output > 0), "clear": int(cycle == 0)}
        ops[cycle] |= {"cue": loading, "half": loading}
        outputs[neuron] = output
        fields, states = WEIGHTS @ outputs + BIASES, int((outputs > 0) @ [1, 2])
        window = {"window.pulls": pulls(fields.tolist(), states), "window.states": states}
        inputs[cycle + timing.field] |= window
        inputs[cycle + timing.picking] |= {"diagonal": int(WEIGHTS[neuron, neuron])}
        energies.append(-outputs @ WEIGHTS @ outputs - 2 * BIASES @ outputs)
    seen = run(Energy(config), 22, inputs, ops)
    assert high(seen["monitor.flip"]) == [timing.energy + cycle for cycle in ops]
    assert seen["monitor.energy"][timing.energy :][:5] == energies
    assert seen["flips"][-1] == 3

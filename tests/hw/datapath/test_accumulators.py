import numpy as np
import pytest
from block_bench import array, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.accumulators import Accumulators

CORES = {
    "short": CoreConfig(8, window=4),
    "deep": CoreConfig(8, window=2, replicas=3),
    "folded": CoreConfig(8, lanes=4, window=2, replicas=2, pipeline="short"),
    "shift register": CoreConfig(8, lanes=4, window=2, field_memory="registers"),
}


@pytest.mark.parametrize("name", CORES)
def test_rows_that_come_back_to_back_add_up(name):
    config, rng = CORES[name], np.random.default_rng(0)
    timing, sums = Timing(config), np.zeros((config.replicas, 8), int)
    ops, inputs, expected = {}, {}, {}
    for n in range(12):
        replica, neuron, row = n % config.replicas, int(rng.integers(8)), rng.integers(-2, 3, 8)
        clear, up, half = int(n < config.replicas), int(rng.integers(2)), int(rng.integers(2))
        sums[replica] += row * (1 if up else -1) * (1 if half else 2)
        op = {"add": 1, "up": up, "half": half, "clear": clear, "replica": replica}
        for beat, weights in enumerate(row.reshape(config.beats, -1).tolist()):
            cycle = n * config.beats + beat
            ops[cycle] = op | {"neuron": neuron, "beat": beat}
            word = sum(weight % 16 << 4 * lane for lane, weight in enumerate(weights))
            inputs[cycle + timing.row] = {"tiles": [word]}
        window = sums[replica].reshape(-1, config.window)[neuron // config.window]
        expected[cycle + timing.gathered] = window.tolist()
    seen = run(Accumulators(config), max(expected) + 1, inputs, ops)
    assert {cycle: array(seen, "sums", cycle) for cycle in expected} == expected

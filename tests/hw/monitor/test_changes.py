import numpy as np
import pytest
import textbook
from block_bench import run

from hopfield_fpga import CoreConfig, protocol
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.monitor.changes import Changes

CONFIG = CoreConfig(16, 8, window=8, replicas=2, annealer=True, two_flips=True)


@pytest.mark.parametrize("neurons", [(3,), (12,), (0, 7), (1, 2), (8, 13), (10, 15)])
def test_the_change_is_the_difference_of_two_energies(neurons):
    rng, timing = np.random.default_rng(sum(neurons)), Timing(CONFIG)
    weights, biases = textbook.random_network(rng, 16, 127)
    before = rng.choice([-1, 1], 16)
    after, fields = before.copy(), (weights @ before + biases).tolist()
    after[list(neurons)] *= -1

    words = protocol.pack_weights(CONFIG, weights, CONFIG.tile_lanes).reshape(16, -1)
    inputs = {
        cycle: {
            "loaded.enable": 1,
            "loaded.row": row,
            "loaded.word": word,
            "loaded.data": int(data),
        }
        for cycle, ((row, word), data) in enumerate(np.ndenumerate(words))
    }
    (a, b), chosen = (neurons[0], neurons[-1]), len(inputs)
    inputs[chosen] = {"loaded.enable": 0}
    inputs[chosen + timing.planned] = {"choice.field": fields[a], "choice.pair_field": fields[b]}
    inputs[chosen + timing.planned + 1] = {"choice.field": 0, "choice.pair_field": 0}
    flips = {"add": 1, "row": a, "up": int(after[a] > 0)}
    flips |= {"pair": int(a != b), "pair_row": b, "pair_up": int(after[b] > 0)}
    own, applied = {"anneal": 1, "replica": 1}, chosen + timing.loop
    ops = {chosen: own | {"choose": 1}, applied: own | flips}

    seen = run(Changes(CONFIG), applied + timing.picked + 2, inputs, ops)
    rise = textbook.energy(weights, biases, after) - textbook.energy(weights, biases, before)
    assert seen["change.energy"][-3:] == [0, 2 * rise, 0]
    assert seen["change.field"][-2] == fields[a]

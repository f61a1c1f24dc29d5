import numpy as np
import pytest

from hopfield_fpga import Memory, Network, recall, train
from hopfield_fpga.memory.patterns import as_patterns


def test_fifty_patterns_come_back_from_a_tenth_of_noise():
    stored = as_patterns(np.random.default_rng(0).choice([-1, 1], (50, 256)))
    done = recall(train(stored, weight_bits=6), stored.noisy(0.1), update="continuous")
    assert (done.results.states == stored.spins).all(axis=1).mean() >= 0.95


def test_a_few_sure_pixels_outweigh_many_doubtful_ones():
    memory, cue = train([1] * 9, "hebb"), [1, 1, 1, *[-0.15] * 6]
    assert recall(memory, cue).matches[0].kind == "inverse"
    assert recall(memory, cue, update="continuous").matches[0].kind == "stored"


@pytest.mark.parametrize("seed", range(4))
def test_neurons_that_start_alike_leave_the_saddle(seed):
    flip_flop = Memory.of(Network([[0, -1], [-1, 0]]))
    results = recall(flip_flop, [1, 1], update="continuous", seed=seed).results
    assert (results.statuses, results.energies.tolist()) == (["stable"], [-1])

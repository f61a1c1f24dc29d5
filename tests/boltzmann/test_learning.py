import numpy as np
import pytest

from hopfield_fpga import CoreConfig, Device, InputError, learn_distribution
from hopfield_fpga.boltzmann.exact import (
    all_states,
    exact_distribution,
    frequencies,
    total_variation,
)


def distance(machine, examples):
    learned = exact_distribution(machine.network, visible=machine.visible)
    return total_variation(learned, frequencies(examples))


def test_parity_needs_hidden_neurons():
    examples = all_states(3)[all_states(3).prod(axis=1) > 0]
    assert distance(learn_distribution(examples, 0, updates=50), examples) > 0.45
    assert distance(learn_distribution(examples, 4, seed=1), examples) < 0.12


def test_biases_and_pairs_are_learned_on_a_narrow_core():
    examples = np.repeat(all_states(2), [4, 1, 2, 9], axis=0)
    device = Device(CoreConfig(neurons=4, weight_bits=6, replicas=8, window=2))
    machine = learn_distribution(examples, 0, device, updates=60, thinning=2)
    assert distance(machine, examples) < 0.04
    assert machine.mismatches[-20:].mean() < machine.mismatches[0]


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        ([[0, 2]], {}, "all -1/"),
        (np.zeros((0, 2)), {}, "number of examples"),
        ([[0, 1]], {"rate": -1}, "positive"),
        ([[0, 1]], {"device": Device(CoreConfig(neurons=2))}, "only 2"),
    ],
)
def test_refusals(examples, options, message):
    with pytest.raises(InputError, match=message):
        learn_distribution(examples, 1, **options)

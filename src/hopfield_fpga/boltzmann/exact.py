"""The exact distribution of a small network, to judge samples and learning by."""

import numpy as np
from numpy.typing import ArrayLike

from hopfield_fpga.core.network import Floats, Network, Spins, as_spins
from hopfield_fpga.support.errors import whole_number

MOST_NEURONS = 20


def all_states(neurons: int) -> Spins:
    """Row k is k in binary, with neuron 0 in the lowest bit and +1 for a one."""
    count = whole_number("the number of neurons to enumerate", neurons, 1, MOST_NEURONS)
    return (2 * (np.arange(2**count)[:, None] >> np.arange(count) & 1) - 1).astype(np.int8)


def exact_distribution(
    network: Network, temperature: float = 1.0, visible: int | None = None
) -> Floats:
    """The probability of each of `all_states`, or of each state of the first `visible` neurons."""
    energies = network.energy(all_states(network.neurons))
    shown = whole_number("visible", visible or network.neurons, 1, network.neurons)
    weights = np.exp((energies.min() - energies) / temperature)
    return weights.reshape(-1, 2**shown).sum(axis=0) / weights.sum()


def frequencies(states: ArrayLike) -> Floats:
    """The share of the states that equal each of `all_states`."""
    size = whole_number("the number of neurons to count", np.shape(states)[-1], 1, MOST_NEURONS)
    codes = (as_spins("states", np.reshape(states, (-1, size)), size) > 0) @ 2 ** np.arange(size)
    return np.bincount(codes, minlength=2**size) / len(codes)


def total_variation(one: Floats, other: Floats) -> float:
    return float(np.abs(one - other).sum() / 2)

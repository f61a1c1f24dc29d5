"""Steepest descent on the host, in floating point."""

import numpy as np

from hopfield_fpga.core.network import Floats, Spins


def descend(weights: Floats, biases: Floats, start: Spins) -> tuple[Spins, Floats]:
    """A local minimum near `start`, and how firmly each neuron's field holds it there."""
    state = start.copy()
    fields = weights @ state + biases
    for _ in range(10 * len(state)):  # rounding errors could otherwise keep a tie flipping
        neuron = int(np.argmin(state * fields))
        if state[neuron] * fields[neuron] >= 0:
            break
        state[neuron] *= -1
        fields += 2 * state[neuron] * weights[neuron]
    return state, state * fields

"""Putting the neurons in an order in which a window's neurons hardly affect each other."""

from bisect import insort

import numpy as np
from numpy.typing import NDArray

from hopfield_fpga.core.config import ceil_div
from hopfield_fpga.core.network import Floats
from hopfield_fpga.protocol import Integers

Weights = NDArray[np.int16]

POWER_STEPS = 6


def window_order(weights: Weights, spreads: Floats, window: int, seed: int) -> Integers:
    """The neuron for each place in the core. The `seed` breaks ties between equal spreads.

    By falling spread, each neuron joins the window where it has the fewest neighbours, and of
    those the emptiest. So every window is sorted, and a lane holds neurons that are alike.
    """
    size = len(weights)
    shuffled = np.random.default_rng(seed).permutation(size)
    # Sets of neurons are the bits of Python's integers, which beats NumPy on arrays this small.
    rows = np.packbits(weights != 0, axis=1, bitorder="little")
    windows: list[list[int]] = [[] for _ in range(0, size, window)]
    members, filled = [0] * len(windows), [0] * len(windows)
    queue = list(range(len(windows)))  # those with room, the emptiest first
    for neuron in shuffled[np.argsort(-spreads[shuffled], kind="stable")].tolist():
        neighbours, fewest = int.from_bytes(rows[neuron].tobytes(), "little"), size
        for candidate in queue:
            if (count := (neighbours & members[candidate]).bit_count()) < fewest:
                chosen, fewest = candidate, count
                if not count:
                    break
        windows[chosen].append(neuron)
        members[chosen] |= 1 << neuron
        filled[chosen] += 1
        queue.remove(chosen)
        if filled[chosen] < min(window, size - chosen * window):
            insort(queue, chosen, key=filled.__getitem__)
    return np.concatenate(windows)


def lane_means(values: Floats, window: int) -> Floats:
    """The geometric mean of the positive values in each lane. A lane with none gets 1."""
    places = np.flatnonzero(values > 0)
    logs = np.bincount(places % window, np.log(values[places]), window)
    return np.exp(logs / np.maximum(np.bincount(places % window, minlength=window), 1))


def window_feedback(weights: Weights, order: Integers, spreads: Floats, window: int) -> float:
    """How hard the neurons of a window can push each other, in units of their spreads.

    It is the largest eigenvalue of a window's own weights, as the RMS over the windows.
    """
    count = ceil_div(len(order), window)
    members = np.resize(order, (count, window))
    roots = np.sqrt(spreads[members])
    roots.ravel()[len(order) :] = 0  # the last window's empty lanes
    factors = np.divide(1, roots, out=np.zeros_like(roots), where=roots > 0)[:, :, None]
    blocks = weights.take(members[:, :, None] * len(order) + members[:, None, :]).astype(float)
    blocks[:, range(window), range(window)] = 0
    vectors = np.random.default_rng(0).normal(size=(count, window, 1))
    for _ in range(POWER_STEPS):
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        vectors = factors * (blocks @ (factors * vectors / np.where(lengths > 0, lengths, 1)))
    return float(np.linalg.norm(vectors) / np.sqrt(count))

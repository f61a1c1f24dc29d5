"""The temperatures at which a network is annealed, from its weights alone."""

from typing import NamedTuple

import numpy as np

from hopfield_fpga.network import Network, Quantised


class Schedule(NamedTuple):
    """Arguments of `Device.anneal`: the ends of straight lines of equal length, and the rule."""

    temperatures: tuple[float, ...]
    rule: str = "metropolis"


def automatic_schedule(network: Network | Quantised) -> Schedule:
    scale = network.scale if isinstance(network, Quantised) else 1.0
    weights = network.weights.astype(np.float64)
    spread = float(np.sqrt(np.vdot(weights, weights) / len(weights))) / scale
    return Schedule((0.5 * spread, 0.14 * spread))

"""The temperatures at which a network is annealed, from its weights and biases alone."""

from typing import NamedTuple, Self

import numpy as np

from hopfield_fpga.core.network import Floats, Network, Quantised
from hopfield_fpga.optimise.descent import descend
from hopfield_fpga.protocol import Integers

LINE_RATIO = 8  # the most that one straight line cools by, where one line is enough
WIDEST_RATIO = 4096
TIER_RATIO = 128  # of the largest weight to the lower quartile. Eight bits never span more


class Schedule(NamedTuple):
    """Arguments of `Device.anneal`: the ends of straight lines of equal length, and the rule."""

    temperatures: tuple[float, ...]
    rule: str = "metropolis"


class Couplings(NamedTuple):
    """What the schedules need to know of the weights, in the network's own units."""

    sizes: Floats  # of those off the diagonal that are not zero
    degrees: Integers
    spreads: Floats  # of each neuron's field over random states

    @classmethod
    def of(cls, network: Network | Quantised) -> Self:
        size, linked = network.neurons, network.weights != 0
        np.fill_diagonal(linked, False)
        places = np.flatnonzero(linked)
        rows, weights = places // size, network.weights.take(places) / _scale(network)
        sizes = np.abs(weights)
        unit = 2.0 ** np.frexp(sizes.max(initial=0))[1]  # so that tiny weights can be squared
        squares = np.bincount(rows, (weights / unit) ** 2, size).astype(np.float64)
        if not network.biases.any():  # a row's mean only balances the state, and builds no glass
            squares -= np.bincount(rows, weights / unit, size) ** 2 / size
        return cls(sizes, np.bincount(rows, minlength=size), unit * np.sqrt(squares))


def _scale(network: Network | Quantised) -> float:
    return network.scale if isinstance(network, Quantised) else 1.0


def automatic_schedule(
    network: Network | Quantised, couplings: Couplings | None = None
) -> Schedule:
    """For the plain rule: from just below where the network freezes to where single flips die out.

    Both are multiples of the spread of a neuron's field over random states, so the schedule
    scales with the coefficients. docs/optimisation.md gives the rule.
    """
    sizes, degrees, spreads = couplings or Couplings.of(network)
    if not sizes.size:
        return Schedule((0.0,))  # the quench alone solves it
    scale = _scale(network)
    loose, firm = np.quantile(spreads[degrees > 0], [0.1, 0.9])

    # Few neighbours make for low barriers, so a sparse network stays fluid for longer.
    hot = 0.6 * (1 - 1.3 / max(4, degrees[degrees > 0].mean())) * firm
    cold = min(max(0.1 * loose, 0.4 * sizes.min()), hot / 2)
    if network.biases.any():  # penalties may hide the costs that matter far below the spread
        hot = 0.6 * firm
        cold = min(cold, 0.15 * _weak_margin(network) / scale)
    if np.mean(sizes.max() > TIER_RATIO * sizes) > 0.25:
        small = np.quantile(sizes, 0.25, method="lower")
        fine = automatic_schedule(_fine_part(network, scale, 16 * small)).temperatures
        if hot > LINE_RATIO * fine[0] > 0:
            return _two_halves(hot, fine[0], min(cold, fine[-1]))
    cold = max(cold, hot / WIDEST_RATIO)
    lines = 1 if hot <= LINE_RATIO * cold else _lines(hot, cold)
    return Schedule(tuple(np.geomspace(hot, cold, lines + 1).tolist()))


def _lines(hot: float, cold: float) -> int:
    return int(np.ceil(np.log(hot / cold) / np.log(3)))


def _fine_part(network: Network | Quantised, scale: float, limit: float) -> Network:
    weights, biases = network.weights / scale, network.biases / scale
    return Network(weights * (np.abs(weights) <= limit), biases * (np.abs(biases) <= limit))


def _two_halves(hot: float, middle: float, cold: float) -> Schedule:
    """Half of the sweeps for the huge weights, and half for the rest."""
    lines = _lines(hot, middle)
    first, second = np.geomspace(hot, middle, lines + 1), np.geomspace(middle, cold, lines + 1)
    return Schedule((*first.tolist(), *second[1:].tolist()))


def _weak_margin(network: Network | Quantised) -> float:
    """The field that holds the looser neurons of a local minimum in place."""
    weights: Floats = network.weights.astype(np.float64)
    np.fill_diagonal(weights, 0)
    start = np.where(network.biases > 0, 1, -1).astype(np.int8)
    margins = descend(weights, network.biases.astype(np.float64), start)[1]
    margins = margins[margins > 1e-9 * margins.max()]
    return float(np.quantile(margins, 0.1)) if margins.size else np.inf

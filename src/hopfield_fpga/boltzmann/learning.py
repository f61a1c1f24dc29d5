"""Boltzmann learning: the core samples, and the host moves the weights."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopfield_fpga.boltzmann.sampling import sample, sampling_core
from hopfield_fpga.core.config import MAX_NEURONS
from hopfield_fpga.core.network import Floats, Network, Spins, as_spins, real_array
from hopfield_fpga.host.device import Device
from hopfield_fpga.host.results import Cost
from hopfield_fpga.support.errors import InputError, whole_number
from hopfield_fpga.support.progress import progress_bar

MOMENTUM = 0.8


@dataclass(frozen=True)
class BoltzmannMachine:
    """At temperature 1, the network's first `visible` neurons follow what it has learned."""

    network: Network  # as the core holds it
    visible: int
    mismatches: Floats  # the RMS of clamped less free statistics, at each update
    cost: Cost


def learn_distribution(
    examples: ArrayLike,
    hidden: int,
    device: Device | None = None,
    *,
    updates: int = 300,
    rate: float | None = None,
    chains: int = 16,
    draws: int = 4,
    thinning: int = 30,
    weight_limit: float = 2.0,
    seed: int = 0,
) -> BoltzmannMachine:
    """Learns the distribution of the rows of `examples`, with every pair of neurons connected.

    In each update, `chains` chains have their visible neurons clamped to the next examples, and
    as many run free from where they last stopped. Each gives `draws` states, `thinning` sweeps
    apart. The host keeps real weights within ±`weight_limit`, which the core's range is spread on.
    """
    rows = np.atleast_2d(real_array("examples", examples))
    data = as_spins("examples", rows, rows.shape[-1])
    visible = whole_number("the number of visible neurons", data.shape[1], 1, MAX_NEURONS)
    whole_number("the number of examples", len(data), 1, 2**31)
    size = visible + whole_number("hidden", hidden, 0, MAX_NEURONS - visible)
    updates = whole_number("updates", updates, 1, 10**7)
    chains = whole_number("chains", chains, 1, 2**16)
    rate = 0.35 / size if rate is None else rate
    if (real_array("rate and weight_limit", (rate, weight_limit)) <= 0).any():
        raise InputError("rate and weight_limit must be positive")
    device = device or Device(sampling_core(size))
    config = device.config
    if config.weight_bits == 1:
        raise InputError("Boltzmann learning needs weights that can be small: use 2 bits or more")
    scale = config.weight_max / weight_limit
    random = np.random.default_rng(whole_number("seed", seed, 0, 2**64 - 1))

    # The last row and column are the biases: weights from a neuron that is always +1.
    # Hidden neurons with no weights would get no gradient, so they start with random ones.
    couplings = np.triu(random.normal(0, size**-0.5, (size + 1, size + 1)), 1)
    couplings[:visible, :visible] = 0
    couplings += couplings.T
    limits = (1 - np.eye(size + 1)) * weight_limit
    limits[-1, :-1] = limits[:-1, -1] = min(config.bias_max / scale, size * weight_limit)
    velocity = np.zeros_like(couplings)
    states = random.choice(np.array([-1, 1], np.int8), (2 * chains, size))
    clamp = np.zeros(states.shape, bool)
    clamp[:chains, :visible] = True
    order, mismatches = random.permutation(len(data)), np.zeros(updates)

    with device.lock, progress_bar(updates, "updates") as bar:
        before = device.cost
        for update in range(updates):
            states[:chains, :visible] = data[
                order[(update * chains + np.arange(chains)) % len(data)]
            ]
            drawn = sample(
                _network(couplings),
                draws,
                device,
                burn_in=thinning,
                thinning=thinning,
                initial_states=states,
                clamp=clamp,
                seed=int(random.integers(2**63)),
                scale=scale,
            ).states
            states = drawn[:, -1].copy()
            gradient = _correlations(drawn[:chains]) - _correlations(drawn[chains:])
            velocity = MOMENTUM * velocity + gradient
            # The rate falls to zero over the second half, which averages the sampling noise away.
            couplings += rate * min(1, 2 - 2 * update / updates) * velocity
            np.clip(couplings, -limits, limits, out=couplings)
            mismatches[update] = np.sqrt(np.mean(gradient**2))
            bar.update()
        cost = device.cost - before
    network = _network(np.rint(couplings * scale) / scale)
    return BoltzmannMachine(network, visible, mismatches, cost)


def _network(couplings: Floats) -> Network:
    return Network(couplings[:-1, :-1], couplings[-1, :-1])


def _correlations(states: Spins) -> Floats:
    rows = states.reshape(-1, states.shape[2])
    extended = np.column_stack([rows, np.ones(len(rows))])
    return extended.T @ extended / len(rows)

"""Fitting a core to a problem, and an encoding to a core."""

from typing import Any

import numpy as np

from hopfield_fpga.config import RANGES, CoreConfig, signed_bits
from hopfield_fpga.network import ROUNDING, Network, common_step
from hopfield_fpga.optimise.problem import MOST_LEVELS, Attempt, Encoding, Problem

REPLICAS = 16  # enough to hide the pipeline's latency
MOST_BIAS = 2 ** (RANGES["bias_bits"][1] - 1) - 1


def fitting_core(problem: Problem) -> dict[str, Any]:
    """`CoreConfig` settings with the fewest bits that lose nothing, or else with the most."""
    # Encodings are at their largest while nothing feasible has been found.
    attempts = [Attempt(feasible=(0.0,) * number) for number in range(problem.attempts)]
    needs = [_needs(problem.encode(attempt).network) for attempt in attempts]
    neurons, weight, bias = np.max(needs, axis=0).tolist()
    return {
        "neurons": max(2, neurons),
        "weight_bits": signed_bits(max(1, weight)),
        "bias_bits": signed_bits(max(1, bias)),
        "replicas": REPLICAS,
    }


def encode_for(config: CoreConfig, problem: Problem, attempt: Attempt) -> Encoding:
    """Offers the encoder only as many levels of weight as the core's biases can balance."""
    encoding = problem.encode(attempt._replace(levels=config.weight_max))
    if bias := np.abs(encoding.network.biases).max():
        levels = config.bias_max * np.abs(encoding.network.weights).max() / bias * (1 + ROUNDING)
        if levels < config.weight_max:
            return problem.encode(attempt._replace(levels=max(1, int(levels))))
    return encoding


def _needs(network: Network) -> tuple[int, int, int]:
    """Neurons, and the largest weight and bias as the core's integers."""
    weights = np.abs(network.weights[network.weights != 0])
    biases = np.abs(network.biases[network.biases != 0])
    weight, bias = weights.max(initial=0), biases.max(initial=0)
    if not weight and not bias:
        return network.neurons, 0, 0
    finest = max(weight / MOST_LEVELS, bias / MOST_BIAS)
    step = max(common_step(np.concatenate([weights, biases]), MOST_BIAS) or 0, finest)
    return network.neurons, round(weight / step), round(bias / step)

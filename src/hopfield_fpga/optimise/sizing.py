"""Fitting a core to a problem, and an encoding to a core."""

from typing import Any

import numpy as np

from hopfield_fpga.continuous.relaxing import continuous_core
from hopfield_fpga.core.config import RANGES, CoreConfig, signed_bits
from hopfield_fpga.core.network import ROUNDING, Network, common_step
from hopfield_fpga.optimise.problem import MOST_LEVELS, Attempt, Encoding, Problem

REPLICAS = 16  # enough to hide the pipeline's latency
MOST_BIAS = 2 ** (RANGES["bias_bits"][1] - 1) - 1


def fitting_core(problem: Problem, update: str = "sequential") -> dict[str, Any]:
    """`CoreConfig` settings with the fewest bits that lose nothing, or else with the most."""
    # Encodings are at their largest while nothing feasible has been found.
    graded = update == "continuous"
    attempts = [Attempt(feasible=(0.0,) * k, graded=graded) for k in range(problem.attempts)]
    outputs = CoreConfig(continuous=graded).levels
    needs = [_needs(problem.encode(attempt).network, outputs) for attempt in attempts]
    neurons, weight, bias = np.max(needs, axis=0).tolist()
    bits = {"weight_bits": signed_bits(max(1, weight)), "bias_bits": signed_bits(max(1, bias))}
    if graded:
        return continuous_core(neurons, **bits)
    return {"neurons": max(2, neurons), **bits, "replicas": REPLICAS, "weight_load": "triangle"}


def encode_for(config: CoreConfig, problem: Problem, attempt: Attempt) -> Encoding:
    """Offers the encoder only as many levels of weight as the core's biases can balance."""
    encoding = problem.encode(attempt._replace(levels=config.weight_max))
    if bias := np.abs(encoding.network.biases).max() * (config.levels if attempt.graded else 1):
        levels = config.bias_max * np.abs(encoding.network.weights).max() / bias * (1 + ROUNDING)
        if levels < config.weight_max:
            return problem.encode(attempt._replace(levels=max(1, int(levels))))
    return encoding


def _needs(network: Network, outputs: int) -> tuple[int, int, int]:
    """Neurons, and the largest weight and bias as integers, if a full output is `outputs`."""
    weights = np.abs(network.weights[network.weights != 0])
    biases = outputs * np.abs(network.biases[network.biases != 0])
    weight, bias = weights.max(initial=0), biases.max(initial=0)
    if not weight and not bias:
        return network.neurons, 0, 0
    finest = max(weight / MOST_LEVELS, bias / MOST_BIAS)
    step = max(common_step(np.concatenate([weights, biases]), MOST_BIAS) or 0, finest)
    return network.neurons, round(weight / step), round(bias / step)

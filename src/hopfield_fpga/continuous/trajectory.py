"""A recorded run, its Lyapunov function, and how far it can be from the exact equations."""

from dataclasses import dataclass

import numpy as np

from hopfield_fpga.continuous.circuit import Circuit
from hopfield_fpga.core.activation import EDGE_FRACTION_BITS, RATE_BITS, level_edges
from hopfield_fpga.core.network import Floats, Network
from hopfield_fpga.protocol import Integers
from hopfield_fpga.support.errors import InputError


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A row for the start and one for each record. docs/continuous.md derives the formulas."""

    steps: Integers
    potentials: Floats
    outputs: Floats
    network: Network  # as the core held it, with any external input in the biases
    circuit: Circuit
    levels: int  # an output is a multiple of 1 / levels
    resolution: float  # and a potential of this

    @property
    def times(self) -> Floats:
        return self.circuit.step * self.steps.astype(np.float64)

    @property
    def energies(self) -> Floats:
        fields = self.outputs @ self.network.weights / 2 + self.network.biases
        return -(fields * self.outputs).sum(axis=1)

    @property
    def lyapunov(self) -> Floats:
        """The energy, plus the integrals of the inverse of the core's staircase of tanh."""
        edges = np.array(level_edges(self.levels)[self.levels :]) / 2**EDGE_FRACTION_BITS
        integrals = np.append(0, edges.cumsum()) / self.levels
        stored = integrals[np.rint(np.abs(self.outputs) * self.levels).astype(int)]
        return self.energies + self.circuit.u0(self.steps) * (
            stored @ (1 / self.circuit.resistance)
        )

    def error_bound(self) -> Floats:
        """For each step and neuron, the most that u can differ from the exact solution."""
        circuit, sizes = self.circuit, np.abs(self.network.weights)
        travel, rounding = self._step_errors()
        bounds = np.full_like(self.potentials, self.resolution / 2)
        for k, u0 in enumerate(circuit.u0(self.steps[:-1])):
            extremes = self.potentials[k] + np.outer((-1, 1), bounds[k] + travel)
            gap = np.abs(np.tanh(extremes / u0) - self.outputs[k]).max(axis=0)
            pull = circuit.resistance * (sizes @ gap) + travel / 2
            bounds[k + 1] = (1 - circuit.leak) * bounds[k] + circuit.leak * pull + rounding
        return bounds

    def rise_bound(self) -> Floats:
        """The most that `lyapunov` can rise in each step, at a fixed gain, if no output lags."""
        circuit, (_, rounding) = self.circuit, self._step_errors()
        early = (rounding / circuit.leak + 2 * self.resolution) / (circuit.resistance * self.levels)
        together = max(0, -np.linalg.eigvalsh(self.network.weights)[0]) / (2 * self.levels**2)
        return (np.diff(self.outputs, axis=0) != 0) @ (early + together)

    def _step_errors(self) -> tuple[Floats, Floats]:
        """The furthest that each exact potential travels in a step, and a step's rounding error."""
        if (np.diff(self.steps) != 1).any():
            raise InputError("a bound needs every step: relax with record=1")
        resistance, leak = self.circuit.resistance, self.circuit.leak
        field = np.abs(self.network.weights).sum(axis=1) + np.abs(self.network.biases)
        reach = np.maximum(
            np.abs(self.potentials).max(axis=0) + self.resolution, resistance * field
        )
        from_rates = (reach + resistance.max() * field) / 2**RATE_BITS
        return leak * (reach + resistance * field), (0.5 + leak) * (self.resolution + from_rates)

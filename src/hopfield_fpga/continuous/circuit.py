"""The equations C du/dt = -u/R + W v + b with v = tanh(u / u0), and how they are stepped."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.network import Floats, Network, real_array
from hopfield_fpga.support.errors import InputError, whole_number

RAMP_TIME, SETTLING_TIME = 4, 100  # the defaults, in time constants
WIDE, NARROW = 0.5, 0.01  # the automatic u0, over the spread of a field


@dataclass(frozen=True)
class Dynamics:
    """What a user chooses. The gain is 1 / u0; R, C and RC are one number, or one a neuron."""

    gain: float | None = None  # None: ramped from low to high, to suit the weights
    final_gain: float | None = None  # u0 falls in a straight line to 1 / final_gain
    ramp_steps: int | None = None
    resistance: ArrayLike = 1.0
    capacitance: ArrayLike | None = None
    time_constant: ArrayLike | None = None  # RC, in place of C. With neither, C is 1
    step: float | None = None  # of time
    max_steps: int | None = None
    tolerance: float = 0.01  # stable once no potential has further to go than this times u0

    def circuit(self, network: Network, config: CoreConfig) -> "Circuit":
        """Checks the choices, and fills in the rest."""
        size = network.neurons
        resistance = _each("resistance", self.resistance, size)
        if self.time_constant is None:
            given = 1 if self.capacitance is None else self.capacitance
            capacitance = _each("capacitance", given, size)
        elif self.capacitance is None:
            capacitance = _each("time_constant", self.time_constant, size) / resistance
        else:
            raise InputError("give a capacitance or a time_constant, not both")
        shortest, longest = np.sort(resistance * capacitance)[[0, -1]].tolist()
        # An output moves one level a step, and should cross its range within a time constant.
        step = _positive("step", self.step, shortest / max(16, 2 * config.levels + 2))
        if step > shortest:
            raise InputError(f"step must be at most the shortest time constant, {shortest:g}")

        spread = field_spread(network) * float(resistance.mean())
        gain = _positive("gain", self.gain, 1 / (WIDE * spread))
        usual = gain * WIDE / NARROW if self.gain is None else gain
        final_gain = _positive("final_gain", self.final_gain, usual)
        if self.gain is None:
            gain = min(gain, final_gain)
        if final_gain < gain:
            raise InputError(f"the gain can only rise, not go from {gain:g} to {final_gain:g}")

        most = config.sweep_max
        if self.max_steps is not None:
            most = whole_number("max_steps", self.max_steps, 1, most)
        ramp = round(min(RAMP_TIME * longest / step, most // 2)) * (final_gain > gain)
        if self.ramp_steps is not None:
            ramp = whole_number("ramp_steps", self.ramp_steps, int(final_gain > gain), most)
        tolerance = _positive("tolerance", self.tolerance, 0) if self.tolerance != 0 else 0.0
        steps = most if self.max_steps else round(min(most, ramp + SETTLING_TIME * longest / step))
        widths = (1 / gain, 1 / final_gain if ramp else 1 / gain)
        return Circuit(resistance, capacitance, step, *widths, ramp, steps, tolerance)


@dataclass(frozen=True, eq=False)
class Circuit:
    """`Dynamics` with nothing left open."""

    resistance: Floats
    capacitance: Floats
    step: float
    first_u0: float
    last_u0: float
    ramp_steps: int
    max_steps: int
    tolerance: float

    @property
    def time_constants(self) -> Floats:
        return self.resistance * self.capacitance

    @property
    def leak(self) -> Floats:
        return self.step / self.time_constants

    def u0(self, steps: ArrayLike) -> Floats:
        """After that many steps."""
        ends = (self.first_u0, self.last_u0)
        return np.interp(np.asarray(steps, float), (0, max(1, self.ramp_steps)), ends)


def field_spread(network: Network) -> float:
    """The RMS of W s over random states; failing weights, of the biases; failing those, 1."""
    size = np.linalg.norm(network.weights) or np.linalg.norm(network.biases)
    return float(size / np.sqrt(network.neurons)) or 1.0


def _each(name: str, values: ArrayLike, neurons: int) -> Floats:
    array = real_array(name, values)
    if array.shape not in ((), (neurons,)) or (array <= 0).any():
        raise InputError(f"{name} must be a positive number, or {neurons} of them")
    return np.full(neurons, array)


def _positive(name: str, value: float | None, default: float) -> float:
    if value is None:
        return default
    if (number := real_array(name, value)).ndim or number <= 0:
        raise InputError(f"{name} must be a positive number, not {value!r}")
    return float(number)

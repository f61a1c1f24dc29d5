"""A circuit in a core's integers. A step is u += (drive h - leak u) / 2^16."""

import numpy as np

from hopfield_fpga import protocol
from hopfield_fpga.continuous.circuit import Circuit
from hopfield_fpga.core.activation import LEVEL_SHIFT, RATE_BITS
from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.network import ROUNDING, Floats, Network, quantise
from hopfield_fpga.protocol import Integers, Words
from hopfield_fpga.support.errors import InputError

MOST_RATE_ERROR = 0.01


class FixedPoint:
    """The finest scale that holds the network, any of the `inputs` and any of the `starts`."""

    def __init__(
        self, config: CoreConfig, network: Network, circuit: Circuit, starts: Floats, inputs: Floats
    ) -> None:
        self.config, self.circuit = config, circuit
        levels, top_resistance = config.levels, float(circuit.resistance.max())
        # Outputs count in levels, so a bias must too.
        held = quantise(Network(network.weights, levels * network.biases), config)
        self.loss = None if held.lossless else f"coefficients {held}"
        bias = levels * np.abs(network.biases + inputs).max(initial=0)
        potential = max(np.abs(starts).max(initial=0), circuit.first_u0) * levels / top_resistance
        needs = {
            "the weights": np.abs(held.weights).max() / config.weight_max,
            "the external inputs": np.rint(bias * held.scale) / config.bias_max,
            "the starting potentials or 1 / gain": (
                potential * held.scale / (2 ** (config.field_bits - 1) - 1)
            ),
        }
        name, need = max(needs.items(), key=lambda item: item[1])
        if need > 1 + ROUNDING:
            raise InputError(f"{name} are {need:.3g} times too large for this core and network")
        # A whole multiple keeps exact weights exact, and leaves more bits for small potentials.
        self.scale = held.scale * (max(1, int(1 / need)) if held.lossless else 1)
        self.unit = self.scale * levels / top_resistance  # of u
        self.unit *= 2.0 ** (config.potential_bits - config.field_bits)

        leaks = 2**RATE_BITS * circuit.leak
        ideal = np.stack([leaks, leaks * circuit.resistance / top_resistance])
        rates = np.minimum(np.rint(ideal), 2**RATE_BITS - 1)
        if (np.abs(rates - ideal) > MOST_RATE_ERROR * ideal).any():
            raise InputError(
                f"a step of {circuit.step:g} is too short for the core's {RATE_BITS}-bit rates: "
                "lengthen it, or bring the neurons' R and C closer together"
            )
        leak, drive = rates.astype(np.int64)
        self.rates = leak << RATE_BITS | drive

    @property
    def registers(self) -> dict[str, int]:
        circuit, config = self.circuit, self.config
        first, last = (
            int(max(1, round(u0 * self.unit))) << config.sweep_bits
            for u0 in (circuit.first_u0, circuit.last_u0)
        )
        change = circuit.tolerance * circuit.last_u0 * self.unit * circuit.leak.min()
        return {
            "spread": first,
            "narrowing": (first - last) // max(1, circuit.ramp_steps),
            "tolerance": int(min(change, 2 ** (config.potential_bits - 2) - 1)),
        }

    def biases(self, values: Floats) -> Integers:
        limit = self.config.bias_max
        return np.clip(np.rint(values * self.scale * self.config.levels), -limit, limit).astype(int)

    def potentials(self, values: Floats) -> Integers:
        return np.rint(values * self.unit).astype(np.int64)

    def decode(self, words: Words) -> tuple[Floats, Floats]:
        """Potentials and outputs, from replies to READ_POTENTIALS."""
        levels = words.view(np.int32) >> LEVEL_SHIFT
        return protocol.low_signed(words, LEVEL_SHIFT) / self.unit, levels / self.config.levels

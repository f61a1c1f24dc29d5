"""A network whose neurons stand for groups of another's."""

from dataclasses import dataclass

import numpy as np

from hopfield_fpga.core.network import Network, Spins
from hopfield_fpga.protocol import Integers


@dataclass(frozen=True)
class Merged:
    """An original neuron's state is its sign times its group's."""

    network: Network
    groups: Integers  # each original neuron's. The group after the network's last is always +1
    signs: Spins

    @property
    def settled(self) -> int:
        """The original neurons that are fixed, or follow another."""
        return len(self.groups) - len(np.unique(self.groups[self.groups < self.network.neurons]))

    def expand(self, states: Spins) -> Spins:
        return np.pad(states, ((0, 0), (0, 1)), constant_values=1)[:, self.groups] * self.signs

    def project(self, states: Spins) -> Spins:
        """Each group follows one of its members."""
        grouped = np.ones((len(states), self.network.neurons + 1), np.int8)
        grouped[:, self.groups] = states * self.signs
        return grouped[:, :-1]

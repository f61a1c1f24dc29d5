"""The commands that read something, and the words that answer them."""

import numpy as np

from hopfield_fpga import protocol
from hopfield_fpga.core.activation import LEVEL_SHIFT
from hopfield_fpga.core.config import CoreConfig, ceil_div
from hopfield_fpga.golden_model.machine import Machine
from hopfield_fpga.protocol import Words


class Reporter:
    def __init__(self, config: CoreConfig, machine: Machine) -> None:
        self._config, self._machine = config, machine
        self._status = protocol.status_record(config)
        self._result = protocol.result_record(config)

    def identity(self) -> Words:
        return np.array(protocol.identity(self._config), np.uint32)

    def status(self, error: bool, cycles: int) -> Words:
        scalars = self._machine.scalars[0]
        counts = {name: int(scalars[name]) for name in ("trace_length", "learned")}
        return np.array(self._status.pack(error=error, cycles=cycles, **counts), np.uint32)

    def results(self) -> Words:
        """A row for each replica."""
        columns = {name: self._machine.replicas[name] for name in self._result.bits}
        return np.array(self._result.pack(**columns), np.uint32).T

    def states(self, neurons: int, best: bool) -> Words:
        """A row for each replica: its present state, or its best one."""
        machine = self._machine
        states = machine.states
        if best:
            states = np.where(machine.replicas["at_best"][:, None], states, machine.best_states)
        return protocol.pack_bits(states[:, :neurons] > 0)

    def fields(self, neurons: int, replica: int) -> Words:
        machine = self._machine
        return (machine.sums[replica] + machine.offsets[replica])[:neurons].astype(np.uint32)

    def weights(self, neurons: int) -> Words:
        lanes = self._config.readback_lanes
        rows = self._machine.weights[:neurons, : ceil_div(neurons, lanes) * lanes]
        return protocol.pack_weights(self._config, rows, lanes).ravel()

    def trace(self, entries: int) -> Words:
        neurons, energies = self._machine.trace[:entries].T
        columns = protocol.trace_record(self._config).pack(neuron=neurons, energy=energies)
        return np.array(columns, np.uint32).T.ravel()

    def potentials(self, neurons: int) -> Words:
        circuit = self._machine.circuit[:neurons]
        words = circuit["level"] << LEVEL_SHIFT | circuit["potential"] % (1 << LEVEL_SHIFT)
        return words.astype(np.uint32)

"""The commands that read something, and the words that answer them."""

import numpy as np

from hopfield_fpga import protocol
from hopfield_fpga.core.activation import LEVEL_SHIFT
from hopfield_fpga.core.config import CoreConfig, ceil_div
from hopfield_fpga.golden_model.commands.decoder import Decoder
from hopfield_fpga.golden_model.machine import Machine
from hopfield_fpga.protocol import Opcode, Words

OUTCOMES = frozenset({Opcode.READ_RESULT, Opcode.READ_STATE, Opcode.READ_BEST})


class Reporter:
    def __init__(self, config: CoreConfig, machine: Machine, decoder: Decoder) -> None:
        self._config, self._machine, self._decoder = config, machine, decoder
        self._status = protocol.status_record(config)
        self._result = protocol.result_record(config)

    def identity(self) -> Words:
        return np.array(protocol.identity(self._config), np.uint32)

    def status(self, error: bool, cycles: int) -> Words:
        scalars = self._machine.scalars[0]
        counts = {name: int(scalars[name]) for name in ("trace_length", "learned")}
        return np.array(self._status.pack(error=error, cycles=cycles, **counts), np.uint32)

    def outcomes(self, opcode: int) -> Words:
        """The reply to one of OUTCOMES, with a row for each replica."""
        machine = self._machine
        if opcode == Opcode.READ_RESULT:
            columns = {name: machine.replicas[name] for name in self._result.bits}
            return np.array(self._result.pack(**columns), np.uint32).T
        states = machine.states
        if opcode == Opcode.READ_BEST:
            states = np.where(machine.replicas["at_best"][:, None], states, machine.best_states)
        return protocol.pack_bits(states[:, : self._decoder.neurons] > 0)

    def fields(self, replica: int) -> Words:
        fields = self._machine.sums[replica] + self._machine.offsets[replica]
        return fields[: self._decoder.neurons].astype(np.uint32)

    def weights(self) -> Words:
        size, lanes = self._decoder.neurons, self._config.readback_lanes
        rows = self._machine.weights[:size, : ceil_div(size, lanes) * lanes]
        return protocol.pack_weights(self._config, rows, lanes).ravel()

    def trace(self, entries: int) -> Words:
        neurons, energies = self._machine.trace[:entries].T
        columns = protocol.trace_record(self._config).pack(neuron=neurons, energy=energies)
        return np.array(columns, np.uint32).T.ravel()

    def potentials(self) -> Words:
        circuit = self._machine.circuit[: self._decoder.neurons]
        words = circuit["level"] << LEVEL_SHIFT | circuit["potential"] % (1 << LEVEL_SHIFT)
        return words.astype(np.uint32)

"""A list of commands to send in one go, and where each one's reply will be."""

from collections import defaultdict
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from hopfield_fpga import protocol
from hopfield_fpga.core.config import SCALE_BITS, WORD_BITS, CoreConfig, ceil_div
from hopfield_fpga.protocol import Mode, Opcode, Register, Words


class Transport(Protocol):
    """Carries words to a core and back: the model, the Verilated RTL or a board."""

    config: CoreConfig

    def exchange(self, words: Words, replies: int) -> Words:
        """Sends whole commands, and returns the `replies` words that they produce."""

    def reset(self) -> None:
        """Abandons any command in progress. Registers are reset; weights and biases stay."""

    def close(self) -> None: ...


class Program:
    """Commands for a core that holds a network of `neurons` neurons."""

    def __init__(self, config: CoreConfig, neurons: int) -> None:
        self.config = config
        self.neurons = neurons
        self.replies = 0
        self._registers = protocol.registers(config)
        self._words: list[int] = []
        self._parts: list[Words] = []
        self._starts: dict[Opcode, list[int]] = defaultdict(list)
        vector = ceil_div(neurons, WORD_BITS)
        self._reply_words = {
            Opcode.IDENTIFY: protocol.IDENTITY_WORDS,
            Opcode.READ_STATUS: protocol.status_record(config).words,
            Opcode.READ_RESULT: protocol.result_record(config).words,
            Opcode.READ_TRACE: protocol.trace_record(config).words,
            Opcode.READ_STATE: vector,
            Opcode.READ_BEST: vector,
            Opcode.READ_FIELDS: neurons,
            Opcode.READ_POTENTIALS: neurons,
            Opcode.READ_WEIGHTS: neurons * ceil_div(neurons, config.readback_lanes),
        }

    @property
    def words(self) -> Words:
        return np.concatenate([*self._parts, np.array(self._words, np.uint32)])

    def set(self, **values: int) -> None:
        """Sets registers by their lower-case names, passing over those that the core lacks."""
        for name, value in values.items():
            if (register := Register[name.upper()]) in self._registers:
                self._words += protocol.set_register(
                    register, self._registers[register].bits, value
                )

    def send(self, opcode: Opcode, operand: int = 0, payload: ArrayLike | None = None) -> None:
        self._words.append(protocol.command(opcode, operand))
        if payload is not None:
            self._parts.append(np.array(self._words, np.uint32))
            self._parts.append(np.asarray(payload).astype(np.uint32).ravel())
            self._words = []

    def load(self, weights: ArrayLike, biases: ArrayLike) -> None:
        self.set(last_neuron=self.neurons - 1)
        config, matrix = self.config, np.asarray(weights)
        if config.mirrored:
            self.send(Opcode.TRIANGLE, 0, protocol.pack_triangle(config, matrix))
        else:
            self.send(Opcode.WEIGHTS, 0, protocol.pack_weights(config, matrix, config.tile_lanes))
        self.send(Opcode.BIASES, payload=biases)

    def send_vectors(self, rows: range, vectors: dict[Opcode, Words]) -> None:
        """Gives each replica its row of each bit vector, and a random cue if there is no other."""
        for replica, row in enumerate(rows):
            if Opcode.CUE not in vectors:
                self.send(Opcode.RANDOM_CUE, replica)
            for opcode, words in vectors.items():
                self.send(opcode, replica, words[row % len(words)])

    def send_scales(self, codes: list[int]) -> None:
        for lane, code in enumerate(codes):
            self.send(Opcode.SCALE, lane << SCALE_BITS | code)

    def run(self, mode: Mode) -> None:
        self.send(Opcode.RUN, mode.pack())

    def read(self, opcode: Opcode, operand: int = 0) -> None:
        self.send(opcode, operand)
        for _ in range(operand + 1 if opcode == Opcode.READ_TRACE else 1):
            self._starts[opcode].append(self.replies)
            self.replies += self._reply_words[opcode]

    def sort(self, reply: Words) -> dict[Opcode, Words]:
        """For each opcode that was read, a row of words for each reply or trace entry."""
        return {
            opcode: reply[np.add.outer(starts, np.arange(self._reply_words[opcode]))]
            for opcode, starts in self._starts.items()
        }

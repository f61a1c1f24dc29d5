"""Random networks, settings and reads for one core, of which the bench's scenes are made."""

from dataclasses import replace
from typing import Any

import numpy as np

from hopfield_fpga.core.config import SCALE_BITS, TEMPERATURE_FRACTION_BITS, WORD_BITS, ceil_div
from hopfield_fpga.golden_model.core import Core
from hopfield_fpga.protocol import Mode, Opcode, Update
from hopfield_fpga.protocol.program import Program

SMALL = 40  # neurons in most scenes, so that a large core still gets many kinds of job
STYLES = ("dense", "ties", "extreme", "blank")
RATE_MASKS = (0xFFFFFFFF, 0x0FFF0FFF, 0x00FFFFFF)  # leak over drive


class Draws:
    """`size` is that of the last network drawn. Settings suit the weights that the model holds."""

    def __init__(self, model: Core, seed: int) -> None:
        self._model, self._config = model, model.config
        self.rng = np.random.default_rng(seed)
        self.size = model.neurons

    def below(self, limit: int) -> int:
        return int(self.rng.integers(limit))

    def small_size(self) -> int:
        return 1 + max(self.below(min(self._config.neurons, SMALL)) for _ in range(2))

    def words(self, *shape: int) -> Any:
        return self.rng.integers(2**WORD_BITS, size=shape, dtype=np.uint32)

    def clusters(self) -> Any:
        """A mask of up to three neurons in each window, which are often close together."""
        window = self._config.window
        mask = np.zeros((ceil_div(self.size, window), window), np.bool_)
        for lanes in mask:
            span = min(window, 4 << self.below(3))
            first = span * self.below(window // span)
            lanes[first + self.rng.permutation(span)[: 3 - self.below(4) // 3]] = True
        return mask.ravel()[: self.size]

    def program(self) -> Program:
        return Program(self._config, self.size)

    def network(self, size: int, style: str) -> Program:
        config, rng = self._config, self.rng
        top, bias_top = config.weight_max, config.bias_max
        if style == "dense":  # includes the one code below the symmetric range
            weights = rng.integers(-top - 1, top + 1, (size, size))
            reach = min(bias_top, int(top * size**0.5))
            biases = rng.integers(-reach, reach + 1, size)
        elif style == "ties":
            weights = rng.choice([-1, 0, 0, 0, 1], (size, size))
            biases = rng.integers(-1, 2, size)
        elif style == "extreme":
            weights = np.full((size, size), rng.choice([-top, top]))
            biases = np.full(size, rng.choice([-bias_top - 1, bias_top]))
        else:
            weights, biases = np.zeros((size, size), int), np.zeros(size, int)
        self.size = size
        # A core with a mirror takes whole matrices too.
        full = config.mirrored and size <= SMALL and self.below(2)
        program = Program(replace(config, weight_load="full") if full else config, size)
        program.load(np.triu(weights) + np.triu(weights, 1).T, biases)
        return program

    def job(self, mode: Mode, sweeps: int | None, hot: int | None, gain: int | None) -> Program:
        """All that comes before RUN: the registers, and each replica's bit vectors."""
        config, size, program = self._config, self.size, self.program()
        strength = max(1, int(np.abs(self._model.machine.weights[:size, :size]).max()))
        spread = int(strength * size**0.5) + 1
        unit = 2 ** (TEMPERATURE_FRACTION_BITS + config.sweep_bits)
        temperature = self.below(2 * spread * unit)
        blocks = [size - 1, self.below(size), self.below(size)]
        if gain is None and self.below(2):
            gain = self.below(2) * self.below(min(config.bias_max, spread) + 1)
        if gain is not None:
            program.set(input_gain=gain)
        program.set(
            sweep_limit=sweeps or 1 + self.below(6),
            hot_sweeps=self.below(2) * self.below(4) if hot is None else hot,
            temperature=temperature,
            cooling=self.below(temperature // max(2, hot or 0) + 1),
            block_last=max(self.rng.choice(blocks), size // 12),
            trace_skip=self.below(2) * self.below(3),
            margin=self.below(min(spread, config.sum_max)),
            rate=1 + self.below(config.weight_max) // (1 + 3 * self.below(2)),
        )
        if self.below(2):
            program.set(seed=self.below(2**63) * (2**64 + 3))  # some cores have two generators
        if mode.update == Update.ANNEAL:
            self._add_annealer(program, temperature, hot)
        if mode.update == Update.CONTINUOUS:
            self._add_circuit(program, spread)
        words = ceil_div(size, WORD_BITS)
        for replica in range(mode.last_replica + 1):
            if config.noise and self.below(3) == 0:
                program.send(Opcode.RANDOM_CUE, replica)
            else:
                program.send(Opcode.CUE, replica, self.words(words))
            if config.inputs:
                program.send(Opcode.KNOWN, replica, self.words(words))
                program.send(Opcode.CLAMP, replica, self.words(words) & self.words(words))
        return program

    def _add_annealer(self, program: Program, temperature: int, hot: int | None) -> None:
        inertia = self.below(temperature + 1)
        program.set(
            inertia=inertia,
            easing=self.below(inertia // max(2, hot or 0) + 1),
            together=self.below(4) > 0,
            clone_period=self.below(3),
        )
        for lane in range(self._config.window):
            program.send(Opcode.SCALE, lane << SCALE_BITS | self.below(2**SCALE_BITS))

    def _add_circuit(self, program: Program, field: int) -> None:
        """Potentials the size of a typical field or of their whole range, and any rates."""
        config, size = self._config, self.size
        top = 2 ** (config.potential_bits - 1)
        typical = (field * config.levels << config.potential_bits >> config.field_bits) + 1
        reach = top if self.below(4) == 0 else min(typical, top)
        spread = self.below(reach << config.sweep_bits)
        tolerance = self.below(top // 2 if self.below(2) else reach // 8 + 1)
        program.set(spread=spread, narrowing=self.below(spread // 2 + 1), tolerance=tolerance)
        program.send(Opcode.POTENTIALS, payload=self.rng.integers(-reach, reach, size))
        program.send(Opcode.CIRCUIT, payload=self.words(size) & self.rng.choice(RATE_MASKS))

    def read_back(self, replicas: Any) -> Program:
        config, program = self._config, self.program()
        for replica in map(int, replicas):
            program.read(Opcode.READ_RESULT, replica)
            program.read(Opcode.READ_STATE, replica)
            if config.noise:
                program.read(Opcode.READ_BEST, replica)
        if config.readback and self.below(3) == 0:
            program.read(Opcode.READ_FIELDS, int(replicas[0]))
        if length := int(self._model.machine.scalars[0]["trace_length"]):
            program.read(Opcode.READ_TRACE, min(length, 1 + self.below(8)) - 1)
        return program

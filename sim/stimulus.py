"""Seeded commands that reach every part of a core, for the cycle-by-cycle comparison."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from hopfield_fpga import protocol
from hopfield_fpga.core.config import SCALE_BITS, TEMPERATURE_FRACTION_BITS, WORD_BITS, ceil_div
from hopfield_fpga.golden_model.core import Core
from hopfield_fpga.protocol import LEARNING, MODE_BITS, Mode, Opcode, Register, Update, Words
from hopfield_fpga.protocol.program import Program

SMALL = 40  # neurons in most scenes, so that a large core still gets many kinds of job
FULL_SIZE_BEATS = 8192  # limits the replicas of a large core's full-size jobs
RATE_MASKS = (0xFFFFFFFF, 0x0FFF0FFF, 0x00FFFFFF)  # leak over drive
LONG_SWEEPS = 70
WIDE_REGISTERS = (
    *(Register.TEMPERATURE, Register.COOLING, Register.HOT_SWEEPS),
    *(Register.TRACE_SKIP, Register.MARGIN, Register.INERTIA, Register.EASING),
)
STYLES = ("dense", "ties", "extreme", "blank")


class Scene(NamedTuple):
    words: Words
    reset_after: int | None = None  # cycles


class Stimulus:
    """Each scene is made once the one before has finished, and may depend on the model's state."""

    def __init__(self, model: Core, seed: int) -> None:
        self._model, self._config = model, model.config
        self._rng = np.random.default_rng(seed)
        self._size = model.neurons

    def tour(self) -> Iterator[Scene]:
        """Every command and rule: at full size, at the limits of the widths, and small."""
        config = self._config
        relaxing = [update for update in protocol.updates(config) if update not in LEARNING]
        yield from self._illegal()
        yield self._load(config.neurons, "dense")
        most = min(config.replicas, FULL_SIZE_BEATS // (config.neurons * config.beats) + 1)
        yield from self._job(Update.SEQUENTIAL, replicas=most, sweeps=2)
        for update in relaxing:
            yield from self._job(update, replicas=min(2, most), sweeps=2, hot=1)
        for update in protocol.updates(config)[len(relaxing) :]:
            yield self._load(min(config.neurons, 4 * SMALL), "dense")
            yield from self._job(update)
        yield self._load(min(config.neurons, 256), "extreme")
        yield from self._job(Update.SEQUENTIAL, replicas=1, gain=config.bias_max)
        yield self._load(min(config.neurons, SMALL + config.window), "dense")
        if most < config.replicas:
            yield from self._job(Update.SEQUENTIAL, replicas=config.replicas, sweeps=2)
        yield from self._read_weights()
        for style in STYLES:
            yield self._load(self._small_size(), style)
            for update in protocol.updates(config) * 2:
                yield from self._job(update)
        yield from self._clonings()
        yield from self._fill_trace()
        yield from self._far_ends()
        yield from self._lone_changes()
        for _ in range(4):
            yield from self._interrupted()

    def encore(self) -> Iterator[Scene]:
        """One more random network, with a few jobs."""
        yield from self._interrupted()
        yield self._load(self._small_size(), self._rng.choice(STYLES))
        for _ in range(4):
            yield from self._job(Update(self._rng.choice(protocol.updates(self._config))))

    def marathon(self, sweeps: int) -> Iterator[Scene]:
        """A network of any size, and a long job for each rule."""
        config = self._config
        yield self._load(1 + max(self._below(config.neurons) for _ in range(2)), "dense")
        for update in protocol.updates(config):
            length = 1 + self._below(min(sweeps, config.sweep_max))
            yield from self._job(update, sweeps=length, hot=self._below(length))

    def _below(self, limit: int) -> int:
        return int(self._rng.integers(limit))

    def _small_size(self) -> int:
        return 1 + max(self._below(min(self._config.neurons, SMALL)) for _ in range(2))

    def _noise(self, *shape: int) -> Any:
        return self._rng.integers(2**WORD_BITS, size=shape, dtype=np.uint32)

    def _program(self) -> Program:
        return Program(self._config, self._size)

    def _illegal(self) -> Iterator[Scene]:
        config, limits = self._config, protocol.operand_limits(self._config)
        words = [protocol.command(opcode) for opcode in (0, 0x0F, 0x3F, 0x98, 0xFF)]
        words += [protocol.command(code) for code in (*Opcode, *Register) if code not in limits]
        for opcode, limit in limits.items():
            if limit is not None:
                words += [protocol.command(opcode, limit + beyond) for beyond in (1, 1 << 23)]
        modes = [Mode(update=u) for u in range(8) if u not in protocol.updates(config)]
        modes += [Mode(last_replica=n) for n in (config.replicas, 63) if config.replicas < 64]
        words += [protocol.command(Opcode.RUN, mode.pack()) for mode in modes]
        status, identify = protocol.command(Opcode.READ_STATUS), protocol.command(Opcode.IDENTIFY)
        checked = [word for illegal in words for word in (illegal, status)]
        yield Scene(np.array([*checked, identify, status], np.uint32))

    def _load(self, size: int, style: str) -> Scene:
        config, rng = self._config, self._rng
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
        self._size = size
        # A core with a mirror takes whole matrices too.
        full = config.mirrored and size <= SMALL and self._below(2)
        program = Program(replace(config, weight_load="full") if full else config, size)
        program.load(np.triu(weights) + np.triu(weights, 1).T, biases)
        return Scene(program.words)

    def _job(
        self,
        update: Update,
        replicas: int | None = None,
        sweeps: int | None = None,
        hot: int | None = None,
        gain: int | None = None,
    ) -> Iterator[Scene]:
        config, rng = self._config, self._rng
        mode = Mode(**{name: self._below(2**bits) for name, bits in MODE_BITS.items()})
        last = self._below(min(config.replicas, 3 + 64 * self._below(2)))
        mode = mode._replace(update=update, last_replica=replicas - 1 if replicas else last)
        if update == Update.CONTINUOUS:
            mode = mode._replace(last_replica=0, independent=0)
        if self._size > SMALL:
            mode = mode._replace(independent=0)
        yield Scene(self._prepare(mode, sweeps, hot, gain).words)
        for again in range(1 + self._below(2)):
            program = self._program()
            program.run(mode._replace(resume=self._below(2) if again else 0))
            program.read(Opcode.READ_STATUS)
            yield Scene(program.words)
            if update in LEARNING:
                yield from self._read_weights()
            elif update == Update.CONTINUOUS:
                program = self._program()
                program.read(Opcode.READ_RESULT)
                program.read(Opcode.READ_POTENTIALS)
                yield Scene(program.words)
            else:
                yield Scene(self._read_back(rng.permutation(mode.last_replica + 1)[:3]).words)

    def _prepare(
        self, mode: Mode, sweeps: int | None, hot: int | None, gain: int | None
    ) -> Program:
        config, size, program = self._config, self._size, self._program()
        strength = max(1, int(np.abs(self._model.machine.weights[:size, :size]).max()))
        spread = int(strength * size**0.5) + 1
        unit = 2 ** (TEMPERATURE_FRACTION_BITS + config.sweep_bits)
        temperature = self._below(2 * spread * unit)
        blocks = [size - 1, self._below(size), self._below(size)]
        if gain is None and self._below(2):
            gain = self._below(2) * self._below(min(config.bias_max, spread) + 1)
        if gain is not None:
            program.set(input_gain=gain)
        program.set(
            sweep_limit=sweeps or 1 + self._below(6),
            hot_sweeps=self._below(2) * self._below(4) if hot is None else hot,
            temperature=temperature,
            cooling=self._below(temperature // max(2, hot or 0) + 1),
            block_last=max(self._rng.choice(blocks), size // 12),
            trace_skip=self._below(2) * self._below(3),
            margin=self._below(min(spread, config.sum_max)),
            rate=1 + self._below(config.weight_max) // (1 + 3 * self._below(2)),
        )
        if self._below(2):
            program.set(seed=self._below(2**63) * (2**64 + 3))  # some cores have two generators
        if mode.update == Update.ANNEAL:
            self._prepare_annealer(program, temperature, hot)
        if mode.update == Update.CONTINUOUS:
            self._prepare_circuit(program, spread)
        words = ceil_div(size, WORD_BITS)
        for replica in range(mode.last_replica + 1):
            if config.noise and self._below(3) == 0:
                program.send(Opcode.RANDOM_CUE, replica)
            else:
                program.send(Opcode.CUE, replica, self._noise(words))
            if config.inputs:
                program.send(Opcode.KNOWN, replica, self._noise(words))
                program.send(Opcode.CLAMP, replica, self._noise(words) & self._noise(words))
        return program

    def _prepare_annealer(self, program: Program, temperature: int, hot: int | None) -> None:
        inertia = self._below(temperature + 1)
        program.set(
            inertia=inertia,
            easing=self._below(inertia // max(2, hot or 0) + 1),
            together=self._below(4) > 0,
            clone_period=self._below(3),
        )
        for lane in range(self._config.window):
            program.send(Opcode.SCALE, lane << SCALE_BITS | self._below(2**SCALE_BITS))

    def _prepare_circuit(self, program: Program, field: int) -> None:
        """Potentials the size of a typical field or of their whole range, and any rates."""
        config, size = self._config, self._size
        top = 2 ** (config.potential_bits - 1)
        typical = (field * config.levels << config.potential_bits >> config.field_bits) + 1
        reach = top if self._below(4) == 0 else min(typical, top)
        spread = self._below(reach << config.sweep_bits)
        tolerance = self._below(top // 2 if self._below(2) else reach // 8 + 1)
        program.set(spread=spread, narrowing=self._below(spread // 2 + 1), tolerance=tolerance)
        program.send(Opcode.POTENTIALS, payload=self._rng.integers(-reach, reach, size))
        program.send(Opcode.CIRCUIT, payload=self._noise(size) & self._rng.choice(RATE_MASKS))

    def _read_back(self, replicas: Any) -> Program:
        config, program = self._config, self._program()
        for replica in map(int, replicas):
            program.read(Opcode.READ_RESULT, replica)
            program.read(Opcode.READ_STATE, replica)
            if config.noise:
                program.read(Opcode.READ_BEST, replica)
        if config.readback and self._below(3) == 0:
            program.read(Opcode.READ_FIELDS, int(replicas[0]))
        if length := int(self._model.machine.scalars[0]["trace_length"]):
            program.read(Opcode.READ_TRACE, min(length, 1 + self._below(8)) - 1)
        return program

    def _read_weights(self) -> Iterator[Scene]:
        if self._config.readback:
            self._size = min(self._size, SMALL + self._config.window)
            program = self._program()
            program.set(last_neuron=self._size - 1)
            program.read(Opcode.READ_WEIGHTS)
            yield Scene(program.words)

    def _clonings(self) -> Iterator[Scene]:
        """Runs of the annealer that stay hot for long enough to clone, on a few windows and one."""
        config = self._config
        for size in (2 * config.window + 3, 2 * config.window + 3, 3) * config.annealer:
            yield self._load(min(config.neurons, size), "dense")
            for _ in range(2):
                yield from self._job(Update.ANNEAL, config.replicas, sweeps=6, hot=5)

    def _fill_trace(self) -> Iterator[Scene]:
        """With no weights and both ties flipping, every neuron flips in every sweep."""
        config = self._config
        if not 0 < config.trace_depth <= 4096:
            return
        yield self._load(min(config.neurons, 16), "blank")
        sweeps = min(config.sweep_max, config.trace_depth // self._size + 2)
        program = self._prepare(Mode(), sweeps, hot=0, gain=0)
        program.set(trace_skip=0)
        program.run(Mode(tie=3))
        program.read(Opcode.READ_STATUS)
        program.read(Opcode.READ_RESULT)
        yield Scene(program.words)
        program = self._program()
        length = int(self._model.machine.scalars[0]["trace_length"])
        program.read(Opcode.READ_TRACE, min(length, 256) - 1)
        yield Scene(program.words)

    def _far_ends(self) -> Iterator[Scene]:
        """The registers' high bits, which no sensible job sets, and a run of many sweeps."""
        config, settings = self._config, protocol.registers(self._config)
        yield self._load(min(config.neurons, 5), "dense")
        wide = [register for register in WIDE_REGISTERS if register in settings]
        long = min(config.sweep_max, LONG_SWEEPS)
        rules = [Update.SEQUENTIAL, *[Update.ANNEAL] * config.annealer]
        for update, sweeps in product(rules, (3, 3, 3, long)):
            mode = Mode(update=update, metropolis=self._below(2), trace_sweeps=1)
            program = self._prepare(mode, sweeps, hot=sweeps, gain=0)
            for register in wide * (sweeps < long):
                top = 2 ** settings[register].bits
                program.set(**{register.name: top - 1 - self._below(top) * self._below(2)})
            program.run(mode)
            program.read(Opcode.READ_STATUS)
            program.read(Opcode.READ_RESULT)
            yield Scene(program.words)

    def _lone_changes(self) -> Iterator[Scene]:
        """Each command that makes the sums stale, with no other to hide it."""
        config, size = self._config, self._size
        bits = self._noise(ceil_div(size, WORD_BITS))
        blank = np.zeros((size, size), int)
        payloads = {
            Opcode.WEIGHTS: protocol.pack_weights(config, blank, config.tile_lanes),
            Opcode.TRIANGLE: protocol.pack_triangle(config, blank),
            Opcode.BIASES: self._noise(size),
            **dict.fromkeys((Opcode.CUE, Opcode.KNOWN, Opcode.CLAMP), bits),
            **dict.fromkeys((Opcode.RANDOM_CUE, Opcode.READ_WEIGHTS), None),
        }
        program = self._prepare(Mode(), sweeps=1, hot=0, gain=1)
        program.run(Mode())
        for opcode, payload in payloads.items():
            if opcode in protocol.operand_limits(config):
                program.send(opcode, 0, payload)
                program.run(Mode(resume=1))
        for _ in range(2 * config.parallel):  # the same first sweep again is no two-cycle
            program.run(Mode(update=Update.BLOCKS, tie=3))
            program.read(Opcode.READ_RESULT)
        yield Scene(program.words)

    def _interrupted(self) -> Iterator[Scene]:
        """A reset in a load, then one in a run or a reply, which the weights must survive."""
        load = self._load(self._small_size(), "dense")
        yield load._replace(reset_after=self._below(len(load.words) + 8))
        yield load
        update = Update.BLOCKS if self._config.parallel and self._below(2) else Update.SEQUENTIAL
        mode = Mode(last_replica=min(1, self._config.replicas - 1), update=update)
        yield Scene(self._prepare(mode, sweeps=3, hot=1, gain=0).words)
        program = self._program()
        program.run(mode)
        program.read(Opcode.READ_RESULT)
        yield Scene(program.words, reset_after=self._below(30 * self._size + 100))
        program = self._program()
        program.read(Opcode.READ_STATUS)
        program.set(last_neuron=self._size - 1)
        yield Scene(program.words)
        yield from self._job(update)

"""The host protocol: 32-bit command words, registers and replies.

A command is an opcode in the top byte over a 24-bit operand. Some are followed by payload words,
and some are answered. The gateware, the model, the driver and the C header all read this file.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfield_fpga.core.config import (
    CHOICES,
    FEATURES,
    RANGES,
    WORD_BITS,
    CoreConfig,
    ceil_div,
    index_bits,
)
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.support.errors import CheckFailed

Words = NDArray[np.uint32]
Integers = NDArray[np.int64]

VERSION = 1
MAGIC = 0x4846  # "HF"
OPERAND_BITS = 24


class Opcode(IntEnum):
    IDENTIFY = 0x01
    READ_STATUS = 0x02
    READ_RESULT = 0x03
    READ_STATE = 0x04
    READ_BEST = 0x05
    READ_FIELDS = 0x06
    READ_WEIGHTS = 0x07
    READ_TRACE = 0x08
    READ_POTENTIALS = 0x09
    WEIGHTS = 0x10
    BIASES = 0x11
    CUE = 0x12
    RANDOM_CUE = 0x13
    KNOWN = 0x14
    CLAMP = 0x15
    POTENTIALS = 0x16
    CIRCUIT = 0x17
    RUN = 0x18
    TRIANGLE = 0x19


class Register(IntEnum):
    """Opcodes that set a register. One wider than the operand shifts it in at the bottom."""

    LAST_NEURON = 0x20
    SWEEP_LIMIT = 0x21
    BLOCK_LAST = 0x22
    INPUT_GAIN = 0x23
    HOT_SWEEPS = 0x24
    TEMPERATURE = 0x25
    COOLING = 0x26
    SEED = 0x27
    TRACE_SKIP = 0x28
    MARGIN = 0x29
    RATE = 0x2A
    SPREAD = 0x2B
    NARROWING = 0x2C
    TOLERANCE = 0x2D


class Update(IntEnum):
    SEQUENTIAL = 0
    RANDOM = 1
    BLOCKS = 2  # hybrid; parallel when one block covers the network
    CONTINUOUS = 3
    HEBB = 4
    ERROR_DRIVEN = 5
    ERASE = 6


class Tie(IntEnum):
    """Bit 0 lets a neuron at -1 flip on a zero field, and bit 1 a neuron at +1."""

    HOLD = 0
    UP = 1
    DOWN = 2


class Status(IntEnum):
    LIMIT = 0
    STABLE = 1
    TWO_CYCLE = 2

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")


LEARNING = (Update.HEBB, Update.ERROR_DRIVEN, Update.ERASE)
VECTORS = (Opcode.CUE, Opcode.RANDOM_CUE, Opcode.KNOWN, Opcode.CLAMP)  # one bit for each neuron
# After these the accumulators no longer match the weights, or the energy its definition. So it is
# after VECTORS too, while there is an external input. The next run works them out again.
INVALIDATING = (
    *(Opcode.WEIGHTS, Opcode.TRIANGLE, Opcode.BIASES, Opcode.READ_WEIGHTS),
    *(Register.LAST_NEURON, Register.INPUT_GAIN),
)
MODE_BITS = {
    "last_replica": 6,
    "update": 3,
    "tie": 2,
    "resume": 1,
    "clamp": 1,
    "metropolis": 1,
    "independent": 1,
    "trace_sweeps": 1,
}


class Mode(NamedTuple):
    """The operand of RUN, packed from bit 0 with the widths in MODE_BITS."""

    last_replica: int = 0
    update: int = Update.SEQUENTIAL
    tie: int = Tie.HOLD
    resume: int = 0  # go on from the present states, and keep the best ones
    clamp: int = 0  # the neurons that CLAMP named never flip
    metropolis: int = 0  # in place of the Gibbs rule
    independent: int = 0  # slow down until no two replicas share a noise sample
    trace_sweeps: int = 0  # trace sweeps in place of flips

    def pack(self) -> int:
        return _pack_fields(self._asdict(), MODE_BITS)

    @classmethod
    def unpack(cls, operand: int) -> Self:
        return cls(**_unpack_fields(operand, MODE_BITS))


class Setting(NamedTuple):
    bits: int
    reset: int = 0


def registers(config: CoreConfig, baked_neurons: int | None = None) -> dict[Register, Setting]:
    """The registers that this core has."""
    neuron_bits = index_bits(config.neurons)
    # Cooling steps are far smaller than the multiplier's resolution, and add up below it.
    cooling = Setting(config.temperature_bits + config.sweep_bits)
    narrowing = Setting(config.potential_bits - 1 + config.sweep_bits)
    table = {
        Register.LAST_NEURON: (True, Setting(neuron_bits, (baked_neurons or config.neurons) - 1)),
        Register.SWEEP_LIMIT: (True, Setting(config.sweep_bits, config.sweep_max)),
        Register.BLOCK_LAST: (config.parallel, Setting(neuron_bits, config.neurons - 1)),
        Register.INPUT_GAIN: (config.inputs, Setting(config.bias_bits - 1)),
        Register.HOT_SWEEPS: (config.noise or config.continuous, Setting(config.sweep_bits)),
        Register.TEMPERATURE: (config.noise, cooling),
        Register.COOLING: (config.noise, cooling),
        Register.SEED: (config.noise or config.random_order, Setting(64, 0x9E3779B97F4A7C15)),
        Register.TRACE_SKIP: (config.trace_depth > 0, Setting(16)),
        Register.MARGIN: (config.learning, Setting(config.sum_bits - 1)),
        Register.RATE: (config.learning, Setting(config.weight_bits - 1, 1)),
        Register.SPREAD: (config.continuous, narrowing),
        Register.NARROWING: (config.continuous, narrowing),
        Register.TOLERANCE: (config.continuous, Setting(config.potential_bits - 2)),
    }
    return {register: setting for register, (present, setting) in table.items() if present}


def operand_limits(config: CoreConfig) -> dict[int, int | None]:
    """The opcodes that this core knows, each with its largest operand if it has one."""
    replica = config.replicas - 1
    table: dict[int, tuple[bool, int | None]] = {
        Opcode.IDENTIFY: (True, None),
        Opcode.READ_STATUS: (True, None),
        Opcode.READ_RESULT: (True, replica),
        Opcode.READ_STATE: (True, replica),
        Opcode.READ_BEST: (config.noise, replica),
        Opcode.READ_FIELDS: (config.readback, replica),
        Opcode.READ_WEIGHTS: (config.readback, None),
        Opcode.READ_TRACE: (config.trace_depth > 0, config.trace_depth - 1),
        Opcode.READ_POTENTIALS: (config.continuous, None),
        Opcode.POTENTIALS: (config.continuous, None),
        Opcode.CIRCUIT: (config.continuous, None),
        Opcode.WEIGHTS: (True, None),
        Opcode.TRIANGLE: (config.mirrored, None),
        Opcode.BIASES: (True, None),
        Opcode.CUE: (True, replica),
        Opcode.KNOWN: (config.inputs, replica),
        Opcode.CLAMP: (config.inputs, replica),
        Opcode.RANDOM_CUE: (config.noise, replica),
        Opcode.RUN: (True, None),
        **{register: (True, None) for register in registers(config)},
        Register.LAST_NEURON: (True, config.neurons - 1),
    }
    return {opcode: limit for opcode, (present, limit) in table.items() if present}


def updates(config: CoreConfig) -> list[Update]:
    table = {
        Update.SEQUENTIAL: True,
        Update.RANDOM: config.random_order,
        Update.BLOCKS: config.parallel,
        Update.CONTINUOUS: config.continuous,
        **dict.fromkeys(LEARNING, config.learning),
    }
    return [update for update, present in table.items() if present]


@dataclass(frozen=True)
class Record:
    """A reply of named values. Each starts a new word, low word first, sign-extended."""

    bits: dict[str, int]
    signed: tuple[str, ...] = ("energy", "best_energy", "field")

    def span(self, name: str) -> int:
        return ceil_div(self.bits[name], WORD_BITS)

    @property
    def words(self) -> int:
        return sum(map(self.span, self.bits))

    def pack(self, **values: Any) -> list[Any]:
        """Words from whole numbers, or a column for each word from arrays of them."""
        return [
            values[name] >> WORD_BITS * index & 0xFFFFFFFF
            for name in self.bits
            for index in range(self.span(name))
        ]

    def unpack(self, words: Words) -> dict[str, Integers]:
        """Reads one record from each run of `self.words` words."""
        table = words.reshape(-1, self.words)
        values, column = {}, 0
        for name in self.bits:
            part = np.ascontiguousarray(table[:, column : column + self.span(name)], "<u4")
            kind = "i" if name in self.signed else "u"
            values[name] = part.view(f"<{kind}{4 * self.span(name)}")[:, 0].astype(np.int64)
            column += self.span(name)
        return values


def status_record(config: CoreConfig) -> Record:
    bits = {"error": 1, "cycles": Timing(config).cycle_bits}
    if config.trace_depth:
        bits["trace_length"] = config.trace_depth.bit_length()
    if config.learning:
        bits["learned"] = 1
    return Record(bits)


def result_record(config: CoreConfig) -> Record:
    """Energies are doubled, here and in the trace."""
    bits = {"status": 2, "sweeps": config.sweep_bits, "flips": config.flip_bits}
    energies = ["energy", "best_energy"] if config.noise else ["energy"]
    return Record(bits | dict.fromkeys(energies, config.energy_bits))


def trace_record(config: CoreConfig) -> Record:
    return Record({"neuron": index_bits(config.neurons), "energy": config.energy_bits})


def command(opcode: int, operand: int = 0) -> int:
    return opcode << OPERAND_BITS | operand


def set_register(register: Register, bits: int, value: int) -> list[int]:
    parts = reversed(range(ceil_div(bits, OPERAND_BITS)))
    return [command(register, value >> OPERAND_BITS * part & 0xFFFFFF) for part in parts]


def low_signed(words: Words, bits: int) -> NDArray[np.int32]:
    return (words << WORD_BITS - bits).view(np.int32) >> WORD_BITS - bits


def pack_weights(config: CoreConfig, weights: NDArray[Any], per_word: int) -> Words:
    """Two's complement, first weight lowest; a one-bit weight is 1 for +1 and 0 for -1."""
    bits, (rows, count) = config.weight_bits, weights.shape
    codes = np.zeros((rows, ceil_div(count, per_word) * per_word), np.uint16)
    codes[:, :count] = weights > 0 if bits == 1 else weights
    codes &= 2**bits - 1
    places = 1 << config.weight_stride * np.arange(per_word, dtype=np.uint32)
    return np.einsum("rwp,p->rw", codes.reshape(rows, -1, per_word), places)


def pack_triangle(config: CoreConfig, weights: NDArray[Any]) -> Words:
    """The squares of one host word a side, band by band, as far as the diagonal."""
    side = config.tile_lanes
    rows = np.pad(pack_weights(config, weights, side), ((0, -len(weights) % side), (0, 0)))
    bands, words = np.tril_indices(rows.shape[1])
    return rows.reshape(-1, side, rows.shape[1])[bands, :, words]


def unpack_weights(config: CoreConfig, words: Words, per_word: int) -> NDArray[np.int32]:
    """One row of weights for each row of words, padding included."""
    bits = config.weight_bits
    # Moving each weight to the top of the word lets an arithmetic shift extend its sign.
    lifts = WORD_BITS - bits - config.weight_stride * np.arange(per_word, dtype=np.uint32)
    weights = (words[:, :, None] << lifts).view(np.int32).reshape(len(words), -1)
    weights >>= WORD_BITS - bits
    return -2 * weights - 1 if bits == 1 else weights


def pack_bits(bits: ArrayLike) -> Words:
    """One row of words for each row of booleans, neuron 0 in bit 0."""
    packed = np.packbits(np.atleast_2d(bits), axis=1, bitorder="little")
    padded = np.zeros((len(packed), ceil_div(packed.shape[1], 4) * 4), np.uint8)
    padded[:, : packed.shape[1]] = packed
    return padded.view("<u4")


def unpack_bits(words: Words, count: int) -> NDArray[np.bool_]:
    octets = np.ascontiguousarray(words, "<u4").view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=count, bitorder="little").view(np.bool_)


IDENTITY_BITS = {
    **{name: high.bit_length() for name, (_, high) in RANGES.items()},
    **dict.fromkeys((*FEATURES, *CHOICES), 1),
}
IDENTITY_WORDS = 4


def identity(config: CoreConfig) -> list[int]:
    """The reply to IDENTIFY: the magic number and version, then every parameter."""
    values = {name: getattr(config, name) for name in IDENTITY_BITS}
    values |= {name: choices.index(values[name]) for name, choices in CHOICES.items()}
    record = Record({"head": WORD_BITS, "parameters": WORD_BITS * (IDENTITY_WORDS - 1)})
    return record.pack(head=MAGIC << 16 | VERSION, parameters=_pack_fields(values, IDENTITY_BITS))


def identified(words: Sequence[int] | Words) -> CoreConfig:
    magic, version = divmod(int(words[0]), 1 << 16)
    if magic != MAGIC:
        raise CheckFailed("the device is not a Hopfield core")
    if version != VERSION:
        raise CheckFailed(f"the core speaks protocol {version}, not {VERSION}: build it again")
    packed = int.from_bytes(np.array(words[1:], "<u4").tobytes(), "little")
    values: dict[str, Any] = _unpack_fields(packed, IDENTITY_BITS)
    values |= {name: bool(values[name]) for name in FEATURES}
    values |= {name: choices[values[name]] for name, choices in CHOICES.items()}
    return CoreConfig(**values)


def _pack_fields(values: dict[str, int], widths: dict[str, int]) -> int:
    packed = 0
    for name, bits in reversed(widths.items()):
        packed = packed << bits | int(values[name])
    return packed


def _unpack_fields(packed: int, widths: dict[str, int]) -> dict[str, int]:
    values = {}
    for name, bits in widths.items():
        packed, values[name] = divmod(packed, 1 << bits)
    return values

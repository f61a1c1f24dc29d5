"""What a core sends back, as records of named values."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from hopfield_fpga.core.config import (
    WORD_BITS,
    CoreConfig,
    ceil_div,
    index_bits,
)
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.protocol.packing import Integers, Words


class Status(IntEnum):
    LIMIT = 0
    STABLE = 1
    TWO_CYCLE = 2

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")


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

"""The reply to IDENTIFY, by which a core tells its host what it is."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hopfield_fpga.core.config import (
    CHOICES,
    FEATURES,
    WORD_BITS,
    CoreConfig,
)
from hopfield_fpga.protocol.packing import Words, pack_fields, unpack_fields
from hopfield_fpga.protocol.replies import Record
from hopfield_fpga.support.errors import CheckFailed

VERSION = 1
MAGIC = 0x4846  # "HF"
# The parameters and their widths, from bit 0 of the second word. Boards that are already flashed
# speak this layout, so a new parameter goes at the end.
IDENTITY_BITS = {
    "neurons": 12,
    "weight_bits": 5,
    "fractional_bits": 5,
    "bias_bits": 5,
    "lanes": 12,
    "replicas": 7,
    "window": 6,  # 0 stands for 64
    "sweep_bits": 5,
    "trace_depth": 17,
    "output_bits": 3,
    "parallel": 1,
    "random_order": 1,
    "noise": 1,
    "inputs": 1,
    "self_feedback": 1,
    "readback": 1,
    "learning": 1,
    "continuous": 1,
    "pipeline": 1,
    "weight_memory": 1,
    "field_memory": 1,
    "weight_load": 1,
    "annealer": 1,
    "two_flips": 1,
}
IDENTITY_WORDS = 4
WIDEST_WINDOW = 2 ** IDENTITY_BITS["window"]


def identity(config: CoreConfig) -> list[int]:
    """The reply to IDENTIFY: the magic number and version, then every parameter."""
    values = {name: getattr(config, name) for name in IDENTITY_BITS}
    values |= {name: choices.index(values[name]) for name, choices in CHOICES.items()}
    values["window"] %= WIDEST_WINDOW
    record = Record({"head": WORD_BITS, "parameters": WORD_BITS * (IDENTITY_WORDS - 1)})
    return record.pack(head=MAGIC << 16 | VERSION, parameters=pack_fields(values, IDENTITY_BITS))


def identified(words: Sequence[int] | Words) -> CoreConfig:
    magic, version = divmod(int(words[0]), 1 << 16)
    if magic != MAGIC:
        raise CheckFailed("the device is not a Hopfield core")
    if version != VERSION:
        raise CheckFailed(f"the core speaks protocol {version}, not {VERSION}: build it again")
    packed = int.from_bytes(np.array(words[1:], "<u4").tobytes(), "little")
    values: dict[str, Any] = unpack_fields(packed, IDENTITY_BITS)
    values |= {name: bool(values[name]) for name in FEATURES}
    values |= {name: choices[values[name]] for name, choices in CHOICES.items()}
    values["window"] = values["window"] or WIDEST_WINDOW
    return CoreConfig(**values)

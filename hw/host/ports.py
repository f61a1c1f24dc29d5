"""The signatures in which the host's commands, settings and data reach the other blocks."""

from enum import Enum
from typing import cast

from amaranth.hdl import Shape, ShapeLike, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import Out

from hopfield_fpga import protocol
from hopfield_fpga.core.config import WORD_BITS, CoreConfig, ceil_div, index_bits
from hopfield_fpga.hw.lib.one_hot import OneHot
from hopfield_fpga.protocol import MODE_BITS, OPERAND_BITS, Record, Register

# These change during a run, so the block that changes one also holds it.
SELF_UPDATING = (Register.SEED, Register.TEMPERATURE, Register.SPREAD, Register.INERTIA)
REGISTER_NAMES = {register: register.name.lower() for register in Register}


def opcode_limits(config: CoreConfig) -> dict[Enum, int | None]:
    return cast(dict[Enum, int | None], protocol.operand_limits(config))


def decoded_signature(config: CoreConfig) -> wiring.Signature:
    """The command in progress."""
    opcodes = OneHot(opcode_limits(config))
    return wiring.Signature(
        {
            "starts": Out(opcodes),  # for one cycle
            "holds": Out(opcodes),  # until the command ends
            "operand": Out(OPERAND_BITS),
        }
    )


def settings_signature(config: CoreConfig, *names: str) -> wiring.Signature:
    """The settings that a block names, or all of them. None changes while a block is busy.

    Each register is a setting, under its name in lower case. If the core lacks that register,
    the signature leaves it out.
    """
    shapes: dict[str, ShapeLike] = {
        "mode": data.StructLayout(MODE_BITS),  # of the run in progress
        "update": OneHot(protocol.updates(config)),  # the mode's rule, decoded
        "replica": range(config.replicas),  # the one that a command names, or a run's last
        "last_window": range(config.window_count),
        "last_beat": range(config.beats),
    }
    for register, setting in protocol.registers(config).items():
        if register not in SELF_UPDATING:
            shapes[REGISTER_NAMES[register]] = setting.bits
    absent = set(REGISTER_NAMES.values()) - set(shapes)
    wanted = [name for name in names or shapes if name not in absent]
    return wiring.Signature({name: Out(shapes[name]) for name in wanted})


def weight_write_signature(config: CoreConfig, lanes: int) -> wiring.Signature:
    """`lanes` weights of one row, from host word `word` of that row on."""
    return wiring.Signature(
        {
            "enable": Out(1),
            "row": Out(range(config.neurons)),
            "word": Out(range(ceil_div(config.neurons, config.tile_lanes))),
            "data": Out(lanes * config.weight_bits),
        }
    )


def neuron_write_signature(config: CoreConfig) -> wiring.Signature:
    """A host word for one neuron, such as its bias."""
    return wiring.Signature(
        {"enable": Out(1), "neuron": Out(range(config.neurons)), "data": Out(WORD_BITS)}
    )


def vector_steps(config: CoreConfig) -> int:
    """A bit vector moves a window at a time, or a word at a time if a window is wider."""
    return config.window_count * config.window // config.vector_lanes


def last_step(config: CoreConfig, settings: wiring.PureInterface) -> Value:
    if config.window == config.vector_lanes:
        return settings.last_window
    return settings.last_neuron[index_bits(config.vector_lanes) :]


def vector_write_signature(config: CoreConfig) -> wiring.Signature:
    """One step of a bit vector. The address is the step's index, under the replica's."""
    address_bits = index_bits(vector_steps(config)) + index_bits(config.replicas)
    return wiring.Signature(
        {"enable": Out(1), "address": Out(address_bits), "data": Out(config.vector_lanes)}
    )


def record_signature(record: Record) -> wiring.Signature:
    """The values of a record in a reply."""
    return wiring.Signature(
        {name: Out(Shape(bits, name in record.signed)) for name, bits in record.bits.items()}
    )

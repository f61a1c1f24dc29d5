"""The registers that change as the core runs. Compiled code finds them in the machine."""

from collections.abc import Iterator
from contextlib import contextmanager

from hopfield_fpga.core.noise_table import GENERATOR_BITS
from hopfield_fpga.golden_model.machine import Machine
from hopfield_fpga.protocol import Register


@contextmanager
def running_registers(machine: Machine, registers: dict[Register, int]) -> Iterator[None]:
    scalars = machine.scalars[0]
    scalars["twin"], scalars["generator"] = divmod(registers[Register.SEED], 2**GENERATOR_BITS)
    scalars["temperature"] = registers[Register.TEMPERATURE]
    scalars["inertia"] = registers[Register.INERTIA]
    yield
    registers[Register.SEED] = int(scalars["twin"]) << GENERATOR_BITS | int(scalars["generator"])
    registers[Register.TEMPERATURE] = int(scalars["temperature"])
    registers[Register.INERTIA] = int(scalars["inertia"])

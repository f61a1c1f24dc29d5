"""Takes command words, refuses illegal ones, holds the registers and starts the other blocks."""

from typing import Any

from amaranth import Cat, Const, Elaboratable, Module, Signal
from amaranth.lib import data

from hopfield_fpga import protocol
from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.hw.lib.logic import any_of, named, split
from hopfield_fpga.protocol import MODE_BITS, OPERAND_BITS, Opcode, Register, Update

# Written by the blocks that change them.
SELF_UPDATING = (Register.SEED, Register.TEMPERATURE, Register.SPREAD)


class Decoder(Elaboratable):
    """A command takes four cycles, plus those of the block that it starts.

    `starts(opcode)` is high for one cycle. `holds(opcode)`, `operand` and `mode` stay until the
    command ends.
    """

    def __init__(self, config: CoreConfig, command: Any, neurons: int) -> None:
        self._config, self._command = config, command
        self._limits = protocol.operand_limits(config)
        self._held = {opcode: Signal(name=f"holds_{opcode:02x}") for opcode in self._limits}
        self._starts = {opcode: Signal(name=f"starts_{opcode:02x}") for opcode in self._limits}
        settings = protocol.registers(config, neurons)
        self.registers = {
            register: Signal(setting.bits, init=setting.reset, name=register.name.lower())
            for register, setting in settings.items()
        }
        self.operand = Signal(OPERAND_BITS, reset_less=True)
        self.mode = data.View(data.StructLayout(MODE_BITS), self.operand[: sum(MODE_BITS.values())])
        self.replica = self.operand[: index_bits(config.replicas)]  # or a run's last replica
        self.last_neuron = self.registers[Register.LAST_NEURON]
        self.last_window = self.last_neuron[index_bits(config.window) :]
        self.last_beat = Signal(range(config.beats), reset_less=True)
        self._updates = {u: Signal(name=u.name.lower()) for u in protocol.updates(config)}
        self.fetching = Signal()
        self.error = Signal()
        self.blocks_busy = Signal()

    def starts(self, *opcodes: int) -> Any:
        return any_of(self._starts[opcode] for opcode in opcodes if opcode in self._starts)

    def holds(self, *opcodes: int) -> Any:
        return any_of(self._held[opcode] for opcode in opcodes if opcode in self._held)

    def runs(self, *updates: Update) -> Any:
        return any_of(self._updates[update] for update in updates if update in self._updates)

    def written(self, register: Register) -> Any:
        """The register's next value, when its command starts."""
        return Cat(self.operand, self.registers[register])[: len(self.registers[register])]

    def ramp(self, m: Module, register: Register, step: Register, falling: Any) -> Any:
        """Drives a register that falls by `step` but never below zero, and gives its whole part."""
        value = self.registers[register]
        lower = named(m, value - self.registers[step], "lower")
        with m.If(self.starts(register)):
            m.d.sync += value.eq(self.written(register))
        with m.Elif(falling & ~lower[-1]):
            m.d.sync += value.eq(lower)
        return value[self._config.sweep_bits :]

    def elaborate(self, platform: Any) -> Module:
        m, config = Module(), self._config
        opcode = Signal(8, reset_less=True)
        legal = {code: named(m, self._legal(opcode, code), "legal") for code in self._limits}
        m.d.sync += [start.eq(0) for start in self._starts.values()]
        with m.FSM():
            with m.State("fetch"):
                m.d.comb += self.fetching.eq(1)
                m.d.sync += Cat(self.operand, opcode).eq(self._command.payload)
                with m.If(self._command.valid):
                    m.next = "check"
            with m.State("check"):
                for code, matches in legal.items():
                    m.d.sync += [self._starts[code].eq(matches), self._held[code].eq(matches)]
                m.d.sync += [on.eq(self.mode.update == u) for u, on in self._updates.items()]
                m.next = "start"
            with m.State("start"):
                with m.If(~self.starts(*self._limits)):
                    m.d.sync += self.error.eq(1)
                m.next = "wait"
            with m.State("wait"), m.If(~self.blocks_busy):
                with m.If(self.holds(Opcode.READ_STATUS)):
                    m.d.sync += self.error.eq(0)
                m.next = "fetch"

        for register, value in self.registers.items():
            if register not in SELF_UPDATING:
                with m.If(self.starts(register)):
                    m.d.sync += value.eq(self.written(register))
        if config.folded and not config.shifts_sums:
            groups = config.lanes // config.window
            m.d.sync += self.last_beat.eq(split(self.last_window, groups)[0])
        else:
            m.d.comb += self.last_beat.eq(config.beats - 1)
        return m

    def _legal(self, opcode: Any, code: int) -> Any:
        if code == Opcode.RUN:
            known = self.mode.update.matches(*map(int, self._updates))
            return (
                (opcode == code)
                & known
                & _at_most(self.mode.last_replica, self._config.replicas - 1)
            )
        limit = self._limits[code]
        return opcode == code if limit is None else (opcode == code) & _at_most(self.operand, limit)


def _at_most(value: Any, limit: int) -> Any:
    """Tests the high bits for zero, which is quicker and smaller than a long comparison."""
    bits = limit.bit_length()
    high_clear = value[bits:] == 0 if bits < len(value) else Const(1)
    return high_clear if limit == 2**bits - 1 else high_clear & (value[:bits] <= limit)

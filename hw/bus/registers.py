"""The registers behind either bus, and the interrupt."""

from amaranth import Cat, Module, ResetSignal, Signal
from amaranth.build import Platform
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import WORD_BITS
from hopfield_fpga.hw.bus.register_map import ADDRESS_BITS, READABLE, WRITABLE, Address, Flag
from hopfield_fpga.hw.lib.logic import gated, named
from hopfield_fpga.protocol import MAGIC, VERSION

BYTES = WORD_BITS // 8
CORE_SIDE = wiring.Signature(
    {
        "rst": Out(1),
        "command": Out(stream.Signature(WORD_BITS)),
        "reply": In(stream.Signature(WORD_BITS)),
        "busy": In(1),
        "running": In(1),
    }
)
# From the bus's side. An access is held until `done`, which lasts a cycle.
# `refused` and `result` stay until the next access ends.
ACCESS = wiring.Signature(
    {
        "valid": Out(1),
        "write": Out(1),
        "address": Out(ADDRESS_BITS),
        "data": Out(WORD_BITS),
        "strobes": Out(BYTES),
        "done": In(1),
        "refused": In(1),
        "result": In(WORD_BITS),
    }
)


class Registers(wiring.Component):
    """The registers of `register_map`, which either bus reaches through `access`.

    An access to COMMAND or REPLY waits only for what the core will finish by itself, and soon.
    One that would wait for a run or for another access is refused, so the bus cannot lock up.

    Members:
        access: one read or write at a time.
        irq: high while a flag is set in both STATUS and IRQ_ENABLE.
        core: the core's reset, streams and status.

    Latency: `done` follows `valid` by a cycle, unless the access waits for the core.
    Throughput: an access in two cycles.
    """

    def __init__(self) -> None:
        super().__init__({"access": In(ACCESS), "irq": Out(1), "core": Out(CORE_SIDE)})

    def elaborate(self, platform: Platform | None) -> Module:
        m, access, core = Module(), self.access, self.core
        active = named(m, access.valid & ~access.done, "active")
        reading = named(m, active & ~access.write, "reading")
        writing = named(m, active & access.write & access.strobes.all(), "writing")
        word = access.address[2:]
        reads = {at: named(m, reading & (word == at // BYTES), "reads") for at in READABLE}
        writes = {at: named(m, writing & (word == at // BYTES), "writes") for at in WRITABLE}

        resetting, was_running, done, fault = Signal(), Signal(), Signal(), Signal()
        flags = {
            Flag.READY: core.command.ready,
            Flag.REPLY: core.reply.valid,
            Flag.BUSY: core.busy,
            Flag.RUNNING: core.running,
            Flag.DONE: done,
            Flag.FAULT: fault,
        }
        status, irq_enable = Cat(flags[flag] for flag in Flag), Signal(len(Flag))
        values = {
            Address.ID: MAGIC << 16 | VERSION,
            Address.STATUS: status,
            Address.IRQ_ENABLE: irq_enable,
            Address.REPLY: core.reply.payload,
        }

        sending, receiving = writes[Address.COMMAND], reads[Address.REPLY]
        blocked = named(m, sending & ~core.command.ready | receiving & ~core.reply.valid, "blocked")
        working = ~(core.running | core.command.ready | core.reply.valid)
        ends = named(m, active & ~(blocked & working), "ends")
        refused = named(m, blocked | ~Cat(*reads.values(), *writes.values()).any(), "refusing")
        m.d.comb += [
            core.rst.eq(ResetSignal() | resetting),
            core.command.valid.eq(sending & ~blocked),
            core.command.payload.eq(access.data),
            core.reply.ready.eq(receiving),
        ]
        m.d.sync += [
            access.done.eq(ends),
            resetting.eq(writes[Address.RESET] & access.data[0]),
            was_running.eq(gated(~resetting, core.running)),
            self.irq.eq((status & irq_enable).any()),
        ]
        with m.If(ends):
            m.d.sync += [access.refused.eq(refused), access.result.eq(0)]
            for address, selected in reads.items():
                with m.If(selected & ~blocked):
                    m.d.sync += access.result.eq(values[address])
        with m.If(writes[Address.IRQ_ENABLE]):
            m.d.sync += irq_enable.eq(access.data)

        events = {Flag.DONE: was_running & ~core.running, Flag.FAULT: ends & refused}
        for flag, event in events.items():
            with m.If(resetting):
                m.d.sync += flags[flag].eq(0)
            with m.Elif(event):
                m.d.sync += flags[flag].eq(1)
            with m.Elif(writes[Address.STATUS] & access.data[flag.bit_length() - 1]):
                m.d.sync += flags[flag].eq(0)
        return m

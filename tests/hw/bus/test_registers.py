"""The registers, with the bench in the core's place. tests/formal proves the two buses' rules."""

from link.benches import pulse, simulate, sink

from hopfield_fpga.hw.bus.register_map import Address, Flag
from hopfield_fpga.hw.bus.registers import Registers

REFUSED = None


async def access(ctx, registers, address, data=None, strobes=0b1111):
    """Reads, or writes `data`. Gives the result, which is zero for a write."""
    port = registers.access
    ctx.set(port.address, address)
    ctx.set(port.write, data is not None)
    ctx.set(port.data, data or 0)
    ctx.set(port.strobes, strobes)
    ctx.set(port.valid, 1)
    refused, result = await ctx.tick().sample(port.refused, port.result).until(port.done)
    ctx.set(port.valid, 0)
    return REFUSED if refused else result


def test_words_pass_once_and_a_partial_write_is_refused():
    registers, commands = Registers(), []

    async def bench(ctx):
        assert await access(ctx, registers, Address.COMMAND, 7) == 0
        assert await access(ctx, registers, Address.COMMAND, 8, strobes=0b0011) is REFUSED
        ctx.set(registers.core.reply.payload, 9)
        ctx.set(registers.core.reply.valid, 1)
        assert await access(ctx, registers, Address.REPLY) == 9

    simulate(registers, bench, sink(registers.core.command, commands))
    assert commands == [7]


def test_an_access_waits_for_a_busy_core_but_not_for_a_run():
    registers = Registers()

    async def core(ctx):
        await ctx.tick().repeat(20)
        await pulse(ctx, registers.core.command.ready)
        ctx.set(registers.core.running, 1)

    async def bench(ctx):
        assert await access(ctx, registers, Address.COMMAND, 1) == 0
        assert await access(ctx, registers, Address.COMMAND, 2) is REFUSED
        assert await access(ctx, registers, Address.STATUS) == Flag.RUNNING | Flag.FAULT

    simulate(registers, bench, core)


def test_the_end_of_a_run_interrupts_until_it_is_cleared():
    registers = Registers()

    async def bench(ctx):
        await access(ctx, registers, Address.IRQ_ENABLE, Flag.DONE)
        assert not ctx.get(registers.irq)
        await pulse(ctx, registers.core.running)
        await ctx.tick().repeat(10)
        assert ctx.get(registers.irq)
        await access(ctx, registers, Address.STATUS, Flag.DONE)
        assert not ctx.get(registers.irq)

    simulate(registers, bench)

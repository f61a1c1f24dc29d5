"""Running a block of the link or the bus in Amaranth's simulator."""

from amaranth.sim import Simulator


def simulate(block, bench, *helpers, cycles=100_000):
    """Runs until `bench` returns, with `helpers` beside it. A bench that hangs is a failure."""

    async def watchdog(ctx):
        await ctx.delay(cycles * 1e-6)
        raise AssertionError(f"the bench had not finished after {cycles} cycles")

    simulator = Simulator(block)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    for helper in (*helpers, watchdog):
        simulator.add_testbench(helper, background=True)
    simulator.run()


async def pulse(ctx, signal):
    ctx.set(signal, 1)
    await ctx.tick()
    ctx.set(signal, 0)


async def put(ctx, stream, values):
    ctx.set(stream.valid, 1)
    for value in values:
        ctx.set(stream.payload, value)
        await ctx.tick().until(stream.ready)
    ctx.set(stream.valid, 0)


def sink(stream, taken, rng=None):
    """A helper that appends to `taken`. With `rng` it stalls, and what is offered must not move."""

    async def take(ctx):
        offered = None
        while True:
            ready = rng is None or rng.random() < 0.3
            ctx.set(stream.ready, int(ready))
            *_, valid, payload = await ctx.tick().sample(stream.valid, stream.payload)
            assert offered is None or (valid and payload == offered)
            offered = payload if valid and not ready else None
            if valid and ready:
                taken.append(payload)

    return take

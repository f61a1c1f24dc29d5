from link.benches import pulse, simulate

from hopfield_fpga.hw.link.responder import Responder
from hopfield_fpga.link.frames import Flag


def test_a_conversation():
    responder = Responder()

    async def events(ctx):
        """What the responder does in the next few cycles, with a framer that sends at once."""
        seen = []
        for _ in range(10):
            seen += [n for n in ("play", "clear", "restart") if ctx.get(getattr(responder, n))]
            if ctx.get(responder.send):
                control = ctx.get(responder.answer.as_value())
                seen.append((control % 8, Flag(control & ~7), ctx.get(responder.carrying)))
            ctx.set(responder.sending, ctx.get(responder.send))
            await ctx.tick()
            ctx.set(responder.intact, 0)
        return seen

    async def frame(ctx, sequence, flags=Flag.NONE):
        ctx.set(responder.control.as_value(), flags | sequence)
        await ctx.tick()
        ctx.set(responder.intact, 1)
        return await events(ctx)

    async def bench(ctx):
        assert await frame(ctx, 1) == []  # silent until a reset
        assert await frame(ctx, 2, Flag.RESET) == ["play", "restart", (2, Flag.RESET, 0)]
        assert await frame(ctx, 3) == ["play", (3, Flag.NONE, 0)]
        assert await frame(ctx, 3) == [(3, Flag.NONE, 0)]  # a repeat is only answered

        ctx.set(responder.replying, 1)
        assert await frame(ctx, 4, Flag.LAST) == ["play"]
        assert await frame(ctx, 4, Flag.LAST) == [(4, Flag.BUSY, 0)]
        await pulse(ctx, responder.replies_full)
        assert await events(ctx) == [(4, Flag.FULL, 1)]
        assert await frame(ctx, 5, Flag.LAST) == ["clear"]
        assert not ctx.get(responder.idle)
        ctx.set(responder.replying, 0)
        assert await events(ctx) == [(5, Flag.NONE, 1)]
        assert ctx.get(responder.idle)

    simulate(responder, bench)

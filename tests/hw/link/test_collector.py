from link.benches import pulse, put, simulate

from hopfield_fpga.hw.link.collector import Collector
from hopfield_fpga.link.frames import Buffers


def test_it_keeps_words_until_cleared_and_never_overwrites_the_greeting():
    collector = Collector(Buffers(16), greeting=int.from_bytes(b"helo", "little"))

    async def add(ctx, *words):
        await put(ctx, collector.reply, [int.from_bytes(word, "little") for word in words])

    async def read(ctx, count):
        data = bytearray()
        for position in range(count):
            ctx.set(collector.read.position, position)
            await ctx.tick()
            data.append(ctx.get(collector.read.byte))
        return data

    async def bench(ctx):
        await add(ctx, b"abcd", b"efgh", b"ijkl")
        await pulse(ctx, collector.reply.valid)  # a word for which there is no room
        assert (ctx.get(collector.full), ctx.get(collector.reply.ready)) == (1, 0)
        assert await read(ctx, 4 * ctx.get(collector.words)) == b"abcdefghijkl"
        await pulse(ctx, collector.clear)
        await add(ctx, b"mnop")
        assert await read(ctx, 4 * ctx.get(collector.words)) == b"mnop"
        ctx.set(collector.greet, 1)
        assert await read(ctx, 4) == b"helo"

    simulate(collector, bench)

"""The Rice code: the encoder against the manual, and the gateware against the encoder."""

import numpy as np
from amaranth.sim import Simulator
from hypothesis import given, settings
from hypothesis import strategies as st

from hopfield_fpga import CoreConfig, protocol
from hopfield_fpga.hw.link.feeder import Feeder
from hopfield_fpga.link import rice
from hopfield_fpga.link.frames import Buffers, Code, Flag, payloads, wire_bytes


def stretches(longest):
    """Words in runs, each with its own share of non-zero pairs and its own values for them."""
    values = st.sets(st.integers(1, 3), min_size=1).map(sorted)
    run = st.tuples(st.integers(1, longest), st.sampled_from([0, 0.003, 0.06, 0.15, 1]), values)

    def words(runs):
        rng = np.random.default_rng(0)
        pairs = [rng.choice(v, (n, 16)) * (rng.random((n, 16)) < p) for n, p, v in runs]
        return (np.concatenate(pairs) << np.arange(0, 32, 2)).sum(axis=1).astype(np.uint32)

    return st.lists(run, min_size=1, max_size=4).map(words)


def decode(code):
    """A bit at a time, as the manual gives it."""
    octets, words = iter(code), []
    for shape in octets:
        order, size, pairs = shape & 7, 16 * (next(octets) + 1), []
        bits = (octet >> n & 1 for octet in octets for n in range(8))
        while len(pairs) < size:
            if not next(bits):
                pairs += [0] * 2**order
                continue
            pairs += [0] * sum(next(bits) << n for n in range(order))
            low, high = [next(bits) if shape >> n & 1 else shape >> n + 1 & 1 for n in (3, 5)]
            pairs.append(low + 2 * high)
        words += [sum(pairs[at + n] << 2 * n for n in range(16)) for at in range(0, size, 16)]
    return words


def test_the_manuals_block():
    assert rice.encode(np.uint32([0, 0x00000C30])).hex(" ") == "53 01 54 01"


@given(stretches(600))
def test_the_code_carries_the_words(words):
    assert decode(rice.encode(words)) == words.tolist()


def test_a_sparse_graph_takes_little_more_than_its_entropy():
    config = CoreConfig.preset("ulx3s-85f")
    weights = -(np.random.default_rng(0).random((800, 800)) < 0.06).astype(np.int8)
    words = protocol.pack_weights(config, weights, config.tile_lanes).ravel()
    entropy = -weights.size * (0.06 * np.log2(0.06) + 0.94 * np.log2(0.94)) / 8
    assert entropy < wire_bytes(config, words, 0) < 1.05 * entropy


@settings(max_examples=25)
@given(stretches(40) | stretches(300).map(lambda words: words & 0x00C00003), st.booleans())
def test_the_gateware_gives_back_the_words(words, stalls):
    buffers = Buffers(32, Code.RICE)  # so small that blocks span frames, and codes change often
    feeder, taken, rng = Feeder(buffers), [], np.random.default_rng(0)

    async def host(ctx):
        for flags, payload in payloads(buffers, words):
            ctx.set(feeder.store, 1)
            for position, byte in enumerate(payload):
                ctx.set(feeder.position, position)
                ctx.set(feeder.byte, byte)
                await ctx.tick()
            ctx.set(feeder.store, 0)
            ctx.set(feeder.length, len(payload))
            ctx.set(feeder.sparse, Flag.SPARSE in flags)
            ctx.set(feeder.start, 1)
            await ctx.tick()
            ctx.set(feeder.start, 0)
            cycles, before = 0, len(taken)
            while ctx.get(feeder.busy):
                ready = not stalls or rng.random() < 0.5
                ctx.set(feeder.command.ready, int(ready))
                if ready and ctx.get(feeder.command.valid):
                    taken.append(ctx.get(feeder.command.payload))
                await ctx.tick()
                cycles += ready
                assert cycles < 16 * len(payload) + 2 * (len(taken) - before) + 8 or stalls

    simulator = Simulator(feeder)
    simulator.add_clock(1e-8)
    simulator.add_testbench(host)
    simulator.run()
    assert taken == words.tolist()

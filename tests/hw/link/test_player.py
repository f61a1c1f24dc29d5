from dataclasses import replace

import numpy as np
from link.benches import simulate

from hopfield_fpga import CoreConfig, Network
from hopfield_fpga.boards.design import Design, noisy_cues
from hopfield_fpga.memory.store import Memory


def test_the_leds_tell_a_stored_pattern_from_one_that_is_not():
    stored = np.array([1, -1, -1, 1, 1, 1, -1, 1, -1, -1], np.int8)
    patterns = np.stack([stored, np.roll(stored, 1), -stored])
    memory = replace(Memory.of(Network(np.outer(stored, stored) - np.eye(10))), patterns=patterns)
    assert (noisy_cues(patterns) != patterns).sum(axis=1).tolist() == [1, 1, 1]
    config = CoreConfig.preset("icestick", neurons=12, lanes=4)
    system = Design.of("icebreaker", config, memory, standalone=True).system(pause_seconds=1e-6)
    shown = [0]

    async def bench(ctx):
        ctx.set(system.locked, 1)
        for _ in range(5000):
            *_, leds = await ctx.tick().sample(system.leds)
            shown.extend([leds] * (leds != shown[-1]))
            if len(shown) == 5:
                break

    simulate(system, bench)
    assert [divmod(leds, 2) for leds in shown[1:]] == [(0, 1), (1, 0), (2, 1), (0, 1)]

"""Gives the Verilated core and the model the same random jobs, and compares every reply word.

python benchmarks/soak.py [PRESET...] [--cycles N] [--seed S]

The bench compares every cycle, but at Python's pace. This runs at the simulator's own. The replies
hold each run's states, energies, flips and cycles, so one wrong flip shows in them.
"""

import argparse
from itertools import chain

import numpy as np

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.golden_model.core import Core
from hopfield_fpga.protocol import OPERAND_BITS, Opcode
from hopfield_fpga.sim.rtl import RtlTransport
from hopfield_fpga.sim.stimulus import Stimulus

PRESETS = ("default", "icebreaker", "ulx3s-12f", "icebreaker-learning", "icebreaker-continuous")
CORES = {name: CoreConfig.preset(name) for name in PRESETS}
CORES["annealer"] = CoreConfig(
    150, 2, replicas=16, window=64, annealer=True, two_flips=True, weight_load="triangle"
)


def soak(config: CoreConfig, cycles: int, seed: int) -> tuple[int, int, int]:
    """The runs, the cycles that they took, and the words compared."""
    model, rtl = Core(config), RtlTransport(config)
    stimulus, runs, done, words = Stimulus(model, seed), 0, 0, 0
    while done < cycles:
        for scene in chain(stimulus.encore(), stimulus.marathon(sweeps=200)):
            if scene.reset_after is not None:  # which only the bench can time
                model.reset()
                rtl.reset()
                continue
            expected = model.answer(scene.words)
            if not np.array_equal(rtl.exchange(scene.words, len(expected)), expected):
                raise SystemExit(f"{config}: the replies differ after {done:,} cycles")
            words += len(expected)
            if scene.words[0] >> OPERAND_BITS == Opcode.RUN:
                runs, done = runs + 1, done + model.cycles
    return runs, done, words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=list(CORES), help="or annealer")
    parser.add_argument("--cycles", type=int, default=100_000_000, help="in all")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name in args.presets:
        config = CORES.get(name) or CoreConfig.preset(name)
        counts = soak(config, args.cycles // len(args.presets), args.seed)
        print("{}: {:,} runs, {:,} cycles, {:,} reply words, all equal".format(name, *counts))


if __name__ == "__main__":
    main()

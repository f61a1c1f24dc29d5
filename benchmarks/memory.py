"""Remakes the tables and pictures of docs/memory.md, on the golden model.

OPENBLAS_NUM_THREADS=1 python benchmarks/memory.py [--data FOLDER] [--pictures docs/images]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.host.device import Device
from hopfield_fpga.memory import charts, pictures
from hopfield_fpga.memory.capacity import capacity_curves
from hopfield_fpga.memory.font import letters
from hopfield_fpga.memory.patterns import Patterns, as_patterns
from hopfield_fpga.memory.reading import read_patterns
from hopfield_fpga.memory.recalling import recall
from hopfield_fpga.memory.store import Memory
from hopfield_fpga.memory.training import RULES, train, train_on_chip
from hopfield_fpga.support.outputs import overwriting

NOISE = 0.1
SETS = 5
LEARNER = CoreConfig.preset("ulx3s-25f-learning")
random = np.random.default_rng(2027)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def random_patterns(count: int, neurons: int) -> Patterns:
    return as_patterns(random.choice([-1, 1], (count, neurons)))


def exact_recall(learn: Callable[[Patterns], Memory], stored: Patterns, cues: int = 1000) -> float:
    targets = stored[[cue % len(stored) for cue in range(cues)]]
    states = recall(learn(stored), targets.noisy(NOISE, random)).results.states
    return float((states == targets.spins).all(axis=1).mean())


def random_recall() -> None:
    heading("Weights", "Patterns", "Exact recall, mean", "Worst set")
    learners = {
        "4 bits": (0.45, partial(train, weight_bits=4)),
        "2 bits": (0.30, partial(train, weight_bits=2)),
        "1 bit": (0.19, partial(train, weight_bits=1)),
        "8 bits, learned on chip": (0.35, partial(train_on_chip, Device(LEARNER))),
    }
    for name, (load, learn) in learners.items():
        count = int(np.ceil(load * 256))
        shares = [exact_recall(learn, random_patterns(count, 256)) for _ in range(SETS)]
        row(name, f"{count} ({load:.2f} N)", f"{np.mean(shares):.1%}", f"{min(shares):.1%}")


def real_recall(data: Path | None) -> None:
    sets = {"our 26 letters, 8 x 8": letters()}
    if data:
        digits = read_patterns(data / "patterns/semeion/semeion.data")
        sets["26 letters, 10 x 10"] = read_patterns(data / "patterns/alphabet.txt", ink=".")
        sets["the first 50 Semeion digits"] = digits[:50]
        sets["50 random Semeion digits"] = digits[random.permutation(len(digits))[:50].tolist()]
    heading("Patterns", *RULES)
    for name, stored in sets.items():
        shares = (exact_recall(partial(train, rule=r, weight_bits=4), stored) for r in RULES)
        row(name, *(f"{share:.1%}" for share in shares))


def hebb_collapse() -> None:
    loads = (0.10, 0.12, 0.13, 0.14, 0.15, 0.16, 0.18, 0.20)
    points = capacity_curves(1024, ["hebb"], [9], loads, noise=0, basins=False)
    heading("Patterns / N", *(f"{load:.2f}" for load in loads))
    row("Overlap", *(f"{point.overlap:.2f}" for point in points))


def speed() -> None:
    heading("Job", "Measured")
    for count, neurons in ((115, 256), (300, 1024), (600, 2048)):
        stored, start = random_patterns(count, neurons), time.process_time()
        train(stored)
        row(f"Train {count} patterns, N = {neurons:,}", f"{time.process_time() - start:.1f} s")

    device = Device(LEARNER)
    device.erase(256)
    cycles = []
    for pattern in random_patterns(20, 256).spins:
        before = device.cost
        device.learn(pattern, margin=1000)
        cycles.append((device.cost - before).cycles)
    row("One presentation on chip, N = 256", f"at most {max(cycles) / 256:.1f} N cycles")
    device = Device(LEARNER)
    train_on_chip(device, random_patterns(90, 256))
    row("Learn 90 patterns on chip, N = 256", device.cost)


def draw(folder: Path) -> None:
    memory = train(word := letters("HOPFIELD"))
    done = recall(memory, word.noisy(0.15), trace=True)
    pictures.plot_recall(done, folder / "memory-recall.png")
    pictures.plot_trace(done, folder / "memory-trace.png")
    pictures.animate(done, folder / "memory-recall.gif")
    charts.plot_weights(memory.network, folder / "memory-weights.png")
    charts.plot_landscape(train([1, 1, 1, -1], "hebb").network, folder / "memory-landscape.png")
    points = capacity_curves(256) + capacity_curves(256, ["margin"], [2, 1])
    charts.plot_capacity(points, folder / "memory-capacity.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="holds patterns/alphabet.txt and semeion/")
    parser.add_argument("--pictures", type=Path, help="draw the pictures into this folder")
    args = parser.parse_args()
    random_recall()
    real_recall(args.data)
    hebb_collapse()
    speed()
    if args.pictures:
        with overwriting():  # the pictures of the docs
            draw(args.pictures)

"""Remakes the tables and pictures of docs/continuous.md, on the golden model.

OPENBLAS_NUM_THREADS=1 python benchmarks/continuous.py [--only TABLE...] [--pictures docs/images]
"""

import argparse
from itertools import permutations, product
from pathlib import Path

import numpy as np
from scipy.integrate import solve_ivp
from tabulate import tabulate

from hopfield_fpga.boltzmann.exact import all_states
from hopfield_fpga.continuous.plots import plot_trajectories
from hopfield_fpga.continuous.relaxing import continuous_core, relax
from hopfield_fpga.continuous.trajectory import Trajectory
from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.network import Floats, Network
from hopfield_fpga.host.device import Device
from hopfield_fpga.host.results import Cost
from hopfield_fpga.memory.font import letters
from hopfield_fpga.memory.patterns import Patterns, as_patterns
from hopfield_fpga.memory.pictures import plot_recall
from hopfield_fpga.memory.recalling import recall
from hopfield_fpga.memory.training import train
from hopfield_fpga.optimise.solver import solve
from hopfield_fpga.support.figures import save_figure
from hopfield_fpga.support.outputs import overwriting

PRESET = CoreConfig.preset("ulx3s-25f-continuous")


def show(rows: list[list[str]], *headings: str) -> None:
    print(tabulate(rows, headings, "github", disable_numparse=True), end="\n\n", flush=True)


def times(cost: Cost, jobs: int) -> list[str]:
    return [f"{1e3 * seconds / jobs:.2g} ms" for seconds in (cost.core_seconds, cost.link_seconds)]


def random_run(seed: int, gain: float, output_bits: int) -> Trajectory:
    random = np.random.default_rng(seed)
    upper = np.triu(random.integers(-7, 8, (8, 8)), 1) / 16
    network = Network(upper + upper.T, random.integers(-7, 8, 8) / 16)
    device = Device(CoreConfig(**continuous_core(8, weight_bits=8, output_bits=output_bits)))
    resistance, capacitance = random.uniform(0.7, 1.4, (2, 8))
    circuit = {"resistance": resistance, "capacitance": capacitance, "gain": gain}
    steps = {"step": 1 / 256, "max_steps": 6 * 256, "record": 1}
    flow = relax(network, None, device, potentials=random.uniform(-1, 1, 8), **circuit, **steps)
    return flow.trajectories[0]


def exact_solution(path: Trajectory) -> Floats:
    network, circuit = path.network, path.circuit

    def slope(_: float, u: Floats) -> Floats:
        fields = network.weights @ np.tanh(u / circuit.first_u0) + network.biases
        return (fields - u / circuit.resistance) / circuit.capacitance

    span = path.times[[0, -1]]
    return solve_ivp(slope, span, path.potentials[0], t_eval=path.times, rtol=1e-9, atol=1e-9).y.T


def accuracy() -> None:
    rows = []
    for gain, bits in product((0.3, 1, 3), (4, 6)):
        paths = [random_run(seed, gain, bits) for seed in range(10)]
        errors = [np.abs(path.potentials - exact_solution(path)) for path in paths]
        bounds = [path.error_bound() for path in paths]
        rises = [np.diff(path.lyapunov) for path in paths]
        broken = sum((error > bound).sum() for error, bound in zip(errors, bounds, strict=True))
        broken += sum((r > p.rise_bound() + 1e-12).sum() for r, p in zip(rises, paths, strict=True))
        largest = [error.max() for error in errors]
        rows.append(
            [
                *map(str, (gain, bits)),
                f"{np.median(largest):.3f}, {max(largest):.3f}",
                ", ".join(
                    f"{np.median([b[:end].max() for b in bounds]):.2f}" for end in (257, None)
                ),
                f"{round(max(0.0, *(rise.max() for rise in rises)), 12):.1g}",
                f"{np.median([-rise.sum() for rise in rises]):.2f}",
                str(broken),
            ]
        )
    errors_and_bound = ("Error: median, worst", "Median bound: to t = 1, to t = 6")
    show(rows, "Gain", "Output bits", *errors_and_bound, "Largest rise", "Fall", "Bounds broken")


def high_gain() -> None:
    random, states = np.random.default_rng(2027), all_states(10)
    counts = np.zeros(5, int)
    for _ in range(10):  # even weights and odd biases leave no ties
        upper = np.triu(2 * random.integers(-7, 8, (10, 10)), 1)
        network = Network(upper + upper.T, random.choice([-3, -1, 1, 3], 10))
        stable = (states * (states @ network.weights + network.biases) > 0).all(axis=1)
        flow = relax(network, None, Device(PRESET), potentials=states, gain=20, jitter_seed=0)
        settled = np.array(flow.statuses) == "stable"
        ends, discrete = {*map(tuple, flow.outputs[settled])}, {*map(tuple, states[stable])}
        counts += len(discrete), len(ends & discrete), len(ends - discrete), settled.sum(), 1024
    headings = ("Discrete stable states", "Reached", "Other stable ends", "Settled", "Runs")
    show([[f"{count:,}" for count in counts]], *headings)


def memory() -> None:
    random, rows = np.random.default_rng(2027), []
    sets = [as_patterns(random.choice([-1, 1], (50, 256))) for _ in range(5)]
    memories = [train(stored, weight_bits=6) for stored in sets]

    def grey(stored: Patterns) -> Floats:
        return np.clip(0.3 * stored.levels + random.normal(0, 0.5, stored.levels.shape), -1, 1)

    spoilers = {
        "10% inverted": lambda stored: stored.noisy(0.1, random),
        "30% inverted": lambda stored: stored.noisy(0.3, random),
        "grey: 0.3 x, plus noise of deviation 0.5": grey,
    }
    for name, spoil in spoilers.items():
        cues = [spoil(stored[[*range(50)] * 4]) for stored in sets]
        for update in ("continuous", "sequential"):
            done = [recall(*job, update=update).results for job in zip(memories, cues, strict=True)]
            wanted = np.array([np.tile(stored.spins, (4, 1)) for stored in sets])
            exact = (np.array([results.states for results in done]) == wanted).all(axis=2)
            rows.append([name, update, f"{exact.mean():.1%}", *times(done[0].cost, 200)])
    show(rows, "Cues", "Update", "Exact recall", "Core, a cue", "Link, a cue")


def tours() -> None:
    random = np.random.default_rng(2027)
    orders = np.array([(0, *rest) for rest in permutations(range(1, 10)) if rest[0] < rest[-1]])
    maps = [np.linalg.norm(c[:, None] - c, axis=2) for c in random.random((20, 10, 2))]
    optima = [d[orders, np.roll(orders, 1, axis=1)].sum(axis=1).min() for d in maps]
    rows = []
    for name, device in (("made to fit", None), ("`ulx3s-25f-continuous`", Device(PRESET))):
        answers = [solve("tsp", d, device=device, update="continuous") for d in maps]
        excess = np.array([a.reads for a in answers], float) / np.c_[optima] - 1
        valid = np.isfinite(excess)
        rows.append(
            [
                name,
                f"{valid.mean():.0%} ({valid.mean(axis=1).min():.0%})",
                f"{np.nanmedian(excess):.1%} ({np.nanmedian(excess, axis=1).max():.1%})",
                f"{(np.nanmin(excess, axis=1) < 1e-9).sum()} of {len(maps)}",
                *times(answers[0].cost, excess.shape[1]),
            ]
        )
    quality = ("Valid (worst problem)", "Median excess (worst problem)", "Optimum found")
    show(rows, "Core", *quality, "Core, a run", "Link, a run")


def draw(folder: Path) -> None:
    path = random_run(3, 3, 6)
    figure = plot_trajectories([path])
    figure.axes[0].plot(path.times, exact_solution(path), "k:", lw=0.9)
    save_figure(figure, folder / "continuous-trajectories.png")
    stored = letters("HOPFIELD")
    grey = 0.4 * stored.levels + np.random.default_rng(1).normal(0, 0.4, stored.levels.shape)
    done = recall(train(stored), grey.clip(-1, 1), update="continuous")
    plot_recall(done, folder / "continuous-recall.png")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (accuracy, high_gain, memory, tours)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables, nargs="*", default=tables)
    parser.add_argument("--pictures", type=Path, help="draw the pictures into this folder")
    args = parser.parse_args()
    for name in args.only:
        tables[name]()
    if args.pictures:
        with overwriting():  # the pictures of the docs
            draw(args.pictures)

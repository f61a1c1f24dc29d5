"""Time to solution, beside the CPU solvers."""

import csv
import math
import time
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from solvers import NANOSECONDS, Trial, default_peers, measure, ours, peers, tuned
from tabulate import tabulate

from hopfield_fpga import CoreConfig, Device, Network, read_problem, solve
from hopfield_fpga.optimise.problem import Attempt, Problem
from hopfield_fpga.optimise.sizing import encode_for

# The file, the preset, and the sweep counts that every annealer may choose from.
GRAPHS = [
    ("gset/G1.txt", "ulx3s-85f", [200, 300, 450, 700, 1000]),
    ("gset/G6.txt", "ulx3s-85f", [300, 500, 900, 1600, 3000]),
    ("gset/G11.txt", "ulx3s-85f", [700, 1200, 2000, 3500, 6000]),
    ("gset/G43.txt", "ulx3s-85f", [400, 700, 1200, 2200, 4000]),
    ("biqmac/rudy/g05_100.0", "ulx3s-85f", [15, 25, 40, 60, 100]),
]
OTHERS = [
    ("biqmac/beasley/bqp250-1.sparse", "ulx3s-85f-8bit", [5, 10, 20, 50, 150]),
    ("biqmac/beasley/bqp500-1.sparse", "ulx3s-85f-8bit", [20, 40, 80, 160, 400]),
    ("biqmac/rudy/g05_100.0", "icebreaker", [15, 25, 40, 60, 100]),
    ("dense", "ulx3s-85f", [25, 50, 100, 250, 600]),
]
MODEL = "Our model"
RESTARTS = 4
CLOCKS_A_BYTE, CLOCKS_A_WORD = 16, 2  # that the board spends unpacking frames
DENSE_GOAL = -0.75  # times N^1.5: 98% of the ground state that Parisi's constant predicts


def best_known(data: Path, file: str) -> int:
    rows = csv.DictReader((data / "best_known.csv").read_text("utf-8-sig").splitlines())
    return next(int(row["best_known"]) for row in rows if row["file"] == file)


def _network(data: Path, file: str, config: CoreConfig) -> tuple[Network, float]:
    """The network, and the energy that matches the best-known value."""
    if file == "dense":
        upper = np.triu(np.random.default_rng(0).choice([-1, 1], (1024, 1024)), 1)
        return Network(upper + upper.T), 0.98 * DENSE_GOAL * 1024**1.5
    problem = read_problem("qubo" if file.endswith(".sparse") else "maxcut", data / file)
    network = encode_for(config, problem, Attempt()).network
    # The objective is an affine function of the energy, which two states pin down.
    states = np.random.default_rng(0).choice([-1, 1], (2, network.neurons))
    a, b = (problem.objective(problem.decode(state > 0)) for state in states)
    first, second = network.energy(states)
    return network, first + (best_known(data, file) - a) * (second - first) / (b - a)


def _ms(trial: Trial, per_second: float, on_core: bool = False) -> str:
    success = trial.success(on_core)
    if not success.hits:
        return f"none in {trial.reads}"
    values = (success.cycles_to_solution, *success.cycles_interval)
    middle, low, high = (f"{float(f'{1e3 * value / per_second:.3g}'):,g}" for value in values)
    return f"{middle} ({low} to {high})"


@dataclass(frozen=True)
class Race:
    """One instance's trials. The rivals run on the CPU, and our own model is among them."""

    name: str
    preset: str
    core: Trial
    restarted: Trial | None
    rivals: dict[str, Trial]

    @property
    def clock(self) -> float:
        return CoreConfig.preset(self.preset).clock_mhz * 1e6

    @property
    def core_seconds(self) -> float:
        return self.core.cost(True) / self.clock

    def cpu_seconds(self, with_model: bool = True) -> float:
        """Of the fastest rival."""
        trials = (trial for name, trial in self.rivals.items() if with_model or name != MODEL)
        return min(trial.cost(False) for trial in trials) / NANOSECONDS


def _name(file: str) -> str:
    return Path(file).name.removesuffix(".txt")


def _default_race(data: Path, file: str, preset: str, seconds: float) -> Race:
    config = CoreConfig.preset(preset)
    network, goal = _network(data, file, config)
    _, sweeps = read_problem("maxcut", data / file).effort
    ((setting, sampler),) = ours(network, config, [sweeps]).items()
    core = measure(setting, sampler, goal, 4 * seconds, config.replicas)
    rivals = {MODEL: replace(core, batch=1)}  # a CPU need not finish a batch
    for name, sampler in default_peers(network).items():
        rivals[name] = measure("default", sampler, goal, 4 * seconds, 1)
    return Race(_name(file), preset, core, None, rivals)


def _tuned_race(data: Path, file: str, preset: str, sweeps: list[int], seconds: float) -> Race:
    config = CoreConfig.preset(preset)
    network, goal = _network(data, file, config)
    plain, restarting = ours(network, config, sweeps), ours(network, config, sweeps, RESTARTS)
    core = tuned(plain, goal, seconds, config.replicas, on_core=True)
    restarted = tuned(restarting, goal, seconds, on_core=True)
    model = min(replace(core, batch=1), restarted, key=lambda trial: trial.cost(False))
    rivals = {name: tuned(grid, goal, seconds) for name, grid in peers(network, sweeps).items()}
    return Race(_name(file), preset, core, restarted, {MODEL: model, **rivals})


def _sweeps(trial: Trial) -> int:
    return int(trial.setting.split()[0].replace(",", ""))


def _markdown(rows: list[dict[str, str]]) -> str:
    return tabulate(rows, "keys", "github", disable_numparse=True)


def _table(races: list[Race]) -> str:
    rows = []
    for race in races:
        row = {"Instance": race.name, "Preset": f"`{race.preset}`"}
        row |= {"Sweeps": f"{_sweeps(race.core):,}", "Core": _ms(race.core, race.clock, True)}
        row |= {name: _ms(trial, NANOSECONDS) for name, trial in race.rivals.items()}
        row["Core's lead"] = f"{race.cpu_seconds() / race.core_seconds:.2g}x"
        if race.restarted:
            row["Core, with restarts"] = _ms(race.restarted, race.clock, True)
        rows.append(row)
    return _markdown(rows)


def _leads(races: list[Race]) -> str:
    over_all, over_others = (
        geometric_mean(race.cpu_seconds(with_model) / race.core_seconds for race in races)
        for with_model in (True, False)
    )
    return (
        f"In the geometric mean the core's lead is {over_all:.1f}x. Leaving out our model, it is "
        f"{over_others:.1f}x."
    )


def _job(problem: Problem, trial: Trial) -> list[float]:
    """Host, link and core seconds for one job with as many reads as 99% confidence takes."""
    config, hosts = CoreConfig.preset("ulx3s-85f"), []
    reads = math.ceil(trial.cost(True) * trial.reads / trial.cycles - 1e-9)
    for _ in range(5):
        device = Device(config)
        transport, inside = device._transport, [0.0, 0]

        def timed(*args: Any, exchange: Any = transport.exchange, inside: Any = inside) -> Any:
            inside[0] -= time.process_time()
            inside[1] += len(args[0])
            reply = exchange(*args)
            inside[0] += time.process_time()
            return reply

        transport.exchange = timed
        start = time.process_time()
        answer = solve(problem, device=device, reads=reads, sweeps=_sweeps(trial))
        hosts.append(time.process_time() - start - inside[0])
    cost = answer.cost
    unpacking = (CLOCKS_A_BYTE * cost.link_bytes + CLOCKS_A_WORD * inside[1]) / config.clock_mhz
    return [min(hosts), cost.link_seconds + unpacking / 1e6, cost.core_seconds]


def _end_to_end(data: Path, races: list[Race]) -> str:
    rows = []
    for (file, *_), race in zip(GRAPHS, races, strict=True):
        parts = _job(read_problem("maxcut", data / file), race.core)
        times = dict(zip(("Host", "Link", "Core"), parts, strict=True))
        times |= {"In all": sum(parts), "Fastest CPU solver": race.cpu_seconds()}
        cells = {name: f"{1e3 * seconds:.3g}" for name, seconds in times.items()}
        lead = f"{race.cpu_seconds() / sum(parts):.2g}x"
        rows.append({"Instance": race.name, **cells, "Board's lead": lead})
    return _markdown(rows)


def _plot(races: list[Race], path: Path) -> None:
    figure = Figure((7, 3.2), dpi=110, layout="constrained")
    axes, places = figure.add_subplot(), np.arange(len(races))
    bars = {
        "core alone (projected)": [race.core_seconds for race in races],
        "our model (measured)": [race.rivals[MODEL].cost(False) / NANOSECONDS for race in races],
        "best other solver (measured)": [race.cpu_seconds(with_model=False) for race in races],
    }
    for shift, (label, seconds) in zip((-0.27, 0, 0.27), bars.items(), strict=True):
        axes.bar(places + shift, 1e3 * np.array(seconds), 0.27, label=label)
    axes.set_xticks(places, [race.name for race in races])
    axes.set(yscale="log", ylabel="time to solution, ms")
    figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize="small")
    figure.savefig(path)


def _report(data: Path, races: list[Race]) -> str:
    whole = f"With the host and the link:\n\n{_end_to_end(data, races)}"
    return f"{_table(races)}\n\n{_leads(races)} {whole}"


def defaults(data: Path, docs: Path, seconds: float) -> str:
    return _report(data, [_default_race(data, file, core, seconds) for file, core, _ in GRAPHS])


def graphs(data: Path, docs: Path, seconds: float) -> str:
    races = [_tuned_race(data, *graph, seconds) for graph in GRAPHS]
    _plot(races, docs / "images" / "time-to-solution.png")
    return _report(data, races)


def others(data: Path, docs: Path, seconds: float) -> str:
    return _table([_tuned_race(data, *case, seconds) for case in OTHERS])


def near_best(data: Path, docs: Path, seconds: float) -> str:
    """The shortest anneal with which at least half of 40 batches reach 99% of the best known."""
    device, rows = Device(CoreConfig.preset("ulx3s-85f")), []
    for name in ("G4", "G11", "G15"):
        file = f"gset/{name}.txt"
        problem, goal = read_problem("maxcut", data / file), 0.99 * best_known(data, file)
        for sweeps in np.unique(np.geomspace(6, 400, 20).astype(int)).tolist():
            answer = solve(problem, device=device, reads=40 * 16, sweeps=sweeps)
            share = (np.reshape(answer.reads, (40, 16)).max(axis=1) >= goal).mean()
            if share >= 0.5:
                break
        rows.append([name, sweeps, f"{share:.0%}", f"{answer.cost.cycles // 40:,}"])
    heads = ["Instance", "Sweeps", "Batches that get there", "Cycles a batch"]
    return tabulate(rows, heads, "github", disable_numparse=True)

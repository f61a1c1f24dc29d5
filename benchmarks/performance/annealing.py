"""Time to solution, beside the CPU solvers."""

import csv
import math
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from solvers import NANOSECONDS, Trial, ours, peers, tuned
from tabulate import tabulate

from hopfield_fpga import CoreConfig, Device, Network, read_problem, solve
from hopfield_fpga.optimise.problem import Attempt, Problem
from hopfield_fpga.optimise.restarts import FAMILY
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


def _race(data: Path, file: str, preset: str, sweeps: list[int], seconds: float) -> dict[str, Any]:
    config = CoreConfig.preset(preset)
    network, goal = _network(data, file, config)
    own = tuned(ours(network, config, sweeps), goal, seconds, config.replicas, on_core=True)
    restarted = tuned(ours(network, config, sweeps, RESTARTS), goal, seconds, on_core=True)
    rivals = {name: tuned(grid, goal, seconds) for name, grid in peers(network, sweeps).items()}
    fastest = min(rivals.values(), key=lambda trial: trial.cost(False))
    clock, peer = config.clock_mhz * 1e6, fastest.cost(False) / NANOSECONDS
    plain, core = own.cost(True) / clock, min(own.cost(True), restarted.cost(True)) / clock
    cells = [Path(file).stem if file.endswith(".txt") else Path(file).name, f"`{preset}`"]
    cells += [_ms(own, clock, True), _ms(restarted, clock, True)]
    cells += [_ms(trial, NANOSECONDS) for trial in rivals.values()]
    cells += [f"{peer / core:.1f}x", f"{_sweeps(own):,}; {_sweeps(restarted):,}; {fastest.setting}"]
    print(cells, flush=True)
    trials = {"own": own, "restarted": restarted, "rivals": rivals}
    return {"cells": cells, "plain": plain, "core": core, "peer": peer, **trials}


def _sweeps(trial: Trial) -> int:
    return int(trial.setting.split()[0].replace(",", ""))


def _table(races: list[dict[str, Any]]) -> str:
    heads = ["Instance", "Core", "Ours", "Ours, with restarts", *races[0]["rivals"], "Lead"]
    heads.append("Sweeps: ours; with restarts; fastest peer")
    return tabulate([race["cells"] for race in races], heads, "github", disable_numparse=True)


def _job(problem: Problem, trial: Trial, restarts: int) -> list[float]:
    """Host, link and core seconds for one job with as many reads as 99% confidence takes."""
    config, hosts = CoreConfig.preset("ulx3s-85f"), []
    reads = math.ceil(trial.cost(True) * trial.reads / trial.cycles - 1e-9)
    reads *= FAMILY if restarts else 1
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
        answer = solve(
            problem, device=device, reads=reads, sweeps=_sweeps(trial), restarts=restarts
        )
        hosts.append(time.process_time() - start - inside[0])
    cost = answer.cost
    unpacking = (CLOCKS_A_BYTE * cost.link_bytes + CLOCKS_A_WORD * inside[1]) / config.clock_mhz
    return [min(hosts), cost.link_seconds + unpacking / 1e6, cost.core_seconds]


def _end_to_end(data: Path, file: str, race: dict[str, Any]) -> list[str]:
    problem = read_problem("maxcut", data / file)
    parts, restarted = _job(problem, race["own"], 0), _job(problem, race["restarted"], RESTARTS)
    model = min(race[key].cost(False) for key in ("own", "restarted")) / NANOSECONDS
    annealer = race["rivals"]["dwave-samplers annealing"].cost(False) / NANOSECONDS
    return [
        race["cells"][0],
        *(f"{1e3 * part:.3g}" for part in (*parts, sum(parts))),
        f"{race['peer'] / sum(parts):.2f}x",
        " + ".join(f"{1e3 * part:.3g}" for part in restarted),
        f"{1e3 * model:.3g}",
        f"{annealer / model:.1f}x",
    ]


def _plot(races: list[dict[str, Any]], path: Path) -> None:
    figure = Figure((7, 3.2), dpi=110, layout="constrained")
    axes, places = figure.add_subplot(), np.arange(len(races))
    labels = {"core": "this core (projected)", "peer": "fastest CPU solver (measured)"}
    for shift, (key, label) in zip((-0.2, 0.2), labels.items(), strict=True):
        axes.bar(places + shift, [1e3 * race[key] for race in races], 0.4, label=label)
    axes.set_xticks(places, [race["cells"][0] for race in races])
    axes.set(yscale="log", ylabel="time to solution, ms")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path)


def graphs(data: Path, docs: Path, seconds: float) -> str:
    races = [_race(data, *graph, seconds) for graph in GRAPHS]
    _plot(races, docs / "images" / "time-to-solution.png")
    mean, plain = (geometric_mean(r["peer"] / r[key] for r in races) for key in ("core", "plain"))
    rows = [_end_to_end(data, graph[0], race) for graph, race in zip(GRAPHS, races, strict=True)]
    heads = ["Instance", "Host", "Link", "Core", "In all", "Lead", "The three with restarts"]
    heads += ["Model", "Lead over annealing"]
    return (
        f"{_table(races)}\n\nThe geometric mean of the lead is {mean:.1f}x, "
        f"and {plain:.1f}x with no restarts.\n\n"
        "End to end, and on the model with no board, in ms:\n\n"
        + tabulate(rows, heads, "github", disable_numparse=True)
    )


def others(data: Path, docs: Path, seconds: float) -> str:
    return _table([_race(data, *case, seconds) for case in OTHERS])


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

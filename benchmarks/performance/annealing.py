"""Time to solution, beside the CPU solvers."""

import csv
import math
import time
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from solvers import NANOSECONDS, Trial, ours, peers, tuned
from tabulate import tabulate

from hopfield_fpga import CoreConfig, Device, Network, read_problem, solve
from hopfield_fpga.optimise.problem import Attempt
from hopfield_fpga.optimise.sizing import encode_for

# The file, the preset, and the sweep counts that every annealer may choose from.
GRAPHS = [
    ("gset/G1.txt", "ulx3s-85f", [200, 400, 1000]),
    ("gset/G6.txt", "ulx3s-85f", [400, 1000, 2500]),
    ("gset/G11.txt", "ulx3s-85f", [700, 1500, 4000]),
    ("gset/G43.txt", "ulx3s-85f", [400, 1000, 2500]),
    ("biqmac/rudy/g05_100.0", "ulx3s-85f", [15, 30, 60]),
]
OTHERS = [
    ("biqmac/beasley/bqp250-1.sparse", "ulx3s-85f-8bit", [15, 50, 150]),
    ("biqmac/beasley/bqp500-1.sparse", "ulx3s-85f-8bit", [50, 150, 500]),
    ("biqmac/rudy/g05_100.0", "icebreaker", [15, 40, 100]),
    ("dense", "ulx3s-85f", [50, 150, 500]),
]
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
    rivals = {name: tuned(grid, goal, seconds) for name, grid in peers(network, sweeps).items()}
    fastest = min(rivals.values(), key=lambda trial: trial.cost(False))
    clock = config.clock_mhz * 1e6
    core, peer = own.cost(True) / clock, fastest.cost(False) / NANOSECONDS
    cells = [Path(file).stem if file.endswith(".txt") else Path(file).name, f"`{preset}`"]
    cells += [_ms(own, clock, True), *(_ms(trial, NANOSECONDS) for trial in rivals.values())]
    cells += [f"{peer / core:.1f}x", f"{own.setting}; {fastest.setting}"]
    print(cells, flush=True)
    return {"cells": cells, "own": own, "rivals": rivals, "core": core, "peer": peer}


def _table(races: list[dict[str, Any]]) -> str:
    heads = [
        "Instance",
        "Core",
        "Ours",
        *races[0]["rivals"],
        "Lead",
        "Settings: ours; fastest peer",
    ]
    return tabulate([race["cells"] for race in races], heads, "github", disable_numparse=True)


def _end_to_end(data: Path, file: str, race: dict[str, Any]) -> list[str]:
    """One job with as many batches as 99% confidence takes, from a problem already in memory."""
    own, config = race["own"], CoreConfig.preset("ulx3s-85f")
    batches = math.ceil(own.cost(True) / (own.cycles / own.reads) / config.replicas - 1e-9)
    sweeps = int(own.setting.split()[0].replace(",", ""))
    problem, hosts = read_problem("maxcut", data / file), []
    for _ in range(3):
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
        cost = solve(problem, device=device, reads=batches * config.replicas, sweeps=sweeps).cost
        hosts.append(time.process_time() - start - inside[0])
    unpacking = (CLOCKS_A_BYTE * cost.link_bytes + CLOCKS_A_WORD * inside[1]) / config.clock_mhz
    parts = [min(hosts), cost.link_seconds + unpacking / 1e6, cost.core_seconds]
    model = own.cost(False) / NANOSECONDS
    annealer = race["rivals"]["dwave-samplers annealing"].cost(False) / NANOSECONDS
    return [
        race["cells"][0],
        *(f"{1e3 * part:.3g}" for part in (*parts, sum(parts))),
        f"{race['peer'] / sum(parts):.2f}x",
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
    mean = np.exp(np.mean([np.log(race["peer"] / race["core"]) for race in races]))
    rows = [_end_to_end(data, graph[0], race) for graph, race in zip(GRAPHS, races, strict=True)]
    heads = ["Instance", "Host", "Link", "Core", "In all", "Lead", "Model", "Lead over annealing"]
    return (
        f"{_table(races)}\n\nThe geometric mean of the lead is {mean:.1f}x.\n\n"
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

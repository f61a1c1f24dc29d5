"""Each solver as one function of its settings, and the one search that tunes them all."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import dimod
import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler, TabuSampler

from hopfield_fpga import CoreConfig, Device, Network
from hopfield_fpga.optimise.restarts import FAMILY, anneal_with_restarts
from hopfield_fpga.optimise.schedule import automatic_schedule
from hopfield_fpga.optimise.statistics import Success

QUENCH = 2  # cold sweeps, with which our schedule ends on the core too
NANOSECONDS = 1e9  # `Success` counts in cycles, so CPU time enters it as a 1 GHz clock


@dataclass(frozen=True)
class Trial:
    """Reads at one setting. `seconds` is CPU time, and `cycles` the core's."""

    setting: str
    hits: int
    reads: int
    seconds: float
    cycles: int = 0
    batch: int = 1

    def success(self, on_core: bool) -> Success:
        spent = self.cycles if on_core else int(self.seconds * NANOSECONDS)
        return Success(0, self.hits, self.reads, spent, self.batch)

    def cost(self, on_core: bool) -> float:
        return self.success(on_core).cycles_to_solution or math.inf


# Gives the reads' energies and the core's cycles, for a number of reads and a seed.
Sampler = Callable[[int, int], tuple[Any, int]]


def measure(setting: str, sample: Sampler, goal: float, seconds: float, batch: int) -> Trial:
    """Samples for about `seconds`, in calls large enough that their set-up does not count."""
    trial, reads = Trial(setting, 0, 0, 0.0, batch=batch), max(batch, 2)
    seeds = np.random.default_rng(int(1000 * seconds))  # the final run has seeds of its own
    while trial.seconds < 0.7 * seconds:
        start = time.process_time()
        energies, cycles = sample(reads, int(seeds.integers(2**31)))
        trial = replace(
            trial,
            hits=trial.hits + int(np.sum(energies <= goal + 1e-6)),
            reads=trial.reads + reads,
            seconds=trial.seconds + time.process_time() - start,
            cycles=trial.cycles + cycles,
        )
        affordable = int((seconds - trial.seconds) * trial.reads / trial.seconds)
        reads = max(1, min(affordable, 50 * reads) // batch) * batch
    return trial


def tuned(
    settings: dict[str, Sampler], goal: float, seconds: float, batch: int = 1, on_core: bool = False
) -> Trial:
    """Tries each setting briefly, then measures the best two afresh, and gives the better."""

    def ranked(names: Iterable[str], seconds: float) -> list[Trial]:
        trials = (measure(name, settings[name], goal, seconds, batch) for name in names)
        return sorted(trials, key=lambda trial: trial.cost(on_core))

    first = ranked(settings, seconds)
    return (ranked([trial.setting for trial in first[:2] if trial.hits], 4 * seconds) or first)[0]


def ours(
    network: Network, config: CoreConfig, sweeps: list[int], restarts: int = 0
) -> dict[str, Sampler]:
    """With `restarts`, a whole family counts as one read, since only families are independent."""
    device = Device(config)
    knots = automatic_schedule(device.load(network)).temperatures

    def sampler(count: int) -> Sampler:
        def sample(reads: int, seed: int) -> tuple[Any, int]:
            results = device.anneal(knots, sweeps=count, reads=reads, seed=seed)
            return results.energies, results.cost.cycles

        def families(reads: int, seed: int) -> tuple[Any, int]:
            before, settings = device.cost, {"sweeps": count, "reads": FAMILY * reads, "seed": seed}
            states = anneal_with_restarts(device, knots, restarts, **settings)[0]
            bests = network.energy(states).reshape(reads, FAMILY).min(axis=1)
            return bests, (device.cost - before).cycles

        return families if restarts else sample

    sampler(1)(1, 0)  # loads the compiled kernel
    return {f"{count:,} sweeps": sampler(count) for count in sweeps}


def _peer(network: Network, solver: Any, **options: Any) -> Sampler:
    rows, columns = np.nonzero(np.triu(network.weights))
    couplings = (rows, columns, -network.weights[rows, columns])
    model = dimod.BQM.from_numpy_vectors(-network.biases, couplings, 0, "SPIN")

    def sample(reads: int, seed: int) -> tuple[Any, int]:
        # With a seed, OpenJij would repeat one read.
        seeded = {} if isinstance(solver, openjij.SASampler) else {"seed": seed}
        found = solver.sample(model, num_reads=reads, **seeded, **options).record
        return np.repeat(found.energy, found.num_occurrences), 0

    return sample


def default_peers(network: Network) -> dict[str, Sampler]:
    return {
        "dwave-samplers annealing": _peer(network, SimulatedAnnealingSampler()),
        "OpenJij": _peer(network, openjij.SASampler()),
    }


def peers(network: Network, sweeps: list[int]) -> dict[str, dict[str, Sampler]]:
    """The annealers get their own schedule and also ours, which usually serves them better."""
    knots, sampler = automatic_schedule(network).temperatures, partial(_peer, network)
    annealing, jij = {}, {}
    for count in sweeps:
        betas = 1 / np.interp(np.linspace(0, len(knots) - 1, count), range(len(knots)), knots)
        betas = np.append(betas, [100 * betas[-1]] * QUENCH)
        annealing[f"{count:,} sweeps, our schedule"] = sampler(
            SimulatedAnnealingSampler(), beta_schedule_type="custom", beta_schedule=betas
        )
        jij[f"{count:,} sweeps, our schedule"] = sampler(
            openjij.SASampler(), schedule=[[beta, 1] for beta in betas], sparse=True
        )
        annealing[f"{count:,} sweeps"] = sampler(SimulatedAnnealingSampler(), num_sweeps=count)
        jij[f"{count:,} sweeps"] = sampler(openjij.SASampler(), num_sweeps=count)
    times = (1, 2, 5) if network.neurons <= 250 else (5, 20, 100)
    tabu = {f"{ms} ms": sampler(TabuSampler(), timeout=ms) for ms in times}
    return {"dwave-samplers annealing": annealing, "dwave-samplers tabu": tabu, "OpenJij": jij}

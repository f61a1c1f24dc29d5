"""Each solver as one function of its settings, and the one search that tunes them all."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import dimod
import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler, TabuSampler

from hopfield_fpga import Device, Network, solve
from hopfield_fpga.optimise.problem import Attempt, Problem
from hopfield_fpga.optimise.schedule import automatic_schedule
from hopfield_fpga.optimise.statistics import Success

ANNEALING, TABU, OPENJIJ = "dwave-samplers", "dwave-samplers tabu", "OpenJij"
QUENCH = 2  # cold sweeps, with which our schedule ends on the core too
NANOSECONDS = 1e9  # `Success` counts in cycles, so CPU time enters it as a 1 GHz clock
CALL_SECONDS = 0.5  # long enough that a call's set-up hardly counts
SEARCH_HITS, FINAL_HITS = 60, 300  # with so many, a measurement ends before its time
SEARCH, RUN_OFF, FINAL = range(3)  # each stage has seeds of its own


@dataclass(frozen=True)
class Trial:
    """Independent tries at one setting: reads of a peer, or whole batches of ours."""

    setting: str
    hits: int = 0
    tries: int = 0
    seconds: float = 0.0  # of CPU time
    cycles: int = 0

    def success(self, on_core: bool) -> Success:
        spent = self.cycles if on_core else int(self.seconds * NANOSECONDS)
        return Success(0, self.hits, self.tries, spent, 1)

    def cost(self, on_core: bool) -> float:
        return self.success(on_core).cycles_to_solution or math.inf

    @property
    def sweeps(self) -> int:
        return int(self.setting.split()[0].replace(",", ""))


# For a number of tries and a seed, it gives which of them hit, and the core's cycles.
Sampler = Callable[[int, int], tuple[Any, int]]


def measure(trial: Trial, sample: Sampler, seconds: float, hits: int, stage: int) -> Trial:
    """Adds to a trial until it has had about `seconds`, or has `hits`."""
    seeds, tries = np.random.default_rng(stage), 2
    while trial.seconds < 0.9 * seconds and trial.hits < hits:
        start = time.process_time()
        reached, cycles = sample(tries, int(seeds.integers(2**31)))
        trial = replace(
            trial,
            hits=trial.hits + int(np.sum(reached)),
            tries=trial.tries + tries,
            seconds=trial.seconds + time.process_time() - start,
            cycles=trial.cycles + cycles,
        )
        left = min(CALL_SECONDS, seconds - trial.seconds)
        tries = max(1, int(left * trial.tries / trial.seconds))
    return trial


def tuned(settings: dict[str, Sampler], seconds: float, on_core: bool = False) -> Trial:
    """Tries every setting, gives the best three more time, and measures the winner afresh.

    Of settings with no hit, the first is preferred.
    """
    trials = [Trial(name) for name in settings]
    for stage, share, kept in ((SEARCH, 1, 3), (RUN_OFF, 3, 1)):
        if len(trials) > 1:
            limits = share * seconds, share * SEARCH_HITS, stage
            trials = [measure(trial, settings[trial.setting], *limits) for trial in trials]
            trials = sorted(trials, key=lambda trial: trial.cost(on_core))[:kept]
    name = trials[0].setting
    return measure(Trial(name), settings[name], 12 * seconds, FINAL_HITS, FINAL)


def ours(problem: Problem, goal: float, device: Device, sweeps: list[int]) -> dict[str, Sampler]:
    """The whole of `solve`, with every setting automatic but the sweeps."""
    replicas = device.config.replicas

    def sample(count: int, tries: int, seed: int) -> tuple[Any, int]:
        answer = solve(problem, device=device, reads=tries * replicas, sweeps=count, seed=seed)
        gaps = problem.sign * (np.reshape(answer.reads, (tries, replicas)) - goal)
        return gaps.min(axis=1) <= 0, answer.cost.cycles

    sample(1, 1, 0)  # loads the compiled kernels
    return {f"{count:,} sweeps": partial(sample, count) for count in sweeps}


class Peers:
    """The CPU solvers, on the network that stands for a problem."""

    def __init__(self, problem: Problem, goal: float) -> None:
        self._network = network = problem.encode(Attempt()).network
        rows, columns = np.nonzero(np.triu(network.weights))
        couplings = (rows, columns, -network.weights[rows, columns])
        self._model = dimod.BQM.from_numpy_vectors(-network.biases, couplings, 0, "SPIN")
        self._energy = _energy_of(problem, network, goal)

    def defaults(self) -> dict[str, dict[str, Sampler]]:
        solvers = {ANNEALING: SimulatedAnnealingSampler(), OPENJIJ: openjij.SASampler()}
        return {name: {"default": self._sampler(solver)} for name, solver in solvers.items()}

    def grids(self, sweeps: list[int]) -> dict[str, dict[str, Sampler]]:
        """The annealers get our plain rule's schedule, which usually suits them, and their own."""
        knots, sampler = automatic_schedule(self._network).temperatures, self._sampler
        annealing, jij = {}, {}
        for count in sorted(sweeps, reverse=True):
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
        times = (1, 2, 5) if self._network.neurons <= 250 else (5, 20, 100)
        tabu = {f"{ms} ms": sampler(TabuSampler(), timeout=ms) for ms in times}
        return {ANNEALING: annealing, TABU: tabu, OPENJIJ: jij}

    def _sampler(self, solver: Any, **options: Any) -> Sampler:
        def sample(reads: int, seed: int) -> tuple[Any, int]:
            # With a seed, OpenJij would repeat one read.
            seeded = {} if isinstance(solver, openjij.SASampler) else {"seed": seed}
            found = solver.sample(self._model, num_reads=reads, **seeded, **options).record
            return np.repeat(found.energy, found.num_occurrences) <= self._energy + 1e-6, 0

        return sample


def _energy_of(problem: Problem, network: Network, objective: float) -> float:
    """The objective is an affine function of the energy, which two states pin down."""
    states = np.random.default_rng(1).choice([-1, 1], (2, network.neurons))
    a, b = (problem.objective(problem.decode(state > 0)) for state in states)
    first, second = network.energy(states)
    return first + (objective - a) * (second - first) / (b - a)

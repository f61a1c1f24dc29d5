"""From a problem to a checked answer: encode, run, decode, rank."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield_fpga.core.config import CoreConfig, ceil_div
from hopfield_fpga.core.network import Spins, real_array
from hopfield_fpga.host.device import QUENCH_SWEEPS, Device
from hopfield_fpga.optimise.annealing import Annealing
from hopfield_fpga.optimise.answer import Answer, Candidate, Run
from hopfield_fpga.optimise.descent import descend
from hopfield_fpga.optimise.kinds import read_problem
from hopfield_fpga.optimise.problem import Attempt, Problem
from hopfield_fpga.optimise.relaxation import RAMP_STEPS, Relaxation
from hopfield_fpga.optimise.restarts import MOST_RESTARTS
from hopfield_fpga.optimise.sizing import encode_for, fitting_core
from hopfield_fpga.support.errors import InputError, whole_number

GRADED_READS = 32  # they run one at a time
MOST_STATE_BYTES = 2**28  # every read's state is kept, at a byte a neuron


def solve(
    problem: Problem | str,
    source: Any = None,
    *,
    device: Device | None = None,
    backend: str | None = None,
    reads: int | None = None,
    sweeps: int | None = None,
    restarts: int = 0,
    seed: int = 0,
    temperatures: Sequence[float] | None = None,
    rule: str | None = None,
    update: str = "sequential",
    initial_states: ArrayLike | None = None,
    trace: bool = False,
    dynamics: Mapping[str, Any] | None = None,
    **options: Any,
) -> Answer:
    """Solves a problem, or the one that `read_problem(kind, source, **options)` gives.

    With no `device`, it runs on a core made to fit, on `backend`. `reads` is the number in all.
    `temperatures`, `rule`, `update`, `initial_states` and `trace` are those of `Device.anneal`.
    `restarts` is how often in the schedule the worst reads of each 16 go on from the best ones.
    With `update="continuous"`, `sweeps` is the steps of a ramp of gain, and `dynamics` may hold
    fields of `Dynamics`. Ctrl-C returns the best so far.
    """
    if not isinstance(problem, Problem):
        problem = read_problem(problem, source, **options)
    elif source is not None or options:
        raise InputError(f"{next(iter(options), 'source')} cannot be given with a ready problem")
    if temperatures is not None:
        temperatures = tuple(real_array("temperatures", temperatures).ravel().tolist())
    graded = update == "continuous"
    restarts = whole_number("restarts", restarts, 0, MOST_RESTARTS)
    if graded and (temperatures is not None or rule is not None or restarts):
        raise InputError("continuous updates have no noise, so no temperatures, rule or restarts")
    if dynamics and not graded:
        raise InputError(f"dynamics are for continuous updates, not {update} ones")
    usual_reads, usual_sweeps = (GRADED_READS, RAMP_STEPS) if graded else problem.effort
    with _opened(problem, device, backend, update) as device:
        config = device.config
        if sweeps is None:
            sweeps = min(usual_sweeps, max(config.sweep_max - QUENCH_SWEEPS, config.sweep_max // 2))
        sweeps = whole_number("sweeps", sweeps, 0, config.sweep_max)
        most_reads = MOST_STATE_BYTES // max(256, config.neurons)
        reads = whole_number("reads", usual_reads if reads is None else reads, 1, most_reads)
        method = (
            Relaxation(sweeps, dynamics or {}, initial_states, trace)
            if graded
            else Annealing(sweeps, temperatures, rule, update, initial_states, trace, restarts)
        )
        return _search(problem, device, method, reads, whole_number("seed", seed, 0, 2**64 - 1))


def _opened(
    problem: Problem, device: Device | None, backend: str | None, update: str
) -> AbstractContextManager[Device]:
    if device is None:
        config = None if backend == "board" else CoreConfig(**fitting_core(problem, update))
        return Device(config, backend)
    if backend is not None:
        raise InputError("give a device or a backend, not both")
    return nullcontext(device)


def _search(
    problem: Problem, device: Device, method: Annealing | Relaxation, reads: int, seed: int
) -> Answer:
    before = device.cost
    runs: list[Run] = []
    ranking, polish = _Ranking(problem), _Ranking(problem)
    feasible: tuple[float, ...] = ()
    interrupted, graded = False, isinstance(method, Relaxation)
    for number, share in enumerate(_shares(reads, problem.attempts, device.config.replicas)):
        try:
            attempt = Attempt(feasible=feasible, best=ranking.objective, graded=graded)
            encoding = encode_for(device.config, problem, attempt)
            run = method.run(device, encoding, share, (seed + (number << 32)) % 2**64)
        except KeyboardInterrupt:
            if not runs:
                raise
            interrupted = True
            break
        runs.append(run)
        if graded:  # only the first trajectory is drawn, and each costs much link time
            method = replace(method, trace=False)
        feasible += (ranking.add(run.states),)
        if run.loss and ranking.state is not None and len(ranking.state) == run.states.shape[1]:
            network = encoding.network
            polish.add(descend(network.weights, network.biases, ranking.state)[0][None])
        if interrupted := run.interrupted:
            break
    best = ranking.best
    return Answer(
        problem,
        ranking.objective,
        best.solution if best else None,
        ranking.objectives,
        polish.best if ranking.is_beaten_by(polish.objective) else None,
        runs,
        device.config,
        device.cost - before,
        interrupted,
    )


def _shares(reads: int, attempts: int, replicas: int) -> list[int]:
    """Divides the reads among the attempts, in whole batches if there are enough."""
    unit = replicas if reads >= attempts * replicas else 1
    ends = [min(reads, unit * ceil_div(reads * k, attempts * unit)) for k in range(attempts + 1)]
    return [share for share in np.diff(ends).tolist() if share]


class _Ranking:
    """Judges states on the original problem, and keeps the first of the best."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.objectives: list[float | None] = []
        self.best: Candidate | None = None
        self.state: Spins | None = None

    @property
    def objective(self) -> float | None:
        return self.best.objective if self.best else None

    def is_beaten_by(self, objective: float | None) -> bool:
        if objective is None:
            return False
        return self.best is None or self.problem.sign * (objective - self.best.objective) < 0

    def add(self, states: Spins) -> float:
        """Returns the share of them that are feasible."""
        for state in states:
            solution = self.problem.decode(state > 0)
            objective = self.problem.objective(solution)
            if objective is not None:
                whole = objective == round(objective) and abs(objective) < 2**53
                objective = round(objective) if whole else float(objective)
                if self.is_beaten_by(objective):
                    self.best, self.state = Candidate(objective, solution.tolist()), state
            self.objectives.append(objective)
        return 1 - self.objectives[-len(states) :].count(None) / len(states)

"""Population annealing: now and then, a family's worst reads start again from its best."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield_fpga.core.config import ceil_div
from hopfield_fpga.core.network import Floats, Spins, as_spins
from hopfield_fpga.host.device import Device
from hopfield_fpga.host.results import Trace
from hopfield_fpga.support.progress import progress_bar

FAMILY = 16  # reads that share their fortunes. Families stay independent.
MOST_RESTARTS = 1000


def anneal_with_restarts(
    device: Device,
    temperatures: Sequence[float],
    restarts: int,
    *,
    sweeps: int,
    reads: int,
    initial_states: ArrayLike | None = None,
    seed: int = 0,
    trace: bool = False,
    **options: Any,
) -> tuple[Spins, Trace | None, bool]:
    """As `Device.anneal`, in legs that each end with a quench, so that reads are judged at rest.

    Gives each read's best state, the first one's trace, and whether Ctrl-C came first.
    """
    rng, size = np.random.default_rng(seed), device.network.neurons
    given = None if initial_states is None else as_spins("initial_states", initial_states, size)
    width = ceil_div(device.config.replicas, FAMILY) * FAMILY  # a batch keeps its sums between legs
    legs = list(_legs(temperatures, sweeps, restarts + 1))
    latest: dict[int, Spins] = {}
    traces: list[Trace] = []
    interrupted = False
    try:
        with progress_bar(reads, "reads") as bar:
            for first in range(0, reads, width):
                rows = np.arange(first, min(first + width, reads))
                starts = None if given is None else given[rows % len(given)]
                for knots, length in legs:
                    leg = device.anneal(
                        knots,
                        sweeps=length,
                        reads=len(rows),
                        initial_states=starts,
                        seed=int(rng.integers(2**63)),
                        trace=trace and not first,
                        **options,
                    )
                    if leg.interrupted:
                        latest.setdefault(first, leg.states)
                        raise KeyboardInterrupt
                    latest[first], starts = leg.states, leg.states[parents(leg.energies)]
                    traces += leg.traces
                bar.update(len(rows))
    except KeyboardInterrupt:
        if not latest:
            raise
        interrupted = True
    return np.concatenate(list(latest.values())), _joined(traces), interrupted


def parents(energies: Floats) -> list[int]:
    """The read that each goes on from: in each family the best third replace the worst."""
    chosen = np.arange(len(energies))
    for first in range(0, len(energies), FAMILY):
        order = first + np.argsort(energies[first : first + FAMILY], kind="stable")
        third = len(order) // 3
        chosen[order[len(order) - third :]] = order[:third]
    return chosen.tolist()


def _legs(knots: Sequence[float], sweeps: int, count: int) -> Iterator[tuple[list[float], int]]:
    """The same cooling curve, cut into `count` parts."""
    lines = max(1, len(knots) - 1)
    fine = np.interp(np.arange(lines * count + 1) / count, range(len(knots)), knots).tolist()
    for leg in range(count):
        yield fine[leg * lines :][: lines + 1], sweeps * (leg + 1) // count - sweeps * leg // count


def _joined(traces: list[Trace]) -> Trace | None:
    if not traces:
        return None
    energies = np.concatenate([trace.energies for trace in traces])
    neurons = np.zeros(len(energies) - 1, np.int64)  # a trace by sweeps names none
    return replace(traces[0], energies=energies, neurons=neurons)

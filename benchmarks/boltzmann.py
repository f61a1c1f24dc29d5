"""Remakes the tables and the picture of docs/boltzmann.md.

python benchmarks/boltzmann.py [--backend rtl] [--only TABLE...] [--pictures docs/images]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from tabulate import tabulate

from hopfield_fpga.boltzmann.exact import (
    all_states,
    exact_distribution,
    frequencies,
    total_variation,
)
from hopfield_fpga.boltzmann.learning import learn_distribution
from hopfield_fpga.boltzmann.sampling import sample, sampling_core
from hopfield_fpga.core.network import Floats, Network, Spins
from hopfield_fpga.host.device import Device
from hopfield_fpga.support.figures import save_figure
from hopfield_fpga.support.outputs import overwriting

CHAINS, DRAWS = 16, 62_500
CRITICAL = 2 / np.log(1 + np.sqrt(2))


def show(rows: list[list[str]], *headings: str) -> None:
    print(tabulate(rows, headings, "github", disable_numparse=True), end="\n\n", flush=True)


def largest_correlation(states: Spins) -> float:
    """Between any neuron of one chain and any neuron of another, in the same draw."""
    chains, draws, size = states.shape
    table = np.corrcoef(states.transpose(0, 2, 1).reshape(-1, draws))
    return float(np.abs(table * np.kron(1 - np.eye(chains), np.ones((size, size)))).max())


def accuracy(args: argparse.Namespace) -> None:
    random, rows = np.random.default_rng(2027), []
    with Device(sampling_core(10, window=4, random_order=False), args.backend) as device:
        for deviation in (0.5, 0.25):
            upper = np.triu(random.normal(0, deviation, (10, 10)), 1)
            network = Network(upper + upper.T, random.normal(0, deviation, 10))
            exact, start = exact_distribution(network), time.process_time()
            drawn = sample(network, DRAWS, device)
            seconds = time.process_time() - start
            ideal = random.multinomial(CHAINS * DRAWS, exact) / (CHAINS * DRAWS)
            # Chains half a run apart cannot share noise, so they show what chance alone gives.
            apart = [np.roll(chain, k * DRAWS // CHAINS, 0) for k, chain in enumerate(drawn.states)]
            rows.append(
                [
                    f"{deviation} T",
                    f"{total_variation(frequencies(drawn.states), exact):.4f}",
                    f"{total_variation(ideal, exact):.4f}",
                    f"{largest_correlation(drawn.states):.3f}",
                    f"{largest_correlation(np.array(apart)):.3f}",
                    f"{drawn.cost.core_seconds:.2f} s",
                    f"{drawn.cost.link_seconds:.0f} s",
                    f"{seconds:.0f} s",
                ]
            )
    headings = ("Total variation", "Ideal", "Largest correlation", "By chance")
    show(rows, "Deviation", *headings, "Core", "Link", "CPU")


def onsager(temperatures: Floats) -> Floats:
    return np.maximum(0, 1 - np.sinh(2 / temperatures) ** -4) ** 0.125


def ising(args: argparse.Namespace) -> None:
    ring = np.roll(np.eye(16), 1, axis=1) + np.roll(np.eye(16), -1, axis=1)
    lattice = np.kron(ring, np.eye(16)) + np.kron(np.eye(16), ring)
    temperatures = np.array([1.2, 1.5, 1.8, 2.0, 2.1, 2.2, 2.4, 2.7, 3.0])
    options = {"initial_states": np.ones((CHAINS, 256)), "burn_in": 300, "thinning": 10}
    runs = (sample(lattice, 200, temperature=t, **options).pooled for t in temperatures)
    measured = np.array([np.abs(states.mean(axis=1)).mean() for states in runs])
    curves = {"Sampled": measured, "Onsager": onsager(temperatures)}
    cold = temperatures < CRITICAL
    rows = [[name, *(f"{m:.3f}" for m in curve[cold])] for name, curve in curves.items()]
    show(rows, "T", *map(str, temperatures[cold]))
    if args.pictures:
        figure = Figure((5.5, 3.4), layout="constrained")
        axes, fine = figure.subplots(), np.linspace(1.1, 3.1, 2000)
        axes.plot(fine, onsager(fine), label="Onsager, infinite lattice")
        axes.plot(temperatures, measured, "o", label="sampled, 16 x 16")
        axes.set(xlabel="temperature", ylabel="mean absolute magnetisation")
        axes.legend()
        save_figure(figure, args.pictures / "boltzmann-ising.png")


def parity(_: argparse.Namespace) -> None:
    wanted = all_states(3).prod(axis=1) > 0
    rows = []
    for hidden in (0, 4):
        machines = [learn_distribution(all_states(3)[wanted], hidden, seed=k) for k in range(5)]
        learned = [exact_distribution(machine.network, visible=3) for machine in machines]
        shares = [p[wanted].sum() for p in learned]
        distances = [total_variation(p, wanted / 4) for p in learned]
        rows.append(
            [
                str(hidden),
                f"{min(shares):.1%} to {max(shares):.1%}",
                f"{min(distances):.3f} to {max(distances):.3f}",
                f"{machines[0].cost.core_seconds:.2f} s",
                f"{machines[0].cost.link_seconds:.1f} s",
            ]
        )
    show(rows, "Hidden neurons", "Right parity", "Total variation", "Core", "Link")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (accuracy, ising, parity)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=("model", "rtl"), help="for the million samples")
    parser.add_argument("--only", choices=tables, nargs="*", default=tables)
    parser.add_argument("--pictures", type=Path, help="draw the picture into this folder")
    args = parser.parse_args()
    with overwriting():  # the pictures of the docs
        for name in args.only:
            tables[name](args)

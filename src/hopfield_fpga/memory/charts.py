"""Pictures of networks: their weights, their states, and their capacity."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from hopfield_fpga.core.network import ROUNDING, Floats, Network, Spins
from hopfield_fpga.memory.capacity import Point, curves
from hopfield_fpga.memory.training import RULES
from hopfield_fpga.support.errors import InputError
from hopfield_fpga.support.figures import save_figure

MOST_LANDSCAPE_NEURONS = 6
PANELS = {
    "exact": "exact recall",
    "overlap": "final overlap",
    "stable": "stable patterns",
    "one_step_radius": "basin radius, one step",
    "final_radius": "basin radius, final",
    "sweeps": "sweeps to converge",
}


def plot_weights(network: Network, path: str | Path) -> None:
    figure = Figure((5.4, 4.4), layout="constrained")
    axes, reach = figure.subplots(), np.abs(network.weights).max() or 1
    image = axes.imshow(network.weights, cmap="RdBu_r", vmin=-reach, vmax=reach)
    axes.set(xlabel="neuron", ylabel="neuron")
    axes.locator_params(integer=True)
    figure.colorbar(image, label="weight")
    save_figure(figure, path)


def landscape(network: Network) -> tuple[Spins, Floats, list[tuple[int, int]]]:
    """Every state, its energy, and each (from, to) that updating one neuron can take."""
    size = network.neurons
    if size > MOST_LANDSCAPE_NEURONS:
        raise InputError(f"a landscape shows at most {MOST_LANDSCAPE_NEURONS} neurons, not {size}")
    masks = 1 << np.arange(size)[::-1]
    states = np.where(np.arange(2**size)[:, None] & masks, 1, -1).astype(np.int8)
    margins = states * (states @ network.weights + network.biases)
    moves = np.argwhere(margins < -ROUNDING * np.abs(margins).max())
    return states, network.energy(states), [(int(s), int(s ^ masks[n])) for s, n in moves]


def plot_landscape(network: Network, path: str | Path) -> None:
    """A row of states for each energy, with an arrow for each flip that can happen."""
    states, energies, moves = landscape(network)
    resting = sorted(set(range(len(states))) - {start for start, _ in moves})
    # Placing each state towards the stable states that it resembles keeps the arrows short.
    likeness = np.exp(states @ states[resting].T / 2)
    pull = likeness @ np.arange(len(resting)) / likeness.sum(axis=1).clip(min=ROUNDING)
    rounded = np.rint(energies / (ROUNDING * (np.abs(energies).max() or 1)))
    _, firsts, heights, sizes = np.unique(rounded, True, True, True)
    across = np.zeros(len(states))
    for height, size in enumerate(sizes):
        members = np.flatnonzero(heights == height)
        across[members[np.argsort(pull[members], kind="stable")]] = (np.arange(size) + 0.5) / size

    width = max(6, sizes.max() * (0.25 + 0.1 * network.neurons))
    figure = Figure((width, 0.5 + 0.9 * len(sizes)), layout="constrained")
    axes = figure.subplots()
    for state, spins in enumerate(states):
        box = {"boxstyle": "round", "fc": "gold" if state in resting else "white", "ec": "grey"}
        text = "".join("+" if spin > 0 else "-" for spin in spins)
        place = across[state], heights[state]
        axes.annotate(text, place, bbox=box, ha="center", va="center", family="monospace", zorder=4)
    arrow = {"arrowstyle": "-|>", "color": "steelblue", "lw": 0.7, "shrinkA": 0, "shrinkB": 0}
    for start, end in moves:
        edge = 0.14 * np.sign(heights[start] - heights[end])
        tail, head = (across[start], heights[start] - edge), (across[end], heights[end] + edge)
        axes.annotate("", head, tail, arrowprops=arrow)
    axes.set_yticks(range(len(sizes)), [f"{energy + 0:.4g}" for energy in energies[firsts]])
    axes.set(xlim=(0, 1), ylim=(-0.4, len(sizes) - 0.6), xticks=[], ylabel="energy")
    axes.set_title("Every state and flip; stable states are yellow")
    save_figure(figure, path)


def plot_capacity(points: Sequence[Point], path: str | Path) -> None:
    """A colour for each rule and a line style for each width; with one rule, colours for widths."""
    panels = {key: name for key, name in PANELS.items() if getattr(points[0], key) is not None}
    figure = Figure((11, 5.6), layout="constrained")
    grid = figure.subplots(2, -(-len(panels) // 2), sharex=True).ravel()
    widths = sorted({point.weight_bits for point in points}, reverse=True)
    one_rule = len({point.rule for point in points}) == 1
    for (rule, bits), members in curves(points).items():
        colour = f"C{widths.index(bits) if one_rule else RULES.index(rule)}"
        line = ("-", "--", ":", "-.")[0 if one_rule else widths.index(bits) % 4]
        label = f"{rule}, {bits} bit{'s' * (bits > 1)}"
        loads = [point.load for point in members]
        for axes, (key, name) in zip(grid, panels.items(), strict=False):
            values = [getattr(point, key) for point in members]
            axes.plot(loads, values, color=colour, linestyle=line, marker=".", label=label)
            axes.set_title(name, fontsize=10)
            axes.grid(True, alpha=0.3)
    figure.supxlabel("patterns / neurons", fontsize=10)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside right upper", fontsize=9)
    save_figure(figure, path)

"""Trajectories as pictures."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hopfield_fpga.continuous.trajectory import Trajectory
from hopfield_fpga.errors import InputError

MOST_NEURONS_DRAWN = 256


def plot_trajectories(trajectories: Sequence[Trajectory], labels: Sequence[str] = ()) -> Figure:
    """The first run's potentials and outputs, and each run's Lyapunov function."""
    if not trajectories:
        raise InputError("there are no trajectories: relax with record=1")
    first = trajectories[0]
    figure = Figure((11, 3.3), dpi=110, layout="constrained")
    potentials, outputs, lyapunov = figure.subplots(1, 3)
    potentials.sharex(outputs)
    shown = slice(None, None, 1 + (first.network.neurons - 1) // MOST_NEURONS_DRAWN)
    width = 1.4 if first.network.neurons <= 16 else 0.6
    potentials.plot(first.times, first.potentials[:, shown], lw=width)
    outputs.plot(first.times, first.outputs[:, shown], lw=width, drawstyle="steps-post")
    whose = f" of {labels[0]}" if labels else ""
    potentials.set(title=f"Potentials{whose}", xlabel="time", ylabel="u")
    outputs.set(title=f"Outputs{whose}", xlabel="time", ylabel="v", ylim=(-1.08, 1.08))
    for run, trajectory in enumerate(trajectories):
        draw_lyapunov(lyapunov, trajectory, labels[run] if labels else None)
    if len(labels) > 1:
        lyapunov.legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def draw_lyapunov(axes: Axes, trajectory: Trajectory, label: str | None = None) -> None:
    axes.plot(trajectory.times, trajectory.lyapunov, label=label, lw=1.2)
    axes.ticklabel_format(useOffset=False)
    axes.set(title="Lyapunov function", xlabel="time", ylabel="in the network's units")

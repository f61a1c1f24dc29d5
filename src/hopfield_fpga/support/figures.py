"""Saving a Matplotlib figure under a name that the user gave."""

from pathlib import Path
from typing import TYPE_CHECKING

from hopfield_fpga.support.errors import InputError
from hopfield_fpga.support.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def check_plot_name(path: str | Path) -> None:
    if Path(path).suffix.lower()[1:] not in ("png", "svg", "pdf", "jpg", "jpeg", "webp"):
        raise InputError(f"{path}: a plot's name must end in .png, .svg, .pdf, .jpg or .webp")


def save_figure(figure: "Figure", path: str | Path) -> None:
    check_plot_name(path)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=110)

"""Saving a Matplotlib figure under a name that the user gave."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from hopfield_fpga.support.outputs import Kind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT = Kind("plot", (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".webp"))
ANIMATION = Kind("animation", (".gif",))


def save_figure(figure: "Figure", path: str | Path) -> None:
    PLOT.check(path)
    figure.savefig(data := BytesIO(), format=Path(path).suffix[1:], dpi=110)
    PLOT.write(path, data.getvalue())

"""How the lanes are grouped, so that each group can lie together on the chip.

The simulators read this too, so it imports no Amaranth.
"""

from hopfield_fpga.core.config import CoreConfig, ceil_div

# A bank has its own controls, which a fast clock wants close by, and one memory, which block RAM
# wants wide.
BANK_LANES = {"deep": 4, "short": 16}
REGION_LANES = 64  # whose banks share one relay of the controls, in a deep pipeline
STRIP_LANES = 8  # of each window, that lie in one strip of the chip
TILES_PER_COPY = 8  # of the weight RAM's addresses and write data
PROBE_LANES = 64  # in each of the wires that the bench watches; it reads up to 2,048 bits


def bank_count(config: CoreConfig) -> int:
    return ceil_div(config.lanes, BANK_LANES[config.pipeline])


def tile_widths(config: CoreConfig) -> list[int]:
    """The lanes in each tile of the weight RAM."""
    starts = range(0, config.lanes, config.tile_lanes)
    return [min(config.tile_lanes, config.lanes - start) for start in starts]


def neighbourhood(config: CoreConfig, lane: int, size: int, unit: int = 1) -> tuple[int, int]:
    """Names a set of `size` lanes, in whole `unit`s, that can lie together and share a bus.

    Lanes a whole window apart are gathered together, so a set runs down one part of the window.
    Sets that ran across it would tie every part of the chip to every other.
    """
    width = min(config.window, max(STRIP_LANES, unit))
    window, place = divmod(lane, config.window)
    return place // width, (window * width + place % width) // size

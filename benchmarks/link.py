"""Remakes the tables of docs/link.md: the bytes that loads take, and the link's own size.

python benchmarks/link.py GSET_FOLDER
"""

import argparse
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from amaranth import Module
from amaranth.lib import wiring
from tabulate import tabulate

from hopfield_fpga.boards.build import build
from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.host.results import Cost
from hopfield_fpga.hw.core import Core
from hopfield_fpga.link.frames import wire_bytes
from hopfield_fpga.protocol.program import Program


class Loopback(Core):
    """Answers each word with itself, so that a build holds little but the link."""

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        wiring.connect(m, wiring.flipped(self.command), wiring.flipped(self.reply))
        m.d.comb += self.busy.eq(self.command.valid)
        return m


def load_row(graph: Path) -> list[str]:
    config = CoreConfig.preset("ulx3s-85f")
    size = int(graph.read_text().split(maxsplit=1)[0])
    first, second, weight = np.loadtxt(graph, np.int64, skiprows=1, unpack=True)
    weights = np.zeros((size, size), np.int8)
    weights[first - 1, second - 1] = -weight
    program = Program(config, size)
    program.load(weights + weights.T, np.zeros(size))
    start = time.process_time()
    sent = wire_bytes(config, program.words, 0)
    coding = time.process_time() - start
    link = Cost(0, sent, config.clock_mhz, config.link_baud).link_seconds
    plain = 4 * len(program.words)
    return [graph.stem, f"{plain:,}", f"{sent:,}", f"{1e3 * link:.0f}", f"{1e3 * coding:.1f}"]


def size_row(board: str) -> list[object]:
    with patch("hopfield_fpga.hw.link.system.Core", Loopback):
        routed = build(board)
    used = [routed.utilization[name]["used"] for name in ("logic_cells", "block_rams")]
    return [board, *used, round(routed.fmax_mhz)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gset", type=Path)
    folder = parser.parse_args().gset
    rows = [load_row(folder / f"{name}.txt") for name in ("G1", "G6", "G11", "G43")]
    heads = ["Graph", "Plain bytes", "Link bytes", "At 3 Mbaud, ms", "Encoding, ms"]
    print(tabulate(rows, heads, tablefmt="github", disable_numparse=True), end="\n\n")
    sizes = [size_row(board) for board in ("icestick", "icebreaker", "ulx3s-25f")]
    print(tabulate(sizes, ["Preset", "Logic cells", "Block RAM", "Fmax, MHz"], tablefmt="github"))


if __name__ == "__main__":
    main()

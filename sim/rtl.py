"""The `rtl` backend: the generated Verilog, running under Verilator."""

import ctypes
import weakref
from ctypes import c_bool, c_uint64, c_void_p
from pathlib import Path

import numpy as np

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.hw.datapath.floorplan import bank_count
from hopfield_fpga.protocol import Words
from hopfield_fpga.sim.verilated import shared_library
from hopfield_fpga.support.cache import cached
from hopfield_fpga.support.errors import CheckFailed
from hopfield_fpga.support.progress import log, progress_bar

SHIM = Path(__file__).with_suffix(".cpp")
# Verilator works out whatever depends on an input three times a cycle, and the reset reaches far.
HARNESS = """
module harness(
  input clk, rst, command_valid, reply_ready, input [31:0] command_data,
  output command_ready, reply_valid, busy, output [31:0] reply_data
);
  reg late_rst;
  always @(posedge clk) late_rst <= rst;
  hopfield core(
    .clk, .rst(late_rst), .busy, .command_valid, .command_ready, .command_data,
    .reply_valid, .reply_ready, .reply_data
  );
endmodule
"""
LANE_CYCLES_PER_CALL = 20_000_000  # about a tenth of a second, after which Ctrl-C is noticed


def cached_verilog(config: CoreConfig) -> str:
    """Elaborating a large core takes longer than most jobs on it."""
    from importlib.metadata import version
    from importlib.resources import files

    folders = (Path(str(files(f"hopfield_fpga.{part}"))) for part in ("core", "protocol", "hw"))
    sources = [path.read_text() for folder in folders for path in sorted(folder.rglob("*.py"))]

    def generate(folder: Path) -> None:
        from hopfield_fpga.hw.lib.verilog import core_verilog

        log.info("Generating the core: %s", config)
        (folder / "hopfield.v").write_text(core_verilog(config))

    content = "\n".join([config.to_toml(), version("amaranth"), *sources])
    return (cached("verilog", content, generate) / "hopfield.v").read_text()


class RtlTransport:
    def __init__(self, config: CoreConfig) -> None:
        self.config = config
        verilog = cached_verilog(config) + HARNESS
        library = self._library = shared_library(verilog, "harness", SHIM, bank_count(config))
        library.create.restype = c_void_p
        library.exchange.restype = c_bool
        library.exchange.argtypes = [
            c_void_p,
            c_void_p,
            c_uint64,
            c_void_p,
            c_uint64,
            c_void_p,
            c_uint64,
        ]
        self._simulation = ctypes.c_void_p(library.create())
        self._finalizer = weakref.finalize(self, library.destroy, self._simulation)
        self.reset()

    def exchange(self, words: Words, replies: int) -> Words:
        if not self._finalizer.alive:
            raise CheckFailed("the device is closed")
        words = np.ascontiguousarray(words, np.uint32)
        reply, moved = np.zeros(replies, np.uint32), np.zeros(2, np.uint64)
        cycles = LANE_CYCLES_PER_CALL // (self.config.lanes + 64)
        arguments = (words.ctypes.data, len(words), reply.ctypes.data, replies, moved.ctypes.data)
        with progress_bar(None, "simulated cycles") as bar:
            while not self._library.exchange(self._simulation, *arguments, cycles):
                bar.update(cycles)
        if moved[1] != replies:
            raise CheckFailed(f"the core sent {moved[1]} words, not {replies}")
        return reply

    def reset(self) -> None:
        if self._finalizer.alive:
            self._library.reset(self._simulation)

    def close(self) -> None:
        self._finalizer()

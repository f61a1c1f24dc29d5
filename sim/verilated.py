"""A Verilog design and a C++ shim, compiled into a cached shared library."""

import ctypes
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from hopfield_fpga.sim.tools import run_tool
from hopfield_fpga.support.cache import cached
from hopfield_fpga.support.progress import log

# Amaranth relies on Verilog's own rules for widths and for missing cases.
VERILATOR_FLAGS = ["-Wno-WIDTH", "-Wno-CASEINCOMPLETE", "-Wno-fatal", "--x-assign", "fast"]
LIBRARY_FLAGS = [
    *("--cc", "--exe", "--build", "-j", "0", "-O3", "--prefix", "Vtop", "-o", "design.so"),
    # Vectorised, the code of a small core runs up to a third slower.
    *("-MAKEFLAGS", "OPT_FAST=-O2", "-CFLAGS", "-fno-tree-vectorize"),
    *("--x-initial", "fast", "-CFLAGS", "-fPIC -fvisibility-inlines-hidden"),
    # With a libstdc++ of its own it loads whatever NumPy has loaded before it.
    *("-LDFLAGS", "-shared -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL -Wl,-Bsymbolic"),
]
# Left apart, with inputs of their own, the banks share one copy of their code, which stays in the
# processor's cache. Verilator's data-flow pass would tie each to its own wires again.
SHARED_BANKS = """
`verilator_config
no_inline -module "*__bank*"
public_flat_rw -module "*__bank*" -var "controls"
public_flat_rw -module "*__bank*" -var "*weights"
public_flat_rw -module "*__bank*" -var "away"
`verilog
"""
MANY_BANKS = 64  # fewer fit the cache anyway, and are quicker laid out in a line


def library_path(verilog: str, top: str, shim: Path, banks: int = 0) -> Path:
    """The shim sees the design as class `Vtop`. `banks` is the number in the design's core."""
    command = ["verilator", *VERILATOR_FLAGS, *LIBRARY_FLAGS, "--top-module", top]
    if banks >= MANY_BANKS:
        command, verilog = [*command, "-fno-dfg"], SHARED_BANKS + verilog

    def build(folder: Path) -> None:
        log.info("Compiling the design with Verilator (first use only)")
        with TemporaryDirectory() as scratch:  # make cannot work in a path with a space
            work = Path(scratch)
            (work / "design.v").write_text(verilog)
            shutil.copy(shim, work / "shim.cpp")
            run_tool("verilator", [*command, "design.v", "shim.cpp"], work)
            shutil.copy(work / "obj_dir" / "design.so", folder)

    return (
        cached("verilated", "\n".join([*command, shim.read_text(), verilog]), build) / "design.so"
    )


def shared_library(verilog: str, top: str, shim: Path, banks: int = 0) -> ctypes.CDLL:
    return ctypes.CDLL(str(library_path(verilog, top, shim, banks)))

"""Finds the simulators, and installs them into the cache on first use if they are missing."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from hopfield_fpga.support.cache import cache_root, cached
from hopfield_fpga.support.errors import CheckFailed
from hopfield_fpga.support.processes import output_of
from hopfield_fpga.support.progress import log

OLDEST_VERILATOR = (5, 36)  # that cocotb 2 supports
PACKAGES = {"verilator": "verilator >=5.036,<6", "iverilog": "iverilog >=12"}
SHARED_SCRATCH = Path("/var/tmp")  # outlives a restart


@cache
def _folder_of(tool: str) -> Path:
    found = shutil.which(tool)
    if found and (tool != "verilator" or _verilator_version(found) >= OLDEST_VERILATOR):
        return Path(found).parent
    return conda_programs(PACKAGES[tool])


def conda_programs(package: str) -> Path:
    """The folder of programs of a conda-forge package, given as its name and versions."""
    return cached("tools", package, lambda prefix: _install(package, prefix), tools_root()) / "bin"


def tools_root() -> Path:
    """Verilator cannot run from a path with a space, and it sees through links."""
    if " " not in str(cache_root().resolve()):
        return cache_root()
    root = SHARED_SCRATCH / f"hopfield-fpga-{os.getuid()}"
    root.mkdir(mode=0o700, exist_ok=True)
    status = root.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise CheckFailed(f"{root} is not private: set HOPFIELD_CACHE to a path with no space")
    return root


def _verilator_version(program: str) -> tuple[int, ...]:
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", banner)[:2]))


def _install(package: str, prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    tool = package.split()[0]

    async def fetch(downloads: Path) -> None:
        records = await solve(
            ["conda-forge"],
            [package],
            gateway=Gateway(cache_dir=downloads / "index"),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(records, prefix, cache_dir=downloads / "packages", show_progress=False)

    log.warning("Downloading %s from conda-forge into %s (first use only)", tool, prefix)
    try:
        # Installed files are hard links to the downloads, which would share any damage if kept.
        with TemporaryDirectory(dir=prefix.parent) as downloads:
            asyncio.run(fetch(Path(downloads)))
    except Exception as error:  # rattler's errors share no base class
        raise CheckFailed(f"could not download {tool} ({error}): put one on PATH") from None


def tool_environment(tool: str = "verilator") -> dict[str, str]:
    """The environment with `verilator` or `iverilog` on PATH, behind this Python."""
    path = [Path(sys.executable).parent, _folder_of(tool), os.environ.get("PATH", os.defpath)]
    return {**os.environ, "PATH": os.pathsep.join(map(str, path))}


def run_tool(tool: str, command: list[str], folder: Path) -> str:
    """Runs a command that needs `tool`, and returns its output."""
    status, output = output_of(command, cwd=folder, env=tool_environment(tool))
    if status:
        raise CheckFailed(f"{command[0]} failed:\n{output[-2000:]}")
    return output

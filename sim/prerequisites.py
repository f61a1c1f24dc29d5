"""What cocotb needs of this Python. Only the cycle-by-cycle bench depends on it."""

import os
import platform
import shlex
import sys
from importlib.util import find_spec

COCOTB = "cocotb~=2.1"
NEWEST_PYTHON = (3, 14)  # for which cocotb 2.1 has wheels; pyproject.toml says the same
# The systems and machines for which cocotb publishes wheels.
WHEELS = {("Linux", "x86_64"), ("Darwin", "x86_64"), ("Darwin", "arm64"), ("Windows", "AMD64")}


def bench_obstacle() -> str | None:
    """Why the bench cannot run here, and what to install. None if it can run."""
    python = "{}.{}".format(*sys.version_info[:2])
    if find_spec("cocotb") is None:
        return _how_to_get_cocotb(python)
    if not _has_shared_library():
        return (
            "cocotb needs Python's shared library, and this Python has none. On Debian and "
            f"Ubuntu, run `sudo apt install libpython{python}`. Elsewhere, install hopfield-fpga "
            "under a Python that was built with --enable-shared"
        )
    return None


def _how_to_get_cocotb(python: str) -> str:
    install = f"`{shlex.join([sys.executable, '-m', 'pip', 'install', COCOTB])}`"
    if sys.version_info[:2] > NEWEST_PYTHON:
        return (
            f"cocotb is not installed, since its version 2.1 has no wheel for Python {python}. "
            "Install hopfield-fpga under Python 3.11 to {}.{}".format(*NEWEST_PYTHON)
        )
    if (platform.system(), platform.machine()) in WHEELS:
        return f"cocotb is not installed. Run {install}"
    return (
        f"cocotb is not installed, since it has no wheel for {platform.system()} on "
        f"{platform.machine()}. To build it, install a C++ compiler and Python's headers (on "
        f"Debian and Ubuntu, `sudo apt install g++ python{python}-dev`), and then run {install}"
    )


def _has_shared_library() -> bool:
    """Searches as cocotb's runner does."""
    from find_libpython import find_libpython

    return "GPI_USERS" in os.environ or "LIBPYTHON_LOC" in os.environ or bool(find_libpython())

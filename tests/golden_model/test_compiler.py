"""The cache of machine code. These tests compile `draw_cue`, which is the smallest entry."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import hopfield_fpga
from hopfield_fpga import CoreConfig
from hopfield_fpga.golden_model.cpu import compiler
from hopfield_fpga.golden_model.machine import Machine
from hopfield_fpga.golden_model.rules.noise import draw_cue

SEED = 0b10110001
CUE = [1, -1, -1, -1, 1, 1, -1, 1]  # its bits, from the lowest

SCRIPT = f"""
import logging
from hopfield_fpga import CoreConfig
from hopfield_fpga.golden_model.machine import Machine
from hopfield_fpga.golden_model.rules.noise import draw_cue

logging.basicConfig(level=logging.INFO)
machine = Machine.blank(CoreConfig(neurons=8))
machine.scalars[0]["generator"] = {SEED}
draw_cue(machine, 0, 8, 8)
print(machine.cues[0, :8].tolist())
"""


@pytest.fixture
def first_use(monkeypatch, tmp_path):
    """Draws a cue as a new process would, and says whether that compiled anything."""
    monkeypatch.setenv("HOPFIELD_CACHE", str(tmp_path / "cache"))

    def draw():
        announcements = []
        monkeypatch.setattr(compiler, "_announce", lambda: announcements.append(True))
        machine = Machine.blank(CoreConfig(neurons=8))
        machine.scalars[0]["generator"] = SEED
        compiler.entry(draw_cue.__wrapped__)(machine, 0, 8, 8)
        assert machine.cues[0, :8].tolist() == CUE
        return bool(announcements)

    return draw


def test_a_damaged_entry_is_compiled_again(first_use, tmp_path):
    assert first_use() and not first_use()
    for suffix, damage in [
        ("nbc", lambda data: data[: len(data) // 2]),
        ("nbc", lambda data: data[:1000] + bytes(1000) + data[2000:]),
        ("nbi", lambda data: b""),
    ]:
        (path,) = tmp_path.rglob(f"*.{suffix}")
        path.write_bytes(damage(path.read_bytes()))
        assert first_use()
    assert not first_use()


def test_the_model_runs_with_no_cache_folder_to_write(first_use, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    assert first_use() and first_use()


def test_a_users_own_functions_keep_their_cache(first_use, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "theirs"))
    first_use()
    assert numba.njit(cache=True)(lambda x: x.sum())(np.arange(3)) == 3
    (ours,), (theirs,) = ([*(tmp_path / name).rglob("*.nbi")] for name in ("cache", "theirs"))
    assert "draw_cue" in ours.name and "lambda" in theirs.name


def test_first_runs_at_once_on_a_read_only_install_and_then_an_upgrade(tmp_path):
    package = tmp_path / "site" / "hopfield_fpga"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(hopfield_fpga.__file__).parent, package, ignore=ignored)
    # Permissions do not stop root. A file in a folder's place stops everyone.
    home = tmp_path / "home"
    for path in (home, *(init.with_name("__pycache__") for init in package.rglob("__init__.py"))):
        path.touch()
    places = {"PYTHONPATH": package.parent, "HOPFIELD_CACHE": tmp_path / "cache"}
    places |= dict.fromkeys(("HOME", "XDG_CACHE_HOME"), home)
    environment = os.environ | {name: str(path) for name, path in places.items()}

    def start():
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-c", SCRIPT], env=environment, **pipes)

    outputs = [process.communicate() for process in [start() for _ in range(3)]]
    assert [out for out, _ in outputs] == [f"{CUE}\n"] * 3, outputs
    assert sum("Compiling" in err for _, err in outputs) == 1

    # A change to a file that `draw_cue` only imports must still reach it.
    with (package / "core" / "noise_table.py").open("a") as source:
        source.write("# a later release\n")
    assert "Compiling" in start().communicate()[1]

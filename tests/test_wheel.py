import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = ("hw", "golden_model", "sim", "boards")


def test_the_sdist_installs_the_whole_tree_as_one_package(tmp_path):
    copy, skipped = tmp_path / "copy", shutil.ignore_patterns("__pycache__", "*.egg-info")
    for folder in ("src", *FOLDERS):
        shutil.copytree(ROOT / folder, copy / folder, symlinks=True, ignore=skipped)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    sources = [path for path in copy.glob("*/**/*") if path.is_file() and not path.is_symlink()]
    expected = {
        "hopfield_fpga/" + path.relative_to(copy).as_posix().removeprefix("src/hopfield_fpga/")
        for path in sources
    }
    # With no options this makes the sdist, and then the wheel from the sdist alone.
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, copy], check=True)
    wheel = next(tmp_path.glob("*.whl"))
    names = zipfile.ZipFile(wheel).namelist()
    assert {name for name in names if ".dist-info/" not in name} == expected

    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, wheel]
    subprocess.run(install, check=True)
    installed = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}, "text": True}
    where = [sys.executable, "-c", "import hopfield_fpga.hw as hw; print(hw.__file__)"]
    assert subprocess.check_output(where, **installed).startswith(str(site))
    command = [sys.executable, site / "bin" / "hopfield", "solve", "rooks", "4", "--json"]
    assert json.loads(subprocess.check_output(command, **installed))["objective"] == 4

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = ("hw", "golden_model", "sim", "boards")


def test_the_wheel_holds_the_whole_tree_as_one_package(tmp_path):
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
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, copy]
    subprocess.run(build, check=True)
    names = zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    assert {name for name in names if ".dist-info/" not in name} == expected

"""The files of patterns that a folder stands for."""

import re
from collections.abc import Iterable
from pathlib import Path

from hopfield_fpga.memory import images
from hopfield_fpga.support.errors import InputError
from hopfield_fpga.support.progress import log

OTHER_SUFFIXES = {".txt", ".csv", ".tsv", ".data", ".npy", ".xlsx"}
MOST_NAMED = 5


def pattern_files(paths: Iterable[str | Path]) -> list[Path]:
    """The paths, with each folder replaced by its files."""
    files = []
    for path in map(Path, paths):
        found = _contents(path) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: the folder holds no pictures, text art, tables or arrays")
        files += found
    return files


def _contents(folder: Path) -> list[Path]:
    """Its pictures, or else its subfolders'. Only if there are none, its other patterns."""
    entries = sorted((path for path in folder.iterdir() if path.name[0] != "."), key=_by_number)
    subfolders = [path for path in entries if path.is_dir() and not path.is_symlink()]
    files = [path for path in entries if path.is_file()]
    found = used = [path for path in files if path.suffix.lower() in images.SUFFIXES]
    if not found:
        found = used = [path for path in files if path.suffix.lower() in OTHER_SUFFIXES]
        inner = [path for subfolder in subfolders for path in _contents(subfolder)]
        if inner and (not found or inner[0].suffix.lower() in images.SUFFIXES):
            found, used = inner, subfolders
    if found and (left_out := sorted(path.name for path in {*entries} - {*used})):
        more = f" and {len(left_out) - MOST_NAMED:,} more" * (len(left_out) > MOST_NAMED)
        log.info("%s: left out %s%s", folder, ", ".join(left_out[:MOST_NAMED]), more)
    return found


def _by_number(path: Path) -> list[str | int]:
    """Puts 2.png before 10.png."""
    parts = re.split(r"([0-9]+)", path.name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]

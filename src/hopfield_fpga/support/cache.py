"""Folders of compiled things, found by their content, and made again if they are damaged."""

import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

MANIFEST = ".manifest.json"
MOST_FILES_READ = 100  # a toolchain has thousands, of which only the sizes are checked


def cache_root() -> Path:
    return Path(os.environ.get("HOPFIELD_CACHE") or user_cache_path("hopfield-fpga")).absolute()


def cached(
    kind: str, content: str, make: Callable[[Path], object], root: Path | None = None
) -> Path:
    """The cache folder for `content`, which `make` fills unless it is there and whole."""
    folder = (root or cache_root()) / kind / hashlib.sha256(content.encode()).hexdigest()[:24]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not _is_whole(folder):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / MANIFEST).write_text(json.dumps(_fingerprints(folder, _files(folder))))
    return folder


def _is_whole(folder: Path) -> bool:
    try:
        manifest = json.loads((folder / MANIFEST).read_text())
        return manifest == _fingerprints(folder, list(manifest))
    except (OSError, ValueError, TypeError):
        return False


def _files(folder: Path) -> list[str]:
    """Python's byte code is left out, since a toolchain's own Python rewrites it."""
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return [str(path.relative_to(folder)) for path in paths]


def _fingerprints(folder: Path, names: list[str]) -> dict[str, int]:
    if len(names) > MOST_FILES_READ:
        return {name: os.path.getsize(os.path.join(folder, name)) for name in names}
    return {name: zlib.crc32((folder / name).read_bytes()) for name in names}

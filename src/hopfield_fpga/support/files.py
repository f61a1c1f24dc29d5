"""Writing files and cache entries so that an interruption leaves nothing half-written."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import FileLock
from platformdirs import user_cache_path


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yields a path to write, which replaces `path`, or what it links to, if all goes well."""
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".draft-{uuid4().hex}{path.suffix}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def cache_root() -> Path:
    return Path(os.environ.get("HOPFIELD_CACHE") or user_cache_path("hopfield-fpga")).absolute()


def cached(
    kind: str, content: str, make: Callable[[Path], object], root: Path | None = None
) -> Path:
    """The cache folder for `content`, which `make` fills unless an earlier call finished it."""
    folder = (root or cache_root()) / kind / hashlib.sha256(content.encode()).hexdigest()[:20]
    finished = folder / ".finished"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            finished.touch()
    return folder

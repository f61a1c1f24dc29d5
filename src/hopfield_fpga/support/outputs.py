"""The one rule for every file that is written for the user.

An output replaces only an unedited file of its own kind that this program wrote, unless forced.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from hopfield_fpga.support.errors import InputError
from hopfield_fpga.support.files import replacing
from hopfield_fpga.support.seals import REACH, SEAL, is_intact, sealed

_forced = ContextVar("forced", default=False)


@dataclass(frozen=True)
class Kind:
    """A kind of output. Its files are sealed, unless it has its own way to know them."""

    name: str
    suffixes: tuple[str, ...] = ()  # what a name may end in; anything, if there are none
    format: str | None = None  # the suffix of its format, where a name need not give it
    is_ours: Callable[[Path], bool] | None = None

    def check(self, path: str | Path) -> None:
        """Raises `InputError` unless an output of this kind may be written there."""
        path = Path(path)
        if self.suffixes and path.suffix.lower() not in self.suffixes:
            endings = ", ".join(self.suffixes)
            raise InputError(f"{path}: the name of this {self.name} must end in {endings}")
        real = Path(os.path.realpath(path))
        folder = next(parent for parent in real.parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"{path}: {folder.name} is a file, not a folder")
        if os.path.lexists(real) and not real.is_file():
            raise InputError(f"{path}: this is not a plain file, so it is left alone")
        if not os.access(folder, os.W_OK):
            raise InputError(f"{path}: there is no permission to write in that folder")
        if real.exists() and real.stat().st_size and (objection := self._objection(path)):
            refuse_unless_forced(path, objection)

    def write(self, path: str | Path, data: bytes) -> None:
        self.write_all({Path(path): data})

    def write_all(self, contents: dict[Path, bytes]) -> None:
        """No file is replaced until all of them are on the disk."""
        for path in contents:
            self.check(path)
        with ExitStack() as drafts:
            for path, data in contents.items():
                if not self.is_ours:
                    data = sealed(data, self.name, self.format or path.suffix)
                drafts.enter_context(replacing(path)).write_bytes(data)

    def _objection(self, path: Path) -> str | None:
        foreign = f"this file is not a {self.name} as hopfield wrote it"
        if self.is_ours:
            return None if self.is_ours(path) else foreign
        with path.open("rb") as file:  # another program's file may be huge
            ends = file.read(REACH)
            file.seek(max(0, path.stat().st_size - REACH))
            seal = SEAL.search(ends + b" " + file.read())
        if not seal or seal[1].decode() != self.name:
            return foreign
        intact = is_intact(path.read_bytes(), self.name, self.format or path.suffix)
        return None if intact else "this file has been edited"


@contextmanager
def overwriting(forced: bool = True) -> Iterator[None]:
    """Within this, outputs replace whatever file is in their way, as with `--force`."""
    token = _forced.set(forced)
    try:
        yield
    finally:
        _forced.reset(token)


def refuse_unless_forced(path: Path, objection: str) -> None:
    if not _forced.get():
        raise InputError(
            f"{path}: {objection}, so it is left alone; choose another name, or replace it with "
            "--force (in Python, within `with overwriting():`)"
        )


def check_outputs(
    outputs: Sequence[tuple[Kind, Path | None]], inputs: Iterable[Path | None] = ()
) -> None:
    """Checks a job's outputs before its work. Not even force lets one replace an input."""
    taken = {os.path.realpath(path) for path in inputs if path}
    for kind, path in outputs:
        if path is None:
            continue
        if os.path.realpath(path) in taken:
            raise InputError(f"{path}: this job already reads or writes that file")
        taken.add(os.path.realpath(path))
        kind.check(path)

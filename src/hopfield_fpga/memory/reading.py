"""Patterns and cues from files of any kind."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from hopfield_fpga.core.config import MAX_NEURONS
from hopfield_fpga.memory import images
from hopfield_fpga.memory.folders import pattern_files
from hopfield_fpga.memory.patterns import Patterns, Shape, as_patterns, check_size, joined
from hopfield_fpga.memory.tables import read_table, separator_of
from hopfield_fpga.memory.text_art import read_text_art
from hopfield_fpga.support.errors import InputError, whole_number

MAX_TEXT_BYTES = 2**26
MAX_LABEL_LENGTH = 80
MAX_LINES = 2**20
MAX_LINE_LENGTH = 2**17


def read_patterns(
    paths: str | Path | Iterable[str | Path],
    shape: Shape | None = None,
    *,
    resize: bool = False,
    ink: str | None = None,
    threshold: float | None = None,
) -> Patterns:
    """Reads pictures, text art, tables and `.npy` arrays, or folders of them, all of one size.

    `shape` is what they must have, and with `resize` pictures are scaled to it.
    `ink` names the symbols that are ink in text art. `threshold` divides ink from paper in
    pictures and in arrays of grey levels.
    """
    if shape is not None:
        shape = tuple(whole_number("shape", side, 1, MAX_NEURONS) for side in shape)
        if len(shape) not in (1, 2):
            raise InputError(f"shape must be (rows, columns) or (pixels,), not {shape}")
        check_size(1, shape)
    elif resize:
        raise InputError("--resize needs --shape, such as --shape 16x16")
    parts, count = [], 0
    for path in pattern_files([paths] if isinstance(paths, str | Path) else paths):
        try:
            part = as_patterns(_read(path, shape, resize, ink, threshold), shape)
            check_size(count := count + len(part), part.shape)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        labels = tuple(map(_printable, (path.stem,) if part.labels == ("1",) else part.labels))
        parts.append(replace(part, labels=labels, source=(str(path),) * len(part), ink=ink))
    return joined(parts)


def _printable(label: str) -> str:
    return "".join(symbol if symbol.isprintable() else " " for symbol in label[:MAX_LABEL_LENGTH])


def _read(
    path: Path, shape: Shape | None, resize: bool, ink: str | None, threshold: float | None
) -> Patterns:
    suffix = path.suffix.lower()
    if suffix in images.SUFFIXES or suffix == ".npy":
        if not path.stat().st_size:
            raise InputError("the file is empty")
        if suffix == ".npy":
            return _read_array(path, shape, threshold)
        return images.read_image(path, shape if resize else None, threshold)
    lines = _read_lines(path)
    if separator := separator_of(lines):
        return read_table(lines, separator, shape)
    return read_text_art(lines, shape, ink)


def _read_array(path: Path, shape: Shape | None, threshold: float | None) -> Patterns:
    try:  # mapped, so that the header's claim is checked before anything is allocated
        array = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # the header's parser has no narrower class
        raise InputError(f"not a whole .npy array of numbers ({error})") from None
    return as_patterns(np.asarray(array), shape, threshold)


def _read_lines(path: Path) -> list[str]:
    with path.open("rb") as file:
        too_long = path.stat().st_size > MAX_TEXT_BYTES
        content = b"" if too_long else file.read(MAX_TEXT_BYTES + 1)
    if too_long or len(content) > MAX_TEXT_BYTES:
        raise InputError(f"a text file may hold {MAX_TEXT_BYTES >> 20} MiB; use .npy for more")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError("not UTF-8 text, and not named as a picture or a .npy array")
    if not text.strip():
        raise InputError("the file is empty")
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(f"a text file may hold {MAX_LINES:,} lines; use .npy for more")
    lines = text.replace("\N{NO-BREAK SPACE}", " ").splitlines()
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(f"line {number}: longer than {MAX_LINE_LENGTH:,} characters")
    return lines

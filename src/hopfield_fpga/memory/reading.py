"""Patterns and cues from files of any kind."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from hopfield_fpga.core.config import MAX_NEURONS
from hopfield_fpga.inputs import counted
from hopfield_fpga.inputs.choices import Choices
from hopfield_fpga.inputs.files import parsing, read_file
from hopfield_fpga.inputs.text import Text
from hopfield_fpga.memory import images
from hopfield_fpga.memory.folders import pattern_files
from hopfield_fpga.memory.patterns import Patterns, Shape, as_patterns, check_size, describe, joined
from hopfield_fpga.memory.tables import is_table, read_table
from hopfield_fpga.memory.text_art import read_text_art
from hopfield_fpga.support.errors import InputError, whole_number
from hopfield_fpga.support.progress import log

MAX_LABEL_LENGTH = 80
MAX_ART_LINES = 2**20


def read_patterns(
    paths: str | Path | Iterable[str | Path],
    shape: Shape | None = None,
    *,
    resize: bool = False,
    ink: str | None = None,
    threshold: float | None = None,
    **choices: Any,
) -> Patterns:
    """Reads pictures, text art, tables, workbooks and arrays, or folders of them, all of one size.

    `shape` is what they must have, and with `resize` pictures are scaled to it.
    `ink` names the symbols that are ink in text art. `threshold` divides ink from paper in
    pictures and in arrays of grey levels. The `choices` say how a table is read: see `Choices`.
    """
    if shape is not None:
        shape = tuple(whole_number("shape", side, 1, MAX_NEURONS) for side in shape)
        if len(shape) not in (1, 2):
            raise InputError(f"shape must be (rows, columns) or (pixels,), not {shape}")
        check_size(1, shape)
    elif resize:
        raise InputError("--resize needs --shape, such as --shape 16x16")
    reading = Choices(**choices)
    reading.allow("patterns", "header", "columns", "sheet", "decimal", "comments")
    parts, count = [], 0
    for path in pattern_files([paths] if isinstance(paths, str | Path) else paths):
        try:
            part = as_patterns(_read(path, shape, resize, ink, threshold, reading), shape)
            check_size(count := count + len(part), part.shape)
        except InputError as error:
            named = str(error).startswith((f"{path}:", f"{path}, line"))
            raise InputError(str(error) if named else f"{path}: {error}") from None
        labels = tuple(map(_printable, (path.stem,) if part.labels == ("1",) else part.labels))
        parts.append(replace(part, labels=labels, source=(str(path),) * len(part), ink=ink))
    patterns = joined(parts)
    said = [f"{counted(len(patterns), 'pattern')} of {describe(patterns.shape)}"]
    log.info("Read %s", "; ".join(dict.fromkeys(said + [n for p in parts for n in p.notes])))
    return patterns


def _printable(label: str) -> str:
    return "".join(symbol if symbol.isprintable() else " " for symbol in label[:MAX_LABEL_LENGTH])


def _read(
    path: Path,
    shape: Shape | None,
    resize: bool,
    ink: str | None,
    threshold: float | None,
    choices: Choices,
) -> Patterns:
    if path.suffix.lower() in images.SUFFIXES:
        with parsing(str(path), "picture"):
            if not path.stat().st_size:
                raise InputError("the file is empty")
        return images.read_image(path, shape if resize else None, threshold)
    if not isinstance(found := read_file(path, choices), Text):
        return as_patterns(found, shape, threshold)
    if is_table(found):
        return read_table(found, shape, threshold)
    found.check_line_lengths()
    if len(found.file_lines) > MAX_ART_LINES:
        raise InputError(f"text art may hold {MAX_ART_LINES:,} lines")
    return read_text_art(found.content.replace("\N{NO-BREAK SPACE}", " ").splitlines(), shape, ink)

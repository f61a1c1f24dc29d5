"""Files, workbooks and DataFrames as text, and .npy files as arrays."""

import gzip
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from typing import Any

from numpy import load
from numpy.typing import NDArray

from hopfield_fpga.inputs.choices import Choices
from hopfield_fpga.inputs.text import Text
from hopfield_fpga.support.errors import InputError

MOST_TEXT_BYTES = 2**27
MOST_ARRAY_BYTES = 2**28 + 2**12  # the most pixels of a job, as doubles
OTHER_FILES = {
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*"),
    "a PDF document": (b"%PDF",),
    "an old Office file: save it as .xlsx": (b"\xd0\xcf\x11\xe0",),
    "a MATLAB or HDF5 file: save it as CSV": (b"MATLAB ", b"\x89HDF"),
    "a Parquet file: save it as CSV": (b"PAR1\x15",),
    "a pickle, which is unsafe to open": (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
    "dimod's binary form: save `to_serializable()` as JSON": (b"DIMOD",),
}


@contextmanager
def parsing(name: str, what: str) -> Iterator[None]:
    """Libraries raise all manner of errors on a damaged file, and warn of what we do not use."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"not a whole {what} ({str(error)[:200]})"
        raise InputError(f"{name}: {cause}") from None


def decode(data: bytes) -> str:
    """Takes the first encoding that is valid. Judging by the letters would garble short files."""
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "cp1252"]
    unjudged: dict[str, Any] = {"steps": 1, "chunk_size": 1, "threshold": 100}
    matches = from_bytes(data, cp_isolation=encodings, preemptive_behaviour=False, **unjudged)
    return str(matches.best() or "\0") if data else ""


def read_file(path: str | PathLike[str], choices: Choices) -> Text | NDArray[Any]:
    name = str(path)
    with parsing(name, "gzip file: it is cut off or damaged"), open(path, "rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        is_array = stream.peek(6).startswith(b"\x93NUMPY")
        most = MOST_ARRAY_BYTES if is_array else MOST_TEXT_BYTES
        if len(data := stream.read(most + 1)) > most:
            raise InputError(f"{name}: the file holds more than {most >> 20} MiB")
    if is_array:
        with parsing(name, ".npy array of numbers"):
            return load(io.BytesIO(data), allow_pickle=False)
    if data.startswith(b"PK\3\4"):
        from hopfield_fpga.inputs.workbooks import sheet_text

        with parsing(name, ".xlsx workbook"):
            return sheet_text(name, io.BytesIO(data), choices)
    for what, marks in OTHER_FILES.items():
        if data.startswith(marks):
            raise InputError(f"{name}: this is {what}")
    if "\0" in (content := decode(data)):
        raise InputError(f"{name}: this is not text, a workbook or a .npy array")
    return Text(name, content, choices)


def frame_text(frame: Any, choices: Choices | None = None) -> Text:
    """A DataFrame follows the rules of the file that it would write, whose header is known."""
    known = replace(choices or Choices(), header=True, comments=False, decimal=".")
    counting = frame.index.tolist() == list(range(len(frame))) and frame.index.name is None
    names_rows = not counting or set(frame.index) == set(frame.columns)
    return Text("the DataFrame", frame.to_csv(index=names_rows), known, ",")

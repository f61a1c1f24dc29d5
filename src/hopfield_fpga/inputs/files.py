"""Files, workbooks and DataFrames as text, and .npy files as arrays."""

import csv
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
MOST_PARSED_BYTES = 2**25  # a parser of XML or JSON needs many times the memory
MOST_SHEET_CELLS = 2**22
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
        with parsing(name, ".xlsx workbook"):
            return _sheet_text(name, io.BytesIO(data), choices)
    other = next((kind for kind, marks in OTHER_FILES.items() if data.startswith(marks)), None)
    if other or "\0" in (content := decode(data)):
        raise InputError(f"{name}: this is {other or 'not text, a workbook or a .npy array'}")
    return Text(name, content, choices)


def frame_text(frame: Any, choices: Choices | None = None) -> Text:
    """A DataFrame follows the rules of the file that it would write, whose header is known."""
    known = replace(choices or Choices(), header=True, comments=False, decimal=".")
    counting = frame.index.tolist() == list(range(len(frame))) and frame.index.name is None
    index = not counting or set(frame.index) == set(frame.columns)
    return Text("the DataFrame", frame.to_csv(index=index), known, ",")


def _sheet_text(name: str, file: io.BytesIO, choices: Choices) -> Text:
    """The chosen sheet, or the only one with a table, as CSV with a line for each row."""
    import zipfile

    from openpyxl import load_workbook

    parts = (archive := zipfile.ZipFile(file)).infolist()
    if sum(part.file_size for part in parts) > MOST_PARSED_BYTES:
        raise InputError(f"{name}: it unpacks to over {MOST_PARSED_BYTES >> 20} MiB: use CSV")
    # Sized reads, because a part may hold more than it claims.
    xml = b"".join(archive.open(part).read(part.file_size + 1) for part in parts).replace(
        b"\0", b""
    )
    if b"<!ENTITY" in xml:
        raise InputError(f"{name}: XML entities are not supported")
    too_large = InputError(f"{name}: the workbook has too many cells: use CSV or .npy")
    if xml.count(b"<") - xml.count(b"</") > MOST_SHEET_CELLS // 2:
        raise too_large
    found = {}
    budget = MOST_SHEET_CELLS
    for number, sheet in enumerate(load_workbook(file, True, data_only=True).worksheets, 1):
        if choices.sheet is None or str(choices.sheet) in (sheet.title, str(number)):
            sheet.reset_dimensions()
            rows = []
            for row in sheet.iter_rows(values_only=True):
                if (budget := budget - len(row) - 2) < 0:
                    raise too_large
                rows.append([" ".join(c.split()) if isinstance(c, str) else c for c in row])
            if any(cell is not None for row in rows for cell in row):
                found[sheet.title] = rows
    tables = [title for title, rows in found.items() if any(any(row[1:]) for row in rows)]
    if len(titles := tables or list(found)) != 1:
        raise InputError(f"{name}: the sheets that hold data are {titles}: choose one with --sheet")
    rows = found[titles[0]]
    if (width := max(map(len, rows))) * len(rows) > MOST_SHEET_CELLS:
        raise too_large
    csv.writer(lines := io.StringIO()).writerows(row + [None] * (width - len(row)) for row in rows)
    text = Text(name, lines.getvalue(), choices, ",")
    text.notes += [f"left out the sheet {title!r}" for title in found if title not in titles]
    return text

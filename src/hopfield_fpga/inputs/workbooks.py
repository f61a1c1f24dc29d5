"""A workbook's sheet as CSV, with a line for each row."""

import csv
import io
import zipfile
from typing import Any

from openpyxl import load_workbook

from hopfield_fpga.inputs.choices import Choices
from hopfield_fpga.inputs.text import MOST_PARSED_BYTES, Text
from hopfield_fpga.support.errors import InputError

Rows = list[list[Any]]

MOST_SHEET_CELLS = 2**22
TOO_MANY_CELLS = "the workbook has too many cells: use CSV or .npy"


def sheet_text(name: str, file: io.BytesIO, choices: Choices) -> Text:
    """The chosen sheet, or the only one that has more than one column."""
    _check_archive(name, zipfile.ZipFile(file))
    sheets = _filled_sheets(name, file, choices)
    tables = [title for title, rows in sheets.items() if any(any(row[1:]) for row in rows)]
    titles = tables or list(sheets)
    if len(titles) != 1:
        raise InputError(f"{name}: the sheets that hold data are {titles}: choose one with --sheet")
    rows = sheets.pop(titles[0])
    width = max(map(len, rows))
    if width * len(rows) > MOST_SHEET_CELLS:
        raise InputError(f"{name}: {TOO_MANY_CELLS}")
    lines = io.StringIO()
    csv.writer(lines).writerows(row + [None] * (width - len(row)) for row in rows)
    text = Text(name, lines.getvalue(), choices, ",")
    text.notes += [f"left out the sheet {title!r}" for title in sheets]
    return text


def _check_archive(name: str, archive: zipfile.ZipFile) -> None:
    if "[Content_Types].xml" not in archive.namelist():
        raise InputError(f"{name}: this is a zip or .npz archive: save its table as CSV or .npy")
    parts = archive.infolist()
    if sum(part.file_size for part in parts) > MOST_PARSED_BYTES:
        raise InputError(f"{name}: it unpacks to over {MOST_PARSED_BYTES >> 20} MiB: use CSV")
    # Sized reads, because a part may hold more than it claims.
    xml = b"".join(archive.open(part).read(part.file_size + 1) for part in parts)
    xml = xml.replace(b"\0", b"")  # as UTF-16 has between its letters
    if b"<!ENTITY" in xml:
        raise InputError(f"{name}: XML entities are not supported")
    elements = xml.count(b"<") - xml.count(b"</")
    if elements > MOST_SHEET_CELLS // 2:
        raise InputError(f"{name}: {TOO_MANY_CELLS}")


def _filled_sheets(name: str, file: io.BytesIO, choices: Choices) -> dict[str, Rows]:
    sheets, cells = {}, 0
    book = load_workbook(file, read_only=True, data_only=True)
    for number, sheet in enumerate(book.worksheets, 1):
        if choices.sheet is not None and str(choices.sheet) not in (sheet.title, str(number)):
            continue
        sheet.reset_dimensions()
        rows = []
        for row in sheet.iter_rows(values_only=True):
            cells += len(row) + 2  # an empty row takes memory too
            if cells > MOST_SHEET_CELLS:
                raise InputError(f"{name}: {TOO_MANY_CELLS}")
            rows.append([" ".join(cell.split()) if isinstance(cell, str) else cell for cell in row])
        if any(cell is not None for row in rows for cell in row):
            sheets[sheet.title] = rows
    return sheets

"""Reads the cells of a CSV file, a workbook or pasted text."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import time, timedelta
from itertools import islice
from typing import NamedTuple

from flowyard.model.document.typing_in import plain, readings
from flowyard.model.errors import ModelError
from flowyard.model.files import spaced

MOST_BYTES = 50_000_000
MOST_UNPACKED_BYTES = 300_000_000
MOST_ROWS = 1_100_000
MOST_COLUMNS = 1000
MOST_CELLS = 10_000_000
SEPARATORS = "\t;|,"


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet(NamedTuple):
    rows: list[Row]  # those that hold something
    decimal: str | None = None  # its decimal mark, where the way it is stored suggests one


class Unclear(ModelError):
    """Data can be read in several ways. Reading it again with one of `choices` for `option` settles that."""

    def __init__(self, question: str, option: str, choices: Mapping[str, object]) -> None:
        fixes = " or ".join(f"{option}={choice!r}" for choice in islice(choices.values(), 8))
        super().__init__(f"{question} Say {fixes}.")
        self.question, self.option, self.choices = question, option, choices


def sheets_in(content: bytes) -> dict[str, Sheet]:
    if len(content) > MOST_BYTES:
        raise ModelError(f"It is larger than the limit of {MOST_BYTES // 1_000_000} MB.")
    if content.startswith(b"PK\x03\x04"):
        return _workbook(content)
    text = content.decode(json.detect_encoding(content), "replace")  # numbers and dates survive any code page
    if "\0" in text:
        raise ModelError("It is neither CSV text nor an XLSX workbook. Save it as one of those.")
    return {"": text_sheet(text)}


def text_sheet(text: str) -> Sheet:
    named = re.match(r"sep=([^\w\"\r\n])[\r\n]", text)  # Excel's way to name the separator
    sample = [line[:10_000] for line in islice(io.StringIO(text, newline=None), 300)]
    fits = {each: _fit(sample, each) for each in (named[1] if named else SEPARATORS)}
    separator = max(fits, key=lambda each: fits[each] * (2 if each == "," else 3))  # a comma may be a decimal mark
    lines = io.StringIO(text, newline=None)
    if not named and spaced.count_rows(sample) >= max(1, fits[separator] + (separator != ",")):
        rows = enumerate(spaced.split(lines, sample), 1)
        return Sheet(_limited(Row(line, [plain(cell) for cell in cells]) for line, cells in rows), ".")
    return Sheet(_limited(_split(lines, separator)), None if separator == ";" else ".")


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield Row(reader.line_num, [plain(cell) for cell in cells])
    except csv.Error as error:
        raise ModelError(f"Line {reader.line_num} cannot be read: {error}. Is a quote left open?") from None


def _fit(lines: Sequence[str], separator: str) -> int:
    """How many lines a separator cuts, with a number among the pieces."""
    try:
        rows = [row.cells for row in _split(lines, separator)]
    except ModelError:
        return 0
    return sum(len(cells) > 1 and any(c[:1].isdigit() or readings(c) for c in cells) for cells in rows)


def _limited(rows: Iterable[Row]) -> list[Row]:
    kept, cells = [], 0
    for row in rows:
        cells += len(row.cells)
        if row.line > MOST_ROWS or len(row.cells) > MOST_COLUMNS or cells > MOST_CELLS:
            raise ModelError(
                f"It is past the limit of {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
            )
        if any(row.cells):
            kept.append(row)
    return kept


def _workbook(content: bytes) -> dict[str, Sheet]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise ModelError(f"Unpacked, it is past the limit of {MOST_UNPACKED_BYTES // 1_000_000} MB.")
        with warnings.catch_warnings(action="ignore"):  # they are about styles and other things that are not read
            sheets = {}
            for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # many programs state a wrong size
                rows = enumerate(sheet.iter_rows(values_only=True), 1)
                sheets[sheet.title] = Sheet(_limited(Row(n, [_text(cell) for cell in row]) for n, row in rows), ".")
            return sheets
    except ModelError:
        raise
    except Exception as error:  # openpyxl lets the errors of every layer below it through
        raise ModelError(f"It cannot be read as an XLSX workbook ({error}). Save it again as XLSX or CSV.") from None


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(cell, float):
        return f"{cell:.17e}"  # which no other decimal mark can misread
    return "" if cell is None else cell.isoformat() if isinstance(cell, time) else plain(str(cell))

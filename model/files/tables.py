"""Tables as text, CSV and XLSX. Numbers stay numbers, and text stays text, even if it looks like a formula."""

import csv
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from flowyard.model.document.units import figure
from flowyard.model.errors import ModelError
from flowyard.model.files.atomic import replacing

Cell = str | float | None  # None and NaN are left empty
FORMULA_STARTS = ("=", "+", "-", "@")
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384
LONGEST_NUMBER = 10**15  # a spreadsheet rounds whole numbers with more digits


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Iterable[Sequence[Cell]]


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """For a terminal: names to the left, and figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows
    )


def write_csv(path: str | os.PathLike[str], table: Table) -> None:
    """Writes UTF-8. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, table.headings))
        writer.writerows(
            [_inert(cell) if isinstance(cell, str) else cell if cell == cell else None for cell in row]
            for row in table.rows
        )


def _inert(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def write_xlsx(path: str | os.PathLike[str], sheets: Mapping[str, Table]) -> None:
    """Writes one sheet for each table, under its title."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def written(value: Cell, font: Font | None = None) -> object:
        if isinstance(value, float) and not math.isfinite(value):
            value = None if math.isnan(value) else figure(value)
        elif isinstance(value, int) and abs(value) >= LONGEST_NUMBER:
            value = str(value)
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        cell.data_type = "s"
        if font:
            cell.font = font
        return cell

    rows = {title: list(table.rows) for title, table in sheets.items()}
    for title, table in sheets.items():
        if len(rows[title]) >= SHEET_ROWS or len(table.headings) > SHEET_COLUMNS:
            raise ModelError(f"Cannot write {path}: '{title}' is larger than a sheet can be. Export it as CSV.")
    with replacing(path) as draft, draft.open("wb") as file:
        book, bold = Workbook(write_only=True), Font(bold=True)
        for title, table in sheets.items():
            sheet = book.create_sheet(title)
            sheet.freeze_panes = "A2"
            for index, column in enumerate(zip(table.headings, *rows[title][:50], strict=False), 1):
                widest = max(len(cell) if isinstance(cell, str) else 10 for cell in column)
                sheet.column_dimensions[get_column_letter(index)].width = min(widest + 3, 60)
            sheet.append([written(heading, bold) for heading in table.headings])
            for row in rows[title]:
                sheet.append([written(cell) for cell in row])
        book.save(file)

"""Reads a time series from a table as people save one: under a title, among other columns, with dates or numbers."""

import os
import re
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

from flowyard.model.document.element import Point
from flowyard.model.document.model import Run
from flowyard.model.document.typing_in import TIME_WORDS, readings, time_at, unit_factor
from flowyard.model.document.units import SECONDS, Unit
from flowyard.model.document.values import TIME, Number
from flowyard.model.errors import ModelError, listing
from flowyard.model.files import columns
from flowyard.model.files.cells import Row, Sheet, Unclear, sheets_in
from flowyard.model.files.columns import Cell, fault, is_moment, is_number
from flowyard.model.files.spaced import GAPS
from flowyard.model.files.storage import read_bytes

TIME_HEADING = re.compile(r"t$|.*(?:(?<!down)(?<!up)time|date|datum|zeit|stamp)", re.IGNORECASE)
DATE_HEADING = re.compile(r"date|datum|stamp|epoch", re.IGNORECASE)
UNIT_IN_HEADING = re.compile(
    r"""(?:[(\[](?:in\ )?([^()\[\]]+)[)\]]  # Feed (t per day)
    |[ _](per[ _]\w+)  # Feed per day
    |[ _](?:(?:time|zeit)\ ?/\ ?)?([^()\[\] _]+)  # Feed t/d, Time/min
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
SUMMARY = re.compile(r"(?!(?:n/?a|nan|inf)$)[^\d#]*$", re.IGNORECASE)
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$)")  # but not a spreadsheet's #N/A
# How programs count dates: the day they count from, the seconds in their unit, and the counts for about 1955 to 2100.
DATE_COUNTS = (
    (datetime(1899, 12, 30), 86400.0, 20_000, 73_000),
    (datetime(1970, 1, 1), 1.0, 3e8, 4.1e9),
    (datetime(1970, 1, 1), 0.001, 3e11, 4.1e12),
)


def read_series(
    path: str | os.PathLike[str],
    run: Run | None = None,
    *,
    column: str | int | None = None,
    sheet: str | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
    dates: bool | None = None,
    skip_gaps: bool = False,
    unit: Unit = Unit.NONE,
) -> list[Point]:
    """Reads (time, value) pairs, in rising order, from a CSV or XLSX file of up to 50 MB and 1,100,000 rows.

    Dates become model time through the `start_date` and `time_unit` of `run`. Where the file is ambiguous, a
    ModelError names the option that settles it: the values' `column` (a heading, or a number from 1), the `sheet`,
    `day_first`, the `decimal` mark, whether plain numbers are `dates`, and whether to skip rows that lack a value.
    With a `unit`, values in another unit of time, such as t/min, are converted.
    """
    content = read_bytes(path)
    reader = SeriesReader(run or Run(), column, sheet, day_first, decimal, dates, skip_gaps, Number(unit))
    try:
        return reader.read(sheets_in(content))
    except ModelError as error:
        error.args = (f"{Path(path).name}: {error}",)
        raise


@dataclass(frozen=True)
class SeriesReader:
    run: Run
    column: str | int | None = None
    sheet: str | None = None
    day_first: bool | None = None
    decimal: str | None = None
    dates: bool | None = None
    skip_gaps: bool = False
    value: Number = Number()  # noqa: RUF009

    def read(self, sheets: dict[str, Sheet]) -> list[Point]:
        if self.decimal not in (None, ".", ","):
            raise ModelError("decimal must be '.' or ','.")
        table = self._table(sheets)
        when = table.time_columns()
        what = self._value_column(table, when)
        rows = self._complete(table.rows_with(when[0], what), what)
        cells = [(row.line, " ".join(row.cells[index] for index in when).strip()) for row in rows]
        if len(when) > 1:  # a workbook's date has a midnight of its own
            cells = [(line, text.replace(" 00:00:00 ", " ")) for line, text in cells]
        times = self._times(cells, table, table.heading(when[0]))
        value_cells = [(row.line, row.cells[what]) for row in rows]
        values = columns.numbers(value_cells, self.value, self.run, self.decimal, table.decimal)
        factor = self._factor(value_cells, self.value, table.heading(what))
        order = sorted(range(len(rows))[:: -1 if _is_newest_first(times) else 1], key=times.__getitem__)
        points = [(times[index], values[index] * factor) for index in order]
        _refuse_many_at_one_time(points, [rows[index].line for index in order])
        return points

    def _table(self, sheets: dict[str, Sheet]) -> "_Table":
        if self.sheet is not None and self.sheet not in sheets:
            raise ModelError(f"There is no sheet '{self.sheet}'. It has {listing(filter(None, sheets)) or 'none'}.")
        tables = {name: _Table(sheet) for name, sheet in sheets.items() if self.sheet in (None, name)}
        filled = [name for name, table in tables.items() if table.rows]
        if not filled:
            rows = (row for name in tables for row in sheets[name].rows[:200] if re.search(r"\d", "".join(row.cells)))
            seen = next((f" Line {row.line} has the cells {reprlib.repr(row.cells)}." for row in rows), "")
            raise ModelError(
                f"No row has a time and a value.{seen} Put times in one column and plain numbers in another, "
                "with commas, semicolons, tabs or spaces between them."
            )
        if len(filled) > 1:
            raise Unclear(f"The sheets {listing(filled)} all hold data.", "sheet", {name: name for name in filled})
        return tables[filled[0]]

    def _value_column(self, table: "_Table", when: Sequence[int]) -> int:
        found = [index for index in table.columns_of(is_number) if index not in when]
        titles = {index: table.heading(index) or f"Column {index + 1}" for index in found}
        if not found:
            raise ModelError("There is no column of numbers beside the times.")
        if self.column is None and len(found) == 1:
            return found[0]
        wanted = str(self.column).strip().casefold()
        chosen = [i for i in found if self.column == i + 1 or wanted == titles[i].casefold()]
        if len(chosen) == 1:
            return chosen[0]
        choices = {
            f"{title} ({i + 1})" if list(titles.values()).count(title) > 1 else title: i + 1
            for i, title in titles.items()
        }
        start = (
            "Several columns hold numbers"
            if self.column is None
            else f"No one column is {self.column!r}. These hold numbers"
        )
        raise Unclear(f"{start}: {listing(titles.values())}.", "column", choices)

    def _complete(self, rows: list[Row], column: int) -> list[Row]:
        gaps = [row for row in rows if GAPS.fullmatch(row.cells[column])]
        if gaps and not self.skip_gaps:
            question = f"Line {gaps[0].line} has {repr(gaps[0].cells[column]) if gaps[0].cells[column] else 'nothing'}"
            question += " for its value. If such rows are skipped, the value before them holds."
            raise Unclear(question, "skip_gaps", {"Skip rows without a value": True})
        if len(gaps) == len(rows):
            raise ModelError("No row has both a time and a value.")
        return [row for row in rows if not GAPS.fullmatch(row.cells[column])] if gaps else rows

    def _factor(self, cells: Sequence[Cell], value: Number, heading: str) -> float:
        """For the unit that a heading names, unless the cells have their own."""
        if not self.run.time_unit or not cells[0][1][-1].isdigit():
            return 1.0
        try:
            return unit_factor(_unit_in(heading), value, self.run) or 1.0
        except ModelError as error:
            raise ModelError(f"The column '{heading}' {error}") from None

    def _times(self, cells: Sequence[Cell], table: "_Table", heading: str) -> list[float]:
        if columns.CLOCK.fullmatch(cells[0][1]):
            return self._clock_times(cells)
        if is_moment(cells[0][1]):
            moments = columns.moments(cells, self.day_first)
        else:
            numbers = columns.numbers(cells, TIME, self.run, self.decimal, table.decimal)
            moments = self._counted_dates(cells, numbers, heading)
            if not moments:
                factor = self._factor(cells, TIME, heading)
                return numbers if factor == 1 else [float(f"{number * factor:.15g}") for number in numbers]
        if self.run.start_date is None or self.run.time_unit is None:
            raise NoStartDate(
                fault(cells[0], "is a date, so the run needs a start_date and a time_unit."), min(moments)
            )
        return [time_at(moment, self.run) for moment in moments]

    def _clock_times(self, cells: Sequence[Cell]) -> list[float]:
        """Times of day, from the day on which the run starts. One that falls back is on the next day."""
        if self.run.time_unit is None:
            raise ModelError(fault(cells[0], "is a time of day, so the run needs a time_unit."))
        start = self.run.start_date or datetime.min
        origin = -(start.hour * 3600 + start.minute * 60 + start.second)
        clock = []
        for cell in cells:
            if (seconds := columns.clock_seconds(cell[1])) is None:
                raise ModelError(fault(cell, "is not a time such as 06:30, as the first is."))
            clock.append(seconds)
        way, times, latest = -1 if _is_newest_first(clock) else 1, [], 0.0
        for seconds in clock[::way]:
            origin, latest = origin + 86400 * (seconds < latest), seconds
            times.append(self.run.start + (origin + seconds) / SECONDS[self.run.time_unit])
        return times[::way]

    def _counted_dates(self, cells: Sequence[Cell], numbers: Sequence[float], heading: str) -> list[datetime]:
        """Dates that have been saved as plain numbers, or nothing if these are times on the model's clock."""
        if self.dates is False:
            return []
        found, least, greatest = [], min(numbers), max(numbers)
        if all(re.fullmatch(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d", text) for _, text in cells):
            found = columns.moments(cells, None)
        unit = _unit_in(heading).lower()
        named = 0.001 if unit == "ms" else SECONDS.get(TIME_WORDS.get(unit, ""))
        if named == SECONDS["year"] and all(re.fullmatch(r"(?:19|20)\d\d", text) for _, text in cells):
            years = [datetime(int(number), 1, 1) for number in numbers]
            return years if self.dates or (self.run.start_date and self.run.start < 1900) else []
        for origin, seconds, low, high in DATE_COUNTS:
            if low <= least and greatest <= high and (self.dates or named in (None, seconds)):
                found = [origin + timedelta(seconds=round(number * seconds, 2)) for number in numbers]
        if self.dates and not found:
            raise ModelError(fault(cells[0], "is not a date, nor a count of days or seconds that stands for one."))
        if not found or self.dates or DATE_HEADING.search(heading):
            return found
        if self.run.start_date and abs(found[0] - self.run.start_date) < timedelta(days=3650):
            question = fault(cells[0], f"may be a time on the model's clock, or stand for {found[0]:%Y-%m-%d %H:%M}.")
            raise Unclear(question, "dates", {"They are dates": True, "They are model times": False})
        return []


class NoStartDate(ModelError):
    def __init__(self, message: str, first: datetime) -> None:
        super().__init__(message)
        self.first = first


class _Table:
    """The rows of a sheet from its first row of data, and the headings above them."""

    def __init__(self, sheet: Sheet) -> None:
        self.decimal = sheet.decimal
        first = _first_data(sheet.rows)
        width = max((len(row.cells) for row in sheet.rows[first : first + 1000]), default=0)
        rows = [
            Row(line, cells + [""] * (width - len(cells))) if len(cells) < width else Row(line, cells)
            for line, cells in sheet.rows
        ]
        self.rows = [row for row in rows[first:] if not COMMENT.match(row.cells[0])]
        self._sample = self.rows[:: max(1, len(self.rows) // 200)]
        self._above = [row for row in rows[max(0, first - 3) : first] if sum(map(bool, row.cells)) > 1][-2:]
        self._width = width

    def heading(self, column: int) -> str:
        """With the row of units below it, if there is one."""
        words = [row.cells[column] for row in self._above if not re.fullmatch(r"[-=_ ]*", row.cells[column])]
        is_unit = len(words) == 2 and (words[1] in TIME_WORDS or re.match(r"[(\[]|\S*/", words[1]))
        return " ".join(words if is_unit else words[-1:])

    def columns_of(self, test: Callable[[str], bool]) -> list[int]:
        found = []
        for index in range(self._width):
            cells = [row.cells[index] for row in self._sample if not GAPS.fullmatch(row.cells[index])]
            if cells and 2 * sum(map(test, cells)) >= len(cells):
                found.append(index)
        return found

    def time_columns(self) -> list[int]:
        """The column of times, or those of the date and of the time of day."""
        moments = self.columns_of(is_moment)
        clocks = self.columns_of(lambda text: bool(columns.CLOCK.fullmatch(text)))
        if dates := [index for index in moments if index not in clocks]:
            return [dates[0], *(index for index in clocks if abs(index - dates[0]) == 1)][:2]
        numbers = self.columns_of(is_number)
        named = [i for i in numbers if TIME_HEADING.match(self.heading(i)) or self.heading(i).lower() in TIME_WORDS]
        if not (clocks or numbers):
            raise ModelError("There is no column of times or dates.")
        if named and not self._is_ordered(named[0]) and self._is_ordered(numbers[0]):
            named = []  # such as 'Downtime': a value that is a time
        return (clocks or named or numbers)[:1]

    def _is_ordered(self, column: int) -> bool:
        found = [max(each.items())[1] for row in self._sample if (each := readings(row.cells[column]))]
        return found in (sorted(found), sorted(found, reverse=True))

    def rows_with(self, time: int, value: int) -> list[Row]:
        """Leaves out what has no time: totals and notes below the data, and repeated headings in it."""
        rows = list(self.rows)
        while rows and not is_moment(text := rows[-1].cells[time]) and not is_number(text):
            if not SUMMARY.match(text) and is_number(rows[-1].cells[value]):
                break
            rows.pop()
        return [row for row in rows if any(letter.isdigit() for letter in row.cells[time] + row.cells[value])]


def _unit_in(heading: str) -> str:
    match = UNIT_IN_HEADING.search(f" {heading}")
    return match[match.lastindex].replace("_", " ") if match and match.lastindex else ""


def _is_newest_first(times: Sequence[float]) -> bool:
    """Times of day that run forward fall back too, but seldom more often than they rise."""
    steps = [later - earlier for earlier, later in pairwise(times)]
    return sum(step < 0 for step in steps) > max(1, 2 * sum(step > 0 for step in steps))


def _refuse_many_at_one_time(points: Sequence[Point], lines: Sequence[int]) -> None:
    """Of the rows of one time only the last counts. That is right for a step, or the hour that a clock repeats."""
    lost = [
        index
        for index, ((time, value), following) in enumerate(pairwise(points))
        if time == following[0] and value != following[1] and (not index or value != points[index - 1][1])
    ]
    if len(lost) > max(1, len(points) / 4):
        raise ModelError(
            f"Lines {lines[lost[0]]} and {lines[lost[0] + 1]} give one time different values, as many rows do. "
            "Keep the rows of one series, and put each whole date and time in one column."
        )


def _first_data(rows: Sequence[Row]) -> int:
    """The first row with a time and a value, or above it one whose time or value is missing or spoilt."""
    usable = [{n for n, cell in enumerate(row.cells) if is_moment(cell) or is_number(cell)} for row in rows[:200]]
    first = next((n for n, places in enumerate(usable) if len(places) > 1), None)
    if first is None:
        return len(rows)
    places = usable[first]
    while first and places & usable[first - 1]:
        under_headings = first > 1 and not usable[first - 2] and sum(map(bool, rows[first - 2].cells)) > 1
        if not under_headings and not re.search(r"\d|^$", rows[first - 1].cells[min(places)]):
            break
        first -= 1
    return first

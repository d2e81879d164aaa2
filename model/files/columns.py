"""Reads a column of numbers or dates. All of its cells together decide how each is meant."""

import re
import reprlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from flowyard.model.document.model import Run
from flowyard.model.document.typing_in import TRUTHS, readings, split_unit, unit_factor
from flowyard.model.document.values import LARGEST, Number
from flowyard.model.errors import ModelError
from flowyard.model.files.cells import Unclear

Cell = tuple[int, str]  # its line and its text
CLOCK = re.compile(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?([ap]m)?", re.IGNORECASE)
DATE = re.compile(
    r"(?:[^\W\d]+\.?,? )?(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?!\d)|\d{4}-\d\d$|\d{8}T\d"
    r"|(?:\d{1,4}(?:st|nd|rd|th|\.)?[- /]?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,?[- /]?\d)",
    re.IGNORECASE,
)
_EITHER_ORDER = re.compile(r"(?:[^\W\d]+\.?,? )?(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)(?!\d),? ?(.*)")
_NEGATIVE = re.compile(r"\((.*)\)|(.*\d)-")  # as accountants write it


def fault(cell: Cell, cause: str) -> str:
    return f"Line {cell[0]}: {reprlib.repr(cell[1])} {cause}"


def is_number(text: str) -> bool:
    return text.lower() in TRUTHS or (bool(readings(_number_and_unit(text)[0])) and not is_moment(text))


def is_moment(text: str) -> bool:
    return len(text) < 80 and bool(CLOCK.fullmatch(text) or (DATE.match(text) and not readings(text)))


def numbers(cells: Sequence[Cell], value: Number, run: Run, decimal: str | None, likely: str | None) -> list[float]:
    """`decimal` is the mark that the user has named, and `likely` the one that the file's form suggests."""
    pieces = [_number_and_unit(text) for _, text in cells]
    found = [readings(digits) for digits, _ in pieces]
    marks = {decimal} if decimal else {".", ","}
    for cell, options in zip(cells, found, strict=True):
        if not options:
            raise ModelError(fault(cell, "is not a number. Mend it, or remove the row."))
        marks.intersection_update(options)
        if not marks:
            raise ModelError(fault(cell, "has another decimal mark than the rest. Write all numbers alike."))
    doubtful = (cell for cell, each in zip(cells, found, strict=True) if each["."] != each[","])
    if len(marks) > 1 and (example := next(doubtful, None)) and ("," in example[1] or likely != "."):
        question = fault(example, "may have a decimal mark or a thousands separator.")
        raise Unclear(question, "decimal", {"The point is the decimal mark": ".", "The comma is": ","})
    mark = max(marks)
    factors: dict[str, float] = {}
    read = []
    for cell, (_, unit), options in zip(cells, pieces, found, strict=True):
        if unit not in factors:
            factors[unit] = _factor(cell, unit, value, run)
        read.append(options[mark] * factors[unit])
        if not abs(read[-1]) < LARGEST:
            raise ModelError(fault(cell, "is too large."))
    return read


def moments(cells: Sequence[Cell], day_first: bool | None) -> list[datetime]:
    """Times with a zone are all brought to the zone of the first, as the model's clock has none."""
    order = _day_first(cells) if day_first is None else day_first
    read: list[datetime] = []
    zone = None
    for cell in cells:
        try:
            moment = _moment(cell[1], order)
            zone = zone or moment.tzinfo
            read.append((moment.astimezone(zone) if moment.tzinfo else moment).replace(tzinfo=None))
        except (ValueError, ArithmeticError):
            raise ModelError(fault(cell, "is not a date. Write it as in 2027-03-01 06:00.")) from None
    return read


@lru_cache(maxsize=2048)
def clock_seconds(text: str) -> float | None:
    match = CLOCK.fullmatch(text)
    if not match:
        return None
    hours = int(match[1]) % 12 + 12 * (match[4].lower() == "pm") if match[4] else int(match[1])
    return hours * 3600 + int(match[2]) * 60 + float((match[3] or "0").replace(",", "."))


def _number_and_unit(text: str) -> tuple[str, str]:
    if text.isdecimal():
        return text, ""
    if negative := _NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    return (str(int(TRUTHS[text.lower()])), "") if text.lower() in TRUTHS else split_unit(text)


def _factor(cell: Cell, unit: str, value: Number, run: Run) -> float:
    try:
        factor = unit_factor(unit, value, run)
    except ModelError as error:
        raise ModelError(fault(cell, str(error))) from None
    if factor is None:
        raise ModelError(fault(cell, "is not a number in a unit that fits here. Leave only the number."))
    return factor


def _day_first(cells: Sequence[Cell]) -> bool:
    doubtful = None
    for cell in cells:
        if match := _EITHER_ORDER.fullmatch(cell[1]):
            first, second = int(match[1]), int(match[3])
            if max(first, second) > 12 or match[2] == ".":  # nobody writes the month first with points
                return second <= 12
            doubtful = doubtful or (cell if first != second else None)
    if doubtful:
        question = fault(doubtful, "may have the day or the month first.")
        raise Unclear(question, "day_first", {"The day is first": True, "The month is first": False})
    return True


def _moment(text: str, day_first: bool) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if end_of_day := re.fullmatch(r"(\d{4}-\d\d-\d\d)[ T]24:00(?::00)?", text):
        return datetime.fromisoformat(end_of_day[1]) + timedelta(days=1)
    if match := _EITHER_ORDER.fullmatch(text):
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        date = datetime.strptime(f"{match[4]} {month} {day}", "%y %m %d" if len(match[4]) == 2 else "%Y %m %d")
        if (seconds := clock_seconds(match[5] or "0:00")) is not None:
            return date + timedelta(seconds=seconds)
        text = f"{date:%Y-%m-%d} {match[5]}"  # dateutil would swap a day and month that do not fit
    if not DATE.match(text) or len(text) > 80:
        raise ValueError(text)
    from dateutil.parser import parse

    moment = parse(text, default=datetime(1, 1, 1), tzinfos=lambda _name, offset: offset)
    if moment.year == 1:
        raise ValueError(text)
    return moment

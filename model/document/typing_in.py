"""Values as people type and read them: with their own decimal mark, and in any unit of time."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from flowyard.model.document.model import Model, Run
from flowyard.model.document.units import SECONDS, TIME_SYMBOLS, Unit
from flowyard.model.document.values import (
    UNLIMITED,
    UNLIMITED_WORD,
    Flag,
    ListOf,
    Moment,
    Name,
    Number,
    OneOrList,
    TimeOfDay,
    Value,
    Whole,
    refused,
)
from flowyard.model.equations.lexer import folded
from flowyard.model.errors import ModelError

TIME_WORDS = {
    **{word: unit for unit, symbol in TIME_SYMBOLS.items() for word in (unit, f"{unit}s", symbol)},
    "sec": "second",
    "secs": "second",
    "mins": "minute",
    "hr": "hour",
    "hrs": "hour",
    "y": "year",
}
TRUTHS = {
    **dict.fromkeys(("true", "yes", "on", "open", "1"), True),
    **dict.fromkeys(("false", "no", "off", "closed", "0"), False),
}
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_GROUPING = {mark: str.maketrans(mark, ".", f"{group} '’") for mark, group in (".,", ",.")}
_WITH_UNIT = re.compile(r"([+-]?[\d.,][\d.,'’ ]*+(?:[eE][+-]?\d+)?) ?(.*)", re.DOTALL)
_PER_TIME = re.compile(r"((?:[^\W\d]\w*)?) ?(?:/|\bper ) ?(\w+)")


@dataclass(frozen=True)
class RatePer(Number):
    """A rate whose period may differ from the model's unit of time."""

    per: str | None = None


def plain(text: str) -> str:
    """Without the odd spaces, digits and minus signs that word processors and spreadsheets write."""
    return (text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")).strip()


def readings(text: str) -> dict[str, float]:
    """The number that a text is, under each decimal mark with which it is one."""
    return {mark: float(text.translate(_GROUPING[mark])) for mark, form in _NUMBERS.items() if form.fullmatch(text)}


def split_unit(text: str) -> tuple[str, str]:
    """'20 t/min' as '20' and 't/min'."""
    match = _WITH_UNIT.fullmatch(text)
    return (match[1].strip(), match[2]) if match else (text, "")


def unit_factor(written: str, value: Number, run: Run) -> float | None:
    """What brings a number in some unit to the model's. None if it is not a unit of such a value."""
    if not written or written == plain(symbol(value, run)):
        return 1.0
    if written == "%":
        return 0.01 if value.unit is Unit.NONE else None
    if value.unit is Unit.TIME and written == "ms":
        return 0.001 / _seconds(_period(value, run))
    if value.unit is Unit.TIME and written.lower() in TIME_WORDS:
        return SECONDS[TIME_WORDS[written.lower()]] / _seconds(_period(value, run))
    per = _PER_TIME.fullmatch(written)
    if value.unit not in (Unit.RATE, Unit.SPEED) or not per or per[2].lower() not in TIME_WORDS:
        return None
    if value.unit is Unit.RATE and per[1] not in ("", plain(run.amount_unit)):
        counted = f"in {run.amount_unit}" if run.amount_unit else "without a unit"
        raise ModelError(f"cannot be in {per[1]}: this model counts amounts {counted}.")
    return _seconds(_period(value, run)) / SECONDS[TIME_WORDS[per[2].lower()]]


def symbol(value: Value, run: Run) -> str:
    return value.unit.symbol(run.amount_unit, _period(value, run)) if isinstance(value, Number) else ""


def time_at(moment: datetime, run: Run) -> float:
    if run.start_date is None or run.time_unit is None:
        raise ModelError("is a date, so the run settings need a start date and a time unit.")
    return run.start + (moment - run.start_date).total_seconds() / SECONDS[run.time_unit]


def _period(value: Number, run: Run) -> str | None:
    return (value.per if isinstance(value, RatePer) else None) or run.time_unit


def _seconds(time_unit: str | None) -> float:
    if time_unit is None:
        raise ModelError("cannot be converted: choose a time unit in the run settings first.")
    return SECONDS[time_unit]


@dataclass(frozen=True)
class Notation:
    """Turns the values of a model's properties into a user's text, and back."""

    model: Model
    decimal: str = "."

    @property
    def separator(self) -> str:
        return ";" if self.decimal == "," else ","

    def show(self, value: Value, held: Any) -> str:
        if held in (None, UNLIMITED) or (held == UNLIMITED_WORD and isinstance(value, Number) and value.limit):
            return ""
        if isinstance(held, bool):
            return "yes" if held else "no"
        if isinstance(held, float):
            return f"{held:.12g}".replace(".", self.decimal)
        if isinstance(held, tuple):
            items = f"{self.separator} ".join(self.show(value, item) for item in held)
            return items + self.separator * (len(held) == 1)
        if isinstance(held, datetime):
            return held.isoformat(" ", "auto" if held.second or held.microsecond else "minutes")
        return str(value.write(held))

    def read(self, value: Value, text: str) -> Any:
        """The checked value, or None if the text is empty."""
        if not text.strip():
            return None
        if isinstance(value, OneOrList):
            return self._one_or_list(value, text)
        if isinstance(value, ListOf):
            return value.read(self.read(value.item, item) for item in self._items(text))
        if isinstance(value, Number):
            return value.read(self._quantity(value, text.strip()))
        if isinstance(value, Whole):
            word = plain(text)
            number = int(word) if word.isdecimal() and len(word) < 30 else self.number(word)
            return value.read(text if number is None else number)
        if isinstance(value, Flag):
            if text.strip().lower() not in TRUTHS:
                raise refused("yes or no", text)
            return TRUTHS[text.strip().lower()]
        if isinstance(value, TimeOfDay):
            return value.read(re.sub(r"^(\d\d?)(?:[.h](\d\d))?$", lambda m: f"{m[1]}:{m[2] or '00'}", plain(text)))
        return value.read(text.strip() if isinstance(value, Name | Moment) else text)

    def number(self, text: str) -> float | None:
        """The other decimal mark is understood too, where it can mean nothing else."""
        found = readings(text)
        if self.decimal == "," and len(set(found.values())) > 1 and "." in text:
            whole, part = text.replace(".", ""), text.replace(".", ",")
            raise ModelError(f"is unclear: {text} could be {whole} or {part}. Type one of those.")
        return found.get(self.decimal, next(iter(found.values()), None))

    def _quantity(self, value: Number, text: str) -> float | str:
        if value.limit and text.lower() in (UNLIMITED_WORD, "∞"):
            return UNLIMITED
        digits, unit = split_unit(plain(text))
        number = self.number(digits)
        if number is not None and not (value.equation and self._divides_by_a_name(unit)):
            factor = unit_factor(unit, value, self.model.run)
            if factor is not None:
                return number if factor == 1 else float(f"{number * factor:.15g}")
        if value.unit is Unit.TIME and not value.equation and re.match(r"\d{4}-\d\d-", text):
            return time_at(Moment().read(text), self.model.run)
        return text

    def _divides_by_a_name(self, unit: str) -> bool:
        """'20/day' is an equation if an element is called Day, and so is '20/days', the built-in clock."""
        name = folded(unit[1:]) if unit.startswith("/") else ""
        return bool(name) and (
            name in (f"{each}s" for each in SECONDS) or any(folded(known) == name for known in self.model.by_name)
        )

    def _items(self, text: str) -> list[str]:
        separator = r"[;\t\n]" if re.search(r"[;\t\n]", text.strip()) else self.separator
        return [item for item in re.split(separator, text) if item.strip()]

    def _one_or_list(self, value: OneOrList, text: str) -> Any:
        items = self._items(text)
        is_list = [text.strip()] != [item.strip() for item in items]
        if is_list and (";" in text or all(readings(plain(item)) for item in items)):
            return self.read(value.many, text)
        return self.read(value.one, text)

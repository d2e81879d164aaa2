"""Lists of values as people type them: '0, 10, unlimited', '0 to 100 step 20' or 'uniform(1, 3), uniform(2, 4)'."""

import json
import math
import re
from collections.abc import Callable, Iterable

from flowyard.model.document.model import Model
from flowyard.model.document.targets import with_values
from flowyard.model.errors import ModelError
from flowyard.model.experiments.cases import MAX_CASES

RANGE = re.compile(r"(\S+) to (\S+)(?: step (\S+))?")
RANGE_STEPS = 10


def with_settings(model: Model, texts: Iterable[str]) -> Model:
    """The model with changes such as 'Silo.capacity=400'."""
    settings = [split_setting(model, text) for text in texts]
    return with_values(model, {target: read_value(text) for target, text in settings})


def split_setting(model: Model, text: str) -> tuple[str, str]:
    """'Silo.capacity=400' as its two sides. Names and equations may hold an = too."""
    sides = [(text[: sign.start()].strip(), text[sign.end() :].strip()) for sign in re.finditer("=", text[:2000])]
    if not sides:
        raise ModelError(f"'{text}' needs an =, as in Silo.capacity=400.")
    names = model.by_label
    return next((s for s in sides if any(s[0][: dot.start()] in names for dot in re.finditer(r"\.", s[0]))), sides[0])


def read_value(text: str) -> object:
    if text.lower() in ("unlimited", "inf"):
        return math.inf
    try:
        return float(text)
    except ValueError:
        pass
    try:
        return json.loads(text.lower() if text.isalpha() else text)
    except (ValueError, RecursionError):
        return text


def read_values(text: str, read: Callable[[str], object] = read_value, separators: str = ",;") -> list[object]:
    values: list[object] = []
    for item in _items(text, separators):
        match = RANGE.fullmatch(" ".join(item.split()))
        numbers = [read(word) for word in match.groups() if word] if match else []
        ends = [number for number in numbers if isinstance(number, float)]
        values += _steps(item, *ends) if ends and ends == numbers else [read(item)]
        if len(values) > MAX_CASES:
            raise ModelError(f"This list has more than the limit of {MAX_CASES:,} values.")
    return values


def _items(text: str, separators: str) -> list[str]:
    """Splits at the separators that are outside brackets and quotes."""
    items, start, depth, quoted = [], 0, 0, False
    for place, letter in enumerate(text):
        if letter == '"':
            quoted = not quoted
        elif not quoted:
            depth += (letter in "([{") - (letter in ")]}")
            if letter in separators and depth <= 0:
                items.append(text[start:place])
                start = place + 1
    return [item.strip() for item in (*items, text[start:]) if item.strip()]


def _steps(text: str, first: float, last: float, step: float | None = None) -> list[float]:
    step = abs((last - first) / RANGE_STEPS if step is None else step)
    if first == last:
        return [first]
    if not 0 < step < math.inf:
        raise ModelError(f"'{text}' needs finite ends and a finite step above 0.")
    if not abs(last - first) < step * MAX_CASES:
        raise ModelError(f"'{text}' has more than the limit of {MAX_CASES:,} values. Use a larger step.")
    count = math.floor(abs(last - first) / step + 1e-9)
    digits = 12 - math.floor(math.log10(step))
    return [round(first + math.copysign(step, last - first) * index, digits) + 0.0 for index in range(count + 1)]

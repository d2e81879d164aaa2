"""Properties, measures and cases, in words and with their units."""

from collections.abc import Mapping

from flowyard.model.document.model import Model
from flowyard.model.document.record import Record, properties
from flowyard.model.document.targets import value_at
from flowyard.model.document.units import figure
from flowyard.model.document.values import Number, Value
from flowyard.model.editing.naming import label_in
from flowyard.model.errors import ModelError
from flowyard.model.experiments.cases import Case
from flowyard.model.experiments.measures import measure_unit

FAILURE_TIMES = {"up": "time to failure", "down": "repair time"}


def type_of(model: Model, target: str) -> Value | None:
    """The declared type of a property, if the target is one."""
    path, _, key = target.rpartition(".")
    try:
        holder = model.part(path) if path in model.by_label else model.run if path == "run" else value_at(model, path)
    except ModelError:
        return None
    declared = properties(type(holder)).get(key) if isinstance(holder, Record) else None
    return declared.value if declared else None


def property_unit(model: Model, target: str) -> str:
    kind = type_of(model, target)
    return model.run.symbol(kind.unit) if isinstance(kind, Number) else ""


def words(model: Model, target: str) -> str:
    """'Mill.failures.1.down' as 'Mill repair time'."""
    label = label_in(model, target) or target.partition(".")[0]
    key, _, rest = target[len(label) + 1 :].partition(".")
    number, _, time = rest.partition(".")
    if key == "failures" and time in FAILURE_TIMES:
        several = len(value_at(model, f"{label}.failures")) > 1
        return f"{label} {FAILURE_TIMES[time]}" + f" (failure {number})" * several
    return f"{label} {key.replace('_', ' ')} {rest}".rstrip()


def measure_label(model: Model, measure: str) -> str:
    return with_unit(words(model, measure), measure_unit(model, measure))


def property_label(model: Model, target: str) -> str:
    return with_unit(words(model, target), property_unit(model, target))


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def value_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping):
        return " + ".join(f"{value_text(part)} {name}" for name, part in value.items())
    return "default" if value is None else figure(value, 10) if isinstance(value, float) else str(value)


def setting_text(model: Model, target: str, value: object) -> str:
    """Such as 'Silo capacity 400 t'."""
    unit = property_unit(model, target) if isinstance(value, float) else ""
    return f"{words(model, target)} {value_text(value)} {unit}".rstrip()


def case_text(model: Model, case: Case, varied: list[str]) -> str:
    """Its name, and its values for the properties that are varied."""
    return ", ".join(filter(None, [case.name, *(setting_text(model, key, case.values[key]) for key in varied)]))

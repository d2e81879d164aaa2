"""Results as tables of numbers, for spreadsheets."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from flowyard.model.document.record import Record, properties
from flowyard.model.document.units import Unit, figure
from flowyard.model.document.values import UNLIMITED_WORD, Number
from flowyard.model.experiments.labels import property_unit, setting_text, value_text
from flowyard.model.experiments.measures import measure_unit
from flowyard.model.experiments.summary import cautions, shown_order, verdict
from flowyard.model.files.tables import Cell, Table

if TYPE_CHECKING:
    from flowyard.model.experiments.results import Results


def runs_table(results: "Results") -> Table:
    cases, width = [_case_cells(results, case) for case in range(len(results.cases))], bool(results.failures)
    return Table(
        [*_case_headings(results), "replication", "seed", *results.experiment.measures, *["error"] * width],
        [[*cases[r.case], r.replication + 1, r.seed, *r.measures, *[r.error or None] * width] for r in results.runs()],
    )


def estimates_table(results: "Results") -> Table:
    headings = ["measure", "unit", "runs", "mean", "95% low", "95% high", "deviation"]
    headings += ["least", "5th percentile", "median", "95th percentile", "greatest"]
    headings += ["difference from the first", "difference 95% low", "difference 95% high"]
    rows: list[list[Cell]] = []
    order = shown_order(results)
    for measure in results.experiment.measures:
        for case in order:
            found, gain = results.estimate(case, measure), results.difference(case, measure, order[0])
            figures = (found.runs, found.mean, found.low, found.high, found.deviation)
            spread = (found.least, found.p5, found.median, found.p95, found.greatest)
            named = (*_case_cells(results, case), measure, measure_unit(results.model, measure))
            rows.append([*named, *figures, *spread, gain.mean, gain.low, gain.high])
    return Table([*_case_headings(results), *headings], rows)


def set_up(results: "Results") -> Iterator[tuple[str, str]]:
    """What was asked, and how."""
    model, experiment, run = results.model, results.experiment, results.model.run
    yield "Measures", ", ".join(experiment.measures)
    if experiment.question == "compare":
        for scenario in experiment.scenarios:
            settings = (setting_text(model, target, value) for target, value in scenario.set.items())
            yield f"Scenario {scenario.name}", ", ".join(settings) or "as drawn"
        for sweep in experiment.sweeps:
            values = ", ".join(map(value_text, sweep.values))
            yield f"Values of {sweep.target}", f"{values} {property_unit(model, sweep.target)}".rstrip()
    elif experiment.question == "fix_first":
        yield "Each limit, buffer and failure eased by", f"{figure(100 * experiment.easing)}%"
    elif goal := experiment.goal:
        yield "Goal", f"{experiment.measures[0]} at {value_text(goal.reach)} or {experiment.better}"
        yield f"Range of {goal.target}", f"{value_text(goal.low)} to {value_text(goal.high)}"
    yield "Replications", str(max(map(len, results.outcomes)))
    if experiment.precision:
        yield "Precision asked for", f"{figure(100 * experiment.precision)}% of the mean"
    if run.stop is not None:
        yield "Each run", f"{figure(run.start, 10)} to {run.show(run.stop, Unit.TIME, 10)}"
    yield "Warm-up", run.show(experiment.warm_up, Unit.TIME, 10)
    yield "Seed", str(run.seed)


def inputs(results: "Results") -> Iterator[tuple[str, str]]:
    """The properties of the model that bear on results, as drawn."""
    model = results.model
    parts = [(f"{e.name} ({e.kind.replace('_', ' ')})", e) for e in model.elements]
    others: list[tuple[str, Record]] = [(c.label, c) for c in model.connections]
    others += [(f"Rule {n}", r) for n, r in enumerate(model.rules, 1)]
    others += [(f"Calendar {c.name}", c) for c in model.calendars]
    others += [("Series", s) for s in model.series]
    yield from ((name, _described(results, part)) for name, part in parts)
    yield from ((name, text) for name, part in others if (text := _described(results, part)))


def workbook(results: "Results") -> dict[str, Table]:
    answer = [("Answer", verdict(results)), *(("Note", caution) for caution in cautions(results))]
    return {
        "Results": estimates_table(results),
        "Runs": runs_table(results),
        "Experiment": Table(["Experiment", results.experiment.name], [*answer, *set_up(results)]),
        "Inputs": Table(["part", "properties"], inputs(results)),
    }


def _case_headings(results: "Results") -> list[str]:
    named = results.experiment.question == "fix_first" or (results.cases[0].name and results.experiment.scenarios)
    return ["scenario"] * bool(named) + results.varied


def _case_cells(results: "Results", number: int) -> list[Cell]:
    case = results.cases[number]
    return [_cell(case.values[key]) if key in case.values else case.name for key in _case_headings(results)]


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else value
    return math.inf if value == UNLIMITED_WORD else value_text(value)


def _described(results: "Results", record: Record) -> str:
    words = []
    for key, declared in properties(type(record)).items():
        value = getattr(record, declared.name)
        if not declared.drawing and key not in ("name", "from", "to") and value != declared.default:
            unit = results.model.run.symbol(declared.value.unit) if isinstance(declared.value, Number) else ""
            words.append(f"{key} {_value(results, value)} {unit if isinstance(value, float) else ''}".rstrip())
    return ", ".join(words)


def _value(results: "Results", value: object) -> str:
    if isinstance(value, Record):
        return f"({_described(results, value)})"
    if isinstance(value, tuple):
        return f"of {len(value)} items" if len(value) > 12 else f"[{', '.join(_value(results, v) for v in value)}]"
    if isinstance(value, dict):
        return f"({', '.join(f'{key} {_value(results, item)}' for key, item in value.items())})"
    return value_text(value)

"""Results as people read them: the answer in a sentence or two, and a table for each measure."""

import math
import textwrap
from typing import TYPE_CHECKING, NamedTuple

from flowyard.model.document.units import figure
from flowyard.model.experiments.cases import AS_DRAWN
from flowyard.model.experiments.estimates import Estimate
from flowyard.model.experiments.goal import Search
from flowyard.model.experiments.labels import (
    measure_label,
    property_label,
    setting_text,
    value_text,
    with_unit,
    words,
)
from flowyard.model.experiments.measures import measure_unit
from flowyard.model.experiments.runs import Outcome
from flowyard.model.files.tables import aligned

if TYPE_CHECKING:
    from flowyard.model.experiments.results import Results

MOST_OF_THE_GAIN = 0.8
FAILURES_PRINTED = 20


class Summary(NamedTuple):
    """A table of text. `cases` has the case of each row."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    cases: list[int]


def shown_order(results: "Results", measure: str | None = None) -> list[int]:
    cases = list(range(len(results.cases)))
    if results.experiment.question == "fix_first":
        return [0, *results.ranking(measure)]
    if results.experiment.question == "goal_seek":
        cases.sort(key=lambda case: results.cases[case].values[results.varied[0]])  # type: ignore[arg-type,return-value]
    return cases


def summary(results: "Results", measure: str, baseline: int = 0) -> Summary:
    model, question = results.model, results.experiment.question
    named, compared = bool(results.cases[0].name), len(results.cases) > 1 and question != "goal_seek"
    headings = ["Change" if question == "fix_first" else "Scenario"] * named
    headings += [property_label(model, target) for target in results.varied]
    headings += ["Mean ± 95%", *["Difference ± 95%"] * compared, "5th pct", "Median", "95th pct", "Runs"]
    cases, rows = shown_order(results, measure), []
    for number in cases:
        case, found = results.cases[number], results.estimate(number, measure)
        row = [case.name] * named + [value_text(case.values[target]) for target in results.varied]
        row.append(found.text() or ("failed" if any(run.error for run in results.runs(number)) else "no value"))
        if compared:
            row.append("baseline" if number == baseline else results.difference(number, measure, baseline).text(True))
        rows.append([*row, *map(found.show, (found.p5, found.median, found.p95)), str(found.runs)])
    return Summary(measure_label(model, measure), headings, rows, cases)


def baseline_text(results: "Results", case: int = 0) -> str:
    return "the model as drawn" if results.cases[case] == AS_DRAWN else results.name(case)


def verdict(results: "Results", measure: str | None = None) -> str:
    """The answer to the experiment's question."""
    measure, question = measure or results.experiment.measures[0], results.experiment.question
    name, first = words(results.model, measure), baseline_text(results)
    if not any(results.estimate(case, measure).runs for case in range(len(results.cases))):
        return f"No run gave a value for {name}."
    if question == "goal_seek":
        return _goal_verdict(results) if results.complete else "The goal seek did not finish."
    found = results.estimate(0, measure)
    if len(results.cases) == 1:
        spread = f" Nine runs in ten gave {found.show(found.p5)} to {found.show(found.p95)}." * (
            found.runs >= 10 and found.p5 < found.p95
        )
        return f"{name} is {_amount(found, measure_unit(results.model, measure))}.{spread}"
    if not found.runs:
        return f"The first case, {first}, gave no value to compare the others with."
    gains = _clear_gains(results, measure)
    if not gains and question == "fix_first":
        return f"No single change clearly improves {name}. Limits may bind together, or more runs may tell."
    if not gains:
        return f"No case gives a clearly {results.experiment.better} {name} than {first}."
    best, *others = gains
    gain = f"{results.name(best)}: {name} changes by {_gain(results, best, measure)}"
    if question == "compare":
        return f"Best is {gain} against {first}.{_enough(results, gains) or _runner_up(results, measure, gains)}"
    then = f" Next comes {results.name(others[0])}." if others else ""
    return f"Start with {gain}.{_runner_up(results, measure, gains) or then}"


def _runner_up(results: "Results", measure: str, gains: dict[int, float]) -> str:
    best, *others = gains
    lead = results.difference(best, measure, others[0]) if others else Estimate()
    return f" {results.name(others[0])} may be as good." if lead.runs > 1 and not lead.clear_of_zero else ""


def _amount(found: Estimate, unit: str, signed: bool = False) -> str:
    return f"{found.text(signed)} {unit}".rstrip()


def _gain(results: "Results", case: int, measure: str) -> str:
    gain, base = results.difference(case, measure), results.estimate(0, measure).mean
    percent = f" ({'+' * (gain.mean > 0)}{figure(100 * gain.mean / abs(base), 2)}%)" if base else ""
    return _amount(gain, measure_unit(results.model, measure), True) + percent


def _clear_gains(results: "Results", measure: str) -> dict[int, float]:
    """The cases that do better than the first by more than chance explains, the best first."""
    sign = 1 if results.experiment.better == "higher" else -1
    differences = {case: results.difference(case, measure) for case in results.ranking(measure)}
    return {
        case: sign * found.mean
        for case, found in differences.items()
        if sign * found.mean > 0 and (found.clear_of_zero or found.runs == 1)
    }


def _enough(results: "Results", gains: dict[int, float]) -> str:
    """Where a sweep starts to level off."""
    if len(results.varied) > 1 or results.experiment.scenarios:
        return ""
    best = next(iter(gains))
    first = min(case for case, gain in gains.items() if gain >= MOST_OF_THE_GAIN * gains[best])
    return "" if first == best else f" {results.name(first)} already gives {gains[first] / gains[best]:.0%} of that."


def _goal_verdict(results: "Results") -> str:
    model, search, answer = results.model, Search(results.experiment), results.answer
    measure, tried = results.experiment.measures[0], results.tried(search.target)
    name, unit = words(model, measure), measure_unit(model, measure)
    goal = f"{figure(search.reach, 10)} {unit}".rstrip()
    if math.isnan(answer.value):
        nearest = min((v for v in tried if tried[v].runs), key=lambda v: abs(tried[v].mean - search.reach), default=0.0)
        return (
            f"{name} does not reach {goal} in this range. The nearest is "
            f"{_amount(tried.get(nearest, Estimate()), unit)}, at {setting_text(model, search.target, nearest)}."
        )
    found = f"{setting_text(model, search.target, answer.value)} is the least at which {name} reaches {goal}."
    if answer.value == search.low:
        found += " It is also the least that was tried."
    if math.isnan(answer.low) or answer.low == answer.high:
        return found
    high = f"more than {value_text(search.high)}" if math.isnan(answer.high) else value_text(answer.high)
    return f"{found} The 95% interval runs from {value_text(answer.low)} to {high}."


def failure_text(results: "Results", run: Outcome) -> str:
    case = results.cases[run.case]
    values = [f"{target}={value_text(value)}" for target, value in case.values.items()]
    return f"{', '.join([f'Seed {run.seed}', *filter(None, [case.name]), *values])}: {run.error}"


def cautions(results: "Results") -> list[str]:
    """What limits trust in the figures."""
    found, runs = [results.stopped], sum(map(len, results.outcomes))
    if failed := results.failures:
        cause = textwrap.shorten(failed[0].error, 200, placeholder="…")
        found.append(f"{len(failed)} of {runs} runs failed, and are left out of the figures. The first: {cause}")
    if max(map(len, results.outcomes)) == 1:
        found.append("One run of each case gives no interval.")
    return list(filter(None, found))


def failures_text(results: "Results") -> list[str]:
    failures = results.failures
    more = [f"… and {len(failures) - FAILURES_PRINTED} more."] * (len(failures) > FAILURES_PRINTED)
    return [*(failure_text(results, run) for run in failures[:FAILURES_PRINTED]), *more]


def summary_text(results: "Results") -> str:
    blocks = []
    for measure in results.experiment.measures:
        table, title = summary(results, measure), with_unit(measure, measure_unit(results.model, measure))
        blocks.append(f"{title}\n{aligned([table.headings, *table.rows])}")
    return "\n\n".join([*blocks, "\n".join([verdict(results), *cautions(results)])])

"""The variants of a model that an experiment runs."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from flowyard.model.document.experiment import Experiment
from flowyard.model.document.model import Model
from flowyard.model.document.targets import value_at, with_values
from flowyard.model.document.units import figure
from flowyard.model.document.values import UNLIMITED, UNLIMITED_WORD, Whole
from flowyard.model.errors import ModelError

MAX_CASES = 100_000
MAX_RUNS = 1_000_000
SEED_STRIDE = MAX_RUNS  # so that experiments whose seeds are close together share no run


class Case(NamedTuple):
    values: Mapping[str, object]  # by Element.property
    name: str = ""  # its scenario, or what was eased
    scale: float = 1.0  # for what rules and series set these properties to later in the run

    def applied(self, model: Model) -> Model:
        model = with_values(model, self.values)
        if self.scale == 1:
            return model
        rules = [
            replace(rule, set={key: scaled(v, self.scale) if key in self.values else v for key, v in rule.set.items()})
            for rule in model.rules
        ]
        series = [
            replace(one, points=[(t, v * self.scale) for t, v in one.points]) if one.target in self.values else one
            for one in model.series
        ]
        return replace(model, rules=rules, series=series)

    def seed(self, model: Model, replication: int) -> int:
        """The same in every case, which gives them the same draws. The first replication has the model's own."""
        first = Whole().read(self.values.get("run.seed") or 0) if "run.seed" in self.values else model.run.seed
        return (first + SEED_STRIDE * replication) % 2**64


AS_DRAWN = Case({}, "As drawn")


def scaled(value: object, factor: float) -> object:
    """A number or an equation, multiplied."""
    if isinstance(value, str) and value != UNLIMITED_WORD:
        return f"({value}) * {figure(factor, 12)}"
    return float(f"{value * factor:.12g}") if isinstance(value, float) else value


def check_size(cases: int, replications: int) -> None:
    if cases > MAX_CASES:
        raise ModelError(f"This experiment has {cases:,} cases. The limit is {MAX_CASES:,}: try fewer values.")
    if cases * replications > MAX_RUNS:
        raise ModelError(
            f"This experiment needs {cases * replications:,} runs. The limit is {MAX_RUNS:,}: "
            "use fewer replications or values."
        )


def _variants(experiment: Experiment) -> list[Case]:
    variants = [Case(scenario.set, scenario.name) for scenario in experiment.scenarios]
    if not variants:
        return [Case({}) if experiment.sweeps else AS_DRAWN]
    return variants if any(not variant.values for variant in variants) else [AS_DRAWN, *variants]


def count_compared(experiment: Experiment) -> int:
    return len(_variants(experiment)) * math.prod(len(sweep.values) for sweep in experiment.sweeps)


def compared_cases(model: Model, experiment: Experiment) -> list[Case]:
    """Each scenario with every combination of the swept values. The first is what the others are compared with."""
    check_size(count_compared(experiment), experiment.replications)
    targets = [sweep.target for sweep in experiment.sweeps]
    swept = []
    for sweep in experiment.sweeps:
        if targets.count(sweep.target) > 1:
            raise ModelError(f"{sweep.target} is varied twice. Give all of its values in one list.")
        if not sweep.values:
            raise ModelError(f"{sweep.target} has no values to try.")
        swept.append([_checked(model, {sweep.target: value})[sweep.target] for value in sweep.values])
    variants = []
    for variant in _variants(experiment):
        try:
            variants.append(variant._replace(values=_checked(model, variant.values)))
            if both := [target for target in targets if target in variant.values]:
                raise ModelError(f"it sets {both[0]}, which is varied too. Do one or the other.")
        except ModelError as error:
            raise ModelError(f"Scenario {variant.name}: {error}", error.element, error.key) from None
    return [
        Case({**variant.values, **dict(zip(targets, values, strict=True))}, variant.name)
        for variant in variants
        for values in itertools.product(*swept)
    ]


def _checked(model: Model, values: Mapping[str, object]) -> dict[str, object]:
    """The default of a limit is to have none, and the results call it that."""
    changed = with_values(model, values)
    return {key: UNLIMITED_WORD if value_at(changed, key) == UNLIMITED else value for key, value in values.items()}

"""No limit, and a property's default, are two different things to set."""

import math
from dataclasses import replace

from flowyard import Experiment, Model, Rule, Run, Sink, Source, Sweep, Valve, When, chain, run_experiment
from flowyard.model.files import native

LINE = [Source("In", max_rate=10), Valve("V", max_rate=5, factor=3), Sink("Out")]
MODEL = Model(run=Run(stop=10), elements=LINE, connections=chain(*LINE))


def swept(target, *values):
    return run_experiment(MODEL, Experiment(replications=1, sweeps=[Sweep(target, values)]))


def test_a_file_keeps_them_apart():
    model = replace(MODEL, experiments=[Experiment(sweeps=[Sweep("V.max_rate", [math.inf, None])])])
    assert '"values": ["unlimited", null]' in native.dumps(model)
    assert native.loads(native.dumps(model)) == model


def test_the_default_of_a_limit_is_unlimited():
    results = swept("V.max_rate", None, math.inf, "unlimited")
    assert [(results.name(case), results.values(case)) for case in range(3)] == [("V max rate unlimited", [30])] * 3


def test_another_property_has_a_default_but_cannot_be_unlimited():
    results = swept("V.factor", None, math.inf)
    assert (results.name(0), results.values(0)) == ("V factor default", [5])
    assert "only a limit can be unlimited" in next(results.runs(1)).error


def test_easing_leaves_a_limit_that_a_rule_lifts():
    model = replace(MODEL, rules=[Rule(When(time=5), set={"V.max_rate": math.inf})])
    results = run_experiment(model, Experiment(question="fix_first", replications=1))
    assert {results.name(case): results.values(case) for case in (1, 2)} == {
        "In max rate +10%": [24],
        "V max rate +10%": [23.25],
    }

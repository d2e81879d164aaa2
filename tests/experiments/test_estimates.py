import math

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from flowyard import ModelError
from flowyard.model.experiments.estimates import estimate, paired_difference
from flowyard.model.experiments.value_lists import read_values


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(-1000, 1000).map(float), min_size=2, max_size=40, unique=True))
def test_estimates_agree_with_scipy_and_numpy(sample):
    found = estimate(sample)
    assert (found.low, found.high) == pytest.approx(tuple(stats.ttest_1samp(sample, 0).confidence_interval()), abs=1e-8)
    assert (found.p5, found.median, found.p95) == pytest.approx(tuple(numpy.percentile(sample, (5, 50, 95))))


def test_one_run_has_no_interval_and_none_has_no_mean():
    assert estimate([3.0, math.nan]).text() == "3"
    assert math.isnan(estimate([3.0]).half_width)
    assert estimate([]).text() == ""


def test_rounding_is_no_difference():
    assert paired_difference([(0.1 + 0.2, 0.3)] * 3).text() == "0 ± 0"


def test_a_figure_has_the_digits_that_its_interval_supports():
    assert estimate([850.123, 856.456, 853.789]).text() == "853.5 ± 7.9"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0, 1e1,unlimited", [0, 10, float("inf")]),
        ("0 to 0.3 step 0.1; 5", [0, 0.1, 0.2, 0.3, 5]),
        ("30 to 10 step 10", [30, 20, 10]),
        ("0 to 10", list(range(11))),
        ("uniform(1, 2),uniform(2,3)", ["uniform(1, 2)", "uniform(2,3)"]),
        ('True,false,share,{"ore": 1, "rock": 2}', [True, False, "share", {"ore": 1, "rock": 2}]),
    ],
)
def test_lists_of_values(text, values):
    assert read_values(text) == values


def test_an_endless_range_is_refused():
    with pytest.raises(ModelError, match="limit"):
        read_values("0 to 1e12 step 1")


def test_a_range_needs_a_finite_step():
    for text in ("0 to 1 step 0", "0 to nan", "0 to 10 step inf"):
        with pytest.raises(ModelError, match="finite step"):
            read_values(text)

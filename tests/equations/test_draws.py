import math
import statistics

import pytest

from flowyard import ModelError
from flowyard.model.dynamics.formulas import sample
from flowyard.model.equations.streams import Stream

COUNT = 4000


def test_a_stream_is_mrg32k3a():
    stream = Stream(0)
    stream.a0 = stream.a1 = stream.a2 = stream.b0 = stream.b1 = stream.b2 = 12345.0
    a, b = [12345] * 3, [12345] * 3
    for _ in range(1000):
        a.append((1403580 * a[-2] - 810728 * a[-3]) % 4294967087)
        b.append((527612 * b[-1] - 1370589 * b[-3]) % 4294944443)
        assert stream.uniform() == (a[-1] - b[-1]) % 4294967087 / 4294967088


def test_seed_and_key_fix_a_stream():
    firsts = [Stream(*key).uniform() for key in [(1, "Mill", 0), (2, "Mill", 0), (1, "Mill", 1), (1, "Mil", 0)]]
    assert len(set(firsts)) == 4
    assert Stream(1, "Mill", 0).uniform() == firsts[0]


@pytest.mark.parametrize(
    ("equation", "mean", "deviation"),
    [
        ("exponential(10)", 10, 10),
        ("EXPRND(10)", 10, 10),
        ("uniform(2, 8)", 5, 3**0.5),
        ("RANDOM(2, 8, 77)", 5, 3**0.5),
        ("triangular(0, 3, 12)", 5, 6.5**0.5),
        ("normal(5, 2)", 5, 2),
        ("lognormal(10, 4)", 10, 4),
        ("weibull(2, 10)", 5 * math.pi**0.5, 10 * (1 - math.pi / 4) ** 0.5),
        ("gamma(4, 3)", 12, 6),
        ("gamma(0.5, 2)", 1, 2**0.5),
        ("BETA(2, 3)", 0.4, 0.2),
        ("POISSON(4)", 4, 2),
        ("POISSON(400)", 400, 20),
        ("BINOMIAL(100, 0.2)", 20, 4),
        ("empirical(1, 1, 4, 6)", 3, 4.5**0.5),
    ],
)
def test_a_distribution_has_its_mean_and_deviation(equation, mean, deviation):
    draws = sample(equation, COUNT)
    assert statistics.fmean(draws) == pytest.approx(mean, abs=4 * deviation / COUNT**0.5)
    assert statistics.pstdev(draws) == pytest.approx(deviation, rel=0.1)


@pytest.mark.parametrize("equation", ["exponential(-1)", "triangular(1, 0, 2)", "gamma(0, 1)", "lognormal(0, 1)"])
def test_impossible_parameters_are_named(equation):
    with pytest.raises(ModelError, match=equation.partition("(")[0] + ".* needs"):
        sample(equation, 1)


def test_beta_with_tiny_shapes_lies_at_its_ends():
    assert statistics.fmean(sample("BETA(0.0001, 0.0003)", COUNT)) == pytest.approx(0.25, abs=0.03)

import contextlib
import math
import random

import pytest

from flowyard import ModelError
from flowyard.model.equations.parser import MOST_NESTING
from flowyard.model.equations.syntax import BINDING
from flowyard.model.equations.text import FUNCTIONS
from support.dynamics import at, element, flow, history, simulation, stock, values, variable


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        ("6 // 3 + 6 // 0", 2),
        ("10 - 1 - 2 - 3 + 4 - 5", 3),
        ("2 + 3 * 4 - -2 ^ 2", 18),
        ("-7 MOD 3", 2),
        ("(1 < 2) + (2 <= 2) + (3 > 3) + (3 >= 4) + (1 = 1) + (1 <> 1)", 3),
        ("(2 AND 0) + (0 OR 5) + NOT 0", 2),
        ("IF 0 THEN 1 / 0 ELSE IF_THEN_ELSE(TRUE, 7, FALSE)", 7),
        ("ABS(-2) + INT(-1.5) + ROUND(2.5) + SIGN(-9) + PERCENT(0.5)", 52),
        ("MIN(3, 1, 2) + MAX(3, 9, 2, 4, 5, 6) + SUM(1, 2) + PROD(2, 3) + MEAN(1, 2, 6) + STDDEV(1, 5)", 24),
        ("LN(EXP(2)) + LOG10(1000) + SQRT(16) + ROOTN(27, 3) + GAMMALN(2)", 12),
        ("SIN(PI / 2) + COS(pi()) + TAN(ARCTAN(3)) + ARCSIN(1) + ARCCOS(0)", 3 + math.pi),
        ("COSH(1) - SINH(1) + TANH(0)", 1 / math.e),
        ("SAFEDIV(1, 0) + SAFEDIV(1, 0, 5) + SAFEDIV(1, 2)", 5.5),
        ("1 / (1 + EXP(1000)) + 1 / 10 ^ 999 + MIN(INF, 3)", 3),
        ("STARTTIME + STOPTIME + DT", 5),
        pytest.param("+".join(["1"] * 3000), 3000, id="long"),
        pytest.param("ABS(" * (MOST_NESTING - 1) + "1" + ")" * (MOST_NESTING - 1), 1, id="deep"),
    ],
)
def test_value(equation, expected):
    assert values(equation)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        ("STEP(5, 2)", [0, 0, 5, 5, 5]),
        ("STEP(5, 1.5)", [0, 0, 5, 5, 5]),
        ("PULSE(3, 1)", [0, 3, 0, 0, 0]),
        ("PULSE(3, 1, 2)", [0, 3, 0, 3, 0]),
        ("PULSE(3, 1, 0.5)", [0, 3, 6, 6, 6]),
        ("RAMP(2, 1)", [0, 0, 2, 4, 6]),
        ("RAMP(2, 1, 3)", [0, 0, 2, 4, 4]),
        ("SINWAVE(2, 4) + COSWAVE(1, 2)", [1, 1, 1, -3, 1]),
        ("COUNTER(1, 3)", [1, 2, 1, 2, 1]),
        ("IF 1 < TIME AND TIME <= 3 THEN 1 ELSE 0", [0, 0, 1, 1, 0]),
        ("TIME = 2", [0, 0, 1, 0, 0]),
        ("DELAY(TIME + 1, 2)", [1, 1, 1, 2, 3]),
        ("DELAY(TIME, 2, 9)", [9, 9, 0, 1, 2]),
        ("DELAY(TIME, 1 + STEP(2, 3), 9)", [9, 0, 1, 0, 1]),
        ("DELAY1(8, 2, 0)", [0, 4, 6, 7, 7.5]),
        ("DELAY3(8, 3, 0)", [0, 0, 0, 8, 8]),
        ("DELAYN(8, 4, 2, 0)", [0, 0, 2, 4, 5.5]),
        ("DELAYVN(8, 4, 2, 0)", [0, 0, 2, 4, 5.5]),
        ("DELAYVN(8, 4 + STEP(4, 1), 2, 8)", [8, 8, 3, 3.5, 4.0625]),
        ("SMTH1(STEP(8, 1), 2)", [0, 0, 4, 6, 7]),
        ("SMTH3(8, 6, 0)", [0, 0, 0, 1, 2.5]),
        ("SMTHN(8, 4, 2, 0)", [0, 0, 2, 4, 5.5]),
        ("TREND(2 ^ TIME, 1, 1)", [1, 1, 1, 1, 1]),
        ("FORCST(2 ^ TIME, 1, 3)", [1, 8, 16, 32, 64]),
        ("INIT(TIME + 3)", [3, 3, 3, 3, 3]),
        ("PREVIOUS(SELF, 1) * 2", [2, 4, 8, 16, 32]),
        ("HISTORY(TIME * 10, 2)", [0, 0, 20, 20, 20]),
        ("HISTORY(TIME + 5, TIME - 1)", [5, 5, 6, 7, 8]),
    ],
)
def test_course(equation, expected):
    assert values(equation) == pytest.approx(expected)


def test_every_listed_function_runs():
    for name, function in FUNCTIONS.items():
        if function.group != "In a flow" and name not in ("nan", "lookup", "self"):
            arguments = ["0.5", "1", "1"][: function.fewest]
            assert len(values(f"{name}({', '.join(arguments)})", time_unit="day")) == 5


def test_growth_measured_by_a_delay():
    parts = stock("s", 100), flow("g", "s * 0.02"), "g>s"
    assert values("(s / DELAY(s, 1) - 1) * 100", *parts) == pytest.approx([0, 2, 2, 2, 2])


def test_a_material_delay_loses_nothing_when_its_time_changes():
    out = values("DELAY3(PULSE(12, 1), 4 + STEP(2, 3), 0)", stop=200)
    assert sum(out) == pytest.approx(12)


def test_time_in_other_units():
    assert values("weeks + hours", time_unit="day", start=14, stop=14) == [2 + 336]
    assert values("months - years", time_unit="day", start=365, stop=365) == [11]


def test_a_pulse_gives_its_amount_by_either_method():
    for method in ("euler", "rk4"):
        found = history(stock("S"), flow("F", "PULSE(5, 0.3, 1)"), "F>S", dt=0.1, stop=3, method=method)
        assert found["S"][-1] == pytest.approx(15)


@pytest.mark.parametrize(
    ("interpolation", "expected"),
    [("linear", [10, 10, 20, 30, 30]), ("extrapolate", [0, 10, 20, 30, 40]), ("step", [10, 10, 10, 30, 30])],
)
def test_a_table_is_applied_to_its_value_and_can_be_called(interpolation, expected):
    curve = variable("Curve", "TIME", table=[[1, 10], [3, 30]], interpolation=interpolation)
    for equation in ("Curve", "curve(TIME)", "LOOKUP(Curve, TIME)"):
        assert values(equation, curve) == expected


def test_names_in_any_spelling():
    parts = [variable(name, 1) for name in ("Two Words", "a-b", "c[x,1]", "hares.births", "Größe")]
    assert values('two_words + "TWO WORDS" + "a-b" + C[x, 1] + Hares.Births + größe', *parts)[0] == 6


def test_an_element_outranks_a_built_in_name():
    assert values("Days + pi", variable("Days", 2), variable("Pi", 3))[0] == 5


def test_names_that_differ_in_case_alone():
    parts = variable("Ab", 1), variable("aB", 2)
    assert values("Ab * 10 + aB", *parts)[0] == 12
    with pytest.raises(ModelError, match="could mean"):
        values("ab", *parts)


@pytest.mark.parametrize(
    ("equation", "words"),
    [
        ("2 * Rabits", "Result: value, at character 5: there is no element 'Rabits'. Did you mean 'Rabbits'"),
        ("SQR(4)", "no function 'SQR'. Did you mean 'SQRT'"),
        ("STEP(1)", r"STEP\(height, time\) takes 2"),
        ("SIN", "is a function"),
        ("Rabbits(2)", "no table"),
        ("Alpha", "only in the equations of a flow"),
        ("weeks", "needs a time_unit"),
        ("Pump", "Pump is a valve"),
        ("Result + 1", "Result needs itself"),
        ("1 / (2 - TIME)", "Result: value fails at time 2: it divides by zero"),
        ("SQRT(2 - TIME)", r"at time 3: SQRT\(-1\) is not a number"),
        ("INF * (1 - TIME)", "at time 1: its result is not a number"),
        ("IF NAN > 1 THEN 1 ELSE 0", "not a number"),
        ("MAX(NAN, 1)", "not a number"),
        ("SMTH1(1, 0)", "must be above 0"),
        ("SMTHN(1, 1, 1e9)", "order must be between"),
    ],
)
def test_fault(equation, words):
    with pytest.raises(ModelError, match=words) as caught:
        values(equation, stock("Rabbits"), element("valve", "Pump"))
    assert (caught.value.element, caught.value.key) == ("Result", "value")


def test_a_circle_is_named_in_its_order():
    with pytest.raises(ModelError, match="A needs C, which needs B, which needs A, at the same time"):
        simulation(variable("A", "C"), variable("B", "A"), variable("C", "B + D"), variable("D", 1))


def test_a_delay_breaks_a_circle_if_it_has_an_initial_value():
    assert values("DELAY(Result, 1, 0) + 1") == [1, 2, 3, 4, 5]
    with pytest.raises(ModelError, match="at the start"):
        values("SMTH1(Result, 1) + 1")


def test_a_long_chain_of_definitions():
    chain = [variable(f"v{n}", f"v{n + 1} + 1") for n in range(3000)]
    assert at(simulation(*chain, variable("v3000", "TIME")), 2)["v0"] == 3002


def test_draws_are_fixed_by_the_seed_and_by_no_other_element():
    alone = values("normal(0, 1)", seed=1)
    assert len(set(alone)) == 5
    assert values("normal(0, 1)", variable("Another", "normal(0, 1)"), seed=1, method="rk4") == alone
    assert values("normal(0, 1)", seed=2) != alone
    assert values("normal(0, 1, 7)", seed=1) == values("normal(0, 1, 7)", seed=2)


def random_equation(draw, depth):
    if not depth or draw.random() < 0.2:
        return draw.choice(["0", "1", "2.5", "-3", "1e300", "1e-300", "INF", "-INF", "TIME", "TIME", "S"])
    if draw.random() < 0.3:
        operator = draw.choice(list(BINDING))
        return f"({random_equation(draw, depth - 1)} {operator} {random_equation(draw, depth - 1)})"
    name, function = draw.choice(list(FUNCTIONS.items()))
    count = draw.randint(function.fewest, min(function.most, 4))
    return f"{name}({', '.join(random_equation(draw, depth - 1) for _ in range(count))})"


def test_any_equation_gives_numbers_or_a_model_error():
    draw, ran = random.Random(1), 0
    for _ in range(500):
        with contextlib.suppress(ModelError):
            equation, method = random_equation(draw, 2), draw.choice(["euler", "rk4"])
            assert not any(map(math.isnan, values(equation, stock("S", 1), time_unit="day", method=method))), equation
            ran += 1
    assert ran > 200


@pytest.mark.parametrize("below", ["", " / d", " / (d - a)", " / (d + a * b)", " / (d * b * d)"])
@pytest.mark.parametrize(
    "above", ["a", "-a", "a * b", "a + b", "a - b", "c + a * b", "a * b + c", "c - a * b", "-a + b"]
)
def test_arithmetic_that_is_done_in_one_node_is_exact(above, below):
    text = f"({above}){below}"
    for numbers in ((0.1, 0.7, 1e-3, 3.3), (0.0, -2.0, 0.0, -1.5), (1e16, 1.0, -1.0, 7.0)):
        named = dict(zip("abcd", numbers, strict=True))
        found = values(text, *(variable(*each) for each in named.items()), stop=0)[0]
        assert found.hex() == eval(text, named).hex()

"""The functions whose value depends on their arguments alone."""

import math
from collections.abc import Callable, Sequence
from typing import Final, final

from flowyard.model.equations.expression import (
    Apply,
    Choose,
    Divide,
    Expression,
    Held,
    Power,
    SafeDivide,
    checked,
    combined,
)

CONSTANTS: Final = {"pi": math.pi, "inf": math.inf, "nan": math.nan, "true": 1.0, "false": 0.0}
_OF_ONE: Final[dict[str, Callable[[float], float]]] = {
    "abs": math.fabs,
    "arccos": math.acos,
    "arcsin": math.asin,
    "arctan": math.atan,
    "cos": math.cos,
    "cosh": math.cosh,
    "exp": math.exp,
    "gammaln": math.lgamma,
    "int": lambda x: x if math.isinf(x) else x // 1.0,
    "ln": math.log,
    "log10": math.log10,
    "percent": lambda x: 100.0 * x,
    "round": lambda x: x if math.isinf(x) else (x + 0.5) // 1.0,
    "sign": lambda x: math.copysign(1.0, checked(x)) if x else 0.0,
    "sin": math.sin,
    "sinh": math.sinh,
    "sqrt": math.sqrt,
    "tan": math.tan,
    "tanh": math.tanh,
}
_OF_MANY: Final = {"min": "MIN", "max": "MAX", "sum": "+", "prod": "*", "mean": "+"}


@final
class Deviation(Expression):
    def __init__(self, arguments: list[Expression]) -> None:
        self.arguments: Final = arguments

    def value(self) -> float:
        values = [argument.value() for argument in self.arguments]
        return math.dist(values, [math.fsum(values) / len(values)] * len(values)) / math.sqrt(len(values))


@final
class Lookup(Expression):
    """A table, read at the value of its argument."""

    def __init__(self, points: Sequence[tuple[float, float]], interpolation: str, argument: Expression) -> None:
        self.points: Final = points
        self.stepped: Final = interpolation == "step"
        self.extrapolates: Final = interpolation == "extrapolate"
        self.argument: Final = argument

    def value(self) -> float:
        x = checked(self.argument.value())
        low, high = 0, len(self.points) - 1
        while high - low > 1:
            middle = (low + high) // 2
            if self.points[middle][0] <= x:
                low = middle
            else:
                high = middle
        x0, y0 = self.points[low]
        x1, y1 = self.points[high]
        if x1 == x0 or not self.extrapolates:
            if x >= x1:
                return y1
            if x <= x0 or self.stepped:
                return y0
        return y0 + (y1 - y0) * (x - x0) / (x1 - x0)


def mathematical(name: str, arguments: list[Expression]) -> Expression | None:
    """The node for a function of this file."""
    if name in CONSTANTS:
        return Held(CONSTANTS[name])
    if name in _OF_ONE:
        return Apply(name.upper(), _OF_ONE[name], arguments[0])
    if name in _OF_MANY:
        result = combined([_OF_MANY[name]] * (len(arguments) - 1), arguments)
        return Divide(result, Held(float(len(arguments)))) if name == "mean" else result
    if name == "stddev":
        return Deviation(arguments)
    if name == "rootn":
        return Power(arguments[0], Divide(Held(1.0), arguments[1]))
    if name == "safediv":
        return SafeDivide(arguments[0], arguments[1], arguments[2] if len(arguments) > 2 else Held(0.0))
    if name == "if_then_else":
        return Choose(arguments[0], arguments[1], arguments[2])
    return None

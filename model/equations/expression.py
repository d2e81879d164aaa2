"""What an equation becomes in order to run: a tree of nodes, each of which works out its own value.

A node that has no value raises ArithmeticError. Its caller knows the element and the time.
"""

import math
from collections.abc import Callable
from typing import Final, final


class Expression:
    def value(self) -> float:
        raise NotImplementedError


class Held(Expression):
    """A value that is already known, so that other nodes can read it without a call."""

    def __init__(self, current: float) -> None:
        self.current = current

    def value(self) -> float:
        return self.current


ONE: Final = Held(1.0)
MINUS_ONE: Final = Held(-1.0)
NOTHING: Final = Held(-0.0)  # adding it changes no number, not even the sign of a zero


class Binary(Expression):
    def __init__(self, left: Expression, right: Expression) -> None:
        self.left: Final = left
        self.right: Final = right


@final
class Add(Binary):
    def value(self) -> float:
        return self.left.value() + self.right.value()


@final
class Subtract(Binary):
    def value(self) -> float:
        return self.left.value() - self.right.value()


@final
class Multiply(Binary):
    def value(self) -> float:
        return self.left.value() * self.right.value()


@final
class Divide(Binary):
    def value(self) -> float:
        return self.left.value() / self.right.value()


@final
class Modulo(Binary):
    def value(self) -> float:
        return self.left.value() % self.right.value()


@final
class Power(Binary):
    def value(self) -> float:
        base, exponent = self.left.value(), self.right.value()
        try:
            return math.pow(base, exponent)
        except OverflowError:
            return -math.inf if base < 0.0 and exponent % 2.0 == 1.0 else math.inf
        except ValueError:
            raise ArithmeticError(f"({base:g}) ^ {exponent:g} is not a number") from None


@final
class Least(Binary):
    def value(self) -> float:
        left, right = self.left.value(), self.right.value()
        return left if left < right or left != left else right


@final
class Greatest(Binary):
    def value(self) -> float:
        left, right = self.left.value(), self.right.value()
        return left if left > right or left != left else right


@final
class And(Binary):
    def value(self) -> float:
        return 1.0 if is_true(self.left.value()) and is_true(self.right.value()) else 0.0


@final
class Or(Binary):
    def value(self) -> float:
        return 1.0 if is_true(self.left.value()) or is_true(self.right.value()) else 0.0


@final
class Compare(Binary):
    def __init__(self, operator: str, left: Expression, right: Expression) -> None:
        super().__init__(left, right)
        self.if_less: Final = float("<" in operator)
        self.if_equal: Final = float("=" in operator)
        self.if_greater: Final = float(">" in operator)

    def value(self) -> float:
        left, right = self.left.value(), self.right.value()
        if left == right:
            return self.if_equal
        return self.if_less if checked(left - right) < 0.0 else self.if_greater


@final
class SafeDivide(Binary):
    def __init__(self, left: Expression, right: Expression, otherwise: Expression) -> None:
        super().__init__(left, right)
        self.otherwise: Final = otherwise

    def value(self) -> float:
        divisor = self.right.value()
        return self.otherwise.value() if divisor == 0.0 else self.left.value() / divisor


@final
class Choose(Binary):
    def __init__(self, condition: Expression, left: Expression, right: Expression) -> None:
        super().__init__(left, right)
        self.condition: Final = condition

    def value(self) -> float:
        return self.left.value() if is_true(self.condition.value()) else self.right.value()


@final
class Term(Expression):
    """`base + left * right` of known values, in one call. It stands for `a * b`, `a + b`, `a - b` and `-a` too."""

    def __init__(self, base: Held, left: Held, right: Held) -> None:
        self.base: Final = base
        self.left: Final = left
        self.right: Final = right

    def value(self) -> float:
        return self.base.current + self.left.current * self.right.current


@final
class Ratio(Expression):
    """One term over another, as in `stock / time` and `(goal - stock) / time`.

    It holds their parts itself: waiting for each link of a tree takes longer than the arithmetic.
    """

    def __init__(self, above: Term, below: Term) -> None:
        self.above_base: Final = above.base
        self.above_left: Final = above.left
        self.above_right: Final = above.right
        self.below_base: Final = below.base
        self.below_left: Final = below.left
        self.below_right: Final = below.right

    def value(self) -> float:
        above = self.above_base.current + self.above_left.current * self.above_right.current
        return above / (self.below_base.current + self.below_left.current * self.below_right.current)


@final
class Fold(Expression):
    """A long chain of operations, as a loop. Each step reads what the one before it left in `so_far`."""

    def __init__(self, so_far: Held, steps: list[Expression]) -> None:
        self.so_far: Final = so_far
        self.steps: Final = steps

    def value(self) -> float:
        for step in self.steps:
            self.so_far.current = step.value()
        return self.so_far.current


@final
class Apply(Expression):
    def __init__(self, name: str, function: Callable[[float], float], argument: Expression) -> None:
        self.name: Final = name
        self.function: Final = function
        self.argument: Final = argument

    def value(self) -> float:
        argument = self.argument.value()
        try:
            return self.function(argument)
        except OverflowError:  # 1 / (1 + EXP(1000)) is a fair way to write 0
            return math.copysign(math.inf, self.function(math.copysign(700.0, argument)))
        except ValueError:
            raise ArithmeticError(f"{self.name}({argument:g}) is not a number") from None


def checked(value: float) -> float:
    if value != value:
        raise ArithmeticError("its result is not a number")
    return value


def is_true(value: float) -> bool:
    return checked(value) != 0.0


def combined(operators: list[str], operands: list[Expression]) -> Expression:
    """The operands joined from left to right."""
    if len(operators) > 3:
        so_far = Held(0.0)
        steps = [joined(operator, so_far, operands[index + 1]) for index, operator in enumerate(operators)]
        return Fold(so_far, [operands[0], *steps])
    result = operands[0]
    for index, operator in enumerate(operators):
        result = joined(operator, result, operands[index + 1])
    return result


def joined(operator: str, left: Expression, right: Expression) -> Expression:
    if operator == "//":
        return SafeDivide(left, right, Held(0.0))
    if operator not in _OPERATIONS:
        return Compare(operator, left, right)
    return _in_one_node(operator, left, right) or _OPERATIONS[operator](left, right)


def _in_one_node(operator: str, left: Expression, right: Expression) -> Expression | None:
    """Simple arithmetic on known values. It gives what a tree would, to the last bit."""
    first, second = _as_term(left), _as_term(right)
    if first is None or second is None:
        return None
    if operator == "/":
        return Ratio(first, second)
    if operator == "+" and isinstance(left, Held) and second.base is NOTHING:
        return Term(left, second.left, second.right)
    if operator == "+" and isinstance(right, Held) and first.base is NOTHING:
        return Term(right, first.left, first.right)
    if operator in ("*", "-") and isinstance(left, Held) and isinstance(right, Held):
        return Term(NOTHING, left, right) if operator == "*" else Term(left, right, MINUS_ONE)
    return None


def _as_term(node: Expression) -> Term | None:
    return Term(NOTHING, node, ONE) if isinstance(node, Held) else node if isinstance(node, Term) else None


_OPERATIONS: Final[dict[str, type[Binary]]] = {
    "+": Add, "-": Subtract, "*": Multiply, "/": Divide, "MOD": Modulo, "^": Power,
    "AND": And, "OR": Or, "MIN": Least, "MAX": Greatest,
}  # fmt: skip

"""A small sparse simplex method.

Solver libraries work to absolute tolerances near 1e-7, and a knot's rates may lie anywhere from 1e-9
to 1e9 and must balance to 1e-9. Here every test is relative: a sum that cancels is exactly zero.
"""

from typing import Final, final

from flowyard.model.engine.rates.network import CLOSE, INF

Terms = dict[int, float]
OBJECTIVE: Final = -1


def less(amount: float, taken: float) -> float:
    return 0.0 if abs(amount - taken) <= abs(amount) * CLOSE else amount - taken


@final
class Program:
    """Variables that are never negative, under rows that allow all of them to be zero.

    Each row says: its basic variable = its constant − Σ coefficient × variable.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.rows: dict[int, Terms] = {}
        self.constants: dict[int, float] = {}
        self.users: dict[int, set[int]] = {}  # the rows in which each variable stands
        self.dropped: set[int] = set()  # held at zero for good

    def variable(self) -> int:
        self.size += 1
        return self.size - 1

    def at_most(self, terms: Terms, bound: float) -> int:
        """Returns the variable for the row's slack."""
        slack = self.variable()
        self._add(slack, terms, bound)
        return slack

    def balance(self, terms: Terms) -> None:
        """The terms add up to zero. All of these must come before any row with a bound above zero."""
        slack = self.variable()
        self._add(slack, terms, 0.0)
        rarest = -1
        for variable in self.rows[slack]:
            if rarest < 0 or len(self.users[variable]) < len(self.users[rarest]):
                rarest = variable
        if rarest >= 0:
            self._pivot(slack, rarest)
            self._drop(slack)

    def define(self, variable: int, terms: Terms, constant: float) -> None:
        """The variable = constant + Σ terms. With only such rows, this solves a linear system."""
        slack = self.variable()
        row = {other: -coefficient for other, coefficient in terms.items()}
        row[variable] = row.get(variable, 0.0) + 1.0
        self._add(slack, row, constant)
        if variable in self.rows[slack]:
            self._pivot(slack, variable)
            self._drop(slack)

    def value(self, variable: int) -> float:
        return self.constants.get(variable, 0.0)

    def maximise(self, terms: Terms) -> Terms:
        """Goes to the optimum and returns nothing, or returns a direction that gains without end."""
        for variable in self.rows.get(OBJECTIVE, {}):
            self.users[variable].discard(OBJECTIVE)
        self._add(OBJECTIVE, {variable: -gain for variable, gain in terms.items()}, 0.0)
        for _ in range(50 * self.size):  # Bland's rule cannot cycle, but rounding could
            gainful = [variable for variable, loss in self.rows[OBJECTIVE].items() if loss < 0.0]
            if not gainful:
                break
            entering = min(gainful)
            leaving = self._first_to_empty(entering)
            if leaving == OBJECTIVE:
                ray = {basic: -self.rows[basic][entering] for basic in self.users[entering] if basic != OBJECTIVE}
                ray[entering] = 1.0
                return ray
            self._pivot(leaving, entering)
        return {}

    def keep_optimum(self) -> None:
        """Later objectives may not spoil the last one."""
        for variable in list(self.rows[OBJECTIVE]):
            self._drop(variable)

    def even_out(self, weights: Terms) -> None:
        """Raises the lowest of these variables for its weight, then the next lowest, and keeps them there."""
        while len(weights) > 1:
            level = self.variable()
            slacks = {self.at_most({level: weight, each: -1.0}, 0.0): each for each, weight in weights.items()}
            if self.maximise({level: 1.0}):
                return
            self.keep_optimum()
            if self.dropped.isdisjoint(slacks):  # by rounding
                return
            weights = {each: weights[each] for slack, each in slacks.items() if slack not in self.dropped}

    def _first_to_empty(self, entering: int) -> int:
        leaving, least = OBJECTIVE, INF
        for basic in self.users[entering]:
            coefficient = self.rows[basic][entering]
            if basic != OBJECTIVE and coefficient > 0.0:
                step = max(0.0, self.constants[basic]) / coefficient
                if step < least or (step == least and basic < leaving):
                    leaving, least = basic, step
        return leaving

    def _add(self, basic: int, terms: Terms, constant: float) -> None:
        self.rows[basic] = {}
        self.constants[basic] = constant
        for variable, coefficient in terms.items():
            if variable in self.rows:
                self._substitute(basic, variable, coefficient)
            elif coefficient != 0.0 and variable not in self.dropped:
                self._subtract(basic, self.rows[basic], variable, -coefficient)

    def _substitute(self, basic: int, other: int, times: float) -> None:
        row = self.rows[basic]
        self.constants[basic] = less(self.constants[basic], times * self.constants[other])
        for variable, coefficient in self.rows[other].items():
            self._subtract(basic, row, variable, times * coefficient)

    def _subtract(self, basic: int, row: Terms, variable: int, amount: float) -> None:
        before = row.get(variable, 0.0)
        after = less(before, amount)
        if after != 0.0:
            row[variable] = after
            if before == 0.0:
                self.users.setdefault(variable, set()).add(basic)
        elif before != 0.0:
            del row[variable]
            self.users[variable].discard(basic)

    def _pivot(self, leaving: int, entering: int) -> None:
        row = self.rows.pop(leaving)
        pivot = row.pop(entering)
        row[leaving] = 1.0
        for variable in row:
            users = self.users.setdefault(variable, set())
            users.discard(leaving)
            users.add(entering)
        self.rows[entering] = {variable: coefficient / pivot for variable, coefficient in row.items()}
        self.constants[entering] = self.constants.pop(leaving) / pivot
        for basic in self.users.pop(entering):
            if basic != leaving:
                self._substitute(basic, entering, self.rows[basic].pop(entering))

    def _drop(self, variable: int) -> None:
        """Holds a variable that is not basic at zero for good."""
        self.dropped.add(variable)
        for basic in self.users.pop(variable, set()):
            del self.rows[basic][variable]

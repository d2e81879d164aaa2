"""Turns a syntax tree into an expression. What names mean, and where memory is kept, is left to a subclass."""

from collections.abc import Iterable
from typing import Final

from flowyard.model.document.model import Run
from flowyard.model.document.units import SECONDS
from flowyard.model.document.values import UNLIMITED_WORD
from flowyard.model.equations.draws import DRAWS
from flowyard.model.equations.expression import MINUS_ONE, Choose, Compare, Expression, Held, combined, joined
from flowyard.model.equations.functions import ANY_NUMBER, FUNCTIONS
from flowyard.model.equations.lexer import folded
from flowyard.model.equations.mathematics import mathematical
from flowyard.model.equations.syntax import Call, Chain, If, Name, Node, Number, Unary
from flowyard.model.equations.timeline import Time, TimeBeyond, Timeline, of_time
from flowyard.model.errors import EquationError, suggestion

COMPARISONS: Final = ("<", "<=", ">", ">=", "=", "<>")


class Builder:
    def __init__(self, run: Run, timeline: Timeline) -> None:
        self.run: Final = run
        self.timeline: Final = timeline
        self.numbers: Final[dict[float, Held]] = {}  # shared, so that a large model fits the processor's cache

    def named(self, name: str, place: Node) -> Expression | None:
        """What a name means in the model, if anything."""
        raise NotImplementedError

    def table(self, name: str, argument: Expression, place: Node) -> Expression | None:
        """The table of the element with this name, if there is such an element."""
        raise NotImplementedError

    def random(self, name: str, arguments: list[Expression]) -> Expression:
        raise NotImplementedError

    def remembered(self, name: str, call: Node) -> Expression:
        """A function that depends on earlier steps."""
        raise NotImplementedError

    def nearest(self, name: str, built_in: Iterable[str]) -> str:
        """A sentence that offers what a mistyped name may have meant."""
        return suggestion(name, built_in)

    def build(self, node: Node) -> Expression:
        if isinstance(node, Number):
            return self.numbers.setdefault(node.value, Held(node.value))
        if isinstance(node, Name):
            return self.named(node.in_full(), node) or self._function(node.in_full(), node)
        if isinstance(node, Call):
            return self._function(node.name, node)
        operands = self._each(node)
        if isinstance(node, Chain):
            return _chain(list(node.operators), operands)
        if isinstance(node, If):
            return Choose(operands[0], operands[1], operands[2])
        assert isinstance(node, Unary)  # the other nodes occur in subscripts only
        if node.operator == "NOT":
            return Compare("=", operands[0], Held(0.0))
        return joined("*", MINUS_ONE, operands[0]) if node.operator == "-" else operands[0]

    def _each(self, node: Node) -> list[Expression]:
        built = []
        for child in node.children:
            built.append(self.build(child))
        return built

    def _function(self, written: str, node: Node) -> Expression:
        name = folded(written)
        function = FUNCTIONS.get(name)
        if function is None or (isinstance(node, Name) and function.fewest):
            return self._not_built_in(written, node)
        count = len(node.children)
        if not function.fewest <= count <= function.most:
            wanted = f"{function.fewest} to {function.most}" if function.most > function.fewest else function.fewest
            wanted = f"at least {function.fewest}" if function.most == ANY_NUMBER else wanted
            raise fault(f"{function.signature} takes {wanted} in its brackets, not {count}.", node)
        if function.group == "Delays and smoothing":
            return self.remembered(name, node)
        if function.group == "In a flow":
            where = "the secondary equation of a flow" if name == "primary" else "the equations of a flow"
            raise fault(f"{function.signature} has a meaning only in {where}.", node)
        if name == "lookup":
            return self._lookup(node)
        arguments = self._each(node)
        if name in DRAWS:
            return self.random(name, arguments)
        return mathematical(name, arguments) or of_time(name, arguments, self.timeline) or self._setting(name, node)

    def _not_built_in(self, name: str, node: Node) -> Expression:
        if isinstance(node, Call) and len(node.children) == 1:
            table = self.table(name, self.build(node.children[0]), node)
            if table is not None:
                return table
        if folded(name) in FUNCTIONS:
            raise fault(f"'{name}' is a function. Write {FUNCTIONS[folded(name)].signature}.", node)
        if name == UNLIMITED_WORD:
            raise fault("only a limit can be unlimited. Within an equation, write INF.", node)
        called = isinstance(node, Call)
        known = [f.signature.partition("(")[0] for f in FUNCTIONS.values() if called == bool(f.fewest)]
        raise fault(f"there is no {'function' if called else 'element'} '{name}'.{self.nearest(name, known)}", node)

    def _lookup(self, call: Node) -> Expression:
        name = call.children[0]
        if not isinstance(name, Name):
            raise fault("LOOKUP needs the name of a variable with a table.", name)
        table = self.table(name.in_full(), self.build(call.children[1]), name)
        if table is None:
            raise fault(f"there is no element '{name.in_full()}'.{self.nearest(name.in_full(), ())}", name)
        return table

    def _setting(self, name: str, node: Node) -> Expression:
        """The names that rest on a run setting, which may have been left out."""
        stop, unit = self.run.stop, self.run.time_unit
        if name == "stoptime":
            if stop is None:
                raise fault("STOPTIME needs a stop in the run settings.", node)
            return Held(stop)
        if unit is None:
            raise fault(f"'{name}' needs a time_unit in the run settings.", node)
        own, wanted = SECONDS[unit], SECONDS[name[:-1]]
        return Time(self.timeline, own / min(own, wanted), wanted / min(own, wanted))


def fault(cause: str, place: Node) -> EquationError:
    return EquationError(cause, place.start, place.end)


def _chain(operators: list[str], operands: list[Expression]) -> Expression:
    if operators[0] in COMPARISONS:  # the time against a moment needs no steps until that moment
        left, right = operands[0], operands[1]
        if isinstance(left, Time):
            operands[:2] = [TimeBeyond(left, right), Held(0.0)]
        elif isinstance(right, Time):
            operands[:2] = [Held(0.0), TimeBeyond(right, left)]
    return combined(operators, operands)

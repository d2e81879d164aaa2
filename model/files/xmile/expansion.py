"""Turns an equation of the file into the plain equation of one element."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from flowyard.model.equations.functions import FUNCTIONS
from flowyard.model.equations.lexer import folded, tokens
from flowyard.model.equations.parser import parse
from flowyard.model.equations.syntax import Call, Chain, If, Name, Node, Number, to_text, walk
from flowyard.model.errors import EquationError, ModelError
from flowyard.model.files.xmile import dialects
from flowyard.model.files.xmile.declarations import Declaration
from flowyard.model.files.xmile.dimensions import Index
from flowyard.model.files.xmile.limits import LETTERS_IN_A_TERM, unsupported
from flowyard.model.files.xmile.scopes import Body, Project, Variable
from flowyard.model.files.xmile.subscripts import Place, Sweep, constant

ARRAY_FUNCTIONS = ("max", "mean", "min", "prod", "stddev", "sum")
LONGEST_REPEATED = 32  # a longer sum that several elements need becomes a variable of its own
LONGEST_SUM = 1000  # a longer one is made in parts
ZERO = Number(0.0)


@dataclass
class Context:
    """What the equations of all elements of one variable have in common."""

    project: Project
    variable: Variable
    formulas: Mapping[tuple[str, int], str]
    invalid_index: Node  # the value of an element outside an array
    add_variable: Callable[[str, Node], None]
    shared: dict[Node, dict[Index, dict[Index, Node]]] = field(default_factory=dict)  # by call, axes and positions


def table_name(variable: Variable, index: Index) -> Name:
    """Only variables have tables, so that of a flow or stock goes into a variable beside it."""
    own = variable.reference(index)
    return own if variable.declared.kind in ("aux", "gf") else Name(f"{own.name}.table", own.children)


class Expansion:
    def __init__(self, context: Context, index: Index) -> None:
        self._context, self._project, self._scope = context, context.project, context.variable.scope
        self._place = Place(context.variable.declared.dimensions, index, self._project.dimensions)
        self.name = context.variable.reference(index).in_full()
        self._helpers: Counter[str] = Counter()

    def expand(self, node: Node) -> Node:
        """Gives the same object if nothing changes, so that the equation can keep its spelling and comments."""
        self._project.budget.add_terms(1)
        if isinstance(node, Name):
            return self._name(node)
        if isinstance(node, Call):
            return self._call(node)
        children = node.children
        if isinstance(node, If):
            condition = self.expand(children[0])
            # A test of the position picks its branch now, so that the other cannot make the model look circular.
            if condition is not children[0] and not self._place.sweeps and (value := constant(condition)) is not None:
                return self.expand(children[1 if value else 2])
            return _with(node, [condition, self.expand(children[1]), self.expand(children[2])])
        return _with(node, [self.expand(child) for child in children])

    def element_of(self, variable: Variable, subscripts: Sequence[Node] = ()) -> Node:
        return self._chosen(variable, self._positions(variable, subscripts), lambda index: variable.reference(index))

    def flows(self, written: str) -> list[str]:
        """The elements that a stock's inflow or outflow means: several, if it has dimensions that the stock lacks."""
        variable = self._project.find(written, self._scope)
        node = Name(written) if variable else parse(written)
        variable = self._variable(node) if isinstance(node, Name) else None
        if variable is None:
            raise ModelError(f"its flow '{written}' is not declared.")

        def element() -> Node:
            return self.element_of(variable, node.children)

        found = [each for each in self._over(element, whole_arrays=False) if isinstance(each, Name)]
        return [each.in_full() for each in found if each.name == variable.name]

    def _variable(self, node: Name) -> Variable | None:
        found = self._project.find(node.name, self._scope)
        if found is None and folded(node.name) == "self":
            return self._context.variable
        return found

    def _name(self, node: Name) -> Node:
        key = folded(node.name)
        if key in self._scope.arguments and key not in self._scope.body.declarations:
            if node.children:
                raise unsupported(f"arrays as the arguments of a macro ({node.name})")
            return self._scope.arguments[key]
        if variable := self._variable(node):
            found = self.element_of(variable, node.children)
            return node if isinstance(found, Name) and not found.children and folded(found.name) == key else found
        if built_in := dialects.BUILT_IN_NAMES.get(key.removesuffix("$").removeprefix("std.")):
            hidden = self._project.root.within(built_in.lower())
            return Call(built_in, ()) if hidden else node if key == built_in.lower() else Name(built_in)
        if (position := self._place.ordinal(node.name)) is not None:
            return Number(position + 1.0)
        if key in FUNCTIONS or node.children:
            raise ModelError(f"there is no variable '{node.name}'.")
        return Name(self._scope.prefix + node.name) if self._scope.prefix else node  # unfinished work opens

    def _positions(self, variable: Variable, subscripts: Sequence[Node]) -> list[int | Node]:
        axes = variable.declared.dimensions
        if subscripts and len(subscripts) != len(axes):
            if variable.declared.common.conveyor and len(subscripts) > len(axes):
                raise unsupported(f"reading the slats of a conveyor ({variable.name})")
            raise ModelError(f"{variable.name} has {len(axes)} dimensions, not {len(subscripts)}.")
        self._project.budget.add_terms(len(axes) + len(variable.name) // LETTERS_IN_A_TERM)
        found = self._place.positions(axes, subscripts, self.expand)
        return [each if isinstance(each, int) else self._once(each, "index") for each in found]

    def _chosen(self, variable: Variable, positions: list[int | Node], use: Callable[[Index], Node]) -> Node:
        """What `use` makes of the element at the positions. One not known yet is searched for by halves."""
        declared, index = variable.declared, []
        for count, (axis, position) in enumerate(zip(declared.dimensions, positions, strict=True)):
            if isinstance(position, Node):
                return self._search(variable, positions, count, range(-1, len(axis) + 1), use)
            if not 0 <= position < len(axis):
                return self._context.invalid_index
            self._project.budget.add_text(axis.labels[position])
            index.append(position)
        return use(tuple(index)) if declared.has(tuple(index)) else Name("NAN")

    def _search(
        self, variable: Variable, positions: list[int | Node], axis: int, among: range, use: Callable[[Index], Node]
    ) -> Node:
        self._project.budget.add_terms(4)
        subscript, half = positions[axis], len(among) // 2
        if not half or isinstance(subscript, int):
            return self._chosen(variable, [*positions[:axis], among[0], *positions[axis + 1 :]], use)
        halves = [self._search(variable, positions, axis, part, use) for part in (among[:half], among[half:])]
        return If([Chain(["<"], [subscript, Number(among[half] + 1.0)]), *halves])

    def _call(self, node: Call) -> Node:
        key, arguments = folded(node.name).removeprefix("std.").removeprefix("isee."), node.children
        if macro := self._project.macro(node.name):
            return self._macro(macro, node)
        variable = self._project.find(node.name, self._scope)
        if len(arguments) == 1 and (key in self._scope.arguments or (variable and _has_table(variable))):
            return self._lookup(Name(node.name), arguments[0])
        if formula := self._context.formulas.get((key, len(arguments))):
            return self._formula(parse(formula), arguments, key)
        if key in dialects.SYNONYMS or key != folded(node.name):
            return self._call(Call(dialects.SYNONYMS.get(key, key.upper()), arguments))
        if key == "lookup" and len(arguments) == 2 and isinstance(arguments[0], Name):
            return self._lookup(arguments[0], arguments[1])
        if key in ARRAY_FUNCTIONS:
            return self._shared(node)
        if key == "size" and len(arguments) == 1:
            return self._size(node)
        if key == "rank" and len(arguments) == 2:
            return self._rank(node)
        if key not in FUNCTIONS:
            raise unsupported(f"the function {node.name.upper()} with {len(arguments)} arguments")
        return _with(node, [self.expand(argument) for argument in arguments])

    def _lookup(self, table: Name, argument: Node) -> Node:
        x = self.expand(argument)
        if folded(table.name) in self._scope.arguments:
            return Call("LOOKUP", [self._scope.arguments[folded(table.name)], x])
        found = self._variable(table)
        if found is None:
            return Call("LOOKUP", [self.expand(table), x])
        variable = found.origin()
        positions = self._positions(variable, table.children)
        x = x if all(isinstance(position, int) for position in positions) else self._once(x, "x")
        return self._chosen(variable, positions, lambda index: Call("LOOKUP", [table_name(variable, index), x]))

    def _formula(self, formula: Node, arguments: Sequence[Node], word: str) -> Node:
        uses = Counter(node.name for node in walk(formula) if isinstance(node, Name))
        values = {letter: self.expand(argument) for letter, argument in zip("abcd", arguments, strict=False)}
        values = {letter: self._once(value, word) if uses[letter] > 1 else value for letter, value in values.items()}

        def filled(node: Node) -> Node:
            if isinstance(node, Name):
                return values.get(node.name) or self.expand(node)
            return node.with_children([filled(child) for child in node.children])

        return filled(formula)

    def _macro(self, macro: Body, call: Call) -> Node:
        if len(call.children) > len(macro.parameters):
            raise ModelError(f"the macro {call.name} takes {len(macro.parameters)} arguments.")
        scope = self._project.call(macro, self._helper_name(call.name), self._scope)
        for count, (key, default) in enumerate(macro.parameters.items()):
            if count < len(call.children):
                scope.arguments[key] = self._once(self.expand(call.children[count]), key)
            elif default is not None:  # it may use the parameters before it
                caller, self._scope = self._scope, scope
                scope.arguments[key] = self._once(self.expand(parse(default)), key)
                self._scope = caller
            else:
                raise ModelError(f"the macro {call.name} needs its argument '{key}'.")
        return self.element_of(Variable(scope, macro.result))

    def _over(self, term: Callable[[], Node], whole_arrays: bool) -> list[Node]:
        """A term for each element of the arrays that it leaves open."""
        sweep = Sweep(whole_arrays)
        self._place.sweeps.append(sweep)
        terms = [term()]
        self._project.budget.expect_terms(sweep.size)
        terms += [term() for _ in sweep.further_steps()]
        self._place.sweeps.pop()
        return terms if sweep.size else []

    def _terms(self, call: Call) -> list[Node]:
        first = call.children[0] if call.children else None
        if len(call.children) == 1 and isinstance(first, Name) and folded(call.name) != "sum":
            variable = self._variable(first)
            if variable and variable.declared.common.conveyor and not variable.declared.dimensions:
                raise unsupported(f"reading the slats of a conveyor ({variable.name})")
        if len(call.children) > 1 and self._place.sweeps:  # MAX(a[*], 0) within a sum is taken element by element
            return [self.expand(argument) for argument in call.children]
        alone = len(call.children) == 1
        return [term for each in call.children for term in self._over(lambda each=each: self.expand(each), alone)]  # type: ignore[misc]

    def _shared(self, call: Call) -> Node:
        """An array function, expanded only once for all the elements that would get the same terms."""
        place, known = self._place, self._context.shared.setdefault(call, {})
        if place.sweeps or not place.axes:
            return self._total(call, self._terms(call))
        for axes, results in known.items():
            if found := results.get(tuple(place.index[axis] for axis in axes)):
                place.read.update(axes)
                return found
        earlier, place.read = place.read, set()
        terms = self._terms(call)
        total, axes = self._total(call, terms), tuple(sorted(place.read))
        place.read |= earlier
        if len(terms) > LONGEST_REPEATED and len(axes) < len(place.axes):
            total = self._once(total, call.name)
            known.setdefault(axes, {})[tuple(place.index[axis] for axis in axes)] = total
        return total

    def _total(self, call: Call, terms: Sequence[Node]) -> Node:
        if folded(call.name) == "size":
            return Number(float(len(terms)))
        if not terms and call.children:
            return Number(1.0) if folded(call.name) == "prod" else ZERO
        if len(terms) > LONGEST_SUM and folded(call.name) != "stddev":
            word = "SUM" if folded(call.name) == "mean" else call.name
            starts = range(0, len(terms), LONGEST_SUM)
            total = Call(word, [self._once(Call(word, terms[start : start + LONGEST_SUM]), word) for start in starts])
            return total if word == call.name else Chain(["/"], [total, Number(float(len(terms)))])
        return _with(call, terms)

    def _size(self, call: Call) -> Node:
        argument = call.children[0]
        if isinstance(argument, Name) and not argument.children:
            variable = self._variable(argument)
            if variable and variable.declared.dimensions:
                return Number(float(variable.declared.size))
            if dimension := self._project.dimensions.named(argument.name):
                return Number(float(len(dimension)))
        return self._shared(call)

    def _rank(self, call: Call) -> Node:
        """The number of the element that is the nth smallest. Of equal ones, the earlier counts as the smaller."""
        values = [self._once(term, "rank") for term in self._terms(Call(call.name, call.children[:1]))]
        wanted = self._once(self.expand(call.children[1]), "rank")
        self._project.budget.add_terms(3 * len(values) ** 2)
        found: list[Node] = []
        for count, value in enumerate(values):
            below = [Chain(["<=" if at <= count else "<"], [other, value]) for at, other in enumerate(values)]
            found.append(If([Chain(["="], [Call("SUM", below), wanted]), Number(count + 1.0), ZERO]))
        return Call("SUM", found or [ZERO])

    def _once(self, node: Node, word: str) -> Node:
        """A term that is used several times is given a variable, so that it is worked out, or drawn, only once."""
        if isinstance(node, Name) or constant(node) is not None:
            return node
        name = self._helper_name(word)
        self._context.add_variable(name, node)
        return Name(name)

    def _helper_name(self, word: str) -> str:
        word = word.lower()
        self._helpers[word] += 1
        return f"{self.name}.{word}{self._helpers[word] if self._helpers[word] > 1 else ''}"

    def quantity(self, equation: str) -> float | str:
        """A number, or the text of the plain equation."""
        self._project.budget.add_text(equation)
        try:
            text, tree = dialects.read(equation)
        except EquationError as error:
            if is_blank(equation) or not (self._scope.prefix or self._place.axes):
                return equation  # unfinished work opens, and the fault is shown in its place
            raise ModelError(f"its equation cannot be read: {error}") from None
        expanded = self.expand(tree)
        return text if expanded is tree and not isinstance(tree, Number) else as_quantity(expanded)


def as_quantity(node: Node) -> float | str:
    value = None if isinstance(node, Chain) else constant(node)
    return value if value is not None and abs(value) < 1e300 else to_text(node)


def is_blank(equation: str) -> bool:
    return all(token.kind == "comment" for token in tokens(equation))


def _has_table(variable: Variable) -> bool:
    declared: Declaration = variable.origin().declared
    return bool(declared.common.table or next(iter(declared.own.values()), declared.common).table)


def _with(node: Node, children: Sequence[Node]) -> Node:
    return node if tuple(children) == node.children else node.with_children(children)

"""Why a link carries what it does: the causes of offers and room, added up into a weight for each limit."""

from __future__ import annotations

from typing import Final, TypeVar, final

from flowyard.model.engine.rates.network import Link, Port, Side
from flowyard.model.engine.reasons.nudging import NUDGE, Notebook
from flowyard.model.engine.reasons.origins import Origins
from flowyard.model.engine.reasons.retracing import Causes, Limit, Node, Pool, is_faint

Key = TypeVar("Key")
MOST_LIMITS: Final = 100  # on a long line of equal machines, each would otherwise name all the others
MOST_RECOUNTED: Final = 500_000  # causes, at one instant
NEUTRAL: Final = 1e-9


@final
class Weights:
    """The limits behind a word. Along a chain they are shared, and only the scale differs."""

    def __init__(self, scale: float, limits: dict[Limit, float], loops: dict[Node, float]) -> None:
        self.scale = scale
        self.limits = limits
        self.loops = loops  # words that it follows from, and that were still being weighed since they follow from it
        self.is_cut = False  # some limits were left out on the way
        self.has_losses = False  # and some count against, so that others should perhaps have cancelled

    def scaled(self, factor: float) -> Weights:
        weights = Weights(factor * self.scale, self.limits, self.loops)
        weights.is_cut, weights.has_losses = self.is_cut, self.has_losses or factor < 0.0
        return weights

    def add(self, other: Weights, factor: float) -> None:
        factor *= other.scale
        for limit, weight in other.limits.items():
            _add(self.limits, limit, factor * weight)
        for node, weight in other.loops.items():
            _add(self.loops, node, factor * weight)
        self.is_cut = self.is_cut or other.is_cut
        self.has_losses = self.has_losses or other.has_losses

    def cut(self) -> Weights:
        self.is_cut = self.is_cut or len(self.limits) > MOST_LIMITS
        self.limits = _heaviest(self.limits)
        return self


@final
class Reasons:
    """Holds for one instant. Asking changes nothing in the run.

    Words that follow from each other form a linear system. It is solved by elimination, depth first.
    """

    def __init__(self, notebook: Notebook | None = None) -> None:
        self.origins = Origins(notebook)
        self.known: dict[Node, Weights] = {}
        self.recounts: dict[Node, dict[Limit, float]] = {}
        self.recounted = 0

    def limits(self, links: list[Link]) -> dict[Limit, float]:
        """The limits that set the sum of these links' rates, each with how much the sum moves with it."""
        return self.weights(self.origins.roots(links)) or self.weights(self.origins.suspects_of(links))

    def weights(self, node: Node) -> dict[Limit, float]:
        """The limits behind a word, each with how much the word moves with it."""
        self._weigh(node)
        weights = self._closed(node)
        exact = self._recount(node) if weights.is_cut and weights.has_losses else {}
        found = exact or {limit: weight * weights.scale for limit, weight in weights.limits.items()}
        return {limit: weight for limit, weight in found.items() if not is_faint(weight)} or found

    def _weigh(self, root: Node) -> None:
        entered: set[Node] = set()
        pending: list[Node] = [root]
        while pending:
            node = pending[-1]
            if node in self.known:
                pending.pop()
            elif node not in entered:
                entered.add(node)
                for _, cause in self.origins.causes(node):
                    if isinstance(cause, (Port, Pool)) and cause not in entered and cause not in self.known:
                        pending.append(cause)
            else:
                weights = _without(self._sum(self.origins.causes(node)), node)
                if not weights.limits and not weights.loops and self.origins.turn_to_suspects(node):
                    entered.remove(node)
                else:
                    self.known[node] = weights

    def _sum(self, causes: Causes) -> Weights:
        if len(causes) == 1:
            weight, cause = causes[0]
            if isinstance(cause, (Port, Pool)) and cause in self.known:
                return self._closed(cause).scaled(weight)
        total = Weights(1.0, {}, {})
        for weight, cause in causes:
            total.has_losses = total.has_losses or weight < 0.0
            if isinstance(cause, (Side, Link)):
                _add(total.limits, cause, weight)
            elif cause in self.known:
                total.add(self._closed(cause), weight)
            else:
                _add(total.loops, cause, weight)
        return total.cut()

    def _closed(self, start: Node) -> Weights:
        """Puts in the weights of the loops that have been weighed since."""
        pending = [start] if self.known[start].loops else []
        while pending:
            weights = self.known[pending[-1]]
            ended = self._ended(weights)
            if deeper := [node for node in ended if self._ended(self.known[node])]:
                pending += deeper
                continue
            if ended:
                total = Weights(1.0, {}, {})
                total.add(weights, 1.0)
                for node in ended:
                    total.add(self.known[node], total.loops.pop(node, 0.0))
                self.known[pending[-1]] = total.cut()
            pending.pop()
        return self.known[start]

    def _ended(self, weights: Weights) -> list[Node]:
        return [node for node in weights.loops if node in self.known]

    def _recount(self, root: Node) -> dict[Limit, float]:
        """Hands the weight down from the root, which leaves nothing out but serves for this one word only."""
        while (word := _sole_word(self.origins.causes(root))) is not None:
            self.recounted += 1
            if self.recounted > MOST_RECOUNTED:
                return {}
            root = word
        if root not in self.recounts and self.recounted <= MOST_RECOUNTED:
            parts: dict[Node, float] = {root: 1.0}
            limits: dict[Limit, float] = {}
            for node in reversed(self._causes_first(root)):
                for weight, cause in self.origins.causes(node):
                    self.recounted += 1
                    if isinstance(cause, (Side, Link)):
                        _add(limits, cause, weight * parts.get(node, 0.0))
                    else:
                        _add(parts, cause, weight * parts.get(node, 0.0))
            self.recounts[root] = _heaviest(limits)
        return self.recounts.get(root, {})

    def _causes_first(self, root: Node) -> list[Node]:
        order: dict[Node, None] = {}
        entered: set[Node] = set()
        pending = [root]
        while pending:
            node = pending[-1]
            if node in entered:
                order[pending.pop()] = None
            else:
                entered.add(node)
                for _, cause in self.origins.causes(node):
                    if isinstance(cause, (Port, Pool)) and cause not in entered:
                        pending.append(cause)
        return list(order)


def _sole_word(causes: Causes) -> Node | None:
    if len(causes) != 1:
        return None
    weight, cause = causes[0]
    return cause if weight > 0.0 and isinstance(cause, (Port, Pool)) else None


def _without(weights: Weights, node: Node) -> Weights:
    """Solves for a word that follows from itself. If it does so one for one, that tells nothing, and is left out."""
    if node not in weights.loops:
        return weights
    gain = weights.scale * weights.loops[node]
    solved = weights.scaled(1.0 if abs(1.0 - gain) < NEUTRAL else 1.0 / (1.0 - gain))
    solved.loops = {other: weight for other, weight in weights.loops.items() if other is not node}
    return solved


def _heaviest(limits: dict[Limit, float]) -> dict[Limit, float]:
    return dict(sorted(limits.items(), key=_lightness)[:MOST_LIMITS]) if len(limits) > MOST_LIMITS else limits


def _add(limits: dict[Key, float], limit: Key, weight: float) -> None:
    total = limits.get(limit, 0.0) + weight
    if abs(total) > abs(weight) * NUDGE * 100.0:
        limits[limit] = total
    else:
        limits.pop(limit, None)


def _lightness(item: tuple[Limit, float]) -> float:
    return -abs(item[1])

"""The limits that hold a rate down, found for any number of rates in one pass over their causes."""

from __future__ import annotations

from typing import final

from flowyard.model.engine.rates.network import Link, Port, Side
from flowyard.model.engine.reasons.reasons import MOST_LIMITS, Reasons
from flowyard.model.engine.reasons.retracing import Limit, Node, Pool, is_faint


@final
class Bundle:
    """Limits, and further bundles of them. Along a chain it is shared, and never copied."""

    def __init__(self) -> None:
        self.limits: list[Limit] = []
        self.bundles: list[Bundle] = []
        self.is_faint = False  # so that it gives way to any other

    def pruned(self) -> Bundle | None:
        if self.is_faint:
            return self
        strong = [bundle for bundle in self.bundles if not bundle.is_faint]
        self.is_faint = not (self.limits or strong)
        self.bundles = self.bundles if self.is_faint else strong
        if self.limits or len(self.bundles) > 1:
            return self
        return self.bundles[0] if self.bundles else None


@final
class Culprits:
    """Holds for one instant.

    Outside knots no two causes cancel, so only their signs count. Those that work the other way, such as all the
    sinks that are served before this one, are never gathered.
    """

    def __init__(self, reasons: Reasons) -> None:
        self.reasons = reasons
        self.origins = reasons.origins
        self.raising: dict[Node, Bundle | None] = {}  # the limits that would raise a word if they were eased
        self.lowering: dict[Node, Bundle | None] = {}

    def behind(self, links: list[Link]) -> list[Limit]:
        if len(links) != 1 or links[0].tail.side.region is not None:
            return _signed(self.reasons.limits(links), True)
        root = self.origins.roots(links)
        self._gather(root)
        return _nearest(self.raising[root])

    def _gather(self, root: Node) -> None:
        """Depth first. A way that comes back to itself adds nothing."""
        pending: list[tuple[Node, bool, bool]] = [(root, True, False)]
        while pending:
            node, raises, is_entered = pending.pop()
            known = self.raising if raises else self.lowering
            if is_entered:
                known[node] = self._bundle(node, raises)
            elif node not in known:
                known[node] = None
                pending.append((node, raises, True))
                if not _is_in_region(node):
                    for weight, cause in self.origins.causes(node):
                        if isinstance(cause, (Port, Pool)):
                            pending.append((cause, raises == (weight > 0.0), False))

    def _bundle(self, node: Node, raises: bool) -> Bundle | None:
        bundle = Bundle()
        if _is_in_region(node):
            weights = self.reasons.weights(node)
            bundle.limits = _signed(weights, raises)
            bundle.is_faint = all(is_faint(weight) for weight in weights.values())
            return bundle if bundle.limits else None
        for weight, cause in self.origins.causes(node):
            counts = raises == (weight > 0.0)
            if isinstance(cause, (Side, Link)):
                if counts:
                    bundle.limits.append(cause)
            elif (behind := (self.raising if counts else self.lowering)[cause]) is not None:
                bundle.bundles.append(behind)
                bundle.is_faint = is_faint(weight)  # and then so are the others
        return bundle.pruned()


def _is_in_region(node: Node) -> bool:
    return isinstance(node, Port) and node.side.region is not None


def _signed(weights: dict[Limit, float], positive: bool) -> list[Limit]:
    return [limit for limit, weight in weights.items() if (weight > 0.0) == positive]


def _nearest(first: Bundle | None) -> list[Limit]:
    if first is None or not first.bundles:
        return [] if first is None else list(first.limits)
    limits: dict[Limit, None] = {}
    bundles, seen = [first], {first}
    for bundle in bundles:  # grows meanwhile
        for limit in bundle.limits:
            limits[limit] = None
        if len(limits) >= MOST_LIMITS:
            break
        for behind in bundle.bundles:
            if behind not in seen:
                seen.add(behind)
                bundles.append(behind)
    return list(limits)

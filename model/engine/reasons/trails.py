"""The way from a link to each limit behind it, as the ports whose words pass the limit on."""

from flowyard.model.engine.rates.network import Link, Port, Side
from flowyard.model.engine.reasons.origins import Origins
from flowyard.model.engine.reasons.retracing import Limit, Node, Pool, reaches


def trails(origins: Origins, links: list[Link], wanted: list[Limit]) -> dict[Limit, list[Port]]:
    """Each starts at one of the links. Every port after that speaks to the unit of the one before."""
    root = origins.roots(links)
    before: dict[Node | Limit, Node] = {}
    pending: list[Node] = [root]
    for node in pending:  # grows meanwhile
        for _, cause in origins.causes(node):
            if cause not in before:
                before[cause] = node
                if isinstance(cause, (Port, Pool)):
                    pending.append(cause)
    found: dict[Limit, list[Port]] = {}
    for limit in wanted:
        ports: list[Port] = []
        step = before.get(limit, root)
        while step is not root:
            if isinstance(step, Port):
                ports.append(step)
            step = before[step]
        found[limit] = _without_leaps(ports[::-1] or [links[0].tail], limit)
    return found


def _without_leaps(ports: list[Port], limit: Limit) -> list[Port]:
    """An experiment names the limit behind a rate, but not the way through the knot."""
    trail = ports[:1]
    goals: list[Limit] = [port.far.side for port in ports[1:]]
    for place, goal in enumerate([*goals, limit]):
        start = trail.pop()
        starts = [start, start.far] if (place == 0 and start.link.knotted) or _is_capped(start) else [start]
        trail += _way(starts, goal, True) or _way(starts, goal, False) or [start]
        trail += ports[place + 1 : place + 2]
    return trail


def _way(starts: list[Port], goal: Limit, binding_only: bool) -> list[Port]:
    before: dict[Port, Port | None] = {port: None for port in starts if port.binds() or not binding_only}
    pending = list(before)
    for port in pending:  # grows meanwhile
        side = port.side
        if port.link is goal or side is goal or (_is_joined(side) and side.feeder is goal):
            way = [port]
            while (earlier := before[way[-1]]) is not None:
                way.append(earlier)
            return way[::-1]
        for other in side.ports + (side.feeder.ports if _is_joined(side) else []):
            said = other.far
            if other is not port and said not in before and (said.binds() or not binding_only):
                before[said] = port
                pending.append(said)
    return []


def _is_capped(port: Port) -> bool:
    """As the feed of a belt that inches is."""
    return reaches(port.link.ceiling, port.link.rate)


def _is_joined(side: Side) -> bool:
    return not side.free or side.unit.waits_for_room() or any(_is_capped(port) for port in side.ports)

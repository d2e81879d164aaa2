"""With loops, belts or fractions, what offers and room agree on is only a trial: it is the answer if nothing idles."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flowyard.model.engine.rates.blocking import hold_blocked
from flowyard.model.engine.rates.network import ENDLESS, Link, Port
from flowyard.model.engine.rates.offers import Exchange
from flowyard.model.engine.rates.serving import Serving

if TYPE_CHECKING:
    from flowyard.model.engine.rates.region import Region


def take_trial(region: Region) -> bool:
    """Makes the ports' answer the links' trial rates. Returns whether they are all finite."""
    is_finite = True
    for port in region.ports:
        link = port.link
        link.trial, link.held = min(port.said, port.heard), False
        link.bound = link.ceiling if link.knotted else min(link.ceiling, port.heard)
        is_finite = is_finite and link.trial < ENDLESS
    return is_finite


def idles(region: Region) -> bool:
    """Whether one of the trial rates could rise while none fell."""
    return hold_blocked(region.sides, region.links) and Serving(region.sides, region.links).can_raise()


def exchange_returns_first(region: Region) -> bool:
    """A feed that crowds out a return which it causes chokes itself, so that return goes first, whatever its rank.

    Returns whether this gives the answer.
    """
    loops = {back: _feeds(back) for back in region.returns}
    feeds = list(dict.fromkeys([port for ports in loops.values() for port in ports if not loops.get(port.link)]))
    if not feeds:
        return False
    ranks = [port.rank for port in feeds]
    last = 1.0 + max([other.rank for port in feeds for other in port.side.ports])
    _rank(feeds, [last + rank for rank in ranks])
    is_answer = Exchange(region.sweep).settle() and take_trial(region) and not idles(region)
    _rank(feeds, ranks)
    return is_answer


def _feeds(back: Link) -> list[Port]:
    """Where material joins the loop that a link closes, if it can leave only at splits that tie it to the return."""
    start = back.head.side
    hubs = [back.tail.side]
    on_loop = set(hubs)
    feeds = []
    for hub in hubs:  # grows meanwhile
        if hub.free or hub.feeder.free:
            return []
        for port in hub.feeder.ports:
            before = port.far.side
            if port.link is not back and not (port.link.knotted and start.order < before.order < hub.order):
                feeds.append(port)
            elif before not in on_loop:
                on_loop.add(before)
                hubs.append(before)
    leaks = any(not hub.tied and port.far.side.hub not in on_loop for hub in hubs for port in hub.ports)
    return [] if leaks else feeds


def _rank(ports: list[Port], ranks: list[float]) -> None:
    for port, rank in zip(ports, ranks, strict=True):
        port.rank = rank
    for side in {port.side for port in ports}:
        side.arrange()

"""What the rates of a region follow from, found by nudging each limit that is reached and solving again.

The general method leaves no trail of offers that could be retraced.
"""

from collections import Counter
from typing import Final, final

from librt.strings import BytesWriter, write_f64_le, write_i32_le

from flowyard.model.engine.rates.network import CLOSE, INF, Link, Port, Side
from flowyard.model.engine.rates.region import Region
from flowyard.model.engine.reasons.retracing import Causes, Pool, is_arrival_point, reaches

Findings = dict[Link, Causes]
Bound = Side | Port | Link  # a side's limit, what a port on the border hears, or a link's ceiling
NUDGE: Final = 1e-6
MOST_TRIALS: Final = 24
MOST_FINDINGS: Final = 5000


@final
class Notebook:
    """The findings of earlier experiments. The same few patterns recur."""

    def __init__(self) -> None:
        self.findings: dict[Region, dict[bytes, Findings]] = {}
        self.size = 0

    def look_up(self, region: Region) -> Findings:
        if self.size >= MOST_FINDINGS:
            self.findings, self.size = {}, 0
        known, key = self.findings.setdefault(region, {}), _pattern(region)
        if key not in known:
            known[key] = experiment(region)
            self.size += 1
        return known[key]


def _pattern(region: Region) -> bytes:
    """Which limits are reached. While that is the same so are the causes, whatever the figures."""
    writer = BytesWriter()
    for side in region.sides:
        write_i32_le(writer, int(side.free) + 2 * int(_is_reached(side)) + 4 * int(side.limit == 0.0))
    for port in region.ports:
        link = port.link
        held = int(port.binds()) + 2 * int(link.rate == 0.0) + 4 * int(reaches(link.ceiling, link.rate))
        write_i32_le(writer, held + 8 * int(port.weight == 0.0))
        if port.side.has_branches:
            write_f64_le(writer, port.rank)
    return writer.getvalue()


def reached(region: Region) -> list[Bound]:
    bounds: list[Bound] = [side for side in region.sides if side.ports and _is_reached(side)]
    bounds += [port for port in region.border if port.far.binds()]
    bounds += [link for link in region.links if reaches(link.ceiling, link.rate)]
    return bounds


def as_cause(bound: Bound) -> Side | Port | Link:
    return bound.far if isinstance(bound, Port) else bound


def experiment(region: Region) -> Findings:
    """Leaves the network as it found it."""
    bounds = reached(region)
    findings: Findings = {link: [] for link in region.links}
    if len(bounds) > MOST_TRIALS:
        bounds = _sift(region, bounds, findings)
    for bound in bounds:
        for link, slope in _slopes(region, [bound]).items():
            findings[link].append((slope, as_cause(bound)))
    return findings


def _is_reached(side: Side) -> bool:
    return side.at_limit() or (
        is_arrival_point(side) and reaches(side.gain * side.feeder.rate(), side.rate()) and side.rate() > 0.0
    )


def _sift(region: Region, bounds: list[Bound], findings: Findings) -> list[Bound]:
    """Each bound takes part in three trials, and is cleared by any that leaves a link as it was.

    No cause is missed, but some others may be left with them. Those that bear on the most links are returned,
    to be tried alone, and the rest go into the findings.
    """
    third = MOST_TRIALS // 3
    codes = [
        1 << k % third | 1 << third + k // third % third | 1 << 2 * third + (k + k // third + k // third**2) % third
        for k in range(len(bounds))
    ]
    moved = dict.fromkeys(region.links, 0)
    for trial in range(MOST_TRIALS):
        for link in _slopes(region, [bound for bound, code in zip(bounds, codes, strict=True) if code >> trial & 1]):
            moved[link] |= 1 << trial
    suspects = {
        trials: [bound for bound, code in zip(bounds, codes, strict=True) if not code & ~trials]
        for trials in dict.fromkeys(moved.values())
    }
    doubts = dict.fromkeys(bounds, 0.0)
    for trials, count in Counter(moved.values()).items():
        for bound in suspects[trials]:
            doubts[bound] += count / len(suspects[trials])
    singled = sorted(bounds, key=lambda bound: -doubts[bound])[:MOST_TRIALS]
    pools: dict[tuple[int, bool], Pool] = {}
    for link, trials in moved.items():
        is_still = link.rate == 0.0  # perhaps for two reasons, so that neither moves it alone
        if (trials, is_still) not in pools:
            kept = [bound for bound in suspects[trials] if is_still or bound not in singled]
            pools[trials, is_still] = Pool([(1.0, as_cause(bound)) for bound in kept])
        if pools[trials, is_still].causes:
            findings[link].append((1.0, pools[trials, is_still]))
    return singled


def _slopes(region: Region, bounds: list[Bound]) -> dict[Link, float]:
    """How the links move with these bounds. Easing counts for more, so that a peak does not average to nothing."""
    values = [_value(bound) for bound in bounds]
    scale = max([link.rate for link in region.links]) or 1.0
    # Steps of different sizes, so that no two bounds cancel.
    steps = [(value or scale) * NUDGE * (1.0 + place * 0.618034 % 1.0) for place, value in enumerate(values)]
    senses = [(1.0, 0.6), (-1.0, 0.4)] if any(values) else [(1.0, 1.0)] if values else []
    gains = {bound: bound.gain for bound in bounds if isinstance(bound, Side) and is_arrival_point(bound)}
    slopes: dict[Link, float] = {}
    for sense, part in senses:
        for bound, value, step in zip(bounds, values, steps, strict=True):
            _assign(bound, max(0.0, value + sense * step))
        for point, gain in gains.items():
            point.gain = (
                gain * (1.0 + sense * NUDGE) if gain or not point.feeder.limit else point.limit / point.feeder.limit
            )
        said = region.solve().said
        for point, gain in gains.items():
            point.gain = gain
        for bound, value in zip(bounds, values, strict=True):
            _assign(bound, value)
        rates = {port.link: port.heard for port in region.border}
        for bound, value, step in zip(bounds, values, steps, strict=True):
            if isinstance(bound, Port):
                rates[bound.link] = max(0.0, value + sense * step)
        for place, port in enumerate(region.ports):
            rates[port.link] = min(rates.get(port.link, INF), said[place])
        for link, rate in rates.items():
            if abs(rate - link.rate) > max(link.rate * CLOSE * 10.0, steps[0] * NUDGE):
                slopes[link] = slopes.get(link, 0.0) + part * sense * (rate - link.rate) / steps[0]
    return slopes


def _value(bound: Bound) -> float:
    return bound.limit if isinstance(bound, Side) else bound.heard if isinstance(bound, Port) else bound.ceiling


def _assign(bound: Bound, value: float) -> None:
    if isinstance(bound, Side):
        bound.limit = value
    elif isinstance(bound, Port):
        bound.heard = value
    else:
        bound.ceiling = value

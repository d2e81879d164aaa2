"""Models of any size, as the data of a model file."""

from typing import Any

Data = dict[str, Any]
MEAN_UP, MEAN_DOWN, BUFFER = 100, 10, 20
UNRELIABLE: Data = {"failures": [{"up": f"exponential({MEAN_UP})", "down": f"exponential({MEAN_DOWN})"}]}


class Sheet:
    def __init__(self, **run: float) -> None:
        self.data: Data = {"flowyard": 1, "run": run, "elements": [], "connections": []}

    def add(self, kind: str, name: str, after: str = "", link: Data | None = None, **properties: object) -> str:
        self.data["elements"].append({"type": kind, "name": name, **properties})
        if after:
            self.join(after, name, **(link or {}))
        return name

    def join(self, source: str, target: str, **keys: object) -> None:
        self.data["connections"].append({"from": source, "to": target, **keys})

    def stage(self, number: int, after: str) -> str:
        """Three unreliable units side by side, served by priority."""
        feed, joined = self.add("split", f"Feed{number}", after), self.add("merge", f"Join{number}")
        for rank in range(3):
            unit = f"Unit{number}_{rank}"
            self.add("valve", unit, feed, {"split_priority": rank}, max_rate=pace(3 * number + rank), **UNRELIABLE)
            self.join(unit, joined)
        return joined


def pace(number: int) -> float:
    return 0.9 + 0.2 * (7 * (number + 1) % 11) / 10


def line(machines: int, stop: float) -> Data:
    """Unreliable machines in a row, with a buffer between neighbours."""
    sheet = Sheet(stop=stop)
    last = sheet.add("source", "In")
    for number in range(machines):
        if number:
            last = sheet.add("tank", f"Buffer{number}", last, capacity=BUFFER, contents=[{"material": BUFFER / 2}])
        last = sheet.add("valve", f"Machine{number}", last, max_rate=pace(number), **UNRELIABLE)
    sheet.add("sink", "Out", last)
    return sheet.data


def plant(stages: int, stop: float) -> Data:
    """Each stage has a bunker and three units, and sends a tenth back."""
    sheet = Sheet(stop=stop)
    last = sheet.add("source", "In", max_rate=2.2)
    for number in range(stages):
        link = {"merge_priority": 2, **({"split_fraction": 0.9} if number else {})}
        bunker = sheet.add("bunker", f"Bin{number}", last, link, capacity=30, contents=[{"material": 15}])
        last = sheet.add("split", f"Screen{number}", sheet.stage(number, bunker), policy="proportional")
        sheet.join(last, bunker, split_fraction=0.1, merge_priority=1)
    sheet.add("sink", "Out", last, {"split_fraction": 0.9})
    return sheet.data


def mine(belts: int, stop: float) -> Data:
    """Belts in a row, each with two unreliable feeders of different ores and a bin at its head."""
    sheet = Sheet(stop=stop)
    last = ""
    for number in range(belts):
        belt = sheet.add("conveyor", f"Belt{number}", last, length=30, max_speed=2, performance=2.2 * (number + 1))
        for side, ore in enumerate(("hematite", "magnetite")):
            face = f"Face{number}_{side}"
            sheet.add("source", face, max_rate=pace(2 * number + side), mix={ore: 3, "rock": 1}, **UNRELIABLE)
            sheet.join(face, belt, offset=5 + 12 * side)
        last = sheet.add("tank", f"Bin{number}", belt, capacity=40)
    sheet.add("sink", "Out", last, max_rate=2.1 * belts, **UNRELIABLE)
    return sheet.data


def chain(stocks: int, stop: float) -> Data:
    """Stocks in a row, joined by nonlinear flows."""
    sheet = Sheet(stop=stop, dt=0.1)
    sheet.add("stock", "S0", initial=100)
    for number in range(1, stocks):
        sheet.add("flow", f"F{number}", f"S{number - 1}", rate=f"0.1 * S{number - 1} / (1 + 0.01 * S{number})")
        sheet.add("stock", f"S{number}", f"F{number}", initial=100 - number % 7)
    return sheet.data


def watched_line(machines: int, stop: float, curves: int, points: int) -> Data:
    """A line, with plots of noisy variables that have so many points by half time."""
    data = line(machines, stop)
    data["run"]["dt"] = stop / 2 / points
    names = [f"Signal{number}" for number in range(curves)]
    for number, name in enumerate(names):
        data["elements"].append({"type": "variable", "name": name, "value": f"{number} + uniform(0, 1)"})
    data["plots"] = [{"curves": [f"{name}.value" for name in names[first::2]]} for first in range(2)]
    return data


def mesh(columns: int, stop: float, rows: int = 4) -> Data:
    """Each unreliable valve feeds two of the next column, with no store anywhere: one knot of rejoining branches."""
    sheet = Sheet(stop=stop)
    for column in range(columns + 1):
        for row in range(rows):
            place = f"{column}_{row}"
            before = sheet.add("merge", f"Join{place}") if column else sheet.add("source", f"In{row}")
            valve = sheet.add("valve", f"Valve{place}", before, max_rate=pace(column + 3 * row), **UNRELIABLE)
            sheet.add("split" if column < columns else "sink", f"Part{place}", valve)
            for step in range(2 if column else 0):
                source = f"Part{column - 1}_{(row + step) % rows}"
                sheet.join(source, before, split_priority=step, merge_priority=(step + column) % 2)
    return sheet.data


def recycle(stages: int, stop: float, feed_priority: int = 2) -> Data:
    """Stages with no store between them, and a fifth sent back from the last to the first: one big knot."""
    sheet = Sheet(stop=stop)
    last = sheet.add("merge", "Return", sheet.add("source", "In", max_rate=2), {"merge_priority": feed_priority})
    for number in range(stages):
        last = sheet.stage(number, last)
    sheet.add("split", "Screen", last, policy="proportional")
    sheet.add("sink", "Out", "Screen", {"split_fraction": 0.8})
    sheet.join("Screen", "Return", split_fraction=0.2)
    return sheet.data


def water_main(taps: int, stop: float) -> Data:
    """Unreliable sinks along a supply that is too short for them. Each is served before the next."""
    sheet = Sheet(stop=stop)
    last = sheet.add("source", "In", max_rate=0.6 * taps)
    for number in range(taps):
        last = sheet.add("split", f"Tee{number}", last, {"split_priority": 2} if number else None)
        sheet.add("sink", f"Tap{number}", last, max_rate=pace(number), **UNRELIABLE)
    return sheet.data


def blend(materials: int, stop: float) -> Data:
    """Unreliable feeds, each of its own material, through a bunker, a belt and a silo."""
    sheet = Sheet(stop=stop)
    last = sheet.add("bunker", "Bunker", capacity=10 * materials, max_outflow=materials, policy="share")
    for number in range(materials):
        sheet.join(sheet.add("source", f"In{number}", max_rate=pace(number), mix={f"m{number}": 1}, **UNRELIABLE), last)
    last = sheet.add("conveyor", "Belt", last, length=30, max_speed=2, performance=materials)
    sheet.add("sink", "Out", sheet.add("tank", "Silo", last, capacity=20 * materials), max_rate=materials, **UNRELIABLE)
    return sheet.data


def long_belt(portions: int, stop: float) -> Data:
    """A belt that carries about this many portions at a time."""
    sheet = Sheet(stop=stop)
    sheet.add("source", "In", max_rate=1, failures=[{"up": "exponential(0.5)", "down": "exponential(0.5)"}])
    sheet.add("sink", "Out", sheet.add("conveyor", "Belt", "In", length=portions, max_speed=1, performance=2))
    return sheet.data

"""Where the throughput went, as the tables that the window, the command line and files all show."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from flowyard.model.document.element import Connection, Element
from flowyard.model.document.model import Run
from flowyard.model.document.units import Unit, figure
from flowyard.model.engine.plant import Plant
from flowyard.model.engine.rates.network import INF
from flowyard.model.engine.units.store import Store
from flowyard.model.fields import STATES, Field, fields_of
from flowyard.model.files.tables import Cell, Table, aligned
from flowyard.model.results.balance import Balance
from flowyard.model.results.bottlenecks import Bottleneck

Reading = dict[str, Any]
USE = Field(Unit.NONE, "A store's mean level over its capacity, or else the mean rate over the limit.")
SHARES = {*STATES, "use", "availability", "oee", "occupancy"}
HEADINGS = {"use": "Use of capacity", "oee": "OEE"}
FIRST = ("total", "mean_rate", "total_in", "total_out", "value", "use", *STATES, "availability", "oee")
LAST = ("mean_inflow", "mean_outflow", "inflow", "outflow", "rate", "speed")
BALANCE = {
    "opening": "Held at start",
    "supplied": "Supplied",
    "added": "Added by rules",
    "from_flows": "From flows",
    "made": "Made by conversion",
    "converted": "Used in conversion",
    "to_flows": "To flows",
    "removed": "Removed",
    "delivered": "Delivered",
    "closing": "Held now",
}


class Column(NamedTuple):
    key: str
    heading: str
    symbol: str = ""
    help: str = ""

    @property
    def title(self) -> str:
        return f"{self.heading} ({self.symbol})" if self.symbol else self.heading

    def show(self, cell: Cell) -> str:
        if cell is None or isinstance(cell, str):
            return cell or ""
        return f"{cell:.1f}" if self.symbol == "%" else figure(cell, 2 if self.key == "error" else 4)


class Figures(NamedTuple):
    """A table whose first column names its rows. Shares are in per cent. `str` lays it out as text."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    uids: Sequence[int] = ()  # of the part in each row

    def table(self) -> Table:
        return Table([column.title for column in self.columns], self.rows)

    def only(self, keys: Sequence[str]) -> "Figures":
        """The first column and these, without the rows and columns that leaves empty."""
        kept = [0] + [place for place, column in enumerate(self.columns) if place and column.key in keys]
        rows = [[row[place] for place in kept] for row in self.rows]
        return Figures([self.columns[k] for k in kept], [row for row in rows if any(c is not None for c in row[1:])])

    def __str__(self) -> str:
        lines = [[column.heading for column in self.columns], [column.symbol for column in self.columns]]
        lines += [[column.show(cell) for column, cell in zip(self.columns, row, strict=True)] for row in self.rows]
        return aligned([line for line in lines if any(line)])


class Summary(NamedTuple):
    elements: Figures
    connections: Figures


def element_figures(plant: Plant, read: Callable[[Element], Reading]) -> Figures:
    rows = []
    for element in plant.model.elements:
        reading, fields = read(element), fields_of(element)
        if (use := _use_of_capacity(plant, element, reading)) is not None:
            reading, fields = {**reading, "use": use}, {**fields, "use": USE}
        rows.append((element, fields, reading, reading["received" if element.inlets else "sent"]))
    return _figures(plant.model.run, "Element", rows)


def connection_figures(plant: Plant, read: Callable[[Connection], Reading]) -> Figures:
    readings = [(connection, read(connection)) for connection in plant.model.connections]
    return _figures(plant.model.run, "Connection", [(c, fields_of(c), each, each["totals"]) for c, each in readings])


def balance_figures(run: Run, balances: Mapping[str, Balance]) -> Figures:
    accounts = dict(balances)
    if len(accounts) > 1:
        accounts["All materials"] = Balance(*map(sum, zip(*balances.values(), strict=True)))
    usual = ("opening", "supplied", "delivered", "closing")
    keys = [key for key in BALANCE if key in usual or any(getattr(each, key) for each in balances.values())]
    symbol = run.symbol(Unit.AMOUNT)
    columns = [Column("name", "Material"), *(Column(key, BALANCE[key], symbol) for key in keys)]
    columns.append(Column("error", "Unaccounted", symbol, "All that came in, less all that went out or is held."))
    return Figures(columns, [[name, *(getattr(each, c.key) for c in columns[1:])] for name, each in accounts.items()])


def bottleneck_figures(ranked: Sequence[Bottleneck]) -> Figures:
    columns = [
        Column("name", "Held back by"),
        Column("share", "Share of the time", "%", "It was among the limits that set the rate."),
        Column("down", "While down", "%", "It held the sink back by being down."),
        Column("alone", "As the only limit", "%", "Nothing else set the rate at the same time."),
    ]
    rows: list[list[Cell]] = [[row.name, 100 * row.share, 100 * row.down, 100 * row.alone] for row in ranked]
    return Figures(columns, rows, [row.uid for row in ranked])


def bottleneck_table(found: Mapping[str, Sequence[Bottleneck]]) -> Table:
    """Those of all sinks."""
    rows = [[sink, *row] for sink, ranked in found.items() for row in bottleneck_figures(ranked).rows]
    return Table(["Sink", *bottleneck_figures([]).table().headings], rows)


def _figures(
    run: Run, noun: str, parts: Sequence[tuple[Element | Connection, Mapping[str, Field], Reading, dict[str, float]]]
) -> Figures:
    known = {key: field for _, fields, _, _ in parts for key, field in fields.items()}
    middle = [key for key in known if key not in FIRST and key not in LAST]
    keys = [key for key in (*FIRST, *middle, *LAST) if key in known]
    materials = sorted({material for *_, totals in parts for material in totals})
    materials = materials if len(materials) > 1 else []
    columns = [Column("name", noun)]
    for key in keys:
        symbol = "%" if key in SHARES else run.symbol(known[key].unit)
        columns.append(Column(key, HEADINGS.get(key, key.replace("_", " ").capitalize()), symbol, known[key].help))
    amount = run.symbol(Unit.AMOUNT)
    columns += [
        Column(f"total.{name}", f"Total {name}", amount, "All of it that has come through.") for name in materials
    ]
    qualities = list(dict.fromkeys(name for _, _, reading, _ in parts for name in reading.get("mean_qualities", ())))
    columns += [Column(f"quality.{name}", f"Mean {name}", "", "Of all that has come through.") for name in qualities]
    rows: list[list[Cell]] = []
    for part, fields, reading, totals in parts:
        cells = [reading.get(key) if key in fields else None for key in keys]
        scaled = [
            100 * cell if cell is not None and key in SHARES else cell for key, cell in zip(keys, cells, strict=True)
        ]
        rows.append(
            [part.label, *scaled, *map(totals.get, materials), *map(reading.get("mean_qualities", {}).get, qualities)]
        )
    return Figures(columns, rows, [part.uid for part, *_ in parts])


def _use_of_capacity(plant: Plant, element: Element, reading: Reading) -> float | None:
    unit, elapsed = plant.units.get(element.name), plant.clock.now - plant.counted_since
    if isinstance(unit, Store):
        return reading["mean_level"] / unit.capacity if 0.0 < unit.capacity < INF else None
    if unit is None or "oee" not in reading or elapsed == 0.0:
        return None
    return unit.timesheet.earned_time(unit.passed()) / elapsed

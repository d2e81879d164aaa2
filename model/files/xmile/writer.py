"""Writes a model of stocks, flows, variables and slat conveyors as XMILE."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from xml.etree.ElementTree import SubElement, indent, tostring

from flowyard.model.document import wiring
from flowyard.model.document.element import Element, Point
from flowyard.model.document.equation_elements import EquationElement, Flow, SlatConveyor, Stock, Variable
from flowyard.model.document.model import Model
from flowyard.model.document.record import properties
from flowyard.model.document.values import EQUATION
from flowyard.model.editing.layout import laid_out
from flowyard.model.editing.references import mentions
from flowyard.model.equations.syntax import Chain, Number, to_text
from flowyard.model.equations.text import folded, names_in, spelled
from flowyard.model.errors import ModelError, listing
from flowyard.model.files.xmile.declarations import CONVEYOR_KEYS, INTERPOLATIONS
from flowyard.model.files.xmile.diagram import SCALE
from flowyard.model.files.xmile.markup import Tag, about
from flowyard.model.files.xmile.portable import Translator, exported_names

NAMESPACES = {
    "xmlns": "http://docs.oasis-open.org/xmile/ns/XMILE/v1.0",
    "xmlns:isee": "http://iseesystems.com/XMILE",
    "xmlns:flowyard": "urn:flowyard",
}
TAGS = {Stock: "stock", SlatConveyor: "stock", Flow: "flow", Variable: "aux"}
CLOUD_DISTANCE = 80.0
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def dumps(model: Model) -> bytes:
    if fault := next(_obstacles(model), None):
        raise fault
    model = laid_out(model)
    file = Tag("xmile", {"version": "1.0", **NAMESPACES})
    _header(SubElement(file, "header"), model)
    _run_settings(SubElement(file, "sim_specs"), model)
    body = SubElement(file, "model")
    names = exported_names(model)
    variables = _Variables(model, names, SubElement(body, "variables"))
    for element in model.elements:
        with about(element.name):
            variables.add(element)
    _view(SubElement(SubElement(body, "views"), "view"), model, names)
    indent(file)
    return bytes(tostring(file, "utf-8", xml_declaration=True)) + b"\n"


def _obstacles(model: Model) -> Iterator[ModelError]:
    if others := [element for element in model.elements if not isinstance(element, EquationElement)]:
        names = listing(f"{element.name} ({wiring.noun(element)})" for element in others)
        yield ModelError(f"XMILE holds only stocks, flows, variables and slat conveyors, not {names}.", others[0].name)
    if model.rules:
        yield ModelError("XMILE has no rules. Write them as equations, with STEP or IF.")
    for series in model.series:
        yield ModelError(f"XMILE has no time series, such as that for {series.target}. Use a table of TIME.")
    if model.run.stop is None:
        yield ModelError("XMILE needs a stop in the run settings.", key="stop")
    for connection in model.connections:
        if reason := wiring.refusal(model, connection) if connection.open else "XMILE has no closed connections.":
            yield ModelError(f"{connection.label}: {reason}", connection.label)
    seen: dict[str, str] = {}
    for name in model.by_name:
        if _NOT_IN_XML.search(name):
            yield ModelError(f"{name!r}: XML cannot hold the control character in this name.", name, "name")
        if (other := seen.setdefault(folded(name), name)) != name:
            yield ModelError(f"{name}: XMILE cannot tell this name from {other}.", name, "name")


def _text(parent: Tag, name: str, text: str, **attributes: str) -> Tag:
    tag = SubElement(parent, name, attributes)
    tag.text = text
    return tag


def _number(value: float) -> str:
    return to_text(Number(value))


def _escaped(name: str) -> str:
    name = name.replace("\\", "\\\\").replace("\n", "\\n")
    return name.replace('"', '\\"') if name.startswith('"') else name


def _header(header: Tag, model: Model) -> None:
    _text(header, "vendor", "Flowyard")
    _text(header, "product", "Flowyard", version=version("flowyard"), lang="en")
    options = SubElement(header, "options", namespace="std, isee")
    if any(isinstance(element, SlatConveyor) for element in model.elements):
        SubElement(options, "uses_conveyor")


def _run_settings(specs: Tag, model: Model) -> None:
    run = model.run
    specs.set("method", "RK4" if run.method == "rk4" else "Euler")
    specs.set("time_units", f"{run.time_unit.title()}s" if run.time_unit else "Time")
    if run.save_every:
        specs.set("isee:save_interval", _number(run.save_every))
    for key in ("start", "stop", "dt"):
        _text(specs, key, _number(getattr(run, key)))


def _ends(model: Model, flow: Element) -> dict[str, str]:
    sources = [("alpha", connection.source) for connection in model.incoming[flow.name]]
    return dict([*sources, *(("omega", connection.target) for connection in model.outgoing[flow.name])])


class _Variables:
    def __init__(self, model: Model, names: Mapping[str, str], parent: Tag) -> None:
        self._model, self._names, self._parent, self._translator = model, names, parent, Translator(model, names)

    def add(self, element: Element) -> None:
        tag = SubElement(self._parent, TAGS[type(element)], name=_escaped(self._names[element.name]))
        if self._names[element.name] != element.name:
            tag.set("flowyard:full_name", _escaped(element.name))
        if isinstance(element, Variable):
            self._variable(tag, element)
        elif isinstance(element, Flow):
            self._flow(tag, element)
        elif isinstance(element, Stock | SlatConveyor):
            self._store(tag, element)

    def _variable(self, tag: Tag, variable: Variable) -> None:
        _text(tag, "eqn", self._translator.text(variable.value))
        if variable.table:
            kind = next(word for word, own in INTERPOLATIONS.items() if own == variable.interpolation)
            table = SubElement(tag, "gf", type=kind)
            xs, ys = zip(*variable.table, strict=True)
            SubElement(table, "yscale", min=_number(min(ys)), max=_number(max(ys)))
            _text(table, "xpts", ",".join(map(_number, xs)))
            _text(table, "ypts", ",".join(map(_number, ys)))

    def _flow(self, tag: Tag, flow: Flow) -> None:
        if flow.secondary is not None:
            raise ModelError("XMILE has no transformers. Use two flows in place of its secondary rate.")
        ends = _ends(self._model, flow)
        conveyed = isinstance(self._model.by_name.get(ends.get("alpha", "")), SlatConveyor)
        if flow.leak and (flow.per or flow.time_independent):
            raise ModelError("XMILE has no leaks with a period of their own.")
        if (flow.rate is None) != (conveyed and not flow.leak):
            raise ModelError("rate is missing." if flow.rate is None else "a slat conveyor's outflow has no rate.")
        rate = self._translator.tree(0.0 if flow.rate is None else flow.rate, ends)
        if flow.time_independent:
            rate = Chain(["/"], [rate, self._translator.tree("DT()")])
        elif flow.per and flow.per != self._model.run.time_unit:
            rate = Chain(["*"], [rate, Number(self._translator.in_model_time(flow.per))])
        _text(tag, "eqn", to_text(rate))
        if flow.positive_only:
            SubElement(tag, "non_negative")
        if flow.leak:
            SubElement(tag, "leak")
            if flow.integers:
                SubElement(tag, "leak_integers")
            if (flow.leak_start, flow.leak_end) != (0, 1):
                tag.attrib.update(leak_start=_number(flow.leak_start), leak_end=_number(flow.leak_end))

    def _store(self, tag: Tag, store: Stock | SlatConveyor) -> None:
        initial = store.initial
        if isinstance(initial, int | float | str):
            _text(tag, "eqn", self._translator.text(initial))
        elif len(initial) < 2:
            raise ModelError("XMILE would read its initial list as a total. Give it two entries or more.")
        else:
            _text(tag, "eqn", ", ".join(map(_number, initial)))
        inflows = self._flows([connection.source for connection in self._model.incoming[store.name]])
        outflows = self._flows([connection.target for connection in self._model.outgoing[store.name]])
        for side, flows in (("inflow", inflows), ("outflow", outflows)):
            for flow in flows:
                _text(tag, side, spelled(self._names[flow.name]))
        if isinstance(store, SlatConveyor):
            self._conveyor(SubElement(tag, "conveyor"), store)
        elif store.non_negative:
            if len({flow.priority for flow in outflows}) < len(outflows):
                raise ModelError(
                    "in XMILE, the outflows of a non-negative stock are served in turn and never share. "
                    f"Give {listing(flow.name for flow in outflows)} different priorities."
                )
            SubElement(tag, "non_negative")

    def _flows(self, names: Sequence[str]) -> list[Flow]:
        flows = [flow for name in names if isinstance(flow := self._model.by_name[name], Flow)]
        return sorted(flows, key=lambda flow: (flow.leak or 0, flow.priority))

    def _conveyor(self, tag: Tag, conveyor: SlatConveyor) -> None:
        if conveyor.leakage == "exponential":
            tag.set("exponential_leak", "true")
        for word, key in CONVEYOR_KEYS.items():
            value = getattr(conveyor, key)
            if word == "len" or value != properties(SlatConveyor)[key].default:
                _text(tag, word, self._translator.text(value))


def _placed(parent: Tag, kind: str, at: Point, **attributes: str) -> Tag:
    return SubElement(parent, kind, attributes, x=f"{at[0] / SCALE:.2f}", y=f"{at[1] / SCALE:.2f}")


def _view(view: Tag, model: Model, names: Mapping[str, str]) -> None:
    places = {element.name: element.at or (0.0, 0.0) for element in model.elements}
    for element in model.elements:
        x, y = places[element.name]
        tag = _placed(view, TAGS[type(element)], (x, y), name=_escaped(names[element.name]))
        if isinstance(element, Flow):
            points, ends = SubElement(tag, "pts"), _ends(model, element)
            for end, side in (("alpha", -1), ("omega", 1)):
                _placed(points, "pt", places[ends[end]] if end in ends else (x + side * CLOUD_DISTANCE, y))
    for uid, note in enumerate(model.notes, 1):
        text = _NOT_IN_XML.sub(" ", note.text)
        size = {"width": f"{note.size[0] / SCALE:.2f}", "height": f"{note.size[1] / SCALE:.2f}"}
        if note.frame:
            _placed(view, "group", note.at, name=text, **size)
        else:
            _placed(view, "text_box", note.at, uid=str(uid), **size).text = text
    _connectors(view, model, names, places)


def _connectors(view: Tag, model: Model, names: Mapping[str, str], places: dict[str, Point]) -> None:
    """Stella wants an arrow for every name that the equation of a flow or variable uses."""
    by_folded = {folded(name): name for name in model.by_name}
    uids = itertools.count(len(model.notes) + 1)
    for element in model.elements:
        if isinstance(element, Stock):
            continue
        ends = _ends(model, element) if isinstance(element, Flow) else {}
        used = [name for text in mentions(element, type(EQUATION)) for name in names_in(text)]
        for source in dict.fromkeys(by_folded.get(name) or ends.get(name) for name in used):
            if source and source != element.name:
                (x0, y0), (x1, y1) = places[source], places[element.name]
                angle = math.degrees(math.atan2(y0 - y1, x1 - x0)) % 360
                connector = SubElement(view, "connector", uid=str(next(uids)), angle=f"{angle:.1f}")
                _text(connector, "from", spelled(names[source]))
                _text(connector, "to", spelled(names[element.name]))

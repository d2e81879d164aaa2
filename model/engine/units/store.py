"""Tanks and bunkers."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast, final

from flowyard.model.document.element import Element
from flowyard.model.document.rate_elements import Tank
from flowyard.model.engine.blending import arriving
from flowyard.model.engine.clock import NEVER, SAME_INSTANT
from flowyard.model.engine.layers import Layer, Layers
from flowyard.model.engine.mix import FIRST_MATERIAL, Amounts, Mix
from flowyard.model.engine.rates.network import CLOSE, INF
from flowyard.model.engine.recording.log import EMPTY, FULL, LAYER
from flowyard.model.engine.units.holder import Holder, net_rate
from flowyard.model.engine.units.unit import BLOCKED, IDLE, RUNNING, STARVED, STATES, inner_link, quantity
from flowyard.model.engine.units.wire import Wire
from flowyard.model.frame import ElementView, LayerView

if TYPE_CHECKING:
    from flowyard.model.engine.plant import Plant


@final
class Store(Holder):
    def __init__(self, plant: Plant, element: Tank) -> None:
        super().__init__(plant, element)
        self.capacity = INF
        self.max_inflow = INF
        self.max_outflow = INF
        self.front = self.inlet  # where its ordinary connections come in
        self.back = self.outlet  # and go out
        self.taking = 0.0
        self.giving = 0.0
        self.bound_due = NEVER
        self.layer_due = NEVER
        self.is_leaving_bound = False
        self.layers = Layers(Layer(0.0, 1.0, FIRST_MATERIAL))
        self._fill(element)

    def configure(self, element: Element, before: Element | None) -> None:
        """While nothing has run, its first contents follow an edit too."""
        is_refilled = isinstance(before, Tank) and cast(Tank, element).contents != before.contents
        if is_refilled and self.plant.clock.now == 0.0:
            self.layers, self.held = Layers(Layer(0.0, 1.0, FIRST_MATERIAL)), 0.0
            self.added, self.removed, self.brim = Amounts(), Amounts(), INF
            self._fill(cast(Tank, element))
            for watcher in self.watchers:
                watcher.jumped(self.held)  # it starts there, and has passed no mark on the way
            self.refresh()
        super().configure(element, before)

    def wire(self, incoming: list[Wire], outgoing: list[Wire]) -> None:
        """Flows and a spill outlet pass by the limits and the policy, which then get passages of their own."""
        self.sides = [self.inlet, self.outlet]
        self.front, self.back = self.inlet, self.outlet
        self.inlet.limit = self.outlet.limit = INF
        self.inlet.set_policy("priority")
        entry = self.inlet
        for wire in outgoing:
            if wire.connection.spill:
                entry, overflow = self.passage()
                inner_link(overflow, self.inlet, -1.0)
                overflow.attach(wire.link.tail)
        self.front = entry
        if any(wire.is_beside for wire in incoming):
            self.front, joined = self.passage()
            inner_link(joined, entry, -1.0)
        if any(wire.is_beside for wire in outgoing):
            parted, self.back = self.passage()
            inner_link(self.outlet, parted, -1.0)
        for wire in incoming:
            (entry if wire.is_beside else self.front).attach(wire.link.head)
        for wire in outgoing:
            if not wire.connection.spill:
                (self.outlet if wire.is_beside else self.back).attach(wire.link.tail)
        self.front.set_policy(self.policy)
        self.front.limit_key, self.back.limit_key = "max_inflow", "max_outflow"
        self.refresh()

    def set(self, key: str, value: object) -> None:
        self.advance(self.plant.clock.now)
        if key == "capacity":
            self.capacity = quantity(value)
            if abs(self.held - self.capacity) <= self.held * 1e-12:
                self.set_level(self.capacity)
        elif key == "max_inflow":
            self.max_inflow = quantity(value)
        elif key == "max_outflow":
            self.max_outflow = quantity(value)
        elif key == "policy":
            self.set_policy(value, self.front)
        self.refresh()

    def refresh(self) -> None:
        solver = self.plant.solver
        self.brim = max(self.held, self.capacity)
        if self.front is not self.inlet:
            solver.set_limit(self.front, self.max_inflow)
        own_limit = self.max_inflow if self.front is self.inlet else INF
        solver.set_limit(self.inlet, 0.0 if self._is_overfull() else own_limit)
        solver.set_limit(self.back, self.max_outflow)
        self._classify()
        self.plant.touch(self)

    def add(self, amounts: Amounts) -> None:
        """Puts a layer on top, even past the capacity."""
        self.advance(self.plant.clock.now)
        before = self.held
        self._pile(amounts)
        self.added.add_all(amounts)
        level, self.held = self.held, before
        self.jump(level)
        if before < self.capacity <= level:
            self.plant.happened(FULL, self.channel, 0.0)
        self.refresh()

    def remove(self, amount: float) -> None:
        """Takes material from the outlet's end, as far as there is any."""
        self.advance(self.plant.clock.now)
        layers = self.layers
        left = taken = min(amount, self.held)
        while layers.count > 1 and layers.head.size <= left:
            self.removed.add(layers.head.mix, layers.head.size)
            left -= layers.head.size
            layers.head.size = 0.0
            layers.drop_head()
        self.removed.add(layers.head.mix, left)
        layers.head.size -= left
        self.jump(self.held - taken)
        if taken > 0.0 and self.held == 0.0:
            self.plant.happened(EMPTY, self.channel, 0.0)
        self.refresh()

    def contents(self) -> Amounts:
        amounts = Amounts()
        for size, mix in self._layers_now():
            amounts.add(mix, size)
        return amounts

    def move_contents(self, elapsed: float) -> None:
        layers = self.layers
        if layers.count == 1:
            layers.head.size = self.held
        else:
            layers.move(self.taking * elapsed, self.giving * elapsed)

    def follow_rates(self, now: float) -> None:
        self.advance(now)
        is_plain = len(self.sides) == 2
        self.taking = self.inflow if is_plain else self.inlet.rate()
        self.giving = self.outflow if is_plain else self.outlet.rate()
        slope = net_rate(self.taking, self.giving)
        self.set_slope(slope)
        held, layers = self.held, self.layers
        if self.taking > 0.0 and self.plant.blender.is_needed():
            layers.load(1.0, arriving(self.inlet, layers.tail.mix), held)
        self.bound_due = NEVER
        if slope > 0.0:
            self.bound_due = now + (self.capacity - held) / slope
        elif slope < 0.0:
            self.bound_due = now + (held - self.capacity if self._is_overfull() else held) / -slope
        self.layer_due = now + layers.head.size / self.giving if layers.count > 1 and self.giving > 0.0 else NEVER
        self.plant.clock.schedule(self, min(self.bound_due, self.layer_due))
        leaves = (
            not self.outlet.free if slope > 0.0 else slope < 0.0 and not self.inlet.free and not self._is_overfull()
        )
        if leaves and not self.is_leaving_bound:
            self.is_leaving_bound = True
            self.plant.leaving.append(self)

    def leave_bound(self, now: float) -> None:
        """It has begun to fill from empty or drain from full, which needs no event of its own."""
        self.is_leaving_bound = False
        self.advance(now)
        self._classify()
        if not (self.inlet.free and self.outlet.free):
            self.plant.touch(self)

    def fire(self) -> None:
        now = self.plant.clock.now
        last = now + now * SAME_INSTANT
        self.advance(now)
        if self.layer_due <= last:
            self.layers.drop_head()
            self.plant.happened(LAYER, self.channel, 0.0)
        if self.bound_due <= last:
            is_full = self.slope > 0.0 or self._is_overfull()
            self.set_level(self.capacity if is_full else 0.0)
            self.plant.happened(FULL if is_full else EMPTY, self.channel, 0.0)
            while not is_full and self.layers.count > 1:
                self.layers.drop_head()
            self.move_contents(0.0)
        self.refresh()

    def working_state(self) -> int:
        if self.slope == 0.0:
            if not self.inlet.free and self.inlet.available() > self.taking * (1.0 + CLOSE):
                return BLOCKED
            if not self.outlet.free and self.outlet.available() > self.giving * (1.0 + CLOSE):
                return STARVED
        return RUNNING if self.inflow > 0.0 or self.outflow > 0.0 else IDLE

    def view(self) -> ElementView:
        materials = self.plant.materials
        layers = tuple([LayerView(size, materials.shares(mix)) for size, mix in self._layers_now()])
        return ElementView(STATES[self.state], self.inflow, self.outflow, self.level(), self.capacity, layers)

    def _is_overfull(self) -> bool:
        """It stays so until its own event, even if rounding brings the level down a moment earlier."""
        return self.brim > self.capacity

    def _classify(self) -> None:
        plant = self.plant
        plant.solver.set_free(self.inlet, self.held < self.capacity)
        plant.solver.set_free(self.outlet, self.held > 0.0)
        plant.blender.give(self.outlet, self.layers.head.mix if self.held > 0.0 else None)

    def _fill(self, element: Tank) -> None:
        for layer in element.contents:
            self._pile(self.plant.materials.amounts(layer))
        self.least = self.greatest = self.held
        self.opening, self.recount_at = self.contents(), 0
        self.log_level()

    def _pile(self, amounts: Amounts) -> None:
        amount = amounts.total()
        if amount > 0.0:
            self.layers.load(1.0, amounts.mix(FIRST_MATERIAL), 0.0)
            self.layers.tail.size += amount
            self.held += amount

    def _layers_now(self) -> list[tuple[float, Mix]]:
        level = self.level()
        if self.layers.count == 1:
            return [(level, self.layers.head.mix)] if level > 0.0 else []
        elapsed = self.plant.clock.now - self.since
        return [(size, mix) for size, _, mix in self.layers.listed(self.taking * elapsed, self.giving * elapsed)]

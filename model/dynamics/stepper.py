"""Takes the cells of a model through time, by Euler's method or Runge and Kutta's."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from flowyard.model.document.units import figure
from flowyard.model.dynamics.assembly import Assembly
from flowyard.model.dynamics.cells import Cell, Mover, Value
from flowyard.model.dynamics.readers import Readers
from flowyard.model.dynamics.slats import Room, Transport
from flowyard.model.dynamics.stocks import Flow, Ration, Stock, Store
from flowyard.model.equations.expression import Held
from flowyard.model.errors import ModelError

NO_STEP: Final = -1
NOTHING: Final = Cell("", "")
RK4_STAGES: Final = [(1 / 6, 0.5), (1 / 3, 0.5), (1 / 3, 1.0), (1 / 6, 0.0)]  # a weight, and the reach of the next


@final
class Stepper:
    def __init__(self, assembly: Assembly) -> None:
        cells = assembly.graph.cells
        self.timeline: Final = assembly.scope.timeline
        self.by_identity: Final = assembly.scope.by_identity
        self.rk4: Final = assembly.model.run.method == "rk4"
        self.order: Final = vec[Cell](assembly.order)  # unlike a list, a vec checks no types as it is read
        self.readers: Final = Readers(assembly.graph, assembly.order)
        assembly.graph.needs.clear()  # a run keeps its assembly, and has no more use for these
        self.changing: Final = vec[Cell]([cell for cell in self.order if _may_change(cell)])
        self.staged: Final = vec[Cell]([cell for cell in self.changing if self.rk4 and _is_staged(cell)])
        self.flows: Final = vec[Flow]([cell for cell in cells if isinstance(cell, Flow)])
        self.timed: Final = [flow for flow in self.flows if _is_timed(flow)]
        self.stocks: Final = [cell for cell in cells if isinstance(cell, Stock)]
        self.stores: Final = [cell for cell in cells if isinstance(cell, Store)]
        self.guarded: Final = [stock for stock in self.stocks if stock.non_negative]
        self.movers: Final = [cell for cell in cells if isinstance(cell, Mover)]
        self.stirring: Final = [flow for stock in self.stocks for flow in stock.inflows + stock.outflows]
        self.disturbed = False  # a rate has changed in mid-step
        self.idle: Final[set[int]] = set()  # the cells to leave out from now on, by index
        self.may_overflow = True  # a level may no longer be finite

    def start(self, assembly: Assembly, before: dict[str, Cell]) -> None:
        """Gives each cell its first value, or what it had before an edit."""
        heirs = [(cell, before[key]) for key, cell in self.by_identity.items() if key in before]
        for cell, old in sorted(heirs, key=lambda pair: isinstance(pair[0], Store)):  # stores sum their flows
            cell.inherit(old)
        started = {cell.index for cell, _ in heirs}
        for cell in assembly.start_order:
            try:
                if cell.index not in started:
                    cell.start()
                elif not cell.once:
                    cell.update()
            except (ArithmeticError, ValueError) as error:
                raise failure(error, cell.owner, cell.key, self.timeline.now) from None

    def close_into(self, assembly: Assembly) -> None:
        """A flow that is removed in mid-step moves what it has carried so far."""
        for identity, cell in self.by_identity.items() if self.disturbed else []:
            if isinstance(cell, Flow) and cell.staged and identity not in assembly.scope.by_identity:
                cell.adopt_mean()
                cell.move(self.timeline.dt)

    def restart_totals(self) -> None:
        for flow in self.flows:
            flow.total_taken = flow.total_given = 0.0
        for store in self.stores:
            store.other_in = store.other_out = 0.0

    def evaluate(self, everything: bool) -> None:
        if self.idle:
            self._leave_out_idle()
        if self.may_overflow:
            self._check_levels()
        self.timeline.steady_until = math.inf
        self._update(self.order if everything else self.changing)

    def follow_change(self, changed: list[Cell], part: float) -> bool:
        """Works out only what follows from some cells, when a part of the step has passed. False if it cannot."""
        places = self.readers.reached(changed)
        if places is None:
            return False
        cells = [self.order[place] for place in places if self.order[place].index not in self.idle]
        flows = [cell for cell in cells if isinstance(cell, Flow) and _is_timed(cell)]
        self._weigh(flows, part)
        try:
            self._update(vec[Cell](cells))
        finally:
            self.disturbed = self._weigh(flows, -part) or self.disturbed
        return True

    def next_step(self) -> int:
        """The first step at which anything may be different, or NO_STEP."""
        timeline = self.timeline
        if timeline.steady_until <= timeline.step_time or self.disturbed or not self._is_still():
            return timeline.step + 1
        if (timeline.steady_until - timeline.start) / timeline.dt > 1e15:
            return NO_STEP
        return max(timeline.step_at(timeline.steady_until), timeline.step + 1)

    def skip_to(self, step: int) -> None:
        """Passes over steps in which nothing changes."""
        timeline = self.timeline
        if step > timeline.step:
            for flow in self.timed:
                flow.move((step - timeline.step) * timeline.dt)
            timeline.go_to(step)

    def weigh(self, part: float) -> None:
        """Around a change in mid-step: the old rates count for the part that has passed, and the new do not."""
        self.disturbed = self._weigh(self.timed, part)

    def take_step(self) -> None:
        timeline = self.timeline
        if self.idle:
            self._leave_out_idle()
        if self.disturbed:
            self.disturbed = False
            for flow in self.timed:
                flow.weigh(1.0)
                flow.adopt_mean()
        for mover in self.movers:
            try:
                mover.prepare()
            except ArithmeticError as error:
                raise failure(error, mover.owner, mover.key, timeline.now) from None
        for stock in self.stocks if self.rk4 else self.guarded:
            stock.base = stock.current
        if self.rk4:
            self._average_stages()
        dt, levels = timeline.dt, 0.0  # one sum tells whether all are finite, and needs no pass of its own
        for flow in self.flows:
            flow.move(dt)
            levels += flow.source.current + flow.target.current
        for stock in self.guarded:
            stock.land()
        for mover in self.movers:
            self._advance(mover, 0.0, 0.0)
            if isinstance(mover, Transport):
                levels += mover.level
        self.may_overflow = levels - levels != 0.0
        timeline.go_to(timeline.step + 1)

    def _weigh(self, flows: list[Flow], part: float) -> bool:
        """Returns whether any has something to make up for at the end of the step."""
        is_owed = False
        for flow in flows:
            flow.weigh(part)
            is_owed = is_owed or flow.mean_taken != 0.0 or flow.mean_given != 0.0
        return is_owed

    def _leave_out_idle(self) -> None:
        _blank(self.order, self.idle)
        _blank(self.changing, self.idle)
        _blank(self.staged, self.idle)
        self.movers[:] = [mover for mover in self.movers if mover.index not in self.idle]
        self.idle.clear()

    def _check_levels(self) -> None:
        for store in self.stores:
            if not math.isfinite(store.current):
                error = ArithmeticError("it has grown past the largest number")
                raise failure(error, store.owner, "level", self.timeline.now)
        self.may_overflow = False

    def _average_stages(self) -> None:
        """Leaves each flow at the mean of its rates in the four stages, and each stock where it was."""
        timeline = self.timeline
        timeline.staging = True
        try:
            for weight, part in RK4_STAGES:
                reach = part * timeline.dt
                for stock in self.stocks:
                    stock.current = stock.base
                for flow in self.flows:
                    flow.source.current -= flow.taken * reach
                    flow.target.current += flow.given * reach
                    if flow.staged:
                        flow.weigh(weight)
                for mover in self.movers:
                    self._advance(mover, weight, reach)
                if reach:
                    timeline.now = timeline.step_time + reach if part < 1.0 else timeline.time_of(timeline.step + 1)
                    self._update(self.staged)
        finally:
            timeline.staging, timeline.now = False, timeline.step_time
            for stock in self.stocks:
                stock.current = stock.base
            for flow in self.flows:
                if flow.staged:
                    flow.adopt_mean()

    def _advance(self, mover: Mover, weight: float, reach: float) -> None:
        try:
            if weight:
                mover.stage(weight, reach)
            else:
                mover.advance()
        except ArithmeticError as error:
            raise failure(error, mover.owner, mover.key, self.timeline.now) from None

    def _update(self, cells: vec[Cell]) -> None:
        index: i64 = 0
        try:
            while index < len(cells):
                cells[index].update()
                index += 1
        except (ArithmeticError, ValueError) as error:
            raise failure(error, cells[index].owner, cells[index].key, self.timeline.now) from None

    def _is_still(self) -> bool:
        for flow in self.stirring:
            if flow.taken != 0.0 or flow.given != 0.0:
                return False
        return all(mover.is_still() for mover in self.movers)


def failure(error: Exception, owner: str, key: str, time: float) -> ModelError:
    cause = str(error)
    if type(error) is not ArithmeticError:  # Python's own wording would mean little to a user
        cause = "it divides by zero" if isinstance(error, ZeroDivisionError) else "a number in it is out of range"
    return ModelError(f"{owner}: {key} fails at time {figure(time, 10)}: {cause}.", owner, key)


def _blank(cells: vec[Cell], indices: set[int]) -> None:
    for place in range(len(cells)):
        if cells[place].index in indices:
            cells[place] = NOTHING


def _is_timed(flow: Flow) -> bool:
    """Whether it moves its rate times the time, rather than what a conveyor or the rate network decides."""
    return not flow.dictated and not flow.crossing


def _may_change(cell: Cell) -> bool:
    if isinstance(cell, Value):
        return not isinstance(cell.expression, Held) or isinstance(cell.expression, Cell)
    return True


def _is_staged(cell: Cell) -> bool:
    """Slats, and all that touches them or a tank, are held through the stages of a step."""
    if isinstance(cell, Flow):
        return cell.staged
    if isinstance(cell, Ration):
        return any(flow.staged for flow in cell.flows)
    return not isinstance(cell, Transport | Room)

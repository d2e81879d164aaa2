"""All of a model's equations in one run, on the clock of its rate network."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final, final

from flowyard.model.document.element import Connection, Element, Quantity
from flowyard.model.document.equation_elements import EquationElement
from flowyard.model.document.model import Model
from flowyard.model.dynamics.assembly import Assembly
from flowyard.model.dynamics.cells import Cell
from flowyard.model.dynamics.couplings import Bridge, Couplings
from flowyard.model.dynamics.formulas import FormulaBuilder, Present
from flowyard.model.dynamics.names import Names
from flowyard.model.dynamics.recorder import Recorder
from flowyard.model.dynamics.scope import Lasting, Scope
from flowyard.model.dynamics.stepper import NO_STEP, Stepper
from flowyard.model.engine.clock import NEVER, SAME_INSTANT, Timer
from flowyard.model.engine.plant import Action, Plant
from flowyard.model.engine.units.unit import Settable, Watcher
from flowyard.model.equations.expression import Expression, Held
from flowyard.model.equations.timeline import Timeline
from flowyard.model.errors import ModelError

MOST_STEPS: Final = 1_000_000_000


@final
class System(Present):
    """A step is a timer. After the rules of an instant have fired, `finish` hands the results to the network."""

    def __init__(self, model: Model, seed: int, plant: Plant) -> None:
        self.plant: Final = plant
        self.lasting: Final = Lasting(seed)
        self.tick: Final = Tick(self)
        self.finisher: Final = Finisher(self)
        self.names = Names(model)
        self.timeline = Timeline(model.run.start, model.run.dt)
        self.recorder = Recorder(model, self.timeline, plant.log is not None)
        self.assembly = Assembly(Scope(Names(Model()), self.timeline, self.lasting))
        self.stepper = Stepper(self.assembly)
        self.couplings = Couplings(self.assembly, plant, None)
        self.rules: Mapping[int, Action] = {}
        self.next_step = NO_STEP
        self.steps_taken = 0
        self.is_outdated = True  # its cells must be built anew
        self.is_stale = True  # they must be worked out again
        self.changed: list[Cell] = []  # or only these, and what follows from them
        self.is_finishing = False
        self.passed = 0.0  # the part of the step that had passed when it became stale
        self._refresh()
        self._finish_soon()

    def formula(self, source: Quantity, owner: str, key: str) -> Expression:
        """An equation to be worked out on demand. Its draws depend on the seed, the owner and the key alone."""
        if not isinstance(source, str):
            return Held(source)
        chance = self.lasting.chance(repr((owner, key)), owner, key)
        return FormulaBuilder(self.names, self, chance, owner, key).formula(source)

    def now(self) -> float:
        return self.plant.clock.start + self.plant.clock.now

    def value_of(self, name: str) -> float:
        if not isinstance(self.names.exact[name], EquationElement):
            return self.plant.units[name].level()
        self._refresh()
        return self.assembly.scope.by_name[name].current

    def serve(self, rules: Mapping[int, Action]) -> None:
        """Takes on the rules, by uid, so as to fire those that wait for an equation."""
        self.rules = rules
        if not self.is_outdated:
            self.couplings.watch(rules)

    def check_edit(self, model: Model) -> None:
        """Raises, before anything changes, if the run cannot go on with an edited model."""
        for key in ("dt", "save_every") if self.assembly.graph.cells or self.recorder.length else ():
            if getattr(model.run, key) != getattr(self.names.model.run, key):
                raise ModelError(f"The run's {key} cannot change in mid-run. Reset the run first.", key=key)

    def follow(self, model: Model) -> None:
        """Goes on with an edited model. What a rule has set holds, unless the edit changes that property."""
        before, overrides = self.names.model, self.lasting.overrides
        for uid, key in list(overrides):
            if uid not in model.by_uid or getattr(model.by_uid[uid], key) != getattr(before.by_uid[uid], key):
                del overrides[uid, key]
        if (model.run.dt, model.run.save_every) != (before.run.dt, before.run.save_every):
            self.timeline = Timeline(model.run.start, model.run.dt)
            self.recorder = Recorder(model, self.timeline, self.recorder.is_on)
            self._start_afresh()
        self._disturb()
        self.renew_initial_values()
        self.names, self.is_outdated = Names(model), True

    def renew_initial_values(self) -> None:
        """While nothing has run, they follow the change that has just been made."""
        if self.plant.clock.now == 0.0:
            self._disturb()
            self._start_afresh()
            self.is_outdated = True

    def release(self, part: Element | Connection, key: str) -> None:
        """Lets a property follow the model again, whatever a rule has set it to."""
        self.lasting.overrides.pop((part.uid, key), None)

    def settable(self, part: Element | Connection, key: str) -> Settable:
        """What sets a property of a part to a number."""
        if isinstance(part, EquationElement) or isinstance(getattr(part, key), str):
            return Dial(self, part.uid)
        return self.plant.parts[part.uid]

    def change(self, uid: int, key: str, value: object) -> None:
        number = value if isinstance(value, float) else None
        if not isinstance(self.names.model.by_uid[uid], EquationElement):
            self.plant.parts[uid].set(key, value)
            if (uid, key) not in self.couplings.settings:
                return
        elif key == "priority" and uid in self.plant.parts:  # of a flow at a tank
            self.plant.parts[uid].set(key, value)
        self._expect_change()
        self.lasting.overrides[uid, key] = number
        if self.is_outdated or number is None or not self._turn(uid, key, number):
            self._disturb()
            self.is_outdated = True
        elif key != "priority":
            self.changed.append(self.assembly.scope.cells[uid, key])

    def restart_statistics(self) -> None:
        self._catch_up()
        self.couplings.restart_totals()
        self.stepper.restart_totals()

    def step_now(self) -> int:
        """The step that the clock is in. It may be one that is being skipped."""
        clock = self.plant.clock
        step = self.timeline.step_at(clock.start + (clock.now + clock.now * 2.0 * SAME_INSTANT))
        return max(step if self.next_step == NO_STEP else min(step, self.next_step - 1), self.timeline.step)

    def columns(self) -> list[str]:
        """The names of the values in each of `rows`."""
        return list(self.recorder.names().values())

    def rows(self) -> Iterator[tuple[float, Sequence[float | None]]]:
        """The time and the values of each saved step so far."""
        self.plant.settle()
        return self.recorder.rows(self.step_now())

    def take_step(self) -> None:
        self._refresh()  # an edit may have mended a step that failed
        stepper, couplings, step = self.stepper, self.couplings, self.next_step
        if step > self.timeline.step:  # not so if working out this step has failed before
            self._count_step()
            self.recorder.save_through(step - 1)
            stepper.skip_to(step - 1)
            if couplings.bridges:
                couplings.collect(self.timeline.dt)
            stepper.take_step()
        if couplings.is_empty:
            stepper.evaluate(False)
            self._plan()
        else:
            couplings.read_levels()
            stepper.evaluate(False)
            couplings.fire_rules()
            self._finish_soon()

    def finish(self) -> None:
        self.is_finishing = False
        try:
            if self._part_passed() == 0.0 and self.couplings.read_levels():  # a rule has added or removed material
                self._disturb()
            self._refresh()
            self.couplings.push()
        except ModelError:  # it must fail again if the run goes on unmended
            self._finish_soon()
            raise
        if self.couplings.fire_rules():
            self._finish_soon()
        self._plan()

    def note_rate(self, bridge: Bridge) -> None:
        """The network has settled what a flow at a tank really carries."""
        if bridge.rate() != bridge.shown.current:
            step = self.step_now()
            self.recorder.save_through(step if self._part_passed() else step - 1)
            bridge.shown.current = bridge.rate()

    def _turn(self, uid: int, key: str, number: float) -> bool:
        """Gives a property a number in the cells as they are built. Returns whether that could be done."""
        dial = self.assembly.scope.dials.get((uid, key))
        if dial is not None:
            dial.current = number
            return True
        if key == "priority":
            return self.names.model.by_uid[uid].label not in self.assembly.rations
        idle = self.assembly.replace_equation(uid, key, number)
        if idle is not None:
            self.stepper.idle.update([cell.index for cell in idle])
            self.couplings.forget(uid, key)
        return idle is not None

    def _start_afresh(self) -> None:
        self.stepper = Stepper(Assembly(Scope(Names(Model()), self.timeline, self.lasting)))

    def _part_passed(self) -> float:
        """Of the present step."""
        clock = self.plant.clock
        elapsed = clock.now - (self.timeline.time_of(self.step_now()) - clock.start)
        return elapsed / self.timeline.dt if elapsed > clock.now * 2.0 * SAME_INSTANT else 0.0

    def _catch_up(self) -> None:
        step = self.step_now()
        self.recorder.save_through(step if self._part_passed() else step - 1)
        self.stepper.skip_to(step)

    def _expect_change(self) -> None:
        """Must come before any change to the equations."""
        if not self.is_stale:
            self._catch_up()
            self.passed = self._part_passed()
            self.timeline.in_mid_step = self.passed > 0.0
        self._finish_soon()

    def _disturb(self) -> None:
        """The same, for a change that may reach any cell."""
        self._expect_change()
        self._make_stale()

    def _make_stale(self) -> None:
        if not self.is_stale:
            self.is_stale = True
            self.stepper.weigh(self.passed)

    def _refresh(self) -> None:
        if self.changed:
            if not self.is_stale and not self.stepper.follow_change(self.changed, self.passed):
                self._make_stale()
            self.changed.clear()
        if self.is_outdated:
            self._rebuild()
        if self.is_stale:
            self.stepper.evaluate(True)
            self.stepper.weigh(-self.passed)
            self.is_stale = False

    def _rebuild(self) -> None:
        assembly = Assembly(Scope(self.names, self.timeline, self.lasting))
        if assembly.scope.faults:
            raise assembly.scope.faults[0]
        before, couplings = self.stepper.by_identity, Couplings(assembly, self.plant, self.couplings)
        self.couplings.close_into(couplings)
        self.stepper.close_into(assembly)
        couplings.read_levels()
        stepper = Stepper(assembly)
        stepper.start(assembly, before)
        if not self.passed:
            couplings.read_levels()
        self.assembly, self.stepper, self.couplings, self.is_outdated = assembly, stepper, couplings, False
        couplings.watch(self.rules)
        shown: dict[str, Cell] = dict(assembly.scope.by_name)
        for bridge in couplings.bridges:
            bridge.unit.watchers = [watcher for watcher in bridge.unit.watchers if not isinstance(watcher, Observer)]
            bridge.unit.watchers.append(Observer(self, bridge))
            shown[bridge.flow.owner] = bridge.shown
        elements = [element for element in self.names.model.elements if isinstance(element, EquationElement)]
        self.recorder.follow([shown[element.name] for element in elements], [element.uid for element in elements])

    def _finish_soon(self) -> None:
        if not self.is_finishing:
            self.is_finishing = True
            self.plant.due.append(self.finisher)

    def _plan(self) -> None:
        timeline, clock = self.timeline, self.plant.clock
        if not self.couplings.is_empty and self.couplings.need_steps():
            timeline.keep_stepping()
        step = self.next_step = self.stepper.next_step()
        clock.schedule(self.tick, NEVER if step == NO_STEP else timeline.time_of(step) - clock.start)

    def _count_step(self) -> None:
        """A tiny dt is harmless while its steps are skipped, so it is refused only once many are taken."""
        self.steps_taken += 1
        if self.steps_taken % 1000 == 0 and self.next_step == self.timeline.step + 1:
            run = self.names.model.run
            steps = ((run.start if run.stop is None else run.stop) - run.start) / run.dt
            if steps > MOST_STEPS:
                raise ModelError(f"The run would take more than {MOST_STEPS:,} steps. Use a longer dt.", key="dt")


@final
class Tick(Timer):
    def __init__(self, system: System) -> None:
        super().__init__()
        self.system: Final = system

    def fire(self) -> None:
        try:
            self.system.take_step()
        except ModelError:  # it must fail again if the run goes on unmended
            self.system.plant.clock.schedule(self, self.system.plant.clock.now)
            raise


@final
class Finisher(Action):
    def __init__(self, system: System) -> None:
        super().__init__(1 << 30)
        self.system: Final = system

    def perform(self) -> None:
        self.system.finish()


@final
class Observer(Watcher):
    def __init__(self, system: System, bridge: Bridge) -> None:
        super().__init__()
        self.system: Final = system
        self.bridge: Final = bridge

    def update(self) -> None:
        self.system.note_rate(self.bridge)


@final
class Dial(Settable):
    def __init__(self, system: System, uid: int) -> None:
        self.system: Final = system
        self.uid: Final = uid

    def set(self, key: str, value: object) -> None:
        self.system.change(self.uid, key, value)

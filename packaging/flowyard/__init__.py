"""Flowyard: discrete rate simulation of how material flows through a plant."""

from importlib import import_module
from typing import TYPE_CHECKING

from flowyard.model.document.control import Calendar, PlannedStop, Rule, Series, Shift, When
from flowyard.model.document.element import Connection, Element
from flowyard.model.document.equation_elements import Flow, SlatConveyor, Stock, Variable
from flowyard.model.document.experiment import Experiment, Goal, Scenario, Sweep
from flowyard.model.document.model import Material, Model, Run
from flowyard.model.document.presentation import Note, Plot
from flowyard.model.document.rate_elements import (
    Band,
    Batch,
    Bunker,
    Conveyor,
    Failure,
    LoadingBerth,
    Merge,
    Sink,
    Source,
    Split,
    Tank,
    UnloadingBerth,
    Valve,
)
from flowyard.model.document.units import Unit
from flowyard.model.editing.building import chain
from flowyard.model.errors import ModelError
from flowyard.model.events import Event
from flowyard.model.files.storage import load, save
from flowyard.model.problems import problems
from flowyard.model.simulation import Simulation

if TYPE_CHECKING:
    from flowyard.gui.experiments.report import write_report as write_report
    from flowyard.model.experiments.running import run_experiment as run_experiment
    from flowyard.model.files.series import read_series as read_series
    from flowyard.model.trace.history import History as History

__all__ = [
    "Band",
    "Batch",
    "Bunker",
    "Calendar",
    "Connection",
    "Conveyor",
    "Element",
    "Event",
    "Experiment",
    "Failure",
    "Flow",
    "Goal",
    "LoadingBerth",
    "Material",
    "Merge",
    "Model",
    "ModelError",
    "Note",
    "PlannedStop",
    "Plot",
    "Rule",
    "Run",
    "Scenario",
    "Series",
    "Shift",
    "Simulation",
    "Sink",
    "SlatConveyor",
    "Source",
    "Split",
    "Stock",
    "Sweep",
    "Tank",
    "Unit",
    "UnloadingBerth",
    "Valve",
    "Variable",
    "When",
    "chain",
    "load",
    "problems",
    "read_series",
    "run_experiment",
    "save",
]
_ON_FIRST_USE = {
    "History": "model.trace.history",
    "read_series": "model.files.series",
    "run_experiment": "model.experiments.running",
    "write_report": "gui.experiments.report",
}


def __getattr__(name: str) -> object:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'flowyard' has no attribute '{name}'")
    return getattr(import_module(f"flowyard.{_ON_FIRST_USE[name]}"), name)

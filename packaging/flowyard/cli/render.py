"""Draws a model's flow sheet into a PNG, SVG or PDF file."""

import argparse

from flowyard.cli.outputs import check_outputs
from flowyard.model.document.targets import with_values
from flowyard.model.files.storage import load
from flowyard.model.simulation import Simulation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="the model's file")
    parser.add_argument("picture", help="the file to write: .png, .svg or .pdf")
    parser.add_argument("--at", type=float, metavar="T", help="show the run at this time (default: before the run)")


def run(arguments: argparse.Namespace) -> int:
    from PySide6.QtGui import QGuiApplication

    from flowyard.gui.canvas.export import export, format_of

    format_of(arguments.picture)  # refused before a long run, rather than after it
    model, frame = load(arguments.model), None
    check_outputs(arguments.model, arguments.picture)
    if arguments.at is not None:
        if arguments.at > (model.run.start if model.run.stop is None else model.run.stop):
            model = with_values(model, {"run.stop": arguments.at})  # the limit on steps counts up to the stop
        simulation = Simulation(model, record=False)
        simulation.run_until(arguments.at)
        frame = simulation.frame()
    # Fonts need an application, but no screen.
    _application = QGuiApplication.instance() or QGuiApplication(["flowyard", "-platform", "offscreen"])
    export(model, frame, arguments.picture)
    return 0

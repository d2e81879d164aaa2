"""Draws a model's flow sheet into a PNG, SVG or PDF file."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="the model's file")
    parser.add_argument("picture", help="the file to write: .png, .svg or .pdf")
    parser.add_argument("--at", type=float, metavar="T", help="show the run at this time (default: before the run)")


def run(arguments: argparse.Namespace) -> int:
    from PySide6.QtGui import QGuiApplication

    from flowyard.gui.canvas.export import export, format_of
    from flowyard.model.files.atomic import require_folder
    from flowyard.model.files.storage import load

    format_of(arguments.picture)  # refused before a long run, rather than after it
    require_folder(arguments.picture)
    model, frame = load(arguments.model), None
    if arguments.at is not None:
        from flowyard.model.simulation import Simulation

        simulation = Simulation(model, record=False)
        simulation.run_until(arguments.at)
        frame = simulation.frame()
    # Fonts need an application, but no screen.
    _application = QGuiApplication.instance() or QGuiApplication(["flowyard", "-platform", "offscreen"])
    export(model, frame, arguments.picture)
    return 0

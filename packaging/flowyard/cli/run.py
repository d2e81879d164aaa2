"""Runs a model without a screen, and prints its results."""

import argparse
import json
import math
import time
from collections.abc import Iterator

from flowyard.cli.outputs import check_outputs
from flowyard.model.document.targets import with_values
from flowyard.model.document.units import Unit
from flowyard.model.experiments.value_lists import with_settings
from flowyard.model.fields import STATES
from flowyard.model.files.storage import load
from flowyard.model.results.summary import balance_figures, bottleneck_figures
from flowyard.model.simulation import SLICE, Simulation

PATIENCE = 1.0  # seconds before a progress bar is worth showing
MOST_RANKED = 10
TABLES = (
    ("total_in", "total_out", "value", "use", *STATES, "availability", "oee"),
    ("level", "mean_level", "least_level", "greatest_level", "batches"),
    ("parcels", "occupancy", "mean_queue", "mean_wait", "greatest_wait", "mean_turnaround"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="the model's file")
    parser.add_argument("--until", type=float, metavar="T", help="the time to stop at (default: the model's)")
    parser.add_argument("--seed", type=int, metavar="N", help="the seed of the random draws (default: the model's)")
    parser.add_argument(
        "--set", action="append", default=[], metavar="Element.property=value", help="change a property"
    )
    parser.add_argument("--csv", metavar="FILE", help="write the trace: a row for each event and each saved step")
    parser.add_argument("--json", action="store_true", help="print the last snapshot as JSON, not as tables")


def run(arguments: argparse.Namespace) -> int:
    model = with_settings(load(arguments.model), arguments.set)
    if arguments.until is not None:
        model = with_values(model, {"run.stop": arguments.until})
    check_outputs(arguments.model, arguments.csv)
    record = arguments.csv is not None
    simulation = Simulation(model, seed=arguments.seed, record=record, rank=not arguments.json, condense=False)
    _run_with_progress(simulation)
    if record:
        simulation.run().to_csv(arguments.csv)
    print(json.dumps(_finite(simulation.snapshot()), indent=2) if arguments.json else "\n\n".join(_report(simulation)))
    return 0


def _report(simulation: Simulation) -> Iterator[str]:
    run, elements = simulation.model.run, simulation.summary().elements
    span = f"{run.start:g} to {run.show(simulation.time, Unit.TIME, 10)}"
    yield f"Ran from {span}, with seed {simulation.seed}. Events: {simulation.events:,}."
    yield from (str(table) for table in map(elements.only, TABLES) if table.rows)
    if balances := simulation.mass_balance():
        yield f"Mass balance\n{balance_figures(run, balances)}"
    for sink, ranked in simulation.bottlenecks().items():
        if ranked:
            rest = f"\nand {len(ranked) - MOST_RANKED} more" if len(ranked) > MOST_RANKED else ""
            yield f"What held {sink} back\n{bottleneck_figures(ranked[:MOST_RANKED])}{rest}"


def _finite(data: object) -> object:
    """JSON has no infinity, so that becomes null."""
    if isinstance(data, dict):
        return {key: _finite(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_finite(item) for item in data]
    return None if isinstance(data, float) and not math.isfinite(data) else data


def _run_with_progress(simulation: Simulation) -> None:
    start, stop = simulation.time, simulation.stop
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        if simulation.advance(stop, SLICE // 10):
            return
    from tqdm import tqdm

    layout = "{percentage:3.0f}% {bar} {remaining} left"
    with tqdm(total=stop - start, initial=simulation.time - start, bar_format=layout, leave=False, disable=None) as bar:
        while not simulation.advance(stop, SLICE // 10):
            bar.update(simulation.time - start - bar.n)

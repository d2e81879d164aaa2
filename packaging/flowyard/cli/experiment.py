"""Runs a model many times, and prints means with confidence intervals."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import flowyard
from flowyard.cli.outputs import check_outputs
from flowyard.model.document.experiment import Experiment, Goal, Sweep
from flowyard.model.document.model import Model
from flowyard.model.document.targets import with_values
from flowyard.model.errors import ModelError
from flowyard.model.experiments.value_lists import read_values, split_setting, with_settings
from flowyard.model.files.storage import load

if TYPE_CHECKING:
    from flowyard.model.experiments.results import Results

AS_GIVEN = ("measures", "replications", "warm_up", "precision", "max_replications", "easing", "better", "follow")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL")
    add = parser.add_argument_group("the question").add_argument
    add("--measure", dest="measures", nargs="+", action="extend", metavar="Element.field", help="what to read")
    add("--vary", action="append", default=[], metavar="Element.property=a,b,c", help="or ='0 to 100 step 20'")
    add("--fix-first", action="store_true", help="ease each limit, buffer and failure in turn, and rank them")
    add("--easing", type=float, metavar="PART", help="by how much (default 0.1)")
    add("--seek", metavar="Element.property=low,high", help="find the least value that reaches a goal")
    add("--reach", type=float, metavar="GOAL", help="that goal, for the first measure")
    add("--better", choices=("higher", "lower"), help="which way the first measure improves (default higher)")
    add("--name", help="start from the experiment that the model has saved under this name")
    add = parser.add_argument_group("the runs").add_argument
    add("--replications", type=int, metavar="N", help="runs of each case (default 10)")
    add("--precision", type=float, metavar="PART", help="add runs until each interval is within this part of its mean")
    add("--max-replications", type=int, metavar="N", help="but stop at this many (default 1000)")
    add("--warm-up", type=float, metavar="T", help="leave this much of each run out of the measures")
    add("--until", type=float, metavar="T", help="when each run ends (default: the model's stop)")
    add("--seed", type=int, metavar="N", help="of the first replication (default: the model's)")
    add("--set", action="append", default=[], metavar="Element.property=value", help="change the model first")
    add("--jobs", type=int, metavar="N", help="the most processes to use (default: one for each core)")
    add("--cluster", metavar="ADDRESS", help="run on the Dask cluster whose scheduler is there")
    add = parser.add_argument_group("the output").add_argument
    add("--csv", metavar="FILE", help="one row for each run")
    add("--xlsx", metavar="FILE", help="results, runs and inputs")
    add("--html", metavar="FILE", help="a report with the flow sheet and plots")
    add("--follow", metavar="Element.field", help="what the report plots through time")


def run(arguments: Namespace) -> int:
    from flowyard.model.experiments.summary import failures_text

    model = _model(arguments)
    experiment = _experiment(model, arguments)
    check_outputs(arguments.model, arguments.csv, arguments.xlsx, arguments.html)
    cancel = Event()
    results = _run_with_progress(model, experiment, arguments, cancel)
    try:
        if arguments.csv:
            results.to_csv(arguments.csv)
        if arguments.xlsx:
            results.to_xlsx(arguments.xlsx)
        if arguments.html:
            flowyard.write_report(results, arguments.html)
    finally:
        print(results)
        for line in failures_text(results):
            print(line, file=sys.stderr)
    if cancel.is_set():
        raise KeyboardInterrupt
    return int(bool(results.failures) or not results.complete)


def _run_with_progress(model: Model, experiment: Experiment, arguments: Namespace, cancel: Event) -> "Results":
    from tqdm import tqdm

    from flowyard.model.experiments.running import Progress, run_experiment

    def show(progress: Progress) -> None:
        bar.total = progress.total
        bar.set_description_str(str(progress), refresh=False)
        bar.update(progress.done - bar.n)

    def interrupt(*_: object) -> None:
        """The first Ctrl+C keeps what is done. A second ends the program."""
        cancel.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        with tqdm(bar_format="{bar:30} {desc}", delay=1, leave=False, disable=None) as bar:
            jobs, cluster = arguments.jobs, arguments.cluster
            return run_experiment(model, experiment, jobs=jobs, cluster=cluster, progress=show, cancel=cancel)
    finally:
        signal.signal(signal.SIGINT, usual)


def _model(arguments: Namespace) -> Model:
    model = with_settings(load(arguments.model), arguments.set)
    run_settings = {"run.stop": arguments.until, "run.seed": arguments.seed}
    return with_values(model, {target: value for target, value in run_settings.items() if value is not None})


def _experiment(model: Model, arguments: Namespace) -> Experiment:
    from flowyard.model.experiments.running import saved_experiment

    asked = {"compare": arguments.vary, "fix_first": arguments.fix_first, "goal_seek": arguments.seek}
    questions = [question for question, given in asked.items() if given]
    if len(questions) > 1:
        raise ModelError("Give only one of --vary, --fix-first and --seek.")
    if arguments.name is not None:
        experiment = saved_experiment(model, arguments.name)
    elif model.experiments and not questions and not arguments.measures:
        experiment = model.experiments[0]
    else:
        experiment = Experiment(Path(arguments.model).stem)
    changes = {key: value for key in AS_GIVEN if (value := getattr(arguments, key)) is not None}
    if arguments.vary:
        changes["sweeps"] = [Sweep(*_target_and_values(model, text)) for text in arguments.vary]
    if arguments.seek:
        target, ends = _target_and_values(model, arguments.seek)
        if len(ends) != 2:
            raise ModelError(f"--seek needs the least and the greatest value to try, as in {target}=0,100.")
        changes["goal"] = Goal.from_data({"target": target, "low": ends[0], "high": ends[1]})
    experiment = replace(experiment, question=next(iter(questions), experiment.question), **changes)
    if arguments.reach is None:
        return experiment
    if experiment.goal is None:
        raise ModelError("--reach needs --seek, to say which property to change.")
    return replace(experiment, goal=replace(experiment.goal, reach=arguments.reach))


def _target_and_values(model: Model, text: str) -> tuple[str, list[object]]:
    target, values = split_setting(model, text)
    return target, read_values(values)

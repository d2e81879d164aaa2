"""Convert a model between Flowyard's format and XMILE."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from flowyard.cli.outputs import check_outputs
from flowyard.model.errors import ModelError
from flowyard.model.files.storage import SUFFIXES, load, save


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="IN", help="the model to read")
    parser.add_argument("out", metavar="OUT", help=f"the file to write, ending in one of {', '.join(SUFFIXES)}")


def run(arguments: Namespace) -> int:
    out = Path(arguments.out)
    if out.suffix.lower() not in SUFFIXES:
        raise ModelError(f"{out.name} must end in one of {', '.join(SUFFIXES)}, which chooses its format.")
    model = load(arguments.model)
    check_outputs(arguments.model, arguments.out)
    save(model, out)
    return 0

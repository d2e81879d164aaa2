"""The files that commands write."""

from pathlib import Path

from flowyard.model.errors import ModelError


def check_outputs(model: str, *outputs: str | None) -> None:
    """Refuses before a long run, rather than after it. None is an output that was not asked for."""
    for output in [Path(output) for output in outputs if output is not None]:
        if output.is_dir():
            raise ModelError(f"Cannot write {output}: it is a folder. Name a file.")
        if not output.parent.is_dir():
            raise ModelError(f"Cannot write {output}: there is no such folder.")
        if output.is_file() and output.samefile(model):
            raise ModelError(f"{output.name} is the model that is being read. Choose another name, so that it is kept.")

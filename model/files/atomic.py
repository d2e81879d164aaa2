"""Writing a file so that a failure at any point leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flowyard.model.errors import ModelError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` once it is complete."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():
            yield Path(path)
            return
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "it is read-only")
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(f"Cannot write {path}: {error.strerror or error}.") from None

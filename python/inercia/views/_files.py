"""Writes a file whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def check_destination(path: str | os.PathLike[str]) -> Path:
    """Return the file that ``path`` stands for, or refuse a place where no file can be written."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"{path} is a folder or a device. Give the name of a file.")
    if not target.parent.is_dir():
        raise ValueError(f"The folder {Path(path).parent} does not exist. Create it, or write elsewhere.")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise PermissionError(f"{path} cannot be written. Change its permissions, or write elsewhere.")
    return target


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft of the same name to write, which replaces ``path`` only if the block succeeds."""
    target = check_destination(path)
    with tempfile.TemporaryDirectory(prefix=".inercia-", dir=target.parent) as folder:
        draft = Path(folder, Path(path).name)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)

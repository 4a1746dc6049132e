"""Paths as users write them."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """`~` is a home folder, but `~draft.txt` is a file's name, on which pathlib would raise."""
    text = os.fspath(path)
    is_home = len(Path(text).parts) > 1 or text == "~"
    return Path(os.path.expanduser(text) if is_home else text)  # noqa: PTH111

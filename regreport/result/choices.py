"""What the options of a model can be. This module loads nothing heavy."""

from pathlib import Path

from regreport.errors import RegreportError

INTERVALS = ("confidence", "prediction")
SCALES = ("response", "fitted")
UNSEEN_RULES = ("raise", "nan", "average")


def require_json(path: Path) -> None:
    if path.suffix.lower() != ".json":
        raise RegreportError(f"Cannot save a model as {path}. End the name in .json.")

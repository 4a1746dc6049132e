"""Checks on the files that a command will write, before any work is done."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from regreport.errors import RegreportError
from regreport.paths import expanded
from regreport.saving import check_writable


def check_outputs(
    outputs: Iterable[Path], check_format: Callable[[Path], object], inputs: Sequence[Path]
) -> None:
    for output in map(expanded, outputs):
        if check_writable(output) and any(
            p.exists() and output.samefile(p) for p in map(expanded, inputs)
        ):
            raise RegreportError(f"{output} is an input, and would be lost. Choose another output.")
        check_format(output)
        if not output.parent.is_dir():
            raise RegreportError(f"Cannot write {output}: its folder does not exist. Create it.")

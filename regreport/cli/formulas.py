"""Candidates as they are written on a command line or in a file."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from regreport.errors import RegreportError
from regreport.formula.candidates import duplicate_name
from regreport.formula.generators import Generated, nested, subsets
from regreport.formula.syntax import split_name, without_comment


def candidates(given: Namespace) -> dict[str, str]:
    lines = [*given.formula, *(line for file in given.formulas for line in lines_of(file))]
    if given.nested:
        lines += nested(given.nested[0], given.nested[1:], always=given.always)
    if given.subsets:
        response, *terms = given.subsets
        lines += subsets(response, terms, always=given.always, max_size=given.max_size)
    elif given.max_size is not None or (given.always and not given.nested):
        raise RegreportError("--always and --max-size go with --subsets. Add it, or drop them.")
    return named(lines)


def named(lines: Iterable[str]) -> dict[str, str]:
    formulas: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        name, formula = ("", line) if isinstance(line, Generated) else split_name(line)
        name = name or f"M{number}"
        if name in formulas:
            raise duplicate_name(name)
        formulas[name] = formula
    return formulas


def lines_of(path: Path) -> Iterator[str]:
    """Without comments and blank lines."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RegreportError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise RegreportError(f"Cannot read {path}: it is not UTF-8. Save it as UTF-8.") from None
    for line in map(str.strip, text.splitlines()):
        if line and not line.startswith("#"):
            yield without_comment(line)

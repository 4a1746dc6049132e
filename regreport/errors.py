"""Errors that the user can fix."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class RegreportError(ValueError):
    """Bad input. The message says what is wrong, where, and how to fix it."""


class FormulaError(RegreportError):
    """A fault in one formula, worded to follow the model's name: 'uses `aera`, which ...'."""


class RejectedError(RegreportError):
    """Some candidates cannot be fitted. The others still can."""

    def __init__(self, faults: dict[str, str]) -> None:
        super().__init__(faults)
        self.faults = faults


def suggestion(name: str, known: Iterable[str]) -> str:
    """The nearest known name as a question, or failing that the first few."""
    by_case = {option.casefold(): option for option in known}
    if nearest := get_close_matches(name.casefold(), by_case, n=1):
        return f"Did you mean `{by_case[nearest[0]]}`?"
    shown = ", ".join(f"`{option}`" for option in list(by_case.values())[:12])
    return f"Choose from {shown}{', ...' if len(by_case) > 12 else '.'}"


def require_choice(option: str, value: object, choices: Collection[object]) -> None:
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        listed = ", ".join(map(repr, choices))
        raise RegreportError(f"`{option}` cannot be {value!r}. Choose from {listed}.")


def needs_all_rows(what: str) -> RegreportError:
    return RegreportError(
        f"{what} needs all rows in one place, and this is a Dask frame. Do without it, "
        "or compare a sample in memory: `frame.sample(frac=0.01).compute()`."
    )

"""Errors that the user can fix."""

import inspect
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import partial, wraps
from itertools import takewhile
from pathlib import Path
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class RegreportError(ValueError):
    """Bad input. The message says what is wrong, where, and how to fix it."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of our frames. `%debug` still has them."""
        return _briefly(self, f"RegreportError: {self}")


class UnknownOptionError(RegreportError, TypeError):
    """A keyword that the function does not take."""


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


def checking_keywords(function: Callable[P, R]) -> Callable[P, R]:
    """Refuses one that is not in its signature, and names the nearest that is."""
    parameters = inspect.signature(function).parameters.values()
    known = [p.name for p in parameters if p.kind != p.VAR_POSITIONAL and p.name != "self"]

    @wraps(function)
    def checked(*values: P.args, **keywords: P.kwargs) -> R:
        for name in keywords:
            if name not in known:
                raise UnknownOptionError(
                    f"`{function.__name__}` has no option `{name}`. {suggestion(name, known)}"
                )
        return function(*values, **keywords)

    return checked


def options_of(record: type) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Spells out `**options` as a dataclass's fields, for help and completion. Refuses others."""
    defaults, fields = record(), inspect.signature(record).parameters
    options = [
        f.replace(annotation=f.empty, default=getattr(defaults, f.name)) for f in fields.values()
    ]

    def spelled_out(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        vars(function)["__signature__"] = signature.replace(parameters=own + options)
        return checking_keywords(function)

    return spelled_out


@contextmanager
def stopping_briefly() -> Iterator[None]:
    """IPython shows an interrupt without our frames. It stays a plain KeyboardInterrupt."""
    try:
        yield
    except KeyboardInterrupt as stop:
        vars(stop)["_render_traceback_"] = partial(_briefly, stop, "KeyboardInterrupt: stopped.")
        raise


def _briefly(error: BaseException, message: str) -> list[str]:
    """The message, then the line that called us, unless that was IPython displaying a result."""
    frames, ours = traceback.extract_tb(error.__traceback__), Path(__file__).parent
    callers = takewhile(lambda frame: ours not in Path(frame.filename).parents, frames)
    theirs = [frame for frame in callers if frame.line and "IPython" not in frame.filename]
    return [message, *(f"  at line {frame.lineno}: {frame.line}" for frame in theirs[-1:])]


def needs_all_rows(what: str) -> RegreportError:
    return RegreportError(
        f"{what} needs all rows in one place, and this is a Dask frame. Do without it, "
        "or compare a sample in memory: `frame.sample(frac=0.01).compute()`."
    )

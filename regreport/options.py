"""The options of a comparison, checked once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal, Protocol, get_args

from regreport.errors import RegreportError, require_choice
from regreport.missing import Missing
from regreport.wording import code

Intercept = bool | Literal["both"] | None
# None looks for one, and False says that there is none.
Time = str | Sequence[str] | Literal[False] | None
Entity = str | Literal[False] | None
Names = str | Sequence[str] | None
Severity = Literal["critical", "warning", "note"]
SEVERITIES = get_args(Severity)
CRITERIA = {
    "cv": "held-out error",
    "adj_r2": "adjusted R²",
    "aic": "AIC",
    "aicc": "AICc",
    "bic": "BIC",
}
COV_TYPES = ("auto", "nonrobust", "HC0", "HC1", "HC2", "HC3", "HAC")
DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")
ERROR_MODES = ("raise", "report")


class Splitter(Protocol):
    """The part of a scikit-learn splitter that we use."""

    def split(self, X: Any, y: Any, groups: Any, /) -> Iterable[tuple[Any, Any]]: ...


@dataclass(frozen=True)
class Options:
    intercept: Intercept
    select: str
    cv: str | int | Splitter
    groups: str | None
    weights: str | None
    cov_type: str
    cluster: Names
    errors: str
    time: Time = None
    entity: Entity = None
    missing: Missing = field(default_factory=Missing)
    horizon: int | None = None
    maxlags: int | None = None

    def __post_init__(self) -> None:
        require_choice("intercept", self.intercept, (None, True, False, "both"))
        require_choice("select", self.select, CRITERIA)
        if self.cov_type == "cluster":
            raise RegreportError('Drop `cov_type`: `cluster="column"` alone clusters the errors.')
        require_choice("cov_type", self.cov_type, COV_TYPES)
        require_choice("errors", self.errors, ERROR_MODES)
        if not _is_validation(self.cv):
            raise RegreportError(
                f'`cv` cannot be {self.cv!r}. Give "auto", "loo", "forward", a number of folds '
                "from 2 up, or a scikit-learn splitter."
            )
        named = [("groups", self.groups), ("weights", self.weights)]
        named = [(option, value) for option, value in named if value is not None]
        for option, value in *named, *(("cluster", name) for name in self.clusters):
            if not isinstance(value, str):
                raise RegreportError(
                    f"`{option}` must be the name of a column, not a {type(value).__name__}. "
                    "Add the values to the frame and pass their name as text."
                )
        if len({*self.clusters[:2]}) < len(self.clusters):
            raise RegreportError(
                f"`cluster` names {code(self.clusters)}. Give one column, or two different ones."
            )
        self._check_structure()
        self._check_time()
        if self.clusters and self.cov_type not in ("auto", "nonrobust"):
            raise RegreportError(
                f'`cluster` and `cov_type="{self.cov_type}"` ask for different standard errors. '
                "Drop `cov_type`: clustered errors already allow for uneven and linked errors."
            )

    def _check_structure(self) -> None:
        is_list = isinstance(self.time, list | tuple) and len(self.time) > 0
        for option, value in ("time", self.time), ("entity", self.entity):
            if value is None or value is False:
                continue
            names = self.time_columns if is_list and option == "time" else [value]
            if wrong := [type(name).__name__ for name in names if not isinstance(name, str)]:
                raise RegreportError(
                    f"`{option}` must be the name of a column or index level, not a "
                    f"{wrong[0]}. None looks for one, and False says there is none."
                )
        if self.entity in self.time_columns:
            raise RegreportError(
                f"`time` and `entity` both name `{self.entity}`. `time` says when a row was "
                "observed, and `entity` whose it is, such as a firm's. Drop one."
            )

    def _check_time(self) -> None:
        for option, least in ("horizon", 1), ("maxlags", 0):
            value = getattr(self, option)
            is_count = isinstance(value, Integral) and not isinstance(value, bool)
            if value is not None and not (is_count and value >= least):
                raise RegreportError(
                    f"`{option}` is {value!r}. Give a whole number of periods, from {least} up."
                )
        if self.horizon and self.cv not in ("auto", "forward"):
            raise RegreportError(
                "`horizon` is for testing forward in time, and `cv` asks for something else. "
                "Drop `horizon`, or drop `cv`."
            )
        if self.maxlags is not None and self.cov_type != "HAC":
            other = "" if self.clusters or self.time is False else ', or pass `cov_type="HAC"`'
            raise RegreportError(
                '`maxlags` is for `cov_type="HAC"`, which was not asked for. '
                f"Drop `maxlags`{other}."
            )
        if self.groups and self.is_forward:
            raise RegreportError(
                "`groups` holds groups out whole, which testing forward in time does not. "
                "Drop `groups`."
            )
        if self.time is False and (self.is_forward or self.cov_type == "HAC"):
            raise RegreportError(
                "`time=False` says that there is no time, but forward tests and HAC follow it. "
                "Drop `time`."
            )

    @property
    def is_forward(self) -> bool:
        return self.cv == "forward" or self.horizon is not None

    @property
    def asks_for_structure(self) -> bool:
        """Whether time and entities are to be followed, be the errors linked or not."""
        return bool(self.time or self.entity or self.is_forward or self.cov_type == "HAC")

    @property
    def looks_for_structure(self) -> bool:
        is_open = self.cv == "auto" or (self.cov_type == "auto" and not self.clusters)
        return is_open or self.asks_for_structure

    @property
    def clusters(self) -> tuple[str, ...]:
        return several(self.cluster)

    @property
    def time_columns(self) -> tuple[str, ...]:
        return (self.time,) if isinstance(self.time, str) else tuple(self.time or ())

    @property
    def reserved(self) -> list[str]:
        """All that options name, which `.` in a formula leaves out."""
        named = (name for _, name in self.columns)
        return [*named, *self.time_columns, *([self.entity] if self.entity else [])]

    @property
    def columns(self) -> list[tuple[str, str]]:
        """Each option that names a column, with that column."""
        named = {"weights": self.weights, "groups": self.groups, "cluster": self.cluster}
        return [(option, name) for option, names in named.items() for name in several(names)]


def several(names: Any) -> tuple[Any, ...]:
    """What an option holds, if it takes None, one thing or a list."""
    if names is None:
        return ()
    return tuple(names) if isinstance(names, list | tuple) else (names,)


def _is_validation(cv: object) -> bool:
    if isinstance(cv, str):
        return cv in ("auto", "loo", "forward")
    if isinstance(cv, Integral):
        return int(cv) >= 2
    return hasattr(cv, "split") and not isinstance(cv, type)

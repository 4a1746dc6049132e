"""Levels and constants of any plain type, as JSON and back."""

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from regreport.formula.allowed import FUNCTIONS, NAMES


class NotPlainError(TypeError):
    """The value is code, or of a type that a file has no form for."""


def encode(value: Any) -> Any:
    """What JSON has no type for is an object with one key, which names the type."""
    match value:
        case np.datetime64():
            return encode(pd.Timestamp(value))
        case np.timedelta64():
            return encode(pd.Timedelta(value))
        case np.bool_() | np.integer() | np.floating() | np.str_():
            return encode(value.item())
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case _ if value is None or type(value) in (bool, int, float, str):
            return value
        case _ if value is pd.NaT or value is pd.NA:
            return None
        case list() | range():
            return [encode(item) for item in value]
        case tuple():
            return {"tuple": encode(list(value))}
        case set() | frozenset():
            return {"set": sorted(encode(list(value)), key=repr)}
        case np.ndarray() | pd.Index() if np.ndim(value):
            return {"array": encode(list(value))}
        case dict() if type(value) is dict:
            return {"mapping": encode([list(pair) for pair in value.items()])}
        case pd.Series():
            return {"lookup": encode([list(pair) for pair in value.items()])}
        case dt.datetime():
            return {"datetime": value.isoformat()}
        case dt.date() | dt.time():
            return {"date" if isinstance(value, dt.date) else "time": value.isoformat()}
        case dt.timedelta():
            return {"nanoseconds": pd.Timedelta(value).as_unit("ns").value}
        case pd.Period():
            return {"period": [value.start_time.isoformat(), value.freqstr]}
        case pd.Interval():
            return {"interval": encode([value.left, value.right, value.closed])}
        case Decimal():
            return {"decimal": str(value)}
        case bytes():
            return {"bytes": value.hex()}
        case _ if id(value) in NAMES:
            return {"function": NAMES[id(value)]}
    raise NotPlainError(type(value).__name__)


def _decimal(text: str) -> Decimal:
    if math.isinf(float(value := Decimal(text))) or value.adjusted() < -400:
        raise ValueError(text)
    return value


_OF_TEXT: dict[str, Callable[[str], Any]] = {
    "float": float,
    "datetime": pd.Timestamp,
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
    "decimal": _decimal,
    "bytes": bytes.fromhex,
    "function": FUNCTIONS.__getitem__,
}
_OF_LIST: dict[str, Callable[[list[Any]], Any]] = {
    "tuple": tuple,
    "set": set,
    "array": lambda items: np.array(items, object if str in map(type, items) else None),
    "mapping": dict,
    "lookup": lambda pairs: pd.Series(dict(pairs)),
    "period": lambda parts: pd.Period(*parts[:2]),
    "interval": lambda parts: pd.Interval(*parts),
}


def decode(stored: Any, *, may_be_function: bool = False) -> Any:
    """Raises ArithmeticError, LookupError, TypeError or ValueError on anything else."""
    if isinstance(stored, list):
        return [decode(item) for item in stored]
    if isinstance(stored, int):
        float(stored)  # as every number will be, sooner or later
    if not isinstance(stored, dict):
        return stored
    [(kind, value)] = stored.items()
    if kind == "function" and not may_be_function:
        raise TypeError(kind)
    if kind == "nanoseconds" and type(value) is int:
        return pd.Timedelta(value)
    return _OF_TEXT[kind](value) if isinstance(value, str) else _OF_LIST[kind](decode(value))

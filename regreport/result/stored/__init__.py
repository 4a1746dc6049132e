"""A model as a file. docs/model-file.md defines the format, which every later release must open."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from regreport.formula.allowed import refused_part
from regreport.formula.names import Scope
from regreport.formula.syntax import written_factors
from regreport.result.evaluation import Promise
from regreport.result.history import History
from regreport.result.predictor import Predictor
from regreport.wording import clipped, code, printable

FORMAT, VERSION = "regreport model", 1


class Stored(NamedTuple):
    formula: str
    predictor: Predictor
    history: History | None
    promise: Promise


def checksum(content: Mapping[str, Any]) -> str:
    """Of all else that the file says, however it is laid out. It shows damage, and not forgery."""
    rest = {key: value for key, value in content.items() if key != "checksum"}
    text = json.dumps(rest, sort_keys=True, separators=(",", ":"), allow_nan=False)
    return hashlib.sha256(text.encode()).hexdigest()


def why_trust(
    formula: str, sources: Iterable[str], scope: Scope, needs: list[str]
) -> tuple[str, str] | None:
    """What in a model could run its author's code, and how to open it all the same."""
    if needs:
        context = ", ".join(f'"{name}": {name}' for name in needs)
        return (
            f"uses {code(needs)}, which a file cannot hold",
            f"trusted=True, context={{{context}}}",
        )
    for source in dict.fromkeys([*written_factors(formula), *sources]):
        if part := refused_part(source, scope):
            return (
                f"has `{clipped(printable(part), 80)}`, which is outside the safe vocabulary",
                "trusted=True",
            )
    return None

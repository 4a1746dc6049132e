"""One factor of a formula, such as `np.log(area)`, with every name in it resolved."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any, Self

from regreport.formula.transforms import FOLLOWS_ORDER, StatefulTransform


class Constants(dict[str, Any]):
    """The values of an expression's other names. Modules, such as `np`, are pickled by name."""

    def __reduce__(self) -> tuple[Any, ...]:
        modules = {key: v.__name__ for key, v in self.items() if isinstance(v, ModuleType)}
        return self._restore, ({k: v for k, v in self.items() if k not in modules}, modules)

    @classmethod
    def _restore(cls, values: dict[str, Any], modules: dict[str, str]) -> Self:
        return cls(values | {key: import_module(name) for key, name in modules.items()})


@dataclass(frozen=True)
class Expression:
    label: str
    columns: tuple[str, ...]
    # Python source in which `_column0` stands for `columns[0]`: a column's name is never code.
    code: str = "_column0"
    constants: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @classmethod
    def of_column(cls, name: str) -> Self:
        return cls(name, (name,))

    def __hash__(self) -> int:
        return hash(self.label)

    @property
    def is_column(self) -> bool:
        return self.code == "_column0"

    @property
    def is_category(self) -> bool:
        """Whether it is `C` of a column."""
        return self.code.startswith(("C(_column0)", "C(_column0,"))

    @property
    def plain(self) -> Self:
        """As a reader names it: `Q("a b")`, `C(shop)` and `center(x)` are just their column."""
        is_wrapped = self.is_category or self.code in ("_column0", "center(_column0)")
        return self.of_column(self.columns[0]) if is_wrapped else self

    @cached_property
    def is_stateful(self) -> bool:
        return any(isinstance(value, StatefulTransform) for value in self.constants.values())

    @cached_property
    def calls(self) -> list[ast.Call]:
        nodes = ast.walk(ast.parse(self.code, mode="eval"))
        return [node for node in nodes if isinstance(node, ast.Call)]

    @property
    def follows_order(self) -> bool:
        """Whether it looks along the rows, as a lag does."""
        return any(called(call) in FOLLOWS_ORDER for call in self.calls)


def called(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")

"""One factor of a formula, such as `np.log(area)`, with every name in it resolved."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from regreport.formula.curves import Curve, read_curve
from regreport.formula.instrumenting import Program, compiled, placeholders
from regreport.formula.transforms import TRANSFORMS
from regreport.formula.vocabulary import Categorised, Trait, traits_of


@dataclass(frozen=True)
class Expression:
    label: str
    columns: tuple[str, ...]
    # Python source in which `_column0` stands for `columns[0]`: a column's name is never code.
    code: str = "_column0"
    constants: Mapping[str, Any] = field(default_factory=dict, compare=False)
    # To read it again: its text, unless it is a bare column, and each constant as that spells it.
    source: str = field(default="", compare=False)
    spelled: Mapping[str, Any] = field(default_factory=dict, compare=False)
    is_guarded: bool = field(default=False, compare=False)  # against a stranger's arithmetic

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
        return self._wrapper is Categorised

    @cached_property
    def plain(self) -> Self:
        """As a reader names it: `Q("a b")`, `C(shop)` and `center(x)` are just their column."""
        is_wrapped = self.is_column or self.is_category or self._wrapper is TRANSFORMS["center"]
        return self.of_column(self.columns[0]) if is_wrapped else self

    @cached_property
    def curve(self) -> Curve | None:
        """It as `offset + slope * kind(column)`, if its text and its functions show that."""
        return self.fitted_curve({})

    def fitted_curve(self, learned: Mapping[str, Any]) -> Curve | None:
        """The same, given what it learned at the fit, such as the mean in `center(x)`."""
        if self.is_column:
            return Curve()
        return read_curve(self.tree(), self.constants, learned) if len(self.columns) == 1 else None

    @property
    def is_stateful(self) -> bool:
        return Trait.STATEFUL in self.program.traits

    @property
    def follows_order(self) -> bool:
        """Whether it looks along the rows, as a lag does."""
        return Trait.FOLLOWS_ORDER in self.program.traits

    @property
    def follows_time(self) -> bool:
        """Whether it has `lag` or `diff`, as opposed to pandas' own methods."""
        return Trait.LAGS in self.program.traits

    @property
    def accumulates(self) -> bool:
        return Trait.ACCUMULATES in self.program.traits

    @property
    def required(self) -> list[str]:
        """The columns in which a gap costs its row."""
        return [self.columns[at] for at in self.program.required]

    @property
    def program(self) -> Program:
        return compiled(self.code, self._functions, self.is_guarded)

    @cached_property
    def _functions(self) -> tuple[tuple[str, Trait], ...]:
        return tuple((name, traits_of(value)) for name, value in self.constants.items())

    @cached_property
    def _wrapper(self) -> Any:
        """The function, if the whole is one call on a bare column."""
        match None if self.is_column else self.tree():
            case ast.Call(ast.Name(function), [ast.Name("_column0"), *_]):
                return self.constants.get(function)
        return None

    def learners(self) -> list[str]:
        """The keys that its learned state may have: its calls on columns, as they are written."""
        nodes = (n for n in _outer_first(self.tree()) if isinstance(n, ast.Call | ast.Subscript))
        return [ast.unparse(node) for node in nodes if placeholders(node)]

    def tree(self) -> ast.expr:
        return ast.parse(self.code, mode="eval").body


def _outer_first(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _outer_first(child)

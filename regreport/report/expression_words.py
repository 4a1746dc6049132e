"""An expression as a sentence names it: "log price per area" for `np.log(price / area)`."""

import ast
from collections.abc import Mapping

from regreport.formula.expression import Expression
from regreport.formula.syntax import as_python

_FUNCTIONS = {
    "diff": "change in {}",
    "log": "log {}",
    "log1p": "log(1 + {})",
    "log2": "log₂ {}",
    "log10": "log₁₀ {}",
    "sqrt": "square root of {}",
}
WEEKDAY_PARTS = ("dayofweek", "day_of_week", "weekday")
_POWERS = {2: "²", 3: "³"}


def in_words(expression: Expression, names: Mapping[str, str]) -> str:
    """With those names for its columns. What has no usual wording stays code."""
    if not expression.source:  # no formula wrote it
        return expression.label
    tree = _Renamer(names).visit(ast.parse(as_python(expression.source), mode="eval").body)
    if words := _words(tree):
        return words
    match tree:
        case ast.Call(ast.Name("I"), [inner]):
            return f"({ast.unparse(inner)})"
    return ast.unparse(tree)


def date_part_of(part: str, name: str) -> str:
    return f"{'day of the week' if part in WEEKDAY_PARTS else part} of {name}"


class _Renamer(ast.NodeTransformer):
    """Its tree is only to be read, since a name may be any text."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.Call(ast.Name("Q"), [ast.Constant(str(column))]):
                return ast.Name(self._names.get(column, column))
            case ast.Name() | ast.Attribute() if (column := ast.unparse(node)) in self._names:
                return ast.Name(self._names[column])
        return self.generic_visit(node)


def _words(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name):
            return name
        case ast.BinOp(ast.Name(above), ast.Div(), ast.Name(below)):
            return f"{above} per {below}"
        case ast.BinOp(ast.Name(name), ast.Pow(), ast.Constant(int(power))) if power in _POWERS:
            return name + _POWERS[power]
        case ast.Call(ast.Name("I" | "C"), [inner], []):
            return _words(inner)
        case ast.Attribute(ast.Attribute(ast.Name(name), "dt"), part):
            return date_part_of(part, name)
        case ast.Call(ast.Name("lag"), [ast.Call(ast.Name("diff")) as change], []):
            return _phrase("earlier {}", change)
        case ast.Call(ast.Attribute(inner, "diff"), [], []):
            return _phrase(_FUNCTIONS["diff"], inner)
        case ast.Call(function, [inner], []):
            return _phrase(_FUNCTIONS.get(ast.unparse(function).removeprefix("np.")), inner)
    return None


def _phrase(template: str | None, inner: ast.expr) -> str | None:
    words = _words(inner)
    return template.format(words) if template and words else None

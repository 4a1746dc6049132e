"""How an expression uses its columns: as amounts, or only as labels."""

import ast
from collections.abc import Iterator
from numbers import Real

from regreport.formula.expression import Expression
from regreport.formula.vocabulary import Categorised


def measured(expression: Expression) -> list[str]:
    """The columns whose size matters, unlike that of `g` in `C(g)`, `g == 3` or `groupby(g)`."""
    if expression.is_column:
        return list(expression.columns)
    nodes = list(ast.walk(expression.tree()))
    labels = {id(label) for node in nodes for label in _labels(node, expression)}
    names = {node.id for node in nodes if isinstance(node, ast.Name) and id(node) not in labels}
    return [name for at, name in enumerate(expression.columns) if f"_column{at}" in names]


def numbers_in(expression: Expression) -> set[float]:
    """The sizes of the numbers that are written in it, or named by a constant."""
    literals = (n.value for n in ast.walk(expression.tree()) if isinstance(n, ast.Constant))
    values = [*literals, *expression.constants.values()]
    items = (item for v in values for item in (v if isinstance(v, list | tuple | dict) else [v]))
    return {abs(float(item)) for item in items if isinstance(item, Real)}


def _labels(node: ast.AST, expression: Expression) -> Iterator[ast.AST]:
    match node:
        case ast.Call(ast.Name(name), [x, *_]) if expression.constants.get(name) is Categorised:
            yield x
        case ast.Call(ast.Attribute(_, "groupby"), keys, keywords):
            yield from (part for key in (*keys, *keywords) for part in ast.walk(key))
        case ast.Call(ast.Attribute(x, "isin")):
            yield x
        case ast.Call(ast.Attribute(x, "map"), [table]) if isinstance(
            expression.constants.get(getattr(table, "id", ""), table), dict | ast.Dict
        ):
            yield x
        case ast.Call(
            ast.Attribute(x, "astype" | "map"), [ast.Name("str") | ast.Constant("str" | "category")]
        ):
            yield x
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
            yield from (left, right)

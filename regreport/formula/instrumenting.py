"""Compiling an expression so that it reports its gaps and statistics as it runs."""

import ast
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from regreport.formula.expression import called
from regreport.formula.transforms import HANDLES_GAPS, USES_OTHER_ROWS


class Program(NamedTuple):
    code: CodeType
    names: frozenset[str]
    required: tuple[int, ...]


@lru_cache(maxsize=4096)
def compiled(source: str) -> Program:
    tree = ast.parse(source, mode="eval")
    handled = {
        name
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and called(node) in HANDLES_GAPS
        for name in _placeholders(node)
    }
    instrument = _Instrument(handled)
    tree = ast.fix_missing_locations(instrument.visit(tree))
    required = sorted(int(name.removeprefix("_column")) for name in instrument.required - handled)
    return Program(compile(tree, "<formula>", "eval"), _placeholders(tree), tuple(required))


def _placeholders(tree: ast.AST) -> frozenset[str]:
    names = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    return frozenset(name for name in names if name.startswith("_column"))


class _Instrument(ast.NodeTransformer):
    """Rewrites an expression to report to its run, and finds the inputs that it needs."""

    def __init__(self, handled: set[str]) -> None:
        self.handled = handled
        self.required: set[str] = set()
        self.sheltered = False  # inside a call whose result need not share its input's gaps

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if not self.sheltered:
            self.required |= _placeholders(node)
        return node

    def visit_Lambda(self, node: ast.expr) -> ast.expr:
        """Code that runs once per value or group has no single result to keep."""
        if not self.sheltered:
            self.required |= _placeholders(node)
        return node

    visit_ListComp = visit_GeneratorExp = visit_Lambda

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        operands = [node.left, *node.comparators]
        node.left, *node.comparators = (self._compared(self.visit(part)) for part in operands)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if not _placeholders(node):
            return node
        key, name, was_sheltered = ast.Constant(ast.unparse(node)), called(node), self.sheltered
        self.sheltered |= name in HANDLES_GAPS or name in USES_OTHER_ROWS
        self.generic_visit(node)
        self.sheltered = was_sheltered
        match node:
            case ast.Call(ast.Name("C"), [ast.Name(column), *_]):
                # Labels and large integer codes must not pass through floats.
                node.args[0] = ast.Name(column.replace("_column", "_stored"), ast.Load())
            case ast.Call(ast.Attribute(ast.Name(column), "astype") as method, [kind]) if (
                column.startswith("_column") and "str" in ast.unparse(kind)
            ):
                stored = ast.Name(column.replace("_column", "_stored"), ast.Load())
                method.value = _callback("exact", stored, method.value)
            case ast.Call(ast.Name()):
                node.func = _callback("bind", key, node.func)
        later = ast.Lambda(ast.arguments([], [], None, [], [], None, []), node)
        recalled = _callback("recall", key, later)
        return self._watched(recalled) if name in USES_OTHER_ROWS else recalled

    def _compared(self, node: ast.expr) -> ast.expr:
        is_lost = self.sheltered and not _placeholders(node) & self.handled
        return _callback("complete", node) if is_lost else self._watched(node)

    def _watched(self, node: ast.expr) -> ast.expr:
        excused = self.sheltered or _placeholders(node) & self.handled
        return node if excused else _callback("watch", node)


def _callback(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(
        ast.Attribute(ast.Name("_run", ast.Load()), method, ast.Load()), [*arguments], []
    )

"""Compiling an expression so that it reports its gaps, statistics and reach as it runs."""

import ast
from functools import lru_cache, reduce
from operator import or_
from types import CodeType
from typing import NamedTuple

from regreport.formula.guards import Guarding
from regreport.formula.vocabulary import METHODS, UNKNOWN, Trait

_OTHER_ROWS = Trait.ACROSS_ROWS | Trait.STATISTIC
_PASSED_ON = Trait.HANDLES_GAPS | Trait.FOLLOWS_ORDER | Trait.ACCUMULATES  # by `apply` and its like


class Program(NamedTuple):
    code: CodeType
    names: frozenset[str]  # the placeholders that it reads
    required: tuple[int, ...]  # the columns in which a gap costs its row
    traits: Trait  # of all its calls together
    is_opaque: bool  # whether it has syntax whose reach only a trial can tell
    can_pool: bool  # whether its transforms can all learn in one pass over partitions


@lru_cache(maxsize=4096)
def compiled(source: str, functions: tuple[tuple[str, Trait], ...], is_guarded: bool) -> Program:
    tree = ast.parse(source, mode="eval")
    rewriter = _Rewriter(tree, dict(functions))
    traits = rewriter.traits_within(tree)
    tree = rewriter.visit(tree)
    tree = ast.fix_missing_locations(Guarding().visit(tree) if is_guarded else tree)
    required = (int(name.removeprefix("_column")) for name in rewriter.required - rewriter.handled)
    code, names = compile(tree, "<formula>", "eval"), placeholders(tree)
    return Program(code, names, (*sorted(required),), traits, rewriter.is_opaque, rewriter.can_pool)


def placeholders(*trees: ast.AST) -> frozenset[str]:
    names = (node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name))
    return frozenset(name for name in names if name.startswith("_column"))


class _Rewriter(ast.NodeTransformer):
    """Rewrites an expression to report to its run, and finds the inputs that it needs."""

    def __init__(self, tree: ast.AST, functions: dict[str, Trait]) -> None:
        self.functions = functions
        fills = (node for node in ast.walk(tree) if Trait.HANDLES_GAPS in self._traits(node))
        self.handled = placeholders(*fills)
        self.required: set[str] = set()
        self.sheltered = False  # inside a call whose result need not share its input's gaps
        self.is_opaque, self.can_pool = False, True

    def traits_within(self, tree: ast.AST) -> Trait:
        return reduce(or_, map(self._traits, ast.walk(tree)))

    def _traits(self, node: ast.AST) -> Trait:
        if not isinstance(node, ast.Call):
            return UNKNOWN
        match node.func:
            case ast.Name(name):
                traits = self.functions.get(name, UNKNOWN)
            case ast.Attribute(ast.Name(name)) if name in self.functions:  # not a column's method
                return UNKNOWN
            case ast.Attribute(ast.Attribute(_, "dt" | "str"), method):
                traits = UNKNOWN if method in ("cat", "get_dummies") else Trait.ROW_WISE
            case ast.Attribute(_, method):
                traits = METHODS.get(method, UNKNOWN)
                if method in ("apply", "map", "pipe", "transform") and node.args:
                    given = self.functions.get(getattr(node.args[0], "id", ""), UNKNOWN)
                    given |= METHODS.get(str(getattr(node.args[0], "value", "")), UNKNOWN)
                    traits |= (given | self.traits_within(node.args[0])) & _PASSED_ON
            case _:
                return UNKNOWN
        looks_up_column = Trait.LOOKS_UP in traits and placeholders(*node.args, *node.keywords)
        if looks_up_column or any(k.arg in ("axis", "limit", "method") for k in node.keywords):
            return traits & ~Trait.ROW_WISE
        return traits

    def visit_Name(self, node: ast.expr) -> ast.expr:
        if not self.sheltered:
            self.required |= placeholders(node)
        return node

    def visit_Lambda(self, node: ast.expr) -> ast.expr:
        """Code that runs once per value or group has no single result to keep."""
        self.is_opaque |= bool(placeholders(node))
        return self.visit_Name(node)

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_Lambda

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.is_opaque |= isinstance(node.op, ast.MatMult)
        self.generic_visit(node)
        if isinstance(node.op, ast.BitAnd | ast.BitOr):
            node.left, node.right = _callback("bits", node.left), _callback("bits", node.right)
        return node

    def visit_Starred(self, node: ast.expr) -> ast.AST:
        self.is_opaque = True
        return self.generic_visit(node)

    visit_JoinedStr = visit_Starred

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """One that is not called, such as `day.dt.month` or `x.size`."""
        known = ("dt", "str", "values")
        self.is_opaque |= node.attr not in known and getattr(node.value, "attr", "") != "dt"
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        key = ast.Constant(ast.unparse(node))
        return _recalled(key, self.generic_visit(node), False) if placeholders(node) else node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.is_opaque |= any(isinstance(operator, ast.In | ast.NotIn) for operator in node.ops)
        node.left, *node.comparators = map(self._compared, [node.left, *node.comparators])
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if not (inputs := placeholders(node)):
            return node
        key, traits = ast.Constant(ast.unparse(node)), self._traits(node)
        if Trait.STATEFUL in traits:
            self._note_pooling(node)
        was_sheltered = self.sheltered
        self.sheltered |= bool(traits & (Trait.HANDLES_GAPS | _OTHER_ROWS))
        if isinstance(node.func, ast.Attribute):
            node.func.value = self._receiver(node.func)
        elif not isinstance(node.func, ast.Name):
            node.func = self.visit(node.func)
        node.args = [self.visit(argument) for argument in node.args]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        self.sheltered = was_sheltered
        if Trait.STATEFUL in traits:
            return _callback("transform", key, node.func, *node.args, keywords=node.keywords)
        if Trait.LAGS in traits:
            node = _callback("lagged", node.func, *node.args, keywords=node.keywords)
        elif Trait.FOLLOWS_ORDER in traits:
            _check_order(node)
        match node.args:
            case [ast.Name(column), *_] if Trait.CATEGORISES in traits and column in inputs:
                # Labels and large integer codes must not pass through floats.
                node.args[0] = _stored(column)
        if Trait.ROW_WISE in traits:
            return node
        recalled = _recalled(key, node, Trait.ACROSS_ROWS in traits)
        is_excused = self.sheltered or inputs & self.handled or not traits & _OTHER_ROWS
        return recalled if is_excused else _callback("watch", recalled)

    def _note_pooling(self, call: ast.Call) -> None:
        """What it learns must not rest on what another learns, or on a partition's own rows."""
        crosses = len([argument for argument in call.args if placeholders(argument)]) > 1
        is_nested = Trait.STATEFUL in reduce(or_, map(self.traits_within, call.args), UNKNOWN)
        is_only_product = crosses and not call.keywords
        if not is_only_product and (is_nested or placeholders(*call.args[1:], *call.keywords)):
            self.can_pool = False

    def _receiver(self, method: ast.Attribute) -> ast.expr:
        stored = [_stored(name) for name in placeholders(method.value)]
        value = self.visit(method.value)
        if method.attr not in ("apply", "astype", "map") or not stored:
            return value
        return _callback("integers", value, *stored)

    def _compared(self, operand: ast.expr) -> ast.expr:
        """A gap that the expression handles elsewhere is excused. One left by a fill is not."""
        is_handled = bool(placeholders(operand) & self.handled)
        is_filled = Trait.HANDLES_GAPS in self.traits_within(operand)
        operand = self.visit(operand)
        if is_handled and (self.sheltered or not is_filled):
            return operand
        return _callback("complete" if self.sheltered else "watch", operand)


def _stored(placeholder: str) -> ast.Name:
    """The name of the same input as a `Column`, with its values as the frame has them."""
    return ast.Name(placeholder.replace("_column", "_stored"), ast.Load())


def _check_order(call: ast.Call) -> None:
    """Of the column or groups that a method is called on, or of a function's first argument."""
    if isinstance(call.func, ast.Attribute):
        call.func.value = _callback("in_order", call.func.value, ast.Constant(call.func.attr))
    elif call.args:
        call.args[0] = _callback("in_order", call.args[0], ast.Constant(""))


def _recalled(key: ast.Constant, node: ast.AST, is_across_rows: bool) -> ast.expr:
    assert isinstance(node, ast.expr)
    later = ast.Lambda(ast.arguments([], [], None, [], [], None, []), node)
    return _callback("recall", key, later, ast.Constant(is_across_rows))


def _callback(
    method: str, *values: ast.expr, keywords: list[ast.keyword] | None = None
) -> ast.Call:
    function = ast.Attribute(ast.Name("_run", ast.Load()), method, ast.Load())
    return ast.Call(function, [*values], keywords or [])

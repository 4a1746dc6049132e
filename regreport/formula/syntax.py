"""The text of formulas. Nothing else takes it apart, and nothing here knows what a name means."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from regreport.errors import FormulaError

_QUOTED = r"""`[^`]*`|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_PIECES = re.compile(rf"{_QUOTED}|\*\*|//|%in%|[-+][-+\s]*|\d\.?[eE][-+]\d|\w+ *|\s+|.", re.DOTALL)
_BINDING = {"*": 1, "/": 1, "%in%": 1, ":": 2, "**": 3, "^": 3}
_OPERATORS = frozenset([*_BINDING, *"~|+-()]}", ""])
_MARKS = _OPERATORS | {"[", "{"}

# A name is whatever precedes the last colon before the response, which may itself be quoted.
_NAMED = re.compile(r"""([^~`]*):(\s*(?:`[^`]*`|\([^~]*\)|[^:~`"'])*~.*)""")
_LOOKS_LIKE_CODE = re.compile(r"^`.*`$|\w\(.*\)|[\w`)] *[:*] *[\w`]")


class Product(NamedTuple):
    operator: str
    left: "Tree"
    right: "Tree"


class Summand(NamedTuple):
    sign: str
    tree: "Tree"
    text: str  # as written, with its sign


Tree = str | Product | list[Summand]  # a factor's text, an interaction or a sum


def split_formula(formula: str) -> tuple[str, list[Summand]]:
    """The response's text, and the summands after the ~."""
    reader = _Reader(formula)
    tildes = [at for token, at in reader.tokens if token == "~"]
    if not tildes or not (text := formula[: tildes[0]].strip()):
        raise FormulaError("has no response. Write it as `response ~ predictors`.")
    if len(tildes) > 1 or not formula[tildes[0] + 1 :].strip():
        raise FormulaError("needs one ~ with predictors after it: `response ~ predictors`.")
    if not isinstance(response := _bare(reader.sum("~")), str):
        raise FormulaError(f"has arithmetic for a response. Write `I({text})`.")
    return response, reader.sum("")


def split_effects(formula: str) -> tuple[str, list[Summand]]:
    """The formula up to its bar, and the summands after that, if it has one."""
    bars = [at for token, at in _tokens(formula) if token == "|"] if "|" in formula else []
    if not bars:
        return formula, []
    head, tail = formula[: bars[0]], formula[bars[0] + 1 :]
    brackets = [token for token, _ in _tokens(head) if token in ("(", ")")]
    if len(bars) > 1 or not tail.strip() or 2 * brackets.count("(") != len(brackets):
        raise FormulaError(
            "has a | that is not followed by fixed effects alone. Write `y ~ x | firm + year`: "
            "there are no random effects or instruments."
        )
    return head, _Reader(tail).sum("")


def written_factors(formula: str) -> Iterator[str]:
    """The text of the response, and of each factor that is not taken away again."""

    def within(tree: Tree) -> Iterator[str]:
        if isinstance(tree, str):
            if tree != ".":
                yield tree
        elif isinstance(tree, Product):
            yield from within(tree.left)
            yield from within(tree.right)
        else:
            for summand in tree:
                if summand.sign == "+":
                    yield from within(summand.tree)

    head, tail = split_effects(formula)
    response, summands = split_formula(head)
    return within([Summand("+", response, ""), *summands, *tail])


def without_intercept_terms(formula: str) -> str:
    """With no `0` or `1` among its summands."""
    summands = split_formula(formula)[1]
    head = formula.rstrip().removesuffix("".join(summand.text for summand in summands).rstrip())
    kept = "".join(summand.text for summand in summands if summand.tree not in ("0", "1"))
    space = " " if summands[0].text.startswith(" ") else ""
    return (head + space + kept.lstrip("+ ")).strip()


def factors_in(term: str) -> set[str]:
    """The parts of an interaction. A column's name that is no valid term is its own part."""
    try:
        return {token.strip("`") for token, _ in _tokens(term) if token not in _OPERATORS}
    except FormulaError:
        return {term}


def possible_columns(formula: str) -> list[str]:
    """Every word that could name a column, for when the columns are not yet known."""
    words = re.findall(rf"{_QUOTED}|[\w.]+\b(?![\w.]*\s*\()|\w+(?=\.)", formula)
    names = [word[1:-1] if word[0] in "`'\"" else word for word in words]
    return [*names, *(name.partition(".")[0] for name in names)]  # the `day` of `day.dt.month`


def reads_as_operation(name: str) -> bool:
    return bool(re.search(r"\w[-+*/:^]\w", name))


def has_unquoted(formula: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", re.sub(_QUOTED, "", formula)))


def as_python(factor: str) -> str:
    """With backticks as calls of `Q`, on one line."""
    pieces = _PIECES.findall(factor)
    quoted = (f"Q({p[1:-1]!r})" if p[0] == "`" and len(p) > 1 else p for p in pieces)
    return "".join(quoted).replace("\n", " ")


def in_expression(column: str) -> str:
    """A column's name, as it must be written inside a call."""
    return column if column.isidentifier() else f"Q({column!r})"


def as_term(part: str, columns: Container[str]) -> str:
    """A column's name in whatever quotes it needs, or a term as it is."""
    if part.isidentifier() or (part not in columns and _LOOKS_LIKE_CODE.search(part)):
        return part
    return f"`{part}`" if "`" not in part and part.isprintable() else f"Q({part!r})"


def split_name(line: str) -> tuple[str, str]:
    """The two parts of `Name: y ~ x`. The name may be empty."""
    match = _NAMED.fullmatch(line)
    return (match[1].strip(), match[2].strip()) if match else ("", line)


def without_comment(line: str) -> str:
    name, tilde, rest = line.partition("~")  # a name may hold a #
    return (name + tilde + re.sub(rf"({_QUOTED})|#.*", r"\1", rest)).strip()


def _tokens(formula: str) -> Iterator[tuple[str, int]]:
    """Operators and the text between them, each with where it starts, and then an empty one."""
    start, depth, end = 0, 0, 0
    for piece in [*_PIECES.findall(formula), ""]:
        at, end = end, end + len(piece)
        token = piece
        if piece.startswith(("+", "-")):  # a run of signs is one sign
            token = "-" if piece.count("-") % 2 else "+"
        if token not in _MARKS:
            continue
        text = formula[start:at].strip()
        if token and (depth or token in "[{" or (token == "(" and text)):
            depth += (token in "([{") - (token in "}])")
            continue
        if text:
            yield text, start
        yield token, at
        start = end


class _Reader:
    """Recursive descent, with patsy's precedence."""

    def __init__(self, formula: str) -> None:
        self.formula = formula
        self.tokens = list(_tokens(formula))[::-1]  # the next one is the last

    def sum(self, closer: str) -> list[Summand]:
        summands: list[Summand] = []
        while not summands or self.tokens[-1][0] in ("+", "-"):
            token, start = self.tokens[-1]
            sign = self.tokens.pop()[0] if token in ("+", "-") else "+"
            tree = self._product(1)
            summands.append(Summand(sign, tree, self.formula[start : self.tokens[-1][1]]))
        if self.tokens.pop()[0] != closer:
            raise _syntax_error()
        return summands

    def _product(self, binding: int) -> Tree:
        token = self.tokens.pop()[0]
        if token != "(" and token in _OPERATORS:
            raise _syntax_error()
        tree = _bare(self.sum(")")) if token == "(" else token
        while _BINDING.get(self.tokens[-1][0], 0) >= binding:
            operator = self.tokens.pop()[0]
            tree = Product(operator, tree, self._product(_BINDING[operator] + 1))
        return tree


def _bare(summands: list[Summand]) -> Tree:
    return summands[0].tree if len(summands) == 1 and summands[0].sign == "+" else summands


def _syntax_error() -> FormulaError:
    return FormulaError(
        "has a syntax error. Check that brackets pair up and that each operator has a term on "
        "both sides."
    )

"""A table as a booktabs `tabular`, which needs no other package."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable

from regreport.report.document import Row, Table, plain
from regreport.wording import printable

_GREEK_NAMES = """
    alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma
    sigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi
    Omega mathit{o}"""
_GREEK = dict(zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩο", _GREEK_NAMES.split(), strict=True))
# TeX has no names for those that look Latin.
_GREEK |= {g: f"mathrm{{{c}}}" for g, c in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)}
_GREEK_ACCENTS = {"\N{COMBINING ACUTE ACCENT}": r"\acute", "\N{COMBINING DIAERESIS}": r"\ddot"}
# In math mode these need no font beyond TeX's own, in any encoding or engine.
_MATH = {
    "−": "-", "<": "<", ">": ">", "|": "|", "×": r"\times", "±": r"\pm", "≤": r"\leq",
    "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "∞": r"\infty", "√": r"\surd", "∆": r"\Delta",
    "ϵ": r"\epsilon", "ϕ": r"\phi",
}  # fmt: skip
_TEXT = {
    **{special: "\\" + special for special in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",  # elsewhere it is curled, or babel makes it a command
    "\N{REPLACEMENT CHARACTER}": "?",
}
# A first [ or * would be read as part of the \\ before it, and a doubled mark as a ligature.
_NEEDS_BREAK = re.compile(r"^(?=[\[*])|(?<=([-',]))(?=\1)")


def write_table(table: Table) -> str:
    table = table.with_detail_rows()
    body, foot = _texts(table.rows), _texts(table.foot)
    size = len(table.headers)
    # A cell cannot wrap to the table's own width, and a long line would stretch the last column.
    columns = zip(table.headers, *body, *foot, strict=True)
    width = sum(2 + max(map(len, column)) for column in columns)
    notes = (
        rf"\multicolumn{{{size}}}{{l}}{{\footnotesize {_escaped(line)}}} \\"
        for sentence in re.split(r"(?<=\.) ", table.note)
        for line in textwrap.wrap(sentence, max(width, 40), break_long_words=False)
    )
    groups = ("\n".join(map(_row, rows)) for rows in ([table.headers], body, foot) if rows)
    lines = [
        r"% Needs \usepackage{booktabs}",
        rf"\begin{{tabular}}{{{('l' * table.text_columns).ljust(size, 'c')}}}",
        r"\toprule",
        "\n\\midrule\n".join(groups),
        r"\bottomrule",
        *notes,
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _texts(rows: Iterable[Row]) -> list[list[str]]:
    return [[plain(cell.text) for cell in row.cells] for row in rows]


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(_escaped, cells)) + r" \\"


def _escaped(text: str) -> str:
    composed = unicodedata.normalize("NFC", " ".join(printable(text).split()))
    return _NEEDS_BREAK.sub("{}", "".join(map(_character, composed)))


def _character(character: str) -> str:
    if character in _MATH:
        return f"${_MATH[character]}$"
    if character.isascii() or character in _TEXT:
        return _TEXT.get(character, character)
    base, *accents = list(unicodedata.normalize("NFD", character))
    if base in _GREEK and all(accent in _GREEK_ACCENTS for accent in accents):
        opening = "".join(_GREEK_ACCENTS[accent] + "{" for accent in accents)
        return rf"${opening}\{_GREEK[base]}{'}' * len(accents)}$"
    if shift := re.match("<(super|sub)>", unicodedata.decomposition(character)):
        return rf"\text{shift[1]}script{{{_escaped(unicodedata.normalize('NFKC', character))}}}"
    return character

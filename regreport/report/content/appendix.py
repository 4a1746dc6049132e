"""The tables for the analyst."""

import math
from collections.abc import Sequence

from regreport.judging.diagnostic_flags import RESIDUAL_TESTS, VIF, Diagnostic, diagnose
from regreport.report.document import Cell, Row, Table, as_code, numeric
from regreport.report.glossary import headers
from regreport.result.record import Result
from regreport.scoring.fit import Fit
from regreport.wording import UNDEFINED, clipped, number, p_value, score

_MOST_ROWS = 40


def appendix(result: Result, shown: Sequence[Fit]) -> list[Table]:
    tables = [
        _nested_tests(result, shown),
        _diagnostics(result, shown),
        _cross_check(shown),
        _more_figures(shown),
        _rows(result),
        _formulas(result, shown),
    ]
    return [table for table in tables if table.rows]


def _nested_tests(result: Result, shown: Sequence[Fit]) -> Table:
    pairs = [pair for pair in result.nested if pair.larger in shown]
    rows = []
    for pair in pairs[:_MOST_ROWS]:
        smaller, larger = pair.smaller, pair.larger
        f, p = pair.test(result.method.is_robust)
        gains = larger.r2 - smaller.r2, larger.adj_r2 - smaller.adj_r2
        cells = [Cell(larger.name), Cell(smaller.name), *(numeric(gain, score) for gain in gains)]
        rows.append(Row([*cells, numeric(pair.df), numeric(f, number), numeric(p, p_value)]))
    note = "Each model against the largest ones inside it, with the chosen standard errors."
    if any(tested.cells[-1].text == UNDEFINED for tested in rows):
        note += (
            " There is no test for an exact fit, with too few clusters or rows per term, or of "
            "absorbed effects with robust errors."
        )
    if len(pairs) > _MOST_ROWS:
        note += f" {len(pairs) - _MOST_ROWS:,} more are in the JSON result."
    columns = ["Larger model", "Smaller model", "R² gain", "Adjusted gain", "df", "F", "p-value"]
    return Table("Nested tests", columns, rows, 2, note)


def _diagnostics(result: Result, shown: Sequence[Fit]) -> Table:
    rows = []
    for fit in shown:
        found = list(diagnose(fit, result.limits))
        inflations = [test for test in found if test.check.startswith(VIF)]
        others = [test for test in found if not test.check.startswith(VIF)]
        cells = [_diagnostic(test, _p_detail(test)) for test in others]
        rows.append(Row([Cell(fit.name), *cells, _worst_inflation(inflations)]))
    tests = ["Breusch-Pagan", "RESET", "Durbin-Watson", "Jarque-Bera", "Top Cook's distance"]
    note = "⚑ marks a flag. A residual test needs a material effect as well as a small p-value."
    return Table("Diagnostics", ["Model", *tests, "Top VIF"], rows, note=note)


def _worst_inflation(tests: list[Diagnostic]) -> Cell:
    if not tests:
        return Cell(UNDEFINED)
    worst = max(tests, key=lambda test: (test.flagged, round(test.statistic, 6)))
    return _diagnostic(worst, clipped(worst.check.removeprefix(VIF), 40))


def _p_detail(test: Diagnostic) -> str:
    if test.check not in RESIDUAL_TESTS or math.isnan(test.p_value):
        return ""
    return f"p {p_value(test.p_value)}".replace(" ", "\N{NO-BREAK SPACE}")


def _diagnostic(test: Diagnostic, detail: str) -> Cell:
    mark = " ⚑" if test.flagged else ""
    return Cell(number(test.statistic) + mark, test.statistic, detail)


def _cross_check(shown: Sequence[Fit]) -> Table:
    rows = []
    for fit in shown:
        check = fit.check
        figures = check.own_r2, check.statsmodels_r2, check.own_adj_r2, check.statsmodels_adj_r2
        scores = (numeric(figure, score, 8) for figure in figures)
        agrees = Cell("yes" if check.agrees else "NO")
        rows.append(Row([Cell(fit.name), Cell(check.convention), *scores, agrees]))
    columns = ["Our R²", "statsmodels' R²", "Our adjusted", "statsmodels' adjusted", "Agrees"]
    note = (
        "Ours come from a separate solve and from residuals on the real rows. Without an "
        "intercept, statsmodels measures against zero (uncentered), so the check does too."
    )
    return Table("Cross-check", ["Model", "Convention", *columns], rows, 2, note)


def _more_figures(shown: Sequence[Fit]) -> Table:
    kinds = ["r2_uncentered"]
    if any(fit.coded.candidate.absorbed for fit in shown):
        kinds.append("r2_within")
    rows = []
    for fit in shown:
        errors = numeric(fit.rmse, number, 4), *(numeric(getattr(fit, k), score) for k in kinds)
        criteria = (numeric(value, number, 5) for value in (fit.aic, fit.aicc, fit.bic))
        rows.append(Row([Cell(fit.name), numeric(fit.df_resid), *errors, *criteria]))
    columns = headers("df_resid", "rmse", *kinds, "aic", "aicc", "bic")
    return Table("More figures", ["Model", *columns], rows)


def _rows(result: Result) -> Table:
    summary = result.design.summary
    dropped = [(f"Dropped: {cause}", size) for cause, size in summary.dropped.items()]
    sizes = [("In the data", summary.rows), *dropped[:_MOST_ROWS], ("Used", summary.n)]
    rows = [Row([Cell(which), numeric(size)]) for which, size in sizes]
    overlaps = "A row with several gaps is counted once, under the commonest."
    return Table("Rows used", ["Rows", "Count"], rows, note=overlaps if len(dropped) > 1 else "")


def _formulas(result: Result, shown: Sequence[Fit]) -> Table:
    codes: dict[str | None, list[str]] = {}
    for flag in result.flags:
        codes.setdefault(flag.model, []).append(flag.code)
    rows = []
    for fit in shown:
        formula = as_code(clipped(fit.coded.candidate.formula, 2000))
        raised = ", ".join(dict.fromkeys(codes.get(fit.name, ["none"])))
        rows.append(Row([Cell(fit.name), Cell(formula), Cell(raised)]))
    return Table("Formulas and flags", ["Model", "Formula", "Every flag"], rows, 3)

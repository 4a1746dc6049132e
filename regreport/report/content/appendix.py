"""The tables for the analyst."""

from collections.abc import Sequence

from regreport.judging.diagnostic_flags import RESIDUAL_TESTS, VIF, diagnose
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
        gains = (
            numeric(g, score) for g in (larger.r2 - smaller.r2, larger.adj_r2 - smaller.adj_r2)
        )
        test = numeric(pair.df), numeric(f, number), numeric(p, p_value)
        rows.append(Row([Cell(larger.name), Cell(smaller.name), *gains, *test]))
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
        inflation = [test for test in found if test.check.startswith(VIF)]
        worst = max(
            inflation, key=lambda test: (test.flagged, round(test.statistic, 6)), default=None
        )
        cells = [Cell(fit.name)]
        for test in [*found[: len(found) - len(inflation)], worst]:
            if test is None:
                cells.append(Cell(UNDEFINED))
                continue
            detail = test.check.removeprefix(VIF) if test is worst else ""
            if test.check in RESIDUAL_TESTS and test.p_value >= 0:
                detail = f"p {p_value(test.p_value)}".replace(" ", "\N{NO-BREAK SPACE}")
            text = number(test.statistic) + " ⚑" * bool(test.flagged)
            cells.append(Cell(text, test.statistic, clipped(detail, 40)))
        rows.append(Row(cells))
    tests = [
        "Breusch-Pagan",
        "RESET",
        "Durbin-Watson",
        "Jarque-Bera",
        "Top Cook's distance",
        "Top VIF",
    ]
    note = "⚑ marks a flag. A residual test needs a material effect as well as a small p-value."
    return Table("Diagnostics", ["Model", *tests], rows, note=note)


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
    kinds = ["r2_uncentered", *["r2_within"] * any(fit.coded.candidate.absorbed for fit in shown)]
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
    note = (
        "A row with several gaps is counted once, under the commonest." if len(dropped) > 1 else ""
    )
    return Table("Rows used", ["Rows", "Count"], rows, note=note)


def _formulas(result: Result, shown: Sequence[Fit]) -> Table:
    codes: dict[str | None, dict[str, None]] = {}
    for flag in result.flags:
        codes.setdefault(flag.model, {})[flag.code] = None
    rows = [
        Row(
            [
                Cell(fit.name),
                Cell(as_code(clipped(fit.coded.candidate.formula, 2000))),
                Cell(", ".join(codes.get(fit.name, ["none"]))),
            ]
        )
        for fit in shown
    ]
    return Table("Formulas and flags", ["Model", "Formula", "Every flag"], rows, 3)

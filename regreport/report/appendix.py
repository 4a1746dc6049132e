"""The tables for the analyst."""

from collections.abc import Sequence

from regreport.judging.diagnostic_flags import RESIDUAL_TESTS, VIF, diagnose
from regreport.report.glossary import headers
from regreport.report.grid import Cell, Grid, Row, row
from regreport.result.record import Result
from regreport.scoring.fit import Fit
from regreport.wording import UNDEFINED, clipped, number, p_value, score

_MOST_ROWS = 40


def appendix(result: Result, shown: Sequence[Fit]) -> list[Grid]:
    grids = [
        _nested_tests(result, shown),
        _diagnostics(result, shown),
        _cross_check(shown),
        _more_figures(shown),
        _rows(result),
        _formulas(result, shown),
    ]
    return [grid for grid in grids if grid.rows]


def _nested_tests(result: Result, shown: Sequence[Fit]) -> Grid:
    pairs = [pair for pair in result.nested if pair.larger in shown]
    rows = []
    for pair in pairs[:_MOST_ROWS]:
        smaller, larger = pair.smaller, pair.larger
        f, p = pair.test(result.design.options.robust)
        gains = score(larger.r2 - smaller.r2), score(larger.adj_r2 - smaller.adj_r2)
        rows.append(row(larger.name, smaller.name, *gains, f"{pair.df:,}", number(f), p_value(p)))
    note = "Each model against the largest ones inside it, with the chosen standard errors."
    if any(tested.cells[-1].text == UNDEFINED for tested in rows):
        note += " There is no test for an exact fit, or with too few clusters or rows per term."
    if len(pairs) > _MOST_ROWS:
        note += f" {len(pairs) - _MOST_ROWS:,} more are in the JSON result."
    columns = ["Larger model", "Smaller model", "R² gain", "Adjusted gain", "df", "F", "p-value"]
    return Grid("Nested tests", columns, rows, 2, note)


def _diagnostics(result: Result, shown: Sequence[Fit]) -> Grid:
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
            cells.append(
                Cell(number(test.statistic) + " ⚑" * bool(test.flagged), clipped(detail, 40))
            )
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
    return Grid("Diagnostics", ["Model", *tests], rows, note=note)


def _cross_check(shown: Sequence[Fit]) -> Grid:
    rows = []
    for fit in shown:
        check = fit.check
        figures = check.own_r2, check.statsmodels_r2, check.own_adj_r2, check.statsmodels_adj_r2
        agrees = "yes" if check.agrees else "NO"
        rows.append(row(fit.name, check.convention, *(score(f, 8) for f in figures), agrees))
    columns = ["Our R²", "statsmodels' R²", "Our adjusted", "statsmodels' adjusted", "Agrees"]
    note = (
        "Ours come from a separate solve and from residuals on the real rows. Without an "
        "intercept, statsmodels measures against zero (uncentered), so the check does too."
    )
    return Grid("Cross-check", ["Model", "Convention", *columns], rows, 2, note)


def _more_figures(shown: Sequence[Fit]) -> Grid:
    rows = [
        row(
            fit.name,
            f"{fit.df_resid:,}",
            number(fit.rmse, 4),
            score(fit.r2_uncentered),
            *(number(criterion, 5) for criterion in (fit.aic, fit.aicc, fit.bic)),
        )
        for fit in shown
    ]
    columns = headers("df_resid", "rmse", "r2_uncentered", "aic", "aicc", "bic")
    return Grid("More figures", ["Model", *columns], rows)


def _rows(result: Result) -> Grid:
    summary = result.design.summary
    dropped = [row(f"Dropped: {cause}", f"{rows:,}") for cause, rows in summary.dropped.items()]
    rows = [
        row("In the data", f"{summary.rows:,}"),
        *dropped[:_MOST_ROWS],
        row("Used", f"{summary.n:,}"),
    ]
    note = (
        "A row with several gaps is counted once, under the commonest." if len(dropped) > 1 else ""
    )
    return Grid("Rows used", ["Rows", "Count"], rows, note=note)


def _formulas(result: Result, shown: Sequence[Fit]) -> Grid:
    codes: dict[str | None, dict[str, None]] = {}
    for flag in result.flags:
        codes.setdefault(flag.model, {})[flag.code] = None
    rows = [
        Row(
            [
                Cell(fit.name),
                Cell(clipped(fit.coded.candidate.formula, 2000), is_code=True),
                Cell(", ".join(codes.get(fit.name, ["none"]))),
            ]
        )
        for fit in shown
    ]
    return Grid("Formulas and flags", ["Model", "Formula", "Every flag"], rows, 3)

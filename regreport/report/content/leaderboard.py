"""The leaderboard: the candidates that are shown, those that failed, and the baselines."""

from collections import Counter
from collections.abc import Sequence

from regreport.judging.flags import KINDS
from regreport.report.content.cautions import Alarms
from regreport.report.content.model_key import LONGEST_FORMULA
from regreport.report.document import Cell, Row, Table, numeric
from regreport.report.glossary import headers
from regreport.report.shortlist import MOST_FAILURES
from regreport.report.subject import Subject
from regreport.result.record import Result
from regreport.scoring.fit import Baseline, Fit
from regreport.wording import UNDEFINED, capitalised, clipped, count, listing, number, score

_IN_BRIEF = 3


def leaderboard(subject: Subject, alarms: Alarms, *, is_brief: bool = False) -> Table:
    result, shown = subject.result, subject.shown
    failed, baselines = list(result.entries.faults)[:MOST_FAILURES], result.baselines
    if is_brief:
        shown = [fit for at, fit in enumerate(shown) if at < _IN_BRIEF or fit is subject.chosen]
        failed, baselines = [], baselines[:1]
    columns = headers("cv_rmse", "cv_r2", "r2", "adj_r2", *_criteria(result), "p")

    def candidate(name: str, standing: str, figures: list[Cell]) -> Row:
        formula = clipped(result.entries.formulas[name], LONGEST_FORMULA)
        tags = [KINDS[flag.code].tag for flag in alarms.get(name, ()) if flag.severity != "note"]
        word = Cell(_standing_word(subject, standing), detail=", ".join(tags))
        return row(Cell(name, detail=formula), word, figures, standing)

    def row(name: Cell, standing: Cell, figures: list[Cell], tone: str) -> Row:
        blanks = [Cell(UNDEFINED)] * (len(columns) - len(figures))
        return Row([name, standing, *figures, *blanks], tone)

    standings = result.ranking.standings
    rows = [candidate(fit.name, standings[fit.name], _figures(subject, fit)) for fit in shown]
    rows += [candidate(name, "failed", []) for name in failed]
    for baseline in reversed(baselines):
        figures = _baseline_figures(subject, baseline)
        rows.append(row(Cell(capitalised(baseline.name)), Cell("Baseline"), figures, "baseline"))
    note = subject.labels.sentence(_note(result)) + _left_out(result, shown, len(failed))
    return Table("Leaderboard", ["Model", *headers("standing"), *columns], rows, 2, note)


def _criteria(result: Result) -> list[str]:
    """The one that decides, if it has no column already."""
    select = result.design.options.select
    return [] if select in ("cv", "adj_r2") else [select]


def _standing_word(subject: Subject, standing: str) -> str:
    """The verdict recommends no model if it is on a focus, or if new rows speak against it."""
    if standing == "recommended" and subject.result.focus:
        return "Pick to predict"
    if standing == "recommended" and subject.is_overturned:
        return "First pick"
    return standing.capitalize()


def _figures(subject: Subject, fit: Fit) -> list[Cell]:
    scale = "" if fit.coded.transform == subject.result.design.outcome else "other scale"
    miss = subject.labels.miss(fit.held_out.rmse, subject.scale_of(fit))
    return [
        miss if fit.coded.comparable else miss._replace(detail=scale),
        numeric(fit.held_out.r2, score),
        *(Cell(score(r2), r2, scale) for r2 in (fit.r2, fit.adj_r2)),
        *(numeric(getattr(fit, criterion), number, 5) for criterion in _criteria(subject.result)),
        numeric(fit.p),
    ]


def _baseline_figures(subject: Subject, baseline: Baseline) -> list[Cell]:
    """Only the average is a fit, with more than held-out figures."""
    result, held_out = subject.result, baseline.held_out
    if held_out is result.mean.held_out:
        return _figures(subject, result.mean)
    return [subject.labels.miss(held_out.rmse, result.design.outcome), numeric(held_out.r2, score)]


def _note(result: Result) -> str:
    mean = "weighted root mean" if result.design.options.weights else "root mean"
    note = (
        f"Held-out error is the {mean} squared miss on {result.method.passes_as_new or 'rows'} "
        "that the model had not seen. An R² of 1 is perfect. The last row is the score to beat."
    )
    if result.method.passes_as_new and result.baselines[0].held_out.r2 < 0:
        note += " Its held-out R² is below 0, as 0 takes knowing the held-out average in advance."
    if result.focus:
        note += " Standings are about prediction, and do not say which estimate to believe."
    return note


def _left_out(result: Result, shown: Sequence[Fit], failed: int) -> str:
    named = {fit.name for fit in shown}
    rest = Counter(s for name, s in result.ranking.standings.items() if name not in named)
    rest += Counter(failed=len(result.entries.faults) - failed)
    each = listing(f"{amount:,} {standing}" for standing, amount in rest.most_common())
    return f" Not shown: {count(rest.total(), 'more candidate')} ({each})." if rest else ""

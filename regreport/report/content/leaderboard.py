"""Which candidates a report shows, and their leaderboard."""

from collections import Counter
from collections.abc import Mapping, Sequence

from regreport.judging.flags import KINDS, Flag
from regreport.report.content.model_key import LONGEST_FORMULA
from regreport.report.document import Cell, Row, Table, numeric
from regreport.report.glossary import headers
from regreport.report.subject import Subject
from regreport.result.record import Result
from regreport.scoring.fit import Fit
from regreport.wording import UNDEFINED, capitalised, clipped, count, listing, number, score

_ALL_SHOWN = 20
_LEADERS = 12
_FAILURES = 4
_IN_BRIEF = 3


def shortlist(result: Result) -> list[Fit]:
    """From first to last. Of many: the leaders, and the failures that look most tempting."""
    ranking = result.ranking
    sound = list(dict.fromkeys(filter(None, [ranking.best, *ranking.tied, *ranking.eligible])))
    rest = sorted(
        (
            fit
            for fit in result.fits
            if ranking.standings[fit.name] in ("ruled out", "not comparable")
        ),
        key=lambda fit: (not fit.coded.comparable, -fit.r2),
    )
    if len(result.fits) <= _ALL_SHOWN:
        return sound + rest
    room = _FAILURES + max(0, _LEADERS - len(sound))
    worst = [min(rest, key=lambda fit: fit.r2)] if rest else []
    # The verdict may name a rival of the best one's size, however far down the tied it is.
    rivals = [fit for fit in ranking.tied if fit.p == sound[0].p and fit is not sound[0]]
    leaders = list(dict.fromkeys([*sound[:1], *rivals[:1], *sound]))[:_LEADERS]
    return leaders + list(dict.fromkeys(rest[: room - 1] + worst))


def leaderboard(
    subject: Subject, alarms: Mapping[str | None, list[Flag]], *, is_brief: bool = False
) -> Table:
    result, labels, shown = subject.result, subject.labels, subject.shown
    if is_brief:
        shown = [fit for at, fit in enumerate(shown) if at < _IN_BRIEF or fit is subject.chosen]
    outcome, standings = result.design.outcome, result.ranking.standings
    select = result.design.options.select
    criteria = [] if select in ("cv", "adj_r2") else [select]

    # The verdict recommends no model if it is on a focus, or if new rows speak against it.
    other_word = "pick to predict" if result.focus else "first pick" * subject.is_overturned

    def figures(fit: Fit) -> list[Cell]:
        coded = fit.coded
        own_scale = "other scale" if coded.transform != outcome else ""
        miss = labels.miss(fit.held_out.rmse, outcome if coded.comparable else coded.transform)
        return [
            miss._replace(detail="" if coded.comparable else own_scale),
            numeric(fit.held_out.r2, score),
            *(Cell(score(r2), r2, own_scale) for r2 in (fit.r2, fit.adj_r2)),
            *(numeric(getattr(fit, criterion), number, 5) for criterion in criteria),
            numeric(fit.p),
        ]

    def entry(name: str, standing: str, cells: list[Cell]) -> Row:
        formula = clipped(result.entries.formulas[name], LONGEST_FORMULA)
        raised = [KINDS[flag.code].tag for flag in alarms.get(name, ()) if flag.severity != "note"]
        word = other_word if standing == "recommended" and other_word else standing
        words = Cell(name, detail=formula), Cell(word.capitalize(), detail=", ".join(raised))
        return Row([*words, *cells], standing)

    rows = [entry(fit.name, standings[fit.name], figures(fit)) for fit in shown]
    blank = [Cell(UNDEFINED)] * (5 + len(criteria))
    failed = list(result.entries.faults)[: 0 if is_brief else _FAILURES]
    rows += [entry(name, "failed", blank) for name in failed]
    for baseline in reversed(result.baselines[: 1 if is_brief else None]):
        held_out, cells = baseline.held_out, figures(result.mean)
        if held_out is not result.mean.held_out:
            cells = [labels.miss(held_out.rmse, outcome), numeric(held_out.r2, score), *blank[2:]]
        rows.append(Row([Cell(capitalised(baseline.name)), Cell("Baseline"), *cells], "baseline"))
    columns = headers("standing", "cv_rmse", "cv_r2", "r2", "adj_r2", *criteria, "p")
    note = (
        f"Held-out error is the {'weighted ' * bool(result.design.options.weights)}root mean "
        f"squared miss on {result.method.passes_as_new or 'rows'} that the model had not seen. "
        "An R² of 1 is perfect. The last row is the score to beat."
    )
    if result.method.passes_as_new and result.baselines[0].held_out.r2 < 0:
        note += " Its held-out R² is below 0, as 0 takes knowing the held-out average in advance."
    if result.focus:
        note += " Standings are about prediction, and do not say which estimate to believe."
    return Table(
        "Leaderboard",
        ["Model", *columns],
        rows,
        2,
        labels.sentence(note) + _left_out(result, shown, len(failed)),
    )


def _left_out(result: Result, shown: Sequence[Fit], failed: int) -> str:
    named = {fit.name for fit in shown}
    rest = Counter(s for name, s in result.ranking.standings.items() if name not in named)
    rest += Counter(failed=len(result.entries.faults) - failed)
    each = listing(f"{amount:,} {standing}" for standing, amount in rest.most_common())
    return f" Not shown: {count(rest.total(), 'more candidate')} ({each})." if rest else ""

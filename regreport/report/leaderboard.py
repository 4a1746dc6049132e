"""Which candidates a report shows, and their leaderboard."""

from collections import Counter
from collections.abc import Mapping, Sequence

from regreport.fitting.fit import Fit
from regreport.judging.flags import KINDS, Flag
from regreport.judging.judgement import Judgement
from regreport.judging.voice import Voice
from regreport.report.glossary import headers
from regreport.report.grid import Cell, Grid, Row
from regreport.wording import UNDEFINED, clipped, count, listing, number, score

_ALL_SHOWN = 20
_LEADERS = 12
_FAILURES = 4


def shortlist(judged: Judgement) -> list[Fit]:
    """From first to last. Of many: the leaders, and the failures that look most tempting."""
    ranking = judged.ranking
    sound = list(dict.fromkeys(filter(None, [ranking.best, *ranking.tied, *ranking.eligible])))
    rest = sorted(
        (
            fit
            for fit in judged.fits
            if ranking.standings[fit.name] in ("ruled out", "not comparable")
        ),
        key=lambda fit: (not fit.spec.comparable, -fit.r2),
    )
    if len(judged.fits) <= _ALL_SHOWN:
        return sound + rest
    room = _FAILURES + max(0, _LEADERS - len(sound))
    worst = [min(rest, key=lambda fit: fit.r2)] if rest else []
    return sound[:_LEADERS] + list(dict.fromkeys(rest[: room - 1] + worst))


def leaderboard(
    judged: Judgement, shown: Sequence[Fit], alarms: Mapping[str | None, list[Flag]], voice: Voice
) -> Grid:
    unit, standings, select = (
        judged.design.unit,
        judged.ranking.standings,
        judged.design.options.select,
    )
    criteria = [] if select in ("cv", "adj_r2") else [select]

    def figures(fit: Fit) -> list[Cell]:
        spec = fit.spec
        own_scale = "other scale" if spec.scale != unit else ""
        miss = voice.error(fit.held_out.rmse, unit if spec.comparable else spec.scale)
        return [
            Cell(miss, "" if spec.comparable else own_scale),
            Cell(score(fit.held_out.r2)),
            Cell(score(fit.r2), own_scale),
            Cell(score(fit.adj_r2), own_scale),
            *(Cell(number(getattr(fit, criterion), 5)) for criterion in criteria),
            Cell(f"{fit.p:,}"),
        ]

    def entry(name: str, standing: str, cells: list[Cell]) -> Row:
        formula = clipped(judged.roster.formulas[name], 150)
        raised = [KINDS[flag.code].tag for flag in alarms.get(name, ()) if flag.severity != "note"]
        return Row(
            [Cell(name, formula), Cell(standing.capitalize(), ", ".join(raised)), *cells], standing
        )

    rows = [entry(fit.name, standings[fit.name], figures(fit)) for fit in shown]
    blank = [Cell(UNDEFINED)] * (5 + len(criteria))
    rows += [entry(name, "failed", blank) for name in list(judged.roster.faults)[:_FAILURES]]
    rows.append(
        Row([Cell("Guessing the average"), Cell("Baseline"), *figures(judged.mean)], "baseline")
    )
    columns = headers("standing", "cv_rmse", "cv_r2", "r2", "adj_r2", *criteria, "p")
    note = (
        "Typical miss and held-out R² are measured on rows that the model had not seen. "
        "An R² of 1 is perfect. The last row is the score to beat."
    )
    return Grid("Leaderboard", ["Model", *columns], rows, 2, note + _left_out(judged, shown))


def _left_out(judged: Judgement, shown: Sequence[Fit]) -> str:
    named = {fit.name for fit in shown}
    rest = Counter(s for name, s in judged.ranking.standings.items() if name not in named)
    rest += Counter(failed=len(judged.roster.faults) - _FAILURES)
    each = listing(f"{amount:,} {standing}" for standing, amount in rest.most_common())
    return f" Not shown: {count(rest.total(), 'more candidate')} ({each})." if rest else ""

"""The recommendation and its reasons, in plain sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

from regreport.judging.flags import KINDS
from regreport.options import CRITERIA
from regreport.report.document import Cell, Highlights, plain
from regreport.report.labels import Labels
from regreport.result.record import Result
from regreport.scoring.fit import Fit
from regreport.wording import count, percent, quoted, score


@dataclass(frozen=True)
class Verdict:
    headline: str
    reasons: list[str]

    def __str__(self) -> str:
        return " ".join([self.headline, *self.reasons])


def verdict(result: Result, labels: Labels) -> Verdict:
    ranking, transform, mean = result.ranking, result.design.outcome, result.mean
    best, outcome = ranking.best, labels.of_outcome(transform)

    def misses(fit: Fit) -> str:
        return plain(labels.miss(fit.held_out.rmse, transform).text)

    shown = best or min(
        (f for f in result.fits if f.coded.comparable), key=lambda f: f.held_out.loss
    )
    others = [fit for fit in ranking.tied if fit is not best]
    rivals = [fit.name for fit in others if best and fit.p == best.p]
    subject = f'"{shown.name}"' if rivals else "it"
    evidence = (
        f"On rows it has not seen, {subject} typically misses {outcome} by {misses(shown)}, "
        f"against {misses(mean)} for guessing the average."
    )
    if best is None:
        reasons = [*_why_none(result, shown), evidence]
        return Verdict("None of these models is good.", [*reasons, *_adjusted_r2_dissent(result)])
    reasons = [evidence, *_why_best(result, best, others), *_adjusted_r2_dissent(result)]
    if len(result.fits) > result.limits.many_candidates:
        reasons.append(
            f"It was picked from {len(result.fits):,} candidates, so its score is optimistic: "
            "confirm it on fresh data."
        )
    if best.is_perfect:
        reasons.append("Its fit is exact, which usually means a predictor gives the answer away.")
    if rivals:
        return Verdict(f'Too close to call: use "{best.name}" or {quoted(rivals[:1])}.', reasons)
    return Verdict(f'Use "{best.name}".', reasons)


def highlights(result: Result, labels: Labels) -> Iterator[Highlights]:
    if not (best := result.ranking.best):
        return
    misses = (labels.miss(fit.held_out.rmse, result.design.outcome) for fit in (best, result.mean))
    meanings = "typical miss on unseen rows", "typical miss when guessing the average"
    cells = [miss._replace(detail=meaning) for miss, meaning in zip(misses, meanings, strict=True)]
    if (share := best.held_out.r2) > 0:
        cells.append(Cell(percent(share), share, "of the variation is predicted"))
    yield Highlights(cells)


def _why_none(result: Result, closest: Fit) -> Iterator[str]:
    select = result.design.options.select
    if not result.ranking.eligible:
        yield "Every candidate is ruled out by a critical flag."
    elif select == "cv":
        yield "No candidate clearly beats the average."
    else:
        yield f"{CRITERIA[select]} is undefined for every candidate that is not ruled out."
    out = result.ranking.eligible and result.ranking.standings[closest.name] == "ruled out"
    yield f'The closest is "{closest.name}"{", which is ruled out" if out else ""}.'


def _why_best(result: Result, best: Fit, others: list[Fit]) -> Iterator[str]:
    select, rivals = result.design.options.select, len(result.ranking.eligible) - 1
    if select != "cv":
        yield f"It has the best {CRITERIA[select]} of the candidates that are not ruled out."
        if best.held_out.loss > result.mean.held_out.loss:
            yield "Beware: on unseen rows it does worse than guessing the average."
    if others:
        simpler = all(fit.p > best.p for fit in others)
        why = (
            f"it is the simplest, with {count(best.p, 'predictor')}"
            if simpler
            else "none is simpler"
        )
        yield f"It ties with {quoted((fit.name for fit in others), 3)}, and {why}."
    elif select == "cv" and rivals:
        yield "No other sound candidate ties with it."


def _adjusted_r2_dissent(result: Result) -> Iterator[str]:
    ranking, select = result.ranking, result.design.options.select
    scored = [fit for fit in result.fits if fit.coded.comparable and fit.adj_r2 > 0]
    if not scored or len({fit.coded.transform for fit in scored}) > 1:
        return
    favourite = max(scored, key=lambda fit: fit.adj_r2)
    if ranking.best and favourite.adj_r2 <= ranking.best.adj_r2 + 1e-9:
        return
    standing = ranking.standings[favourite.name]
    if standing == "ruled out":
        code = next(
            f.code for f in result.flags if f.model == favourite.name and f.severity == "critical"
        )
        why = f"it is ruled out ({KINDS[code].tag})"
    elif select != "cv":
        why = f"{CRITERIA[select]} was asked to decide"
    elif standing == "behind":
        why = "it does worse on unseen rows"
    else:
        why = "it does not do clearly better on unseen rows"
    yield f'Adjusted R² alone would pick "{favourite.name}" ({score(favourite.adj_r2)}), but {why}.'

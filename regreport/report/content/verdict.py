"""The recommendation and its reasons, in plain sentences."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from regreport.judging.flags import KINDS
from regreport.judging.outlook import Misses
from regreport.judging.sign_flips import find_sign_flips
from regreport.options import CRITERIA
from regreport.report.document import Cell, Highlights, plain
from regreport.report.labels import Labels
from regreport.result.record import Result
from regreport.scoring.fit import Fit
from regreport.wording import count, listing, percent, quoted, score

_MOST_TERMS, _MOST_FLIPS = 8, 2


@dataclass(frozen=True)
class Verdict:
    headline: str
    reasons: list[str]

    def __str__(self) -> str:
        return " ".join([self.headline, *self.reasons])


def verdict(result: Result, labels: Labels) -> Verdict:
    best, method = result.ranking.best, labels.sentence(result.method.sentence)
    if best is None:
        doubt = next((f for f in result.flags if f.code == "series_in_disguise"), None)
        if doubt:
            return Verdict(
                "None of these models can be trusted yet.",
                [doubt.message, labels.sentence(doubt.advice)],
            )
        closest = f'The closest, "{result.ranking.closest.name}",'
        reasons = [method, *_why_none(result), _evidence(result, labels, closest)]
        return Verdict("None of these models is good.", [*reasons, *_adjusted_r2_dissent(result)])

    others = [fit for fit in result.ranking.tied if fit is not best]
    rival = next((fit.name for fit in others if fit.p == best.p), None)
    reasons = [method, _evidence(result, labels, f'"{best.name}"')]
    reasons += [*_why_best(result, best, others), *_flips(result, [best, *others], labels)]
    reasons += _search(result, labels)
    reasons += _adjusted_r2_dissent(result)
    if best.is_perfect:
        reasons.append("Its fit is exact, which usually means a predictor gives the answer away.")
    if rival:
        return Verdict(f'Too close to call: use "{best.name}" or "{rival}".', reasons)
    return Verdict(f'Use "{best.name}".', reasons)


def highlights(result: Result, labels: Labels) -> Iterator[Highlights]:
    if not result.ranking.best:
        return
    model, baseline, outcome = result.outlook.model, result.outlook.baseline, result.design.outcome
    cells = [
        labels.miss(model.half, outcome)._replace(detail="half of the misses are within this"),
        labels.miss(model.most, outcome)._replace(detail="nine in ten are within this"),
    ]
    if (gain := 1 - model.rmse / baseline.rmse) > 0:
        cells.append(Cell(percent(gain), gain, f"less error than {result.baselines[0].named}"))
    yield Highlights(cells)


def _evidence(result: Result, labels: Labels, subject: str) -> str:
    outcome = result.design.outcome

    def sizes(misses: Misses) -> list[str]:
        return [plain(labels.miss(size, outcome).text) for size in (misses.half, misses.most)]

    (half, most), theirs = sizes(result.outlook.model), listing(sizes(result.outlook.baseline))
    return (
        f"{subject} misses {labels.of_outcome(outcome)} by up to {half} half of the time, and by "
        f"up to {most} nine times in ten, against {theirs} for {result.baselines[0].named}."
    )


def _why_none(result: Result) -> Iterator[str]:
    ranking, select, baseline = result.ranking, result.design.options.select, result.baselines[0]
    searched = sum(fit.coded.comparable and fit.p > 0 for fit in result.fits)
    if not ranking.eligible:
        yield "Every candidate is ruled out by a critical flag."
    elif select != "cv":
        yield f"The best by {CRITERIA[select]} does not clearly beat {baseline.named}."
    elif ranking.tied and searched > 1:
        yield (
            f"None beats {baseline.named} by more than the luckiest of {searched:,} useless "
            "ones might."
        )
    else:
        yield f"None clearly beats {baseline.named}."


def _why_best(result: Result, best: Fit, others: list[Fit]) -> Iterator[str]:
    select, rivals = result.design.options.select, len(result.ranking.eligible) - 1
    if select != "cv":
        yield f"It has the best {CRITERIA[select]} of the candidates that are not ruled out."
    if others:
        why = "it does best once size is allowed for"
        if all(fit.p > best.p for fit in others):
            why = f"it is the simplest, with {count(best.p, 'predictor')}"
        elif all(fit.p >= best.p for fit in others):
            why = "none is simpler"
        elif result.method.passes_as_new:
            why = "it is the simplest that clearly beats the baseline"
        yield f"It ties with {quoted((fit.name for fit in others), 3)}, and {why}."
    elif select == "cv" and rivals:
        yield "No other sound candidate ties with it."


def _flips(result: Result, leaders: list[Fit], labels: Labels) -> Iterator[str]:
    for name, *effects in find_sign_flips(leaders, result.limits)[:_MOST_FLIPS]:
        name = labels.sentence(f"`{labels.identifiers.stand_ins.get(name, name)}`")
        each = listing(f'{"up" if e.sign > 0 else "down"} in "{e.fit.name}"' for e in effects)
        outcome = labels.of(result.design.outcome.base)
        yield f"The tied models disagree on {name}: with it, {outcome} goes {each}."


def _search(result: Result, labels: Labels) -> Iterator[str]:
    is_wide, optimism = len(result.fits) > result.limits.many_candidates, result.outlook.optimism
    if optimism >= 1.005:
        yield (
            f"The winner of {len(result.fits):,} candidates is partly lucky, so its misses are "
            f"stated {percent(optimism - 1)} larger than they were measured."
        )
    elif is_wide:
        yield f"Its lead holds up after allowing for the search of {len(result.fits):,} candidates."
    if is_wide and len(leaders := result.ranking.tied) > 1:
        uses = Counter(term for fit in leaders for term in fit.coded.terms)
        each = (
            f"{'all' if times == len(leaders) else f'{times:,}'} use{'s' * (times == 1)} "
            + " × ".join(labels.of(factor.plain) for factor in term)
            for term, times in uses.most_common(_MOST_TERMS)
        )
        yield f"Of the {len(leaders):,} leading models, {listing(each, _MOST_TERMS)}."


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
    elif not ranking.best:
        why = "that is measured on the rows that it was fitted to"
    elif select != "cv":
        why = f"{CRITERIA[select]} was asked to decide"
    elif standing == "behind":
        why = "it does worse on unseen rows"
    else:
        why = "it does not do clearly better on unseen rows"
    yield f'Adjusted R² alone would pick "{favourite.name}" ({score(favourite.adj_r2)}), but {why}.'

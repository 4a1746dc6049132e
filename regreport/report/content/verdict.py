"""The recommendation and its reasons, in plain sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from regreport.judging.flags import KINDS
from regreport.judging.outlook import Misses
from regreport.judging.sign_flips import find_sign_flips
from regreport.options import CRITERIA
from regreport.report.content import focus
from regreport.report.content.method import SLIGHT_OPTIMISM
from regreport.report.content.new_rows import why_it_fell
from regreport.report.document import Cell, Highlights, Paragraph, plain
from regreport.report.focus_names import term_names
from regreport.report.labels import Labels
from regreport.report.subject import Subject
from regreport.report.units import shorten_points
from regreport.result.record import Result
from regreport.scoring.fit import Fit
from regreport.wording import capitalised, count, listing, percent, quoted, score

_MOST_TERMS, _MOST_FLIPS = 8, 2
_NOTABLE_OPTIMISM = 1.05


@dataclass(frozen=True)
class Verdict:
    headline: str
    reasons: str
    advice: str = ""  # for the analyst, as it names options
    is_outdated: bool = False  # whether new rows have shown its figures to be wrong

    def __str__(self) -> str:
        return f"{self.headline} {self.with_advice}"

    @property
    def with_advice(self) -> str:
        return f"{self.reasons} {self.advice}".rstrip()


def verdict(result: Result, labels: Labels) -> Verdict:
    if result.focus:
        headline = shorten_points(focus.headline(result, labels))
        return Verdict(headline, _passage(focus.reasons(result, labels)))
    best, method = result.ranking.best, labels.sentence(result.method.sentence)
    if best is None:
        return _no_recommendation(result, labels, method)
    others = [fit for fit in result.ranking.tied if fit is not best]
    reasons = [
        method,
        *_evidence(result, labels, f'"{best.name}"'),
        *_foresight(result, best),
        *_why_best(result, best, others),
        *_flips(result, [best, *others], labels),
        *_luck(result),
        *_shared_terms(result, labels),
        *_adjusted_r2_dissent(result),
    ]
    if best.is_perfect:
        reasons.append("Its fit is exact, which usually means a predictor gives the answer away.")
    if alone := result.ranking.effects_alone:
        scores = (
            f"Its held-out R² is {score(best.held_out.r2)}, and the fixed effects reach "
            f"{score(alone.held_out.r2)} with no other term."
        )
        headline = f'Use "{best.name}", but it does not clearly beat its fixed effects alone.'
        return Verdict(headline, _passage([scores, *reasons]))
    if rival := next((fit.name for fit in others if fit.p == best.p), None):
        return Verdict(f'Too close to call: use "{best.name}" or "{rival}".', _passage(reasons))
    return Verdict(f'Use "{best.name}".', _passage(reasons))


def reported(subject: Subject) -> Verdict:
    """No report may both recommend a model and find against it."""
    found, trial = verdict(subject.result, subject.labels), subject.trial_of_best
    if not trial or (trial.stands and trial.drift <= 0):
        return found
    headline = f'Use "{trial.pick.name}", but on new rows it misses by more than promised.'
    if not trial.stands:
        headline = f'"{trial.pick.name}" was the pick, but on new rows {why_it_fell(trial)}.'
    lead = "This is how it did on the rows that it was chosen on."
    return Verdict(headline, f"{lead} {found.reasons}", is_outdated=True)


def introductions(headline: str, result: Result, labels: Labels) -> list[Paragraph]:
    """A name such as "M14" says nothing of what a model is."""
    if result.focus:
        return []
    named = [
        fit.coded.candidate
        for fit in result.ranking.eligible
        if f'"{fit.name}"' in headline and re.fullmatch(r"M\d+", fit.name)
    ]
    names = term_names([term for each in named for term in each.all_terms], labels)
    sentences = [
        f'"{each.name}" uses {listing((names[term] for term in each.all_terms), _MOST_TERMS)}.'
        for each in named
    ]
    return [Paragraph(" ".join(sentences))] if sentences else []


def highlights(result: Result, labels: Labels) -> Iterator[Highlights]:
    if cells := [*focus.figures(result, labels)]:
        yield Highlights(cells)
    if result.focus or not result.ranking.best:
        return
    model, baseline, outcome = result.outlook.model, result.outlook.baseline, result.design.outcome
    cells = [
        labels.miss(model.half, outcome)._replace(detail="half of the misses are within this"),
        labels.miss(model.most, outcome)._replace(detail="nine in ten are within this"),
    ]
    if (gain := 1 - model.rmse / baseline.rmse) > 0:
        cells.append(Cell(percent(gain), gain, f"less error than {result.baselines[0].named}"))
    yield Highlights(cells)


def _passage(sentences: Iterable[str]) -> str:
    return shorten_points(" ".join(sentences))


def _no_recommendation(result: Result, labels: Labels, method: str) -> Verdict:
    ranking, select, baseline = result.ranking, result.design.options.select, result.baselines[0]
    if doubt := next((f for f in result.flags if f.code == "series_in_disguise"), None):
        flattered = "The scores here ignore the order of the rows, so they may flatter every model."
        headline, advice = "None of these models can be trusted yet.", doubt.advice
        return Verdict(headline, f"{doubt.message} {flattered}", Labels().sentence(advice))
    headline, closest = "None of these models is good.", ranking.closest
    if not ranking.eligible:  # and their misses are not to be believed
        causes = dict.fromkeys(KINDS[f.code].tag for f in result.flags if f.severity == "critical")
        why = f"Every candidate that could be ranked is ruled out ({listing(causes)})."
        return Verdict(headline, f"{method} {why}")

    why, subject = f"None clearly beats {baseline.named}.", f'The closest, "{closest.name}",'
    if select != "cv":  # another may be good, but it was not asked about
        headline, subject = f"{capitalised(CRITERIA[select])} picks no good model.", "It"
        why = f'Its pick, "{closest.name}", does not clearly beat {baseline.named}.'
    reasons = [method, why, *_evidence(result, labels, subject)]
    if _is_ahead(result):
        searched = sum(fit.coded.comparable and fit.p > 0 for fit in result.fits)
        among = f" in the best of {searched:,} candidates" if searched > 1 else ""
        reasons.append(f"Such a lead could be luck{among}.")
    return Verdict(headline, _passage([*reasons, *_adjusted_r2_dissent(result)]))


def _is_ahead(result: Result) -> bool:
    closest = result.ranking.closest
    return closest.p > 0 and closest.held_out.loss < result.baselines[0].held_out.loss


def _evidence(result: Result, labels: Labels, subject: str) -> Iterator[str]:
    outcome, method, baseline = result.design.outcome, result.method, result.baselines[0]
    ours, theirs = result.outlook.model, result.outlook.baseline

    def sizes(misses: Misses) -> list[str]:
        return [plain(labels.miss(size, outcome).text) for size in (misses.half, misses.most)]

    half, most = sizes(ours)
    yield (
        f"{subject} misses {labels.of_outcome(outcome)} by up to {half} half of the time, and by "
        f"up to {most} nine times in ten, against {listing(sizes(theirs))} for {baseline.named}."
    )
    if result.is_yes_or_no:
        yield "The outcome is 0 or 1, so a prediction is a chance, which always misses a little."
    if (method.horizon or 1) > 1 and f"last {method.period}" in baseline.name:
        yield f'"Last {method.period}" is the last one before each test began.'
    if weights := result.design.options.weights:
        yield labels.sentence(
            f"Those figures count all rows alike; the ranking weights by `{weights}`."
        )
    elif sizes(ours) != sizes(theirs) and _figures_contradict_ranking(result):
        yield "The ranking also counts the largest misses, which those figures leave out."


def _figures_contradict_ranking(result: Result) -> bool:
    ours, theirs = result.outlook.model, result.outlook.baseline
    return _is_ahead(result) not in (ours.half < theirs.half, ours.most < theirs.most)


def _foresight(result: Result, best: Fit) -> Iterator[str]:
    """The date is known in advance, and the outcome's own past was forecast."""
    response, *factors = best.coded.candidate.factors
    unaided = {*response.columns, *result.design.structure.columns}
    if result.method.horizon and any({*factor.columns} - unaided for factor in factors):
        yield "The model's predictors were taken as known in advance."


def _why_best(result: Result, best: Fit, others: list[Fit]) -> Iterator[str]:
    select, rivals = result.design.options.select, len(result.ranking.eligible) - 1
    if select != "cv":
        yield f"It has the best {CRITERIA[select]} of the candidates that are not ruled out."
    if others:
        why = "it is the best choice on balance"
        if all(fit.p > best.p for fit in others):
            why = f"it is the simplest, with {count(best.p, 'predictor')}"
        elif all(fit.p >= best.p for fit in others):
            why = "none is simpler"
        yield f"It ties with {quoted((fit.name for fit in others), 3)}, and {why}."
    elif select == "cv" and rivals:
        yield "No other sound candidate ties with it."


def _flips(result: Result, leaders: list[Fit], labels: Labels) -> Iterator[str]:
    for name, *effects in find_sign_flips(leaders, result.limits)[:_MOST_FLIPS]:
        name = labels.sentence(f"`{labels.identifiers.shown(name)}`")
        each = listing(f'{"up" if e.sign > 0 else "down"} in "{e.fit.name}"' for e in effects)
        outcome = labels.in_words(result.design.outcome.base)
        yield f"The tied models disagree on {name}: with it, {outcome} goes {each}."


def _is_wide_search(result: Result) -> bool:
    return len(result.fits) > result.limits.many_candidates


def _luck(result: Result) -> Iterator[str]:
    is_wide, optimism = _is_wide_search(result), result.outlook.optimism
    if optimism >= (SLIGHT_OPTIMISM if is_wide else _NOTABLE_OPTIMISM):
        yield (
            f"The winner of {len(result.fits):,} candidates is partly lucky, so its misses are "
            f"stated {percent(optimism - 1)} larger than they were measured."
        )
    elif is_wide:
        yield f"Its lead holds up after allowing for the search of {len(result.fits):,} candidates."


def _shared_terms(result: Result, labels: Labels) -> Iterator[str]:
    leaders = result.ranking.tied
    if not (_is_wide_search(result) and len(leaders) > 1):
        return
    uses = Counter(term for fit in leaders for term in fit.coded.candidate.all_terms)
    commonest = [(labels.of_term(term), users) for term, users in uses.most_common(_MOST_TERMS)]
    shared = [name for name, users in commonest if users == len(leaders)]
    clauses = [f"all use {listing(shared, _MOST_TERMS)}"] if shared else []
    for name, users in commonest[len(shared) :]:
        clauses.append(f"{users:,} {'uses' if users == 1 else 'use'} {name}")
    if len(uses) > _MOST_TERMS:
        clauses.append(f"some use {count(len(uses) - _MOST_TERMS, 'other term')}")
    yield f"Of the {len(leaders):,} leading models, {'; '.join(clauses)}."


def _adjusted_r2_dissent(result: Result) -> Iterator[str]:
    ranking, select = result.ranking, result.design.options.select
    scored = [fit for fit in result.fits if fit.coded.comparable and fit.adj_r2 > 0]
    if not scored or len({fit.coded.transform for fit in scored}) > 1:
        return
    favourite = max(scored, key=lambda fit: fit.adj_r2)
    if ranking.best and favourite.adj_r2 <= ranking.best.adj_r2 + 1e-9:
        return
    standing = ranking.standings[favourite.name]
    if select == "adj_r2" and standing != "ruled out":
        return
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

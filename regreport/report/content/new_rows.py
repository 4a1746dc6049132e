"""How the models did on new rows, against what they promised."""

import math
from collections.abc import Iterator

from regreport.report.content.method import SLIGHT_OPTIMISM
from regreport.report.document import Cell, Row, Table, numeric
from regreport.report.subject import Subject
from regreport.report.units import relative_change, shorten_points
from regreport.result.trial import Trial
from regreport.scoring.fit import Fit
from regreport.wording import UNDEFINED, count, percent, score, times


def findings(subject: Subject, trial: Trial) -> str:
    return shorten_points(" ".join(_findings(subject, trial)))


def _findings(subject: Subject, trial: Trial) -> Iterator[str]:
    name, figures = f'"{trial.pick.name}"', trial.figures
    if not figures["n"]:
        yield f"{name} cannot predict any of the {count(trial.given, 'new row')}."
        return
    rmse, promised = (_miss(subject, trial.pick, figures[key]).text for key in ("rmse", "promised"))
    yield (
        f"On {count(figures['n'], 'new row')}, {name} has an error of {rmse}, "
        f"against the {promised} that was promised."
    )
    if trial.can_tell:
        yield from _judgement(subject, trial)
    elif repeated := trial.already_fitted:
        yield f"But {repeated:,} of the rows are ones that it was fitted to, so this is no test."
    elif trial.pick.coded.comparable:
        yield "Those are too few to judge it by."
    if figures["coverage"] >= 0:
        yield f"Its 95% ranges held {percent(figures['coverage'])} of the outcomes."
    if unseen := figures["unseen"]:
        yield f"{count(unseen, 'row')} had a level that it never saw, and got the average effect."
    if lost := trial.given - figures["n"]:
        why = "for want of a usable value"
        if subject.result.method.time:
            why += " or an earlier period"
        yield f"{count(lost, 'more row')} could not be scored, {why}."


def why_it_fell(trial: Trial) -> str:
    if trial.lost_to:
        return f"it does no better than {trial.lost_to}"
    if trial.better:
        return f'"{trial.better.name}" does clearly better'
    return "it misses by far more than promised"


def scores(subject: Subject, trial: Trial) -> Table:
    rows = []
    for fit in trial.fits:
        figures = trial.table.loc[fit.name]
        errors = (_miss(subject, fit, figures[key]) for key in ("rmse", "promised"))
        shares = numeric(figures["r2"], score), numeric(figures["coverage"], percent)
        rows.append(Row([Cell(fit.name), *errors, _bias(subject, fit, figures["bias"]), *shares]))
    headers = ["Model", "Error", "Promised", "Bias", "R²", "In range"]
    note = (
        "Error is the root mean squared miss. Bias is predicted less actual, on average. "
        "In range is the share of outcomes inside the 95% prediction range."
    )
    if subject.result.outlook.optimism >= SLIGHT_OPTIMISM:
        note += " The promise of the model that won is raised for its luck."
    return Table("On new rows", headers, rows, note=note)


def _judgement(subject: Subject, trial: Trial) -> Iterator[str]:
    figures, result = trial.figures, subject.result
    if trial.drift > 0:
        # A log model's errors are shown as percentages, whose ratio is not that of the logs.
        ratio = figures["rmse"] / max(figures["promised"], 1e-300)
        excess = "clearly more than" if result.design.outcome.is_log else times(ratio)
        yield f"That is {excess} promised."
    elif trial.drift:
        yield "That is better than promised."
    else:
        yield "The gap is small." if trial.is_within_margin else "The gap could be chance."
    if trial.is_biased:
        size = str(_bias(subject, trial.pick, figures["bias"]).text).replace("−", "").lstrip("+")
        yield f"Its predictions run {size} too {'high' if figures['bias'] > 0 else 'low'}."
    if trial.naive:
        name, rmse = trial.naive
        error = _miss(subject, trial.pick, rmse).text
        yield f'The best naive forecast, "{name}", has an error of {error}.'
    is_recommended = trial.pick is subject.recommended
    if not trial.stands:
        lead = "The recommendation does not stand:" if is_recommended else "On these rows,"
        yield f"{lead} {why_it_fell(trial)}."
        if trial.is_broken:
            yield "Check that the new rows are in the same units, or fit it again."
    elif is_recommended and trial.drift > 0:
        yield "It is still the one to use, but expect the larger misses, or fit it again."
    elif is_recommended:
        yield "The recommendation stands."


def _miss(subject: Subject, fit: Fit, rmse: float) -> Cell:
    return subject.labels.miss(rmse, subject.scale_of(fit))


def _bias(subject: Subject, fit: Fit, bias: float) -> Cell:
    transform = subject.scale_of(fit)
    if math.isnan(bias):
        return Cell(UNDEFINED)
    if transform.is_log:
        share = relative_change(bias / transform.slope)
        return Cell(f"{'+' if share > 0 else ''}{percent(share)}", share)
    unit = subject.labels.unit(transform.response).of_differences
    return Cell(unit.rounded(bias, signed=True), bias)

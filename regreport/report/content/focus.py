"""The verdict on a coefficient, when the question is its size. It claims no cause."""

import math
from collections import Counter
from collections.abc import Iterator

from regreport.judging.flags import KINDS
from regreport.judging.focus import MOST_TRACKS, Focus, Omission, Track
from regreport.report.content.focus_changes import changes
from regreport.report.document import Cell
from regreport.report.focus_names import (
    amount,
    coefficient_name,
    outcome_name,
    span,
    term_name,
)
from regreport.report.labels import Labels
from regreport.report.units import Unit, relative_change
from regreport.result.record import Result
from regreport.wording import between, count, listing, quoted

_MOST_STEPS = 3
_SIDES = {1: "positive", -1: "negative"}
_PLACES = {1: "above zero", -1: "below zero", 0: "across zero"}
_OMISSIONS: dict[Omission, str] = {
    "absent": "the term is absent",
    "several": "it has several coefficients",
    "aliased": "it cannot be told apart from other terms",
    "unsound": "the fit is exact, uses the outcome or failed its check",
}
_DOUBTS = "few_clusters", "series_in_disguise", "autocorrelation", "heteroskedasticity"


def title(result: Result, labels: Labels) -> str:
    names = listing((term_name(focus.term, labels) for focus in result.focus), 3)
    subject = "are the coefficients" if len(result.focus) > 1 else "is the coefficient"
    return f"How large {subject} of {names}?"


def headline(result: Result, labels: Labels) -> str:
    clauses = []
    for focus in result.focus:
        if not focus.tracks:
            clauses.append(f"{term_name(focus.term, labels)} has no usable estimate in any model")
            continue
        track = focus.tracks[0]
        name = coefficient_name(track, labels)
        if len({fit.coded.transform for fit in result.fits}) > 1:
            name += f" for {outcome_name(track, labels)}"
        if track.enclosing:
            name += f", beside {_enclosing(track, labels)},"
        clauses.append(f"{name} {_finding(track, result, labels)}")
    sentence = f"The coefficient of {'; that of '.join(clauses)}"
    if doubts := _headline_doubts(result):
        return f"{sentence}, but that rests on intervals that may be too narrow ({doubts})."
    return f"{sentence}."


def reasons(result: Result, labels: Labels) -> Iterator[str]:
    most = max(_MOST_STEPS // len(result.focus), 1)
    for focus in result.focus:
        if focus.tracks:
            track = focus.tracks[0]
            yield _meaning(track, len(result.focus) == 1, labels)
            yield _intervals(track, labels)
            yield from changes(track, result.limits.focus_change, most, labels)
        yield from _set_apart(focus, labels)
    if any(focus.tracks for focus in result.focus):
        yield labels.sentence(f"Standard errors are {result.method.std_errors}.")
        if not _headline_doubts(result) and (doubts := _doubts(result, counted_models(result))):
            yield f"Some intervals may be too narrow ({doubts})."
        yield "These are associations: they do not show that one thing causes another."


def figures(result: Result, labels: Labels) -> Iterator[Cell]:
    """For the highlights."""
    for track in (focus.tracks[0] for focus in result.focus if focus.tracks):
        (lowest, highest), size = track.ends, len(track.estimates)
        if len(result.focus) > 1 or size == 1:
            yield Cell(span(track, labels), detail=coefficient_name(track, labels))
            continue
        for word, end in ("lowest", lowest), ("highest", highest):
            yield Cell(amount(end.value, track, labels), end.value, f'{word}, in "{end.model}"')
        clear = sum(bool(each.side) for each in track.estimates)
        yield Cell(f"{clear:,} of {size:,}", clear, "95% intervals exclude zero")


def _finding(track: Track, result: Result, labels: Labels) -> str:
    size, figure = len(track.estimates), span(track, labels)
    clear = Counter(_SIDES[each.side] for each in track.estimates if each.side)
    is_known = not all(math.isnan(each.low) for each in track.estimates)
    how = "apparently" if _headline_doubts(result) else "clearly"
    clarity = f"{how} {next(iter(clear))}" if clear else "not clearly different from zero"
    if size == 1:
        found = f'is {figure} in "{track.estimates[0].model}"'
        return f"{found}, {clarity}" if is_known else found
    models = "comparable models" if size < len(result.entries.formulas) else "models"
    figure = f"{'from' if ' to ' in figure else 'at'} {figure}"
    if len(clear) == 2:
        return f"changes sign across the {size:,} {models}, ranging {figure}"
    if not is_known:
        return f"has estimates {figure} in the {size:,} {models}"
    if clear.total() == size:
        every = "both" if size == 2 else f"all {size:,}"
        return f"is {clarity} in {every} {models}, {figure}"
    among = f"of the {size:,} {models}, with estimates {figure}"
    if clear:
        return f"is {clarity} in {clear.total():,} {among} overall"
    return f"is {clarity} in {'either' if size == 2 else 'any'} {among}"


def _meaning(track: Track, is_alone: bool, labels: Labels) -> str:
    (first, *more), transform = track.subterm.codings, track.transform
    name, outcome = coefficient_name(track, labels), outcome_name(track, labels)
    subject, factor = "It" if is_alone else f"The coefficient of {name}", first.factor.plain
    if track.enclosing:
        return f"{subject} is only a part of the link between {name} and {outcome}."
    if more:
        one, *others = (term_name((coding.factor,), labels) for coding in (first, *more))
        link = f"the link between {one} and {outcome}"
        return f"{subject} is how far {link} differs with {' × '.join(others)}."
    if not first.places:
        name = f"an increase of {labels.unit(factor).of_differences.exact(1)} in {name}"
    sentence = f"{subject} is the difference in {outcome} that goes with {name}"
    if not transform.is_log:
        return f"{sentence}."
    given, step = "", 1.0
    if factor.curve and factor.curve.kind == "log":
        given = f" for 10% more {labels.of_column(factor.columns[0])}"
        step = factor.curve.slope * math.log(1.1)
    logs = sorted(end.value * step / transform.slope for end in track.ends)
    shares = dict.fromkeys(
        Unit("%").rounded(100 * relative_change(log), signed=True) for log in logs
    )
    return f"{sentence}, or {' to '.join(shares)} in {labels.in_words(transform.base)}{given}."


def _intervals(track: Track, labels: Labels) -> str:
    only, *more = track.estimates
    if not (more or math.isnan(only.low)):
        low, high = (amount(end, track, labels) for end in (only.low, only.high))
        return f"Its 95% interval is {between(low, high)}."
    found: dict[str, list[str]] = {}
    for one in track.estimates:
        place = "undefined" if math.isnan(one.low) else _PLACES[one.side]
        found.setdefault(place, []).append(one.model)
    if len(found) == 1:
        return f"Every 95% interval is {next(iter(found))}."
    each = listing(f"{words} in {_models(names)}" for words, names in found.items())
    return f"Its 95% interval is {each}."


def _set_apart(focus: Focus, labels: Labels) -> Iterator[str]:
    for track in focus.tracks[1:MOST_TRACKS]:
        name, models = coefficient_name(track, labels), _models([e.model for e in track.estimates])
        if track.enclosing:
            yield (
                f"In {models}, {name} stands beside {_enclosing(track, labels)}, so its "
                "coefficient means something else and is not counted."
            )
        else:
            is_rescaled = track.transform != focus.tracks[0].transform
            how = f"for {outcome_name(track, labels)}" if is_rescaled else f"coded as {name}"
            yield f"On another scale, {how}, it is {span(track, labels)} in {models}."
            yield _intervals(track, labels).replace(" interval ", " interval there ", 1)
    if rest := [each.model for track in focus.tracks[MOST_TRACKS:] for each in track.estimates]:
        yield f"It has yet other scales or meanings in {_models(rest)}."
    if focus.omitted:
        each = "; ".join(
            f"{_models(names)}, where {_OMISSIONS[why]}" for why, names in focus.omitted.items()
        )
        yield f"Not counted for {term_name(focus.term, labels)}: {each}."


def counted_models(result: Result) -> set[str]:
    """Those that give an estimate of the focus."""
    tracks = (track for focus in result.focus for track in focus.tracks)
    return {estimate.model for track in tracks for estimate in track.estimates}


def _headline_doubts(result: Result) -> str:
    """About the intervals that the headline counts as excluding zero."""
    tracks = (track for focus in result.focus for track in focus.tracks[:1])
    return _doubts(result, {e.model for track in tracks for e in track.estimates if e.side})


def _doubts(result: Result, models: set[str]) -> str:
    """Why their intervals may be too narrow."""
    raised = (f for f in result.flags if f.severity != "note" and f.code in _DOUBTS)
    tags = (KINDS[f.code].tag for f in raised if models and f.model in {None, *models})
    return listing(dict.fromkeys(tags))


def _enclosing(track: Track, labels: Labels) -> str:
    return listing((term_name(term, labels) for term in track.enclosing), 2)


def _models(names: list[str]) -> str:
    return quoted(names) if len(names) <= 2 else count(len(names), "model")

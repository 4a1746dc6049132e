"""Where a coefficient changes from model to model, and with which terms."""

from collections.abc import Iterator
from statistics import fmean

from regreport.judging.focus import Step, Track
from regreport.report.focus_names import amount, term_names
from regreport.report.labels import Labels
from regreport.wording import count, listing

_LONGEST_LADDER = 8
_FEWEST_PAIRS = 3


def changes(track: Track, share: float, most: int, labels: Labels) -> Iterator[str]:
    if len(track.estimates) > _LONGEST_LADDER and (by_term := [*_by_term(track, labels)]):
        yield from by_term
    elif steps := track.steps:
        notable = [step for step in steps if step.weight(share)]
        told = sorted(notable, key=lambda step: (-step.weight(share), -abs(step.change)))[:most]
        yield from (_step(step, track, labels) for step in notable if step in told)
        if rest := len(notable) - len(told):
            yield f"It also changes at {count(rest, 'other step')}."
        elif not told:
            largest = amount(max(abs(step.change) for step in steps), track, labels)
            yield f"Its largest move from one model to the next is {largest}."


def _step(step: Step, track: Track, labels: Labels) -> str:
    (before, after), names = step, term_names(track.terms, labels)
    added = [names[term] for term in after.terms if term not in before.terms]
    removed = [names[term] for term in before.terms if term not in after.terms]
    start, end = (amount(each.value, track, labels) for each in step)
    move = f"{'flips its sign,' if step.flips else 'takes it'} from {start} to {end}"
    if bool(before.side) != bool(after.side):
        move += f", and its interval {'now' if after.side else 'no longer'} excludes zero"
    return f'From "{before.model}" to "{after.model}", {_edit(added, removed)} {move}.'


def _edit(added: list[str], removed: list[str]) -> str:
    adding, removing = f"adding {listing(added, 3)}", f"removing {listing(removed, 3)}"
    if added and removed:
        return f"{adding}, and {removing},"
    if added or removed:
        return adding if added else removing
    return "respelling the formula"


def _by_term(track: Track, labels: Labels) -> Iterator[str]:
    """Neighbours in a search differ by chance, so it compares models that differ by one term."""
    pairs, names = track.additions(), term_names(track.terms, labels)
    moves = {term: fmean(step.change for step in steps) for term, steps in pairs.items()}
    ranked = sorted(moves, key=lambda term: -abs(moves[term]))[:2]
    if not ranked or len(pairs[ranked[0]]) < _FEWEST_PAIRS:
        return
    each = []
    for term in ranked:
        verb, size = "raises" if moves[term] > 0 else "lowers", abs(moves[term])
        clause = f"adding {names[term]} {verb} it by {amount(size, track, labels)} on average"
        if flips := sum(step.flips for step in pairs[term]):
            clause += f" and flips its sign in {flips:,} of {count(len(pairs[term]), 'pair')}"
        each.append(clause)
    yield f"Between models that differ by one term, {'; '.join(each)}."
    if len(moves) > len(ranked):
        yield "No other such term moves it more."

"""What a model says, as sentences in the reader's units. They claim association, never cause."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from regreport.report.document import Block, Bullets, Paragraph, Span, Text
from regreport.report.subject import Subject
from regreport.report.variable_names import VariableNames
from regreport.result.explaining.explanation import Effect
from regreport.result.explaining.variables import Variable
from regreport.wording import between, count, listing

_MOST_INPUTS, _MOST_IN_BRIEF = 10, 4
_MOST_LEVELS = 4
_POINTS = 41  # at which a curve is searched for its turn


def effects(subject: Subject, *, is_brief: bool) -> list[Block]:
    explanation, sentences = subject.explanation, _Sentences(subject.names, is_brief)
    leading = explanation.variables[: _MOST_IN_BRIEF if is_brief else _MOST_INPUTS]
    pairs = [
        (first, second, effect)
        for first, second, effect in explanation.synergies()
        if effect.is_clear or first in leading
    ][: len(leading)]
    paired = {variable for first, second, _ in pairs for variable in (first, second)}
    items: list[Text] = [
        _led(subject.names.of(each), sentences.of(each))
        for each in leading
        if not (each in paired and explanation.is_settled(each))
    ]
    for first, second, effect in pairs:
        both = f"{subject.names.of(first)} and {subject.names.of(second)} together"
        items.append(_led(both, sentences.of_synergy(first, second, effect)))
    if rest := [subject.names.of(each) for each in explanation.variables[len(leading) :]]:
        items.append(f"The other inputs matter less: {listing(rest, 8)}.")
    assert subject.described is not None
    for term in subject.described.coded.candidate.absorbed:
        name = " and ".join(subject.labels.of(factor.plain) for factor in term)
        items.append(f"Each {name} has a level of its own.")
    return [Paragraph(_preamble(subject), is_quiet=True), Bullets(items)] if items else []


def _preamble(subject: Subject) -> str:
    assert subject.described is not None
    name, result = subject.described.name, subject.result
    source = f'According to "{name}"'
    if subject.described is not result.ranking.best and not result.focus:
        source += f", which is not recommended ({result.ranking.standings[name]})"
    carry_over = f", earlier {subject.names.outcome} among them, so none counts what carries over"
    if not subject.explanation.has_carry_over:
        carry_over = ""
    return (
        f"{source}, the most important first. Each figure compares rows that are alike in the "
        f"model's other inputs{carry_over}. These are associations: "
        "they do not show that one thing causes another."
    )


def _led(name: str, spans: Iterator[Span]) -> Text:
    return Span(f"{name}:", "strong"), Span(" "), *spans


class _Sentences:
    def __init__(self, names: VariableNames, is_brief: bool) -> None:
        self._names, self._explanation, self._is_brief = names, names.explanation, is_brief

    def of(self, variable: Variable) -> Iterator[Span]:
        explanation, names = self._explanation, self._names
        values = explanation.values(variable)
        if names.is_private(variable):
            yield Span("its levels are withheld, because it looks like an identifier.")
        elif len({*values}) == 1:
            yield Span("it has one value on every row, so nothing can be said of it.")
        elif not self._names.is_shown(variable):
            yield Span(f"each of its {len(values):,} values has a level of its own.")
        elif len(values) > 2:
            yield from self._of_levels(variable)
        else:
            yield from self._of_step(variable)

    def of_synergy(self, first: Variable, second: Variable, effect: Effect) -> Iterator[Span]:
        names = self._names
        (no, yes), (before, after) = (
            [names.value(each, value) for value in self._explanation.values(each)]
            for each in (first, second)
        )
        gap = f"the gap in {names.outcome} by {names.of(first)} ({yes} rather than {no})"
        if math.isnan(effect.estimate):
            yield Span(f"how {gap} differs with {names.of(second)} cannot be told.")
            return
        size, interval = self._size(effect)
        where = f"where {names.of(second)} is {after} than where it is {before}"
        yield Span(f"{gap} is {size or 'not clearly different'} {where} ")
        yield from (Span(interval, "aside"), Span("."))

    def _of_step(self, variable: Variable) -> Iterator[Span]:
        explanation, names = self._explanation, self._names
        (effect,), partners = explanation.effects(variable), explanation.partners(variable)
        start, end = names.level(variable, effect.low), names.level(variable, effect.high)
        is_curved = False
        if explanation.is_binary(variable):
            step = f"{end} rather than {start}"
        else:
            is_curved = not explanation.is_straight(variable)
            step = names.step(variable) + f" (from {start} to {end})" * is_curved
        now = None if names.is_past(variable) else explanation.now(variable)
        if now:
            yield from self._finding(step, now, " now")
            if explanation.has_carry_over:
                yield from self._finding(" With its lags, it", effect, " before any carry-over")
            else:
                yield from self._finding(" If it lasts, it", effect, " in total")
        else:
            yield from self._finding(step, effect, " on average" * bool(partners))
        if not (self._is_brief or math.isnan(effect.estimate)):
            yield from map(Span, self._splits(variable, partners))
            yield from map(Span, self._shape(variable) if is_curved else ())

    def _finding(self, subject: str, effect: Effect, when: str = "") -> Iterator[Span]:
        outcome = self._names.outcome
        if math.isnan(effect.estimate):
            yield Span(f"{subject} cannot be told apart from the other inputs.")
        elif effect.conf_low == effect.conf_high == 0:
            yield Span(f"{subject} goes with no difference in {outcome}{when}.")
        else:
            size, interval = self._size(effect)
            finding = self._in_outcome(size)
            yield from (Span(f"{subject} goes with {finding}{when} "), Span(interval, "aside"))
            yield Span(".")

    def _in_outcome(self, size: str) -> str:
        return f"{size or 'no clear difference in'} {self._names.outcome}"

    def _size(self, effect: Effect) -> tuple[str, str]:
        """Such as "15% higher", or nothing if the direction is unclear; and the interval."""
        estimate, low, high = figures = self._names.changes(effect)
        if low <= 0 <= high:
            value, *ends = (self._names.change(each, figures, signed=True) for each in figures)
            return "", f"{value}; 95% interval {between(*ends)}"
        value, *ends = (
            self._names.change(each, [abs(estimate), 0, max(abs(low), abs(high))])
            for each in (abs(estimate), *sorted([abs(low), abs(high)]))
        )
        interval = "no interval" if math.isnan(low) else f"95% interval {between(*ends)}"
        return f"{value} {'higher' if estimate > 0 else 'lower'}", interval

    def _of_levels(self, variable: Variable) -> Iterator[Span]:
        names, levels = self._names, self._names.common_levels(variable)
        found = [
            e for e in self._explanation.effects(variable, [*levels]) if not np.isnan(e.estimate)
        ]
        if not found:
            yield Span("its levels cannot be told apart from the other inputs.")
            return
        found.sort(key=lambda effect: -names.changes(effect)[0])
        is_all = len(found) < _MOST_LEVELS
        yield Span(f"against {names.level(variable, found[0].low)}, ")
        told = sorted(found if is_all else [found[0], found[-1]], key=lambda e: not e.is_clear)
        for at, effect in enumerate(told):
            size, interval = self._size(effect)
            joint = "" if not at else " and " if effect is told[-1] else ", "
            level = names.value(variable, effect.high)
            finding = (size or "no clear difference") if at else self._in_outcome(size)
            yield Span(f"{joint}{level} {'with' if at else 'goes with'} {finding} ")
            yield Span(f"{count(levels[effect.high], 'row')}; {interval}", "aside")
        yield Span(".")
        rare = len(self._explanation.levels(variable)) - len(levels)
        others = len(found) - len(told)
        rest = [
            f"{count(size, noun)} {one if size == 1 else several}"
            for size, noun, one, several in (
                (others, "other", "lies between those two", "lie between those two"),
                (rare, "rare level", "is left out", "are left out"),
            )
            if size
        ]
        if rest and not self._is_brief:
            yield Span(f" {', and '.join(rest)}.")
        if self._explanation.now(variable) and not names.is_past(variable):
            yield Span(" These are totals over its lags.")
        if (partners := self._explanation.partners(variable)) and not self._is_brief:
            yield Span(f" These are averages over {listing(map(names.of, partners), 3)}.")

    def _shape(self, variable: Variable) -> Iterator[str]:
        explanation, names = self._explanation, self._names
        transform, step = explanation.predictor.transform, explanation.step(variable)
        if all(factor.curve and factor.curve.kind == "log" for factor in variable.factors):
            (effect,) = explanation.effects(variable, [step.low, 1.1 * step.low])
            if (size := self._size(effect)[0]) and (
                transform.is_log or transform.curve == "linear"
            ):
                yield f" From any starting point, 10% more goes with {size}."
            return
        grid = step.grid(_POINTS)
        heights = explanation.curve({variable: grid}).values * np.sign(transform.slope)
        for word, sign in ("highest", 1), ("lowest", -1):
            turn = grid[np.nan_to_num(sign * heights, nan=-np.inf).argmax()]
            if all(e.is_clear for e in explanation.effects(variable, [turn, *step.reach])):
                place = names.value(variable, step.rounded(turn))
                yield f" The link is curved, with the {word} {names.outcome} at about {place}."
                return
        yield " The link is not a straight line, so other steps differ."

    def _splits(self, variable: Variable, partners: list[Variable]) -> Iterator[str]:
        names = self._names
        partner = next((each for each in partners if not names.is_private(each)), None)
        if partner:
            values = names.splits(partner)
            sizes = [self._where(variable, partner, value) for value in values]
            each = (
                f"{size} where {'it' if at else names.of(partner)} is {names.value(partner, value)}"
                for at, (size, value) in enumerate(zip(sizes, values, strict=True))
            )
            levels = len(self._explanation.values(partner))
            others = f" (the commonest {len(values)} of {levels:,})" * (len(values) < levels)
            yield f" That is {listing(each)}{others}."
            partners = [other for other in partners if other != partner]
        if partners:
            yield f" The model lets it differ with {listing(map(names.of, partners), 3)}."

    def _where(self, variable: Variable, partner: Variable, value: Any) -> str:
        (effect,) = self._explanation.effects(variable, where=(partner, value))
        figures = self._names.changes(effect)
        if np.isnan(figures[0]):
            return "unknown"
        return self._names.change(figures[0], figures, signed=True)

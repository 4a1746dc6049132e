"""What a model says, as sentences in the reader's units. They claim association, never cause."""

import math
from collections.abc import Iterator

import numpy as np

from regreport.report.common_levels import common_levels, split_values
from regreport.report.document import Block, Bullets, Paragraph, Span, Text
from regreport.report.effect_size import EffectSize, no_interval
from regreport.report.subject import Subject
from regreport.report.units import shorten_points_in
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
    alike_in = "the model's other inputs"
    if subject.explanation.has_carry_over:
        alike_in += (
            f", earlier {subject.names.outcome} among them, so none counts what carries over"
        )
    return (
        f"{source}, the most important first. Each figure compares rows that are alike in "
        f"{alike_in}. These are associations: they do not show that one thing causes another."
    )


def _led(name: str, spans: Iterator[Span]) -> Text:
    return shorten_points_in([Span(f"{name}:", "strong"), Span(" "), *spans])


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
        here, there = f"where {names.of(second)} is {after}", f"where it is {before}"
        if size:
            yield Span(f"{gap} is {size} {here} than {there} ")
        else:
            yield Span(f"{gap} is not clearly different {here} from {there} ")
        yield from (Span(interval, "aside"), Span("."))

    def _of_step(self, variable: Variable) -> Iterator[Span]:
        explanation, names = self._explanation, self._names
        (effect,), partners = explanation.effects(variable), explanation.partners(variable)
        start, end = names.level(variable, effect.low), names.level(variable, effect.high)
        is_binary = explanation.is_binary(variable)
        is_curved = not (is_binary or explanation.is_straight(variable))
        step = f"{end} rather than {start}" if is_binary else names.step(variable)
        if is_curved:
            step += f" (from {start} to {end})"
        if now := names.effect_now(variable):
            yield from self._finding(step, now, " now")
            if explanation.has_carry_over:
                yield from self._finding(" With its lags, it", effect, " before any carry-over")
            else:
                yield from self._finding(" If it lasts, it", effect, " in total")
        else:
            yield from self._finding(step, effect, " on average" if partners else "")
        if self._is_brief or math.isnan(effect.estimate):
            return
        yield from map(Span, self._splits(variable, partners))
        if is_curved:
            yield from map(Span, self._shape(variable))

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

    def _measured(self, effect: Effect) -> EffectSize:
        return EffectSize(effect, self._explanation.predictor, self._names.labels)

    def _size(self, effect: Effect) -> tuple[str, str]:
        """Such as "15% higher", or nothing if the direction is unclear; and the interval."""
        size = self._measured(effect)
        if size.low <= 0 <= size.high:
            return "", f"{size.text(size.estimate)}; 95% interval {size.interval}"
        direction = "higher" if size.estimate > 0 else "lower"
        finding = f"{size.text(abs(size.estimate), signed=False)} {direction}"
        if math.isnan(size.low):
            return finding, no_interval(self._explanation.predictor.inference)
        ends = (size.text(end, signed=False) for end in sorted([abs(size.low), abs(size.high)]))
        return finding, f"95% interval {between(*ends)}"

    def _of_levels(self, variable: Variable) -> Iterator[Span]:
        explanation, names = self._explanation, self._names
        common = common_levels(explanation.levels(variable))
        found = [e for e in explanation.effects(variable, [*common]) if not math.isnan(e.estimate)]
        if not found:
            yield Span("its levels cannot be told apart from the other inputs.")
            return
        found.sort(key=lambda effect: -self._measured(effect).estimate)
        told = found if len(found) < _MOST_LEVELS else [found[0], found[-1]]
        yield from self._against_base(variable, sorted(told, key=lambda e: not e.is_clear))
        if not self._is_brief:
            rare = len(explanation.levels(variable)) - len(common)
            yield from map(Span, _untold_levels(len(found) - len(told), rare))
        if names.effect_now(variable):
            yield Span(" These are totals over its lags.")
        if (partners := explanation.partners(variable)) and not self._is_brief:
            yield Span(f" These are averages over {listing(map(names.of, partners), 3)}.")

    def _against_base(self, variable: Variable, told: list[Effect]) -> Iterator[Span]:
        names, rows = self._names, self._explanation.levels(variable)
        yield Span(f"against {names.level(variable, told[0].low)}, ")
        for effect in told:
            size, interval = self._size(effect)
            level = names.value(variable, effect.high)
            if effect is told[0]:
                yield Span(f"{level} goes with {self._in_outcome(size)} ")
            else:
                joint = " and" if effect is told[-1] else ","
                yield Span(f"{joint} {level} with {size or 'no clear difference'} ")
            yield Span(f"{count(rows[effect.high], 'row')}; {interval}", "aside")
        yield Span(".")

    def _shape(self, variable: Variable) -> Iterator[str]:
        explanation, names = self._explanation, self._names
        transform, step = explanation.predictor.transform, explanation.step(variable)
        if all(factor.curve and factor.curve.kind == "log" for factor in variable.factors):
            (effect,) = explanation.effects(variable, [step.low, 1.1 * step.low])
            size, _ = self._size(effect)
            if size and transform.curve in ("log", "linear"):
                yield f" From any starting point, 10% more goes with {size}."
            return
        grid = step.grid(_POINTS)
        heights = explanation.curve({variable: grid}).values * np.sign(transform.slope)
        for word, sign in ("highest", 1), ("lowest", -1):
            turn = grid[np.nan_to_num(sign * heights, nan=-np.inf).argmax()]
            if all(e.is_clear for e in explanation.effects(variable, [turn, grid[0], grid[-1]])):
                place = names.value(variable, step.rounded(turn))
                yield f" The link is curved, with the {word} {names.outcome} at about {place}."
                return
        yield " The link is not a straight line, so other steps differ."

    def _splits(self, variable: Variable, partners: list[Variable]) -> Iterator[str]:
        names = self._names
        partner = next((each for each in partners if not names.is_private(each)), None)
        if partner:
            yield f" That is {self._at_each_value(variable, partner)}."
            partners = [other for other in partners if other != partner]
        if partners:
            yield f" The model lets it differ with {listing(map(names.of, partners), 3)}."

    def _at_each_value(self, variable: Variable, partner: Variable) -> str:
        names, values = self._names, split_values(self._explanation, partner)
        clauses: list[str] = []
        for value in values:
            (effect,) = self._explanation.effects(variable, where=(partner, value))
            size = self._measured(effect)
            figure = "unknown" if math.isnan(size.estimate) else size.text(size.estimate)
            which = "it" if clauses else names.of(partner)
            clauses.append(f"{figure} where {which} is {names.value(partner, value)}")
        if len(values) < (levels := len(self._explanation.values(partner))):
            return f"{listing(clauses)} (the commonest {len(values)} of {levels:,})"
        return listing(clauses)


def _untold_levels(middling: int, rare: int) -> Iterator[str]:
    clauses = []
    if middling:
        verb = "lies" if middling == 1 else "lie"
        clauses.append(f"{count(middling, 'other')} {verb} between those two")
    if rare:
        clauses.append(f"{count(rare, 'rare level')} {'is' if rare == 1 else 'are'} left out")
    if clauses:
        yield f" {', and '.join(clauses)}."

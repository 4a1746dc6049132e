"""What a model says, as sentences in the reader's units. They claim association, never cause."""

import math
from collections.abc import Iterator

import numpy as np

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.design.coding import Coding
from regreport.formula.expression import Expression
from regreport.formula.parsing import Term
from regreport.report.document import Block, Bullets, Paragraph, Span, Text
from regreport.report.labels import Labels
from regreport.result.predictor import Predictor
from regreport.scoring.fit import Fit
from regreport.scoring.method import Method
from regreport.wording import count, digits_for, listing, number

_MOST_LEVELS = 6
_MOST_SENTENCES = 14
_ASSOCIATION = (
    "Each statement compares rows that are alike in the model's other predictors. These are "
    "associations: they do not show that one thing causes another."
)


def effects(fit: Fit, design: Design, method: Method, labels: Labels) -> list[Block]:
    sentences, coded = _Sentences(fit, design, labels), fit.coded
    sets = (" and ".join(labels.of(f.plain) for f in term) for term in coded.candidate.absorbed)
    found: list[Text] = [f"Each {name} has a level of its own." for name in sets]
    clusters = design.options.clusters or (method.clusters or ())[:1]
    for term in coded.terms:
        if (
            len(term) == 1
            and term[0].plain.label in clusters
            and design.summary.factors[term[0]].levels
        ):
            # One cluster is one observation of its own level, so that has no sound interval.
            found.append(f"Each {labels.of(term[0].plain)} has a level of its own.")
        elif term in coded.lone_terms and len(term) == 1:
            found += sentences.of_term(term)
    found += map(
        sentences.of_linked,
        _linked_terms([t for t in coded.terms if t not in coded.lone_terms or len(t) > 1]),
    )
    if len(found) > _MOST_SENTENCES:
        rest = len(found) - _MOST_SENTENCES + 1
        found[-rest:] = [f"The coefficients hold {count(rest, 'more effect')}."]
    return [Paragraph(_ASSOCIATION, is_quiet=True), Bullets(found)] if found else []


def _linked_terms(terms: list[Term]) -> list[list[Term]]:
    """Terms, grouped wherever they share an input."""
    groups: list[list[Term]] = []
    for term in terms:
        linked = [group for group in groups if set(_inputs(group)) & set(_inputs([term]))]
        groups = [group for group in groups if group not in linked]
        groups.append([*(member for group in linked for member in group), term])
    return groups


def _inputs(terms: list[Term]) -> list[str]:
    return list(dict.fromkeys(name for term in terms for factor in term for name in factor.columns))


class _Sentences:
    def __init__(self, fit: Fit, design: Design, labels: Labels) -> None:
        self.fit, self.summary, self.labels = fit, design.summary, labels
        self.predictor, transform = Predictor.of(fit, design), fit.coded.transform
        self.in_base_units = transform.is_log or (
            transform.curve == "linear" and fit.coded.converted
        )

    def of_linked(self, terms: list[Term]) -> Text:
        names = [self.labels.of(Expression.of_column(name)) for name in _inputs(terms)]
        if len(names) == 1:
            return f"The link with {names[0]} is not a straight line, so no one number sums it up."
        return (
            f"The links with {listing(names)} depend on one another, "
            "so no one number sums up any of them."
        )

    def of_term(self, term: Term) -> Iterator[Text]:
        columns = self.fit.coded.terms[term]
        coding = next(
            subterm.codings[0] for own, subterm in self.fit.coded.coded_terms if own == term
        )
        if coding.factor in self.labels.identifiers.factors:
            name = self.labels.of(coding.factor.plain)
            yield f"The levels of {name} are withheld, because it looks like an identifier."
        elif coding.places and coding.contrast is None:
            name = self.labels.of(coding.factor.plain)
            yield f"Each of the {len(coding.places):,} values of {name} has a level of its own."
        elif coding.places:
            yield from self._of_category(coding, columns)
        elif len(columns) == 1:
            yield self._of_number(term[0], columns[0])
        else:
            yield self.of_linked([term])

    def _of_number(self, factor: Expression, column: int) -> Text:
        if factor.curve and factor.curve.kind == "log":
            base = Expression.of_column(factor.columns[0])
            subject, step = f"10% more {self.labels.of(base)}", factor.curve.slope * math.log(1.1)
        else:
            factor = factor.plain
            step = self._step(column)
            if factor.is_column and {"date", "duration"} & self.summary.kinds[factor.columns[0]]:
                amount = count(int(step := max(step, 1)), "day")
            else:
                amount = self.labels.amount(f"{step:,g}" if step < 1 else f"{step:,.0f}", factor)
            subject = f"An increase of {amount} in {self.labels.of(factor)}"
        return self._sentence(subject, *self._changes([column], np.array([[step]]))[0])

    def _step(self, column: int) -> float:
        """1, unless the column's values make that absurdly small or large."""
        reduced = self.fit.solution.reduced
        spread, mean = reduced.norms[column] / math.sqrt(reduced.weight), reduced.shift[column]
        is_yes_or_no = math.isclose(spread**2, mean * (1 - mean), rel_tol=1e-9)
        if is_yes_or_no or not spread or 0.25 <= spread < 100:
            return 1
        return float(10 ** math.floor(math.log10(spread)))

    def _of_category(self, coding: Coding, columns: list[int]) -> Iterator[Text]:
        factor, contrast = coding.factor, np.asarray(coding.contrast)
        levels = [self.labels.of_level(level) for level in coding.places or ()]
        reference = int(contrast.any(axis=0).argmin())  # the level with no column, else the first
        others = [at for at in range(len(levels)) if at != reference]
        changes = self._changes(columns, (contrast[:, others] - contrast[:, [reference]]).T)
        name, told = self.labels.of(factor.plain), list(zip(others, changes, strict=True))
        if len(told) > _MOST_LEVELS:
            yield f"Of the {len(levels):,} levels of {name}, these differ most."
            told = sorted(told, key=lambda pair: -np.nan_to_num(abs(pair[1][0])))[:3]
        for at, change in told:
            yield self._sentence(
                f"For {name}, {levels[at]} rather than {levels[reference]}", *change
            )

    def _changes(self, columns: list[int], steps: Array) -> list[list[float]]:
        """For each step in those columns: the change in the outcome, and its interval."""
        coded = self.fit.coded
        rows = np.zeros((len(steps), len(coded.columns)))
        rows[:, np.isin(coded.columns, columns)] = steps
        changes = self.predictor.changes(rows)
        return changes.times(
            1 / coded.transform.slope if self.in_base_units else 1
        ).with_intervals()

    def _sentence(self, subject: str, change: float, low: float, high: float) -> Text:
        transform, labels = self.fit.coded.transform, self.labels
        if math.isnan(change):
            return f"{subject} cannot be told apart from the other predictors."
        outcome = transform.base if self.in_base_units else transform.response
        digits = digits_for(change, high - change)

        def amount(value: float) -> str:
            if transform.is_log:
                return f"{number(100 * math.expm1(min(value, 700)), digits)}%"
            return labels.amount(number(value, digits), outcome)

        interval = (
            "no interval" if math.isnan(low) else f"95% interval {amount(low)} to {amount(high)}"
        )
        size = amount(change).replace("−", "", 1) if change < 0 else amount(change)
        finding = f"{labels.of(outcome)} that is {size} {'higher' if change > 0 else 'lower'}"
        if low <= 0 <= high:
            finding = f"no clear difference in {labels.of(outcome)}"
        return Span(f"{subject} goes with {finding}. "), Span(interval, "aside")

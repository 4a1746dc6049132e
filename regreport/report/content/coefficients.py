"""Coefficients side by side."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby

from regreport.design.coding import Subterm
from regreport.formula.expression import Expression
from regreport.formula.parsing import Term, term_label
from regreport.report.document import Block, Cell, Fold, Folds, Row, Table, Text, as_code
from regreport.report.effect_size import no_interval
from regreport.report.labels import Labels
from regreport.scoring.fit import Fit
from regreport.wording import UNDEFINED, count, digits_for, number, quoted

_SIDE_BY_SIDE = 4
_LONG_RUN = 8
_SHOWN_OF_RUN = 3
_MOST_ROWS = 40  # for each model
_MOST_FOLDED_ROWS = 300


def coefficients(shown: Sequence[Fit], labels: Labels) -> list[Block]:
    """The leaders' table. The rows folded out of it, and the other models, come beneath."""
    if not (shown := [fit for fit in shown if fit.coded.names]):  # fixed effects alone have none
        return []
    leaders, *more = _tables(shown[:_SIDE_BY_SIDE], labels)
    for start in range(_SIDE_BY_SIDE, len(shown), _SIDE_BY_SIDE):
        fits = shown[start : start + _SIDE_BY_SIDE]
        title = f"Coefficients of {quoted(fit.name for fit in fits)}"
        more.append(_tables(fits, labels)[0]._replace(title=title, note=""))
    folds = [Fold(table.title, [table]) for table in more]
    return [leaders, Folds("More coefficients", folds)] if folds else [leaders]


def owners_of(fits: Sequence[Fit], first: Sequence[Term]) -> dict[str, tuple[Term, Subterm, int]]:
    """Each coefficient's term, subterm and place in it. The terms in `first` lead the order."""
    owners: dict[str, tuple[Term, Subterm, int]] = {}
    for fit in fits:
        for term, subterm in fit.coded.coded_terms:
            for at, name in enumerate(subterm.names):
                owners.setdefault(name, (term, subterm, at))
    terms = dict.fromkeys([*first, *(term for term, _, _ in owners.values())])
    order = {term: place for place, term in enumerate(terms)}
    return dict(sorted(owners.items(), key=lambda item: order[item[1][0]]))


def outcome_rows(fits: Sequence[Fit], name: Callable[[Expression], Text]) -> list[Row]:
    """A row of the outcomes, if they differ."""
    if len({fit.coded.transform for fit in fits}) == 1:
        return []
    return [Row([Cell("Outcome"), *(Cell(name(fit.coded.candidate.response)) for fit in fits)])]


def _tables(fits: Sequence[Fit], labels: Labels) -> list[Table]:
    """The table, and one of any rows that were folded out of it."""
    owners = owners_of(fits, first=[()])
    columns = [_Column(fit) for fit in fits]

    def line(name: str) -> Row:
        _, subterm, at = owners[name]
        heading = labels.of_coefficient(subterm, at) if labels else as_code(name)
        return Row([Cell(heading), *(column.cell(name) for column in columns)])

    def outcome(response: Expression) -> Text:
        return labels.of(response, with_units=True) if labels else as_code(response.label)

    def tally(heading: str, names: list[str]) -> Row:
        return Row([Cell(heading), *(column.tally(names) for column in columns)], "folded")

    rows = outcome_rows(fits, outcome)
    folded: list[str] = []
    cut: list[str] = []
    for term, group in groupby(owners, key=lambda name: owners[name][0]):
        run, term_name = list(group), labels.in_messages.get(term_label(term), term_label(term))
        if withheld := [name for name in run if name in labels.identifiers.stand_ins]:
            rows.append(tally(f"{term_name}: an identifier's levels are withheld", withheld))
            run = [name for name in run if name not in labels.identifiers.stand_ins]
        if not any(column.has_room_for(run) for column in columns):
            cut += run
            continue
        shown = _SHOWN_OF_RUN if len(run) > _LONG_RUN else len(run)
        rows += map(line, run[:shown])
        if rest := run[shown:]:
            rows.append(tally(f"… and {len(rest):,} more for {term_name}", rest))
            folded += rest
    if cut:
        rows.append(tally(f"… and {count(len(cut), 'more coefficient')}", cut))
    folded = cut + folded

    headers = ["Term", *(fit.name for fit in fits)]
    note = (
        "Each estimate is shown with its 95% interval. A blank means that the model lacks the term."
    )
    if len({fit.coded.transform for fit in fits}) == 1:
        note = f"Outcome: {labels.of(fits[0].coded.candidate.response, with_units=True)}. {note}"
    tables = [Table("Coefficients", headers, rows, note=note)]
    if folded:
        beyond = len(folded) - _MOST_FOLDED_ROWS
        note = f"The last {beyond:,} are in the JSON result only." if beyond > 0 else ""
        rows = [line(name) for name in folded[:_MOST_FOLDED_ROWS]]
        tables.append(Table(count(len(folded), "more coefficient"), headers, rows, note=note))
    return tables


class _Column:
    def __init__(self, fit: Fit) -> None:
        self._figures = dict(zip(fit.coded.names, fit.coefficients.with_intervals(), strict=True))
        self._inference, self._shown = fit.inference, 0

    def has_room_for(self, names: list[str]) -> bool:
        return self._shown < _MOST_ROWS and any(name in self._figures for name in names)

    def cell(self, name: str) -> Cell:
        if name not in self._figures:
            return Cell("")
        self._shown += 1
        estimate, low, high = self._figures[name]
        if math.isnan(estimate):
            return Cell(UNDEFINED, detail="repeats other terms")
        digits = digits_for(estimate, high - estimate)
        if math.isnan(low):
            return Cell(number(estimate, digits), estimate, no_interval(self._inference))
        interval = f"{number(low, digits)} to {number(high, digits)}"
        return Cell(number(estimate, digits), estimate, interval, (low, high))

    def tally(self, names: list[str]) -> Cell:
        present = sum(name in self._figures for name in names)
        return Cell(f"{present:,} more" if present else "")

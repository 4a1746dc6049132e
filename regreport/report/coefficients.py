"""Coefficients side by side."""

import math
from collections.abc import Sequence
from itertools import groupby

from regreport.design.coding import Subterm
from regreport.formula.parsing import Term, term_label
from regreport.report.grid import Cell, Grid, Row
from regreport.report.labels import Labels
from regreport.scoring.fit import Fit
from regreport.wording import UNDEFINED, count, digits_for, number

SIDE_BY_SIDE = 4
_LONG_RUN = 8
_SHOWN_OF_RUN = 3
_MOST_ROWS = 40  # for each model
_MOST_FOLDED_ROWS = 300


def coefficients(fits: Sequence[Fit], labels: Labels) -> tuple[Grid, Grid | None]:
    """The table, and one of the rows that were folded out of it."""
    owners: dict[str, tuple[Term, Subterm, int]] = {}
    for fit in fits:
        for term, subterm in fit.coded.coded_terms:
            for at, name in enumerate(subterm.names):
                owners.setdefault(name, (term, subterm, at))
    places = {(): 0} | {term: 0 for term, _, _ in owners.values()}
    order = {term: place for place, term in enumerate(places)}
    names = sorted(owners, key=lambda name: order[owners[name][0]])
    columns = [_Column(fit) for fit in fits]

    def line(name: str) -> Row:
        _, subterm, at = owners[name]
        heading = (
            Cell(reader_name(subterm, at, labels)) if labels.names else Cell(name, is_code=True)
        )
        return Row([heading, *(column.cell(name) for column in columns)])

    def summary(label: str, names: list[str]) -> Row:
        return Row([Cell(label), *(column.tally(names) for column in columns)], "folded")

    rows: list[Row] = []
    folded: list[str] = []
    cut: list[str] = []
    for term, group in groupby(names, key=lambda name: owners[name][0]):
        run = list(group)
        if not any(column.has_room_for(run) for column in columns):
            cut += run
            continue
        shown = _SHOWN_OF_RUN if len(run) > _LONG_RUN else len(run)
        rows += map(line, run[:shown])
        if rest := run[shown:]:
            rows.append(summary(f"… and {len(rest):,} more for {term_label(term)}", rest))
            folded += rest
    if cut:
        rows.append(summary(f"… and {count(len(cut), 'more coefficient')}", cut))
    folded = cut + folded

    headers = ["Term", *(fit.name for fit in fits)]
    note = (
        "Each estimate is shown with its 95% interval. A blank means that the model lacks the term."
    )
    if len({fit.coded.transform for fit in fits}) > 1:
        rows.insert(
            0,
            Row(
                [
                    Cell("Outcome"),
                    *(Cell(f.coded.candidate.response.label, is_code=True) for f in fits),
                ]
            ),
        )
    if not folded:
        return Grid("Coefficients", headers, rows, note=note), None
    beyond = len(folded) - _MOST_FOLDED_ROWS
    more = Grid(
        count(len(folded), "more coefficient"),
        headers,
        [line(name) for name in folded[:_MOST_FOLDED_ROWS]],
        note=f"The last {beyond:,} are in the JSON result only." if beyond > 0 else "",
    )
    return Grid("Coefficients", headers, rows, note=note), more


class _Column:
    def __init__(self, fit: Fit) -> None:
        inference = fit.inference
        margins = inference.std_errors * inference.critical_value()
        figures = zip(inference.estimates.tolist(), margins.tolist(), strict=True)
        self._figures = dict(zip(fit.coded.names, figures, strict=True))
        self._shown = 0

    def has_room_for(self, names: list[str]) -> bool:
        return self._shown < _MOST_ROWS and any(name in self._figures for name in names)

    def cell(self, name: str) -> Cell:
        if name not in self._figures:
            return Cell("")
        self._shown += 1
        estimate, margin = self._figures[name]
        if math.isnan(estimate):
            return Cell(UNDEFINED, "repeats other terms")
        digits = digits_for(estimate, margin)
        interval = f"{number(estimate - margin, digits)} to {number(estimate + margin, digits)}"
        return Cell(number(estimate, digits), "no interval" if math.isnan(margin) else interval)

    def tally(self, names: list[str]) -> Cell:
        present = sum(name in self._figures for name in names)
        return Cell(f"{present:,} more" if present else "")


def reader_name(subterm: Subterm, at: int, labels: Labels) -> str:
    """Such as 'species: Gentoo × age', where statsmodels has `species[T.Gentoo]:age`."""
    parts = (
        ": ".join([labels.name(factor.plain), *[labels.level(_level(suffix))] * bool(suffix)])
        for factor, suffix in subterm.parts[at]
    )
    return " × ".join(parts) or subterm.names[at]


def _level(suffix: str) -> str:
    return suffix[1:-1].removeprefix("T.") if suffix.startswith("[") else suffix.lstrip(".")

"""The design: every candidate's place in the shared matrices, and the way over their rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from typing import TypeVar

from regreport.design.blocks import Block, Cutter, Together
from regreport.design.census import Census, take_census
from regreport.design.coding import CodedTerm, Coder, Coding, Piece
from regreport.design.folds import plan_folds
from regreport.design.formula import Candidate, Term
from regreport.design.panel import Panel, share_panels
from regreport.design.sample import Recipe
from regreport.design.scales import Scale, find_scales
from regreport.design.source import Rows, Source
from regreport.design.vetting import vet
from regreport.errors import FormulaError, RegreportError, RejectedError
from regreport.options import Options

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Spec:
    """A candidate, coded."""

    number: int  # its place in the order given
    candidate: Candidate
    coded: list[CodedTerm]
    panel: Panel
    response: int  # its column in the panel
    scale: Scale
    comparable: bool
    restored: bool  # whether its errors are converted to the units of the scale's base

    @cached_property
    def columns(self) -> list[int]:
        """Its columns in the panel, one for each coefficient."""
        return [column for _, piece in self.coded for column in self.panel.places[piece]]

    @cached_property
    def names(self) -> list[str]:
        return [name for _, piece in self.coded for name in piece.names]

    @cached_property
    def terms(self) -> dict[Term, list[int]]:
        """The panel columns of each term but the intercept."""
        terms: dict[Term, list[int]] = {}
        for term, piece in self.coded:
            if term:
                terms.setdefault(term, []).extend(self.panel.places[piece])
        return terms

    @cached_property
    def lone_terms(self) -> set[Term]:
        """Terms that share no input with another, so that their coefficients read by themselves."""
        inputs = {term: {name for f in term for name in f.columns} for term in self.terms}
        uses = Counter(name for names in inputs.values() for name in names)
        return {term for term, names in inputs.items() if all(uses[name] == 1 for name in names)}


@dataclass(frozen=True)
class Design:
    specs: list[Spec]
    means: dict[Scale, Spec]  # guessing the average, on each scale
    unit: Scale  # the scale on which errors are compared
    census: Census
    options: Options
    rows: Rows
    cutter: Cutter

    def sweep(self, task: Callable[[Block], T], size: int, together: Together) -> T:
        return self.rows.sweep(task, self.cutter, size, together)


def build_design(source: Source, candidates: Sequence[Candidate], options: Options) -> Design:
    expressions = dict.fromkeys(factor for c in candidates for factor in c.factors)
    responses = dict.fromkeys(candidate.response for candidate in candidates)
    groupings = dict.fromkeys(filter(None, [options.held_out_together, options.cluster]))
    rows = source.load(Recipe(tuple(expressions), options.weights, tuple(groupings)))
    census = rows.total(partial(take_census, responses))
    if not census.rows:
        raise RegreportError("The data has no rows. Check the filter or the file that made it.")
    vet(candidates, census)

    scales = find_scales(responses, census)
    unit = _unit(list(scales.values()), options)
    scales.setdefault(unit.response, unit)
    distinct = list(dict.fromkeys(scales.values()))
    everyone = [*candidates, *(Candidate("", "", s.response, (), True) for s in distinct)]
    coded = _code(everyone, Coder(census.profiles))
    outcomes = {response: Piece((Coding(response),)) for response in scales}
    needs = [
        [*(piece for _, piece in terms), outcomes[candidate.response]]
        for candidate, terms in zip(everyone, coded, strict=True)
    ]
    specs: list[Spec] = []
    panels = share_panels(needs, census.n)
    for candidate, terms, panel in zip(everyone, coded, panels, strict=True):
        scale, column = scales[candidate.response], panel.places[outcomes[candidate.response]][0]
        comparable = scale.base == unit.base
        restored = comparable and scale != unit
        specs.append(Spec(len(specs), candidate, terms, panel, column, scale, comparable, restored))

    folds = plan_folds(options, census, candidates[0].response, rows.sample)
    offsets = tuple(accumulate(census.kept_by_part, initial=0))
    cutter = Cutter(offsets, census.groupings, options.held_out_together, folds)
    means = dict(zip(distinct, specs[len(candidates) :], strict=True))
    return Design(specs[: len(candidates)], means, unit, census, options, rows, cutter)


def _unit(scales: list[Scale], options: Options) -> Scale:
    """The first candidate's scale, or its column's own if related candidates differ."""
    related = list(dict.fromkeys(scale for scale in scales if scale.base == scales[0].base))
    if len(related) == 1:
        return related[0]
    if options.select == "adj_r2":
        raise RegreportError(
            f'`select="adj_r2"` cannot compare `{related[0].response.label}` with '
            f"`{related[1].response.label}`: R² on one scale says nothing about the other. "
            'Use `select="cv"`, which compares errors in the original units.'
        )
    plain = Scale(related[0].base, related[0].base)
    return next((scale for scale in related if scale.matches(plain)), plain)


def _code(candidates: Sequence[Candidate], coder: Coder) -> list[list[CodedTerm]]:
    coded, faults = [], {}
    for candidate in candidates:
        try:
            coded.append(coder.code(candidate))
        except FormulaError as fault:
            faults[candidate.name] = str(fault)
    if faults:
        raise RejectedError(faults)
    return coded

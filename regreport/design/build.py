"""The design: every candidate's place in the shared matrices, and the way over their rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from typing import TypeVar

from regreport.design.coding import CodedTerm, Coder, Coding, Subterm
from regreport.design.responses import ResponseTransform, find_transforms
from regreport.design.shared_matrix import SharedMatrix, share_matrices
from regreport.design.vetting import vet
from regreport.errors import FormulaError, RegreportError, RejectedError
from regreport.execution.blocks import Block, BlockPlan, Together
from regreport.execution.source import Rows, Source
from regreport.formula.parsing import Candidate, Term
from regreport.frame.model_frame import Recipe
from regreport.frame.summary import DataSummary, summarise
from regreport.options import Options
from regreport.validation.folds import plan_folds

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class CodedCandidate:
    """A candidate, coded."""

    number: int  # its place in the order given
    candidate: Candidate
    coded_terms: list[CodedTerm]
    shared: SharedMatrix
    response: int  # its column in the matrix
    transform: ResponseTransform
    comparable: bool
    converted: bool  # whether its errors are converted to the units of the scale's base

    @cached_property
    def columns(self) -> list[int]:
        """Its columns in the matrix, one for each coefficient."""
        return [column for _, subterm in self.coded_terms for column in self.shared.places[subterm]]

    @cached_property
    def names(self) -> list[str]:
        return [name for _, subterm in self.coded_terms for name in subterm.names]

    @cached_property
    def terms(self) -> dict[Term, list[int]]:
        """The shared matrix columns of each term but the intercept."""
        terms: dict[Term, list[int]] = {}
        for term, subterm in self.coded_terms:
            if term:
                terms.setdefault(term, []).extend(self.shared.places[subterm])
        return terms

    @cached_property
    def lone_terms(self) -> set[Term]:
        """Terms that share no input with another, so that their coefficients read by themselves."""
        inputs = {term: {name for f in term for name in f.columns} for term in self.terms}
        uses = Counter(name for names in inputs.values() for name in names)
        return {term for term, names in inputs.items() if all(uses[name] == 1 for name in names)}


@dataclass(frozen=True)
class Design:
    candidates: list[CodedCandidate]
    means: dict[ResponseTransform, CodedCandidate]  # guessing the average, on each scale
    outcome: ResponseTransform  # the scale on which errors are compared
    summary: DataSummary
    options: Options
    rows: Rows
    plan: BlockPlan

    def sweep(self, task: Callable[[Block], T], size: int, together: Together) -> T:
        return self.rows.sweep(task, self.plan, size, together)


def build_design(source: Source, candidates: Sequence[Candidate], options: Options) -> Design:
    expressions = dict.fromkeys(factor for c in candidates for factor in c.factors)
    responses = dict.fromkeys(candidate.response for candidate in candidates)
    groupings = dict.fromkeys(filter(None, [options.held_out_together, options.cluster]))
    rows = source.load(Recipe(tuple(expressions), options.weights, tuple(groupings)))
    summary = rows.total(partial(summarise, responses))
    if not summary.rows:
        raise RegreportError("The data has no rows. Check the filter or the file that made it.")
    vet(candidates, summary)

    scales = find_transforms(responses, summary)
    unit = _unit(list(scales.values()), options)
    scales.setdefault(unit.response, unit)
    distinct = list(dict.fromkeys(scales.values()))
    everyone = [*candidates, *(Candidate("", "", s.response, (), True) for s in distinct)]
    coded_terms = _code(everyone, Coder(summary.factors))
    outcomes = {response: Subterm((Coding(response),)) for response in scales}
    needs = [
        [*(subterm for _, subterm in terms), outcomes[candidate.response]]
        for candidate, terms in zip(everyone, coded_terms, strict=True)
    ]
    built: list[CodedCandidate] = []
    matrices = share_matrices(needs, summary.n)
    for candidate, terms, shared in zip(everyone, coded_terms, matrices, strict=True):
        scale, column = scales[candidate.response], shared.places[outcomes[candidate.response]][0]
        comparable = scale.base == unit.base
        converted = comparable and scale != unit
        built.append(
            CodedCandidate(
                len(built), candidate, terms, shared, column, scale, comparable, converted
            )
        )

    folds = plan_folds(options, summary, candidates[0].response, rows.model_frame)
    offsets = tuple(accumulate(summary.kept_by_part, initial=0))
    plan = BlockPlan(
        tuple(accumulate(summary.rows_by_part, initial=0)),
        offsets,
        summary.groupings,
        options.held_out_together,
        folds,
    )
    means = dict(zip(distinct, built[len(candidates) :], strict=True))
    return Design(built[: len(candidates)], means, unit, summary, options, rows, plan)


def _unit(scales: list[ResponseTransform], options: Options) -> ResponseTransform:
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
    plain = ResponseTransform(related[0].base, related[0].base)
    return next((scale for scale in related if scale.matches(plain)), plain)


def _code(candidates: Sequence[Candidate], coder: Coder) -> list[list[CodedTerm]]:
    coded_terms, faults = [], {}
    for candidate in candidates:
        try:
            coded_terms.append(coder.code(candidate))
        except FormulaError as fault:
            faults[candidate.name] = str(fault)
    if faults:
        raise RejectedError(faults)
    return coded_terms

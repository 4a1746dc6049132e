"""The design: every candidate's place in the shared matrices."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from regreport.design.absorbing import matrices_of
from regreport.design.coded import CodedCandidate
from regreport.design.coding import CodedTerm, Coder, Coding, Subterm
from regreport.design.large_categories import large_categories
from regreport.design.responses import ResponseTransform, find_transforms
from regreport.design.vetting import vet
from regreport.errors import FormulaError, RegreportError, RejectedError
from regreport.formula.parsing import Candidate
from regreport.frame.model_frame import ModelFrame
from regreport.frame.structure import Structure
from regreport.frame.summary import DataSummary
from regreport.options import Options


@dataclass(frozen=True)
class Design:
    candidates: list[CodedCandidate]
    means: dict[ResponseTransform, CodedCandidate]  # guessing the average, on each scale
    effects_alone: dict[Candidate, CodedCandidate]  # by `without_terms` of a candidate with a bar
    outcome: ResponseTransform  # the scale on which errors are compared
    summary: DataSummary
    options: Options
    structure: Structure  # that the rows were evaluated with

    @property
    def everyone(self) -> list[CodedCandidate]:
        """All that is fitted, in the order of their numbers."""
        return [*self.candidates, *self.means.values(), *self.effects_alone.values()]


def build_design(
    candidates: Sequence[Candidate],
    summary: DataSummary,
    options: Options,
    structure: Structure,
    model_frame: ModelFrame | None,
) -> Design:
    """`model_frame` has all rows, if they are in memory."""
    if not summary.rows:
        raise RegreportError("The data has no rows. Check the filter or the file that made it.")
    large = large_categories(candidates, summary) if model_frame else {}
    vet(candidates, summary, options, large)

    responses = dict.fromkeys(candidate.response for candidate in candidates)
    transforms = find_transforms(responses, summary)
    outcome = _outcome(list(transforms.values()), options)
    transforms.setdefault(outcome.response, outcome)
    scales = list(dict.fromkeys(transforms.values()))
    means = [Candidate("", "", scale.response, (), True) for scale in scales]
    effects = dict.fromkeys(c.without_terms() for c in candidates if c.absorbed and c.terms)
    everyone = [*candidates, *means, *effects]

    coded_terms = _code(everyone, Coder(summary.factors))
    left_sides = {response: Subterm((Coding(response),)) for response in transforms}
    absorbed = [(large[c.name],) if c.terms and c.name in large else c.absorbed for c in everyone]
    needs = [
        [*(subterm for term, subterm in terms if term not in own), left_sides[candidate.response]]
        for candidate, terms, own in zip(everyone, coded_terms, absorbed, strict=True)
    ]
    matrices = matrices_of(candidates, absorbed, needs, summary, model_frame)

    def placed(number: int) -> CodedCandidate:
        candidate, shared = everyone[number], matrices[number]
        transform = transforms[candidate.response]
        comparable = transform.base == outcome.base
        return CodedCandidate(
            number=number,
            candidate=candidate,
            coded_terms=coded_terms[number],
            absorbed=absorbed[number],
            shared=shared,
            response=shared.places[left_sides[candidate.response]][0],
            transform=transform,
            comparable=comparable,
            converted=comparable and transform != outcome,
        )

    numbers = count()
    return Design(
        candidates=[placed(next(numbers)) for _ in candidates],
        means={scale: placed(next(numbers)) for scale in scales},
        effects_alone={candidate: placed(next(numbers)) for candidate in effects},
        outcome=outcome,
        summary=summary,
        options=options,
        structure=structure,
    )


def _outcome(transforms: list[ResponseTransform], options: Options) -> ResponseTransform:
    """The first candidate's scale, or its column's own if related candidates differ."""
    related = list(dict.fromkeys(each for each in transforms if each.base == transforms[0].base))
    if len(related) == 1:
        return related[0]
    if options.select == "adj_r2":
        raise RegreportError(
            f'`select="adj_r2"` cannot compare `{related[0].response.label}` with '
            f"`{related[1].response.label}`: R² on one scale says nothing about the other. "
            'Use `select="cv"`, which compares errors in the original units.'
        )
    plain = ResponseTransform(related[0].base, related[0].base)
    return next((each for each in related if each.matches(plain)), plain)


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

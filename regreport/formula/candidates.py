"""The list of candidates: their names, and their twins without an intercept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from regreport.errors import FormulaError, RegreportError
from regreport.formula.generators import Generated
from regreport.formula.parsing import Candidate, Parser
from regreport.formula.syntax import without_intercept_terms
from regreport.limits import MAX_CANDIDATES
from regreport.options import Intercept
from regreport.progress import tracked
from regreport.wording import quoted

Formulas = str | Iterable[str] | Mapping[str, str]
_MOST_FAULTS = 20  # that one error tells


@dataclass
class CandidateSet:
    formulas: dict[str, str] = field(default_factory=dict)  # of every entry, in the order given
    candidates: dict[str, Candidate] = field(default_factory=dict)  # those still standing
    faults: dict[str, str] = field(default_factory=dict)
    twin_of: dict[str, str] = field(default_factory=dict)
    twinless: dict[str, str] = field(default_factory=dict)  # with the reason

    def enter(self, candidate: Candidate) -> None:
        self.formulas[candidate.name] = candidate.formula
        self.candidates[candidate.name] = candidate

    def reject(self, faults: Mapping[str, str]) -> None:
        for name, fault in faults.items():
            if name in self.twin_of:
                self.drop_twin(name, "no model would be left")
            else:
                self.candidates.pop(name, None)
                self.faults[name] = _subject(name) + fault

    def drop_twin(self, name: str, reason: str) -> None:
        del self.formulas[name], self.candidates[name]
        self.twinless[self.twin_of.pop(name)] = reason

    def error(self) -> RegreportError:
        """Each fault is told once, however many candidates share it."""
        sharing: dict[str, list[str]] = {}
        for name in filter(self.faults.__contains__, self.formulas):
            sharing.setdefault(self.faults[name].removeprefix(_subject(name)), []).append(name)
        lines = []
        for first, *others in sharing.values():
            also = f" The same goes for {quoted(others)}." if others else ""
            lines.append(self.faults[first] + also)
        if len(lines) > _MOST_FAULTS:
            lines[_MOST_FAULTS:] = [f"And {len(lines) - _MOST_FAULTS:,} more."]
        return RegreportError("\n".join(lines))


def _subject(name: str) -> str:
    return f'Model "{name}" '


def read_candidates(formulas: Formulas, parser: Parser, intercept: Intercept) -> CandidateSet:
    entries = CandidateSet()
    named = _named(formulas)
    for name, formula in tracked(named.items(), "Reading formulas", len(named)):
        if isinstance(formula, Generated):
            formula = str(Generated.of(formula.parts, parser.scope))
        try:
            candidate = parser.parse(name, formula)
        except FormulaError as fault:
            entries.formulas[name] = formula
            entries.reject({name: str(fault)})
            continue
        if intercept is not None:
            candidate = _with_intercept(candidate, bool(intercept), parser)
        entries.enter(candidate)
        if intercept == "both":
            twin = replace(_with_intercept(candidate, False, parser), name=f"{name} (no intercept)")
            if twin.name in named:
                raise duplicate_name(twin.name)
            entries.enter(twin)
            entries.twin_of[twin.name] = name
    empty = [c.name for c in entries.candidates.values() if not (c.terms or c.intercept)]
    entries.reject(dict.fromkeys(empty, "has neither predictors nor an intercept. Add one."))
    return entries


def _named(formulas: Formulas) -> dict[str, str]:
    if isinstance(formulas, str):
        formulas = [formulas]
    if not isinstance(formulas, Iterable):
        raise RegreportError(
            "`formulas` must be a formula, a list of them or a dict of named ones."
        )
    pairs = (
        formulas.items()
        if isinstance(formulas, Mapping)
        else ((f"M{number}", formula) for number, formula in enumerate(formulas, 1))
    )
    named: dict[str, str] = {}
    for name, formula in islice(pairs, MAX_CANDIDATES + 1):
        if not isinstance(formula, str):
            raise RegreportError(
                f'Model "{name}" is a {type(formula).__name__}. Write a formula as text: "y ~ x".'
            )
        if str(name) in named:
            raise duplicate_name(str(name))
        named[str(name)] = formula
    if not named:
        raise RegreportError('There are no formulas to compare. Give at least one: "y ~ x".')
    if len(named) > MAX_CANDIDATES:
        raise RegreportError(
            f"There are more formulas than the limit of {MAX_CANDIDATES:,}. Compare fewer at once."
        )
    return named


def duplicate_name(name: str) -> RegreportError:
    return RegreportError(f'Two models are named "{name}". Give each its own name.')


def _with_intercept(candidate: Candidate, intercept: bool, parser: Parser) -> Candidate:
    """With its formula rewritten, so that the formula shown is the one fitted."""
    if candidate.intercept == intercept or candidate.absorbed:
        return candidate
    if not intercept:
        return replace(candidate, formula=f"{candidate.formula} - 1", intercept=False)
    plain = without_intercept_terms(candidate.formula)
    if candidate.terms and (tidied := parser.parse(candidate.name, plain)).intercept:
        return tidied
    return replace(candidate, formula=f"{candidate.formula} + 1", intercept=True)

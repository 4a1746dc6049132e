"""All that was found and decided in a comparison."""

from dataclasses import dataclass
from functools import cached_property

from regreport.design.build import Design
from regreport.errors import RegreportError, suggestion
from regreport.formula.candidates import CandidateSet
from regreport.frame.model_frame import ModelFrame
from regreport.judging.flags import Flag
from regreport.judging.focus import Focus
from regreport.judging.outlook import Outlook
from regreport.judging.ranking import Ranking
from regreport.judging.thresholds import Thresholds
from regreport.scoring.fit import Baseline, Fit
from regreport.scoring.method import Method
from regreport.scoring.nested import Nested


class UnknownModelError(RegreportError, KeyError):
    __str__ = RegreportError.__str__  # KeyError would put the message in quotes


@dataclass(frozen=True)
class Result:
    entries: CandidateSet
    design: Design
    method: Method
    gave_rows: bool  # whether statsmodels was given the rows, or their triangle
    limits: Thresholds
    fits: list[Fit]
    mean: Fit
    baselines: list[Baseline]  # from the best
    nested: list[Nested]
    flags: list[Flag]  # the gravest first
    ranking: Ranking
    outlook: Outlook
    focus: list[Focus]  # empty if the question is prediction
    column_names: list[str]  # of the data, used or not
    sample: ModelFrame  # the columns that were used: all rows, or on Dask some drawn at random
    in_memory: bool

    @property
    def model_frame(self) -> ModelFrame | None:
        """All rows, if they were in memory."""
        return self.sample if self.in_memory else None

    @cached_property
    def is_yes_or_no(self) -> bool:
        """Whether the outcome is 0 or 1 on every row."""
        values = self.sample.numbers(self.design.outcome.response, self.sample.kept)
        return bool(((values == 0) | (values == 1)).all())

    def fit(self, name: str) -> Fit:
        if name not in self._by_name:
            unknown = f'No model is named "{name}". {suggestion(str(name), self._by_name)}'
            raise UnknownModelError(self.entries.faults.get(name, unknown))
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Fit]:
        return {fit.name: fit for fit in self.fits}

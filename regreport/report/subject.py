"""What a report is about, for its content and its charts alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from regreport.design.responses import ResponseTransform
from regreport.report.label_keys import labels_for
from regreport.report.labels import Labels
from regreport.report.presentation import Presentation
from regreport.report.privacy import Identifiers, anonymised
from regreport.report.shortlist import shortlist
from regreport.report.variable_names import VariableNames
from regreport.result.explaining.explanation import Explanation
from regreport.result.record import Result
from regreport.result.trial import Trial
from regreport.scoring.fit import Fit


@dataclass(frozen=True)
class Subject:
    result: Result
    labels: Labels
    shown: list[Fit]  # in the leaderboard, from first to last
    chosen: Fit | None  # by the user, to be described
    new: Any = None  # rows to test on

    @property
    def described(self) -> Fit | None:
        return self.chosen or self.result.ranking.best

    @property
    def recommended(self) -> Fit | None:
        """A report on a focus recommends no model."""
        return None if self.result.focus else self.result.ranking.best

    @property
    def is_explained(self) -> bool:
        """Predicting best does not make a model's estimate of the focus the one to quote."""
        return bool(self.chosen or self.recommended)

    def scale_of(self, fit: Fit) -> ResponseTransform:
        """That on which its held-out errors are measured."""
        return self.result.design.outcome if fit.coded.comparable else fit.coded.transform

    @cached_property
    def explanation(self) -> Explanation:
        """Of the model that is described."""
        assert self.described is not None
        return Explanation(self.described, self.result.design, self.result.sample)

    @cached_property
    def trial(self) -> Trial | None:
        pick = self.described or self.result.ranking.closest
        return None if self.new is None else Trial(self.result, self.shown, pick, self.new)

    @property
    def trial_of_best(self) -> Trial | None:
        """The trial, if it can judge the recommendation."""
        trial = self.trial
        return trial if trial and trial.pick is self.recommended and trial.can_tell else None

    @property
    def is_overturned(self) -> bool:
        return bool(self.trial_of_best and not self.trial_of_best.stands)

    @cached_property
    def names(self) -> VariableNames:
        design, method = self.result.design, self.result.method
        clusters = design.options.clusters or (method.clusters or ())[:1]
        withholds = self.labels.identifiers.are_withheld
        return VariableNames(
            self.explanation, self.labels, design.structure.columns, clusters, withholds
        )


def subject_of(result: Result, given: Presentation) -> Subject:
    identifiers = Identifiers(None if given.name_rows else result)
    labels = labels_for(result, identifiers, given.labels, given.units, given.levels)
    chosen = None if given.model is None else result.fit(given.model)
    shown = list(dict.fromkeys(filter(None, [*shortlist(result), chosen])))
    public = result if given.name_rows else anonymised(result, identifiers)
    return Subject(public, labels, shown, chosen, given.test)

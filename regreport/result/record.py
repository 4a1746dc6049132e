"""All that was found and decided in a comparison."""

from dataclasses import dataclass

from regreport.design.build import Design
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
    model_frame: ModelFrame | None  # the columns that were used, if they were in memory

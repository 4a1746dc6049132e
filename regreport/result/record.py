"""All that was found and decided in a comparison."""

from dataclasses import dataclass

from regreport.design.build import Design
from regreport.formula.candidates import CandidateSet
from regreport.inference.nesting import Nested
from regreport.judging.flags import Flag
from regreport.judging.ranking import Ranking
from regreport.judging.thresholds import Thresholds
from regreport.scoring.fit import Fit


@dataclass(frozen=True)
class Result:
    entries: CandidateSet
    design: Design
    limits: Thresholds
    fits: list[Fit]
    mean: Fit
    nested: list[Nested]
    flags: list[Flag]  # the gravest first
    ranking: Ranking

"""What a model has of its fit besides its predictor. A file holds none of it."""

from dataclasses import dataclass

from regreport.fitting.coefficients import Combinations
from regreport.fitting.degrees_of_freedom import DegreesOfFreedom
from regreport.frame.model_frame import ModelFrame
from regreport.inference.estimates import Estimates
from regreport.scoring.method import Method


@dataclass(frozen=True, eq=False)
class Fitted:
    model_frame: ModelFrame  # with the model's own columns, and no other
    method: Method
    df: DegreesOfFreedom
    coefficients: Estimates
    combinations: Combinations  # that make them

"""What every covariance of the coefficients offers, and the classical one."""

from abc import ABC, abstractmethod
from typing import Any

from regreport.execution.blocks import Order
from regreport.fitting.scan import Job
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.inference.estimates import Inference
from regreport.inference.levels import LevelCovariance


class Covariance(ABC):
    """On an orthonormal basis the bread of a sandwich is the identity, so only the meat is left."""

    name: str  # as `method.cov_type` gives it
    description: str

    @abstractmethod
    def jobs(self, validation: Order) -> list[Job]:
        """What it needs of the rows. A job in the validation's order shares that pass."""

    @abstractmethod
    def infer(self, solution: Solution, fit: StatsmodelsFit, sums: list[Any], at: int) -> Inference:
        """For the candidate at that place in a batch, given the batch's total of each job."""


class Classical(Covariance):
    """s²(X'X)⁻¹, as statsmodels found it."""

    name, description = "nonrobust", "classical (nonrobust)"

    def jobs(self, validation: Order) -> list[Job]:
        return []

    def infer(self, solution: Solution, fit: StatsmodelsFit, sums: list[Any], at: int) -> Inference:
        levels = LevelCovariance.classical(solution, fit.variance)
        return Inference(fit.coordinates, fit.covariance, None, solution.df.resid, levels=levels)

"""What every covariance of the coefficients offers, and the classical one."""

from abc import ABC, abstractmethod
from typing import Any

from regreport.execution.blocks import Order
from regreport.fitting.batch import Evaluation
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.inference.estimates import Inference


class Covariance(ABC):
    """On an orthonormal basis the bread of a sandwich is the identity, so only the meat is left."""

    name: str  # as `method.cov_type` gives it
    description: str

    def order(self, validation: Order) -> Order:
        """How it needs the rows. If it can take the validation's order, they share a pass."""
        return validation

    @abstractmethod
    def sum_scores(self, on: Evaluation) -> Any:
        """What it needs of a block's rows, in a form that adds up."""

    @abstractmethod
    def infer(self, solution: Solution, fit: StatsmodelsFit, sums: Any, at: int) -> Inference:
        """For the candidate at that place in the batch whose total is `sums`."""


class Classical(Covariance):
    """s²(X'X)⁻¹, as statsmodels found it."""

    name, description = "nonrobust", "classical (nonrobust)"

    def sum_scores(self, on: Evaluation) -> None:
        return None

    def infer(self, solution: Solution, fit: StatsmodelsFit, sums: None, at: int) -> Inference:
        return Inference(fit.coordinates, fit.covariance, None, solution.df.resid)

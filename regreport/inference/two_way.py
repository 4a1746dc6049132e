"""A covariance for errors that are linked both within entities and across them in time."""

from typing import Any

from regreport.execution.blocks import Order
from regreport.fitting.scan import Job
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.inference.clustered import Clustered
from regreport.inference.covariance import Covariance
from regreport.inference.estimates import Inference
from regreport.inference.serial import Cosine


class ClusteredAndSerial(Covariance):
    """The sum of the two. What they share counts twice, so it errs on the wide side."""

    name = "HAC"

    def __init__(self, clustered: Clustered, serial: Cosine) -> None:
        self._parts = clustered, serial
        self.description = f"{clustered.description}, and {serial.description}"

    def jobs(self, validation: Order) -> list[Job]:
        return [job for part in self._parts for job in part.jobs(validation)]

    def infer(self, solution: Solution, fit: StatsmodelsFit, sums: list[Any], at: int) -> Inference:
        one, other = (
            part.infer(solution, fit, [own], at)
            for part, own in zip(self._parts, sums, strict=True)
        )
        covariance, df = one.covariance + other.covariance, min(one.df, other.df)
        return Inference(fit.coordinates, covariance, None, df)

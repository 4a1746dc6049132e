"""An effect as a report states it: in the outcome's units, or of a logarithm as a percentage."""

import numpy as np

from regreport.inference.estimates import Inference
from regreport.report.labels import Labels
from regreport.report.units import Unit, relative_change
from regreport.result.explaining.explanation import Effect
from regreport.result.predictor import Predictor
from regreport.wording import between, digits_for

_MOST_DIGITS = 5


class EffectSize:
    def __init__(self, effect: Effect, predictor: Predictor, labels: Labels) -> None:
        self._is_relative = predictor.transform.is_log
        self._unit = labels.unit(predictor.transform.base).of_differences
        self.estimate, *ends = _changes(effect, predictor)
        self.low, self.high = sorted(ends)

    def text(self, value: float, *, signed: bool = True) -> str:
        """The estimate or an end of its interval, with digits enough to tell them apart."""
        margin = self.high - self.estimate
        digits = digits_for(self.estimate, margin)
        if not self._is_relative:
            return self._unit.rounded(value, min(digits, _MOST_DIGITS), signed=signed)
        is_rough = margin > abs(self.estimate) / 20
        return Unit("%").rounded(100 * value, 2 if is_rough else digits, signed=signed)

    @property
    def interval(self) -> str:
        return between(self.text(self.low), self.text(self.high))


def no_interval(inference: Inference) -> str:
    """What stands in place of an interval that is undefined."""
    return f"no interval: {why_no_interval(inference)}"


def why_no_interval(inference: Inference) -> str:
    if not np.isfinite(inference.covariance).all():
        return "there are too few rows or clusters"
    if inference.unknowable is not None:
        return "it rests on a single row"
    return "these standard errors do not cover so many levels"


def _changes(effect: Effect, predictor: Predictor) -> list[float]:
    transform = predictor.transform
    figures = effect.estimate, effect.conf_low, effect.conf_high
    if transform.is_log:
        return [relative_change(each / transform.slope) for each in figures]
    if transform.curve == "linear":
        return [each / transform.slope for each in figures]
    start, *ends = transform.restore(effect.start + np.array([0, *figures]), predictor.bias)
    return [float(end - start) for end in ends]

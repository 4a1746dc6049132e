"""Predictions for new rows, with their intervals."""

from typing import NamedTuple

import numpy as np

from regreport.arrays import Array
from regreport.design.fixed_effects import at_levels
from regreport.design.projection import dummies
from regreport.inference.estimates import Estimates
from regreport.result.forecast import Forecast
from regreport.result.inputs import NewRows
from regreport.result.placing import Placed, place
from regreport.result.predictor import Predictor


class Request(NamedTuple):
    """The options of `Model.predict`."""

    interval: str | None
    level: float
    in_column_units: bool
    unseen: str


def predict(
    predictor: Predictor, new: NewRows, request: Request, hidden: Array | None = None
) -> dict[str, Array]:
    """`predicted` and `unseen`, and with an interval `lower`, `upper` and `outside`.

    The outcomes of `hidden` rows are taken as unknown.
    """
    inputs, with_errors = predictor.inputs, request.interval == "prediction"
    if forecast := Forecast.of(predictor, new, request.unseen, hidden):
        new = forecast.solve()
    model_frame = inputs.evaluate(
        new, with_weights=with_errors, admit_unseen=request.unseen != "raise"
    )
    blocks = place(predictor, model_frame, new, request.unseen)
    if forecast and request.interval:
        blocks = forecast.widened(blocks, model_frame, with_errors=with_errors)

    size = len(new.table.index)
    names = ["predicted", "lower", "upper"] if request.interval else ["predicted"]
    found = {name: np.full(size, np.nan) for name in names} | {"unseen": np.zeros(size, bool)}
    for placed in blocks:
        rows, predicted = placed.block.rows, placed.fitted
        if request.in_column_units:
            predicted = predictor.transform.restore(predicted, predictor.bias)
        found["predicted"][rows], found["unseen"][rows] = predicted, placed.is_unseen
        if request.interval:
            found["lower"][rows], found["upper"][rows] = _interval(predictor, placed, request)
    if request.interval:
        found["outside"] = inputs.outside(model_frame) | found["unseen"]
    return {name: column[new.start :] for name, column in found.items()}


def _interval(predictor: Predictor, placed: Placed, request: Request) -> tuple[Array, Array]:
    variances = _variances(predictor, placed)
    if request.interval == "prediction":
        weights = 1 if placed.block.weights is None else placed.block.weights
        variances += predictor.residual_variance / weights + placed.inherited
    margin = _margin(variances, predictor.inference.df, request.level)
    if novelty := placed.novelty:  # it has degrees of freedom, and so a t, of its own
        df = np.where(np.isfinite(novelty.df), novelty.df, 1)
        more = _margin(novelty.variances * placed.gain**2, df, request.level)
        margin = np.sqrt(margin**2 + more**2)
    low, high = placed.fitted - margin, placed.fitted + margin
    if not request.in_column_units:
        return low, high
    # A mean needs the correction for bias, but a quantile carries over.
    bias = predictor.bias if request.interval == "confidence" else None
    low, high = (predictor.transform.restore(end, bias) for end in (low, high))
    return np.minimum(low, high), np.maximum(low, high)


def _margin(variances: Array, df: Array | int, level: float) -> Array:
    return Estimates(np.zeros(1), np.sqrt(variances), df).interval(level)[1]


def _variances(predictor: Predictor, placed: Placed) -> Array:
    """Of the fitted values."""
    inference, absorbed, block = predictor.inference, predictor.absorbed, placed.block
    if not absorbed:
        return inference.std_errors(placed.coordinates) ** 2
    codes = absorbed.effects.codes(block.part.model_frame, block.rows)
    is_known = (codes >= 0).all(axis=0)
    coordinates = placed.coordinates.copy()
    coordinates[is_known, 0] = 0  # their levels span the constant
    if inference.levels:
        gains = np.where(is_known, placed.gain, 0)
        on_levels = dummies(codes.clip(0), gains, absorbed.effects.size)
        return inference.std_errors(coordinates, on_levels) ** 2
    of_levels = at_levels(np.append(1 / absorbed.projection.weights, 0), codes)
    of_levels[is_known] = absorbed.projection.variances(codes[:, is_known])
    classical = of_levels * placed.gain**2 * predictor.residual_variance
    return inference.std_errors(coordinates) ** 2 + classical

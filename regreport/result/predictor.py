"""Predictions for new rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.errors import FormulaError, RegreportError
from regreport.formula.expression import Expression
from regreport.formula.names import Scope
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.table import Table
from regreport.frame.values import Numbers
from regreport.scoring.fit import Fit, variances
from regreport.wording import code, listing


def predict(
    fit: Fit, design: Design, frame: pd.DataFrame, interval: str | None, level: float
) -> pd.DataFrame:
    with _explained(fit):
        weights = design.options.weights if interval == "prediction" else None
        model_frame = _new_sample(fit, design, frame, weights)
        table = np.full((len(index := model_frame.table.index), 3), np.nan)
        if len(model_frame.kept):
            table[model_frame.kept] = _predict(fit, model_frame, interval, level)
    return pd.DataFrame(table, index=index, columns=["predicted", "lower", "upper"])


def design_rows(fit: Fit, design: Design, frame: pd.DataFrame) -> pd.DataFrame:
    """The design matrix of new rows, with NaN where a row has a gap."""
    matrix = np.full((len(frame), len(fit.coded.columns)), np.nan)
    with _explained(fit):
        model_frame = _new_sample(fit, design, frame, None)
        if len(model_frame.kept):
            matrix[model_frame.kept] = _estimable_rows(fit, model_frame, model_frame.kept)[
                :, fit.coded.columns
            ]
    return pd.DataFrame(matrix, index=frame.index, columns=fit.coded.names)


@contextmanager
def _explained(fit: Fit) -> Iterator[None]:
    try:
        yield
    except FormulaError as fault:
        raise RegreportError(f'Model "{fit.name}" cannot predict these rows: it {fault}') from None


def fitted_values(fit: Fit, model_frame: ModelFrame, rows: Array) -> tuple[Array, Array]:
    """On the fitted scale, with the rows' orthonormal coordinates."""
    solution, shift = fit.solution, fit.solution.reduced.shift
    coordinates = (_estimable_rows(fit, model_frame, rows) - shift) @ solution.basis
    taken = shift[fit.coded.response] if solution.has_constant else 0
    return coordinates @ fit.inference.coordinates + taken, coordinates


def _estimable_rows(fit: Fit, model_frame: ModelFrame, rows: Array) -> Array:
    """Rows by the columns of the matrix."""
    solution, shared = fit.solution, fit.coded.shared
    own = {shared.subterms[0], *(subterm for _, subterm in fit.coded.coded_terms)}
    matrix = shared.matrix(model_frame, rows, len(rows), only=own).T
    if not (estimable := solution.estimable(matrix - solution.reduced.shift)).all():
        raise FormulaError(
            f"could not estimate {code(compress(fit.coded.names, solution.aliased))}, which row "
            f"{model_frame.table.index[rows[~estimable][0]]} depends on. Drop such rows, or the term."
        )
    return matrix


def _predict(fit: Fit, model_frame: ModelFrame, interval: str | None, level: float) -> Array:
    inference, scale = fit.inference, fit.coded.transform
    fitted, coordinates = fitted_values(fit, model_frame, model_frame.kept)
    variance = variances(coordinates, inference.covariance, inference.unknowable)
    if interval == "prediction":
        weights = model_frame.weights(model_frame.kept)
        variance += fit.ssr / (fit.df_resid or np.nan) / (1 if weights is None else weights)
    reach = inference.critical_value(level) * np.sqrt(variance)
    bounds = np.array([fitted - reach, fitted + reach])
    if fit.coded.converted:
        # A mean needs the bias correction. A quantile carries over as it is.
        fitted = scale.restore(fitted, fit.bias)
        bounds = np.sort(scale.restore(bounds, fit.bias if interval == "confidence" else None), 0)
    return np.vstack([fitted, bounds]).T


def _new_sample(fit: Fit, design: Design, frame: pd.DataFrame, weights: str | None) -> ModelFrame:
    factors = list(dict.fromkeys(factor for term in fit.coded.terms for factor in term))
    scope = Scope((table := Table(frame)).names, {}, None)
    for name in filter(None, [weights, *(name for factor in factors for name in factor.columns)]):
        scope.column(name, exactly=True)
    learned = {factor: design.summary.factors[factor].learned for factor in factors}
    model_frame = ModelFrame(table, Recipe(tuple(factors), weights, learned=learned))
    for fault in model_frame.faults.values():
        raise FormulaError(fault)
    for factor in factors if len(model_frame.kept) else ():
        _check_factor(factor, model_frame, design)
    return model_frame


def _check_factor(factor: Expression, model_frame: ModelFrame, design: Design) -> None:
    info, values = design.summary.factors[factor], model_frame.values(factor)
    if info.depends_on_other_rows and not factor.follows_order:  # a lag follows the new rows
        raise FormulaError(
            f"has `{factor.label}`, whose value depends on the other rows, so it would mean "
            "something else on new ones. Make it a column of both frames."
        )
    kinds = design.summary.kinds
    is_alike = all(model_frame.table[name].can_stand_for(kinds[name]) for name in factor.columns)
    if not is_alike or isinstance(values, Numbers) != (info.levels is None):
        raise FormulaError(
            f"was fitted with another type of value in `{factor.label}`. Convert the new rows."
        )
    if info.levels and not isinstance(values, Numbers):
        present = (values.levels[code] for code in np.unique(values.codes[model_frame.kept]))
        if unseen := [repr(level) for level in present if level not in info.levels.counts]:
            raise FormulaError(
                f"never saw {listing(unseen)} in `{factor.label}`, only "
                f"{listing(map(repr, info.levels.places))}. Recode or drop those rows."
            )

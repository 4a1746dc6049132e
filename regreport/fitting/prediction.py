"""Predictions for new rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.design.expression import Expression
from regreport.design.locality import depends_on_other_rows
from regreport.design.sample import Recipe, Sample, Table
from regreport.design.scope import Scope
from regreport.design.values import Numbers
from regreport.errors import FormulaError, RegreportError
from regreport.fitting.fit import Fit, variances
from regreport.wording import code, listing


def predict(
    fit: Fit, design: Design, frame: pd.DataFrame, interval: str | None, level: float
) -> pd.DataFrame:
    with _explained(fit):
        weights = design.options.weights if interval == "prediction" else None
        sample = _new_sample(fit, design, frame, weights)
        table = np.full((len(frame), 3), np.nan)
        if len(sample.kept):
            table[sample.kept] = _predict(fit, sample, interval, level)
    return pd.DataFrame(table, index=frame.index, columns=["predicted", "lower", "upper"])


def design_rows(fit: Fit, design: Design, frame: pd.DataFrame) -> pd.DataFrame:
    """The design matrix of new rows, with NaN where a row has a gap."""
    matrix = np.full((len(frame), len(fit.spec.columns)), np.nan)
    with _explained(fit):
        sample = _new_sample(fit, design, frame, None)
        if len(sample.kept):
            matrix[sample.kept] = _estimable_rows(fit, sample, sample.kept)[:, fit.spec.columns]
    return pd.DataFrame(matrix, index=frame.index, columns=fit.spec.names)


@contextmanager
def _explained(fit: Fit) -> Iterator[None]:
    try:
        yield
    except FormulaError as fault:
        raise RegreportError(f'Model "{fit.name}" cannot predict these rows: it {fault}') from None


def fitted_values(fit: Fit, sample: Sample, rows: Array) -> tuple[Array, Array]:
    """On the fitted scale, with the rows' orthonormal coordinates."""
    solution, shift = fit.solution, fit.solution.reduced.shift
    coordinates = (_estimable_rows(fit, sample, rows) - shift) @ solution.basis
    taken = shift[fit.spec.response] if solution.has_constant else 0
    return coordinates @ fit.inference.coordinates + taken, coordinates


def _estimable_rows(fit: Fit, sample: Sample, rows: Array) -> Array:
    """Rows by the columns of the panel."""
    solution, panel = fit.solution, fit.spec.panel
    own = {panel.pieces[0], *(piece for _, piece in fit.spec.coded)}
    matrix = panel.matrix(sample, rows, len(rows), only=own).T
    if not (estimable := solution.estimable(matrix - solution.reduced.shift)).all():
        raise FormulaError(
            f"could not estimate {code(compress(fit.spec.names, solution.aliased))}, which row "
            f"{sample.table.index[rows[~estimable][0]]} depends on. Drop such rows, or the term."
        )
    return matrix


def _predict(fit: Fit, sample: Sample, interval: str | None, level: float) -> Array:
    inference, scale = fit.inference, fit.spec.scale
    fitted, coordinates = fitted_values(fit, sample, sample.kept)
    variance = variances(coordinates, inference.covariance, inference.unknowable)
    if interval == "prediction":
        weights = sample.weights(sample.kept)
        variance += fit.ssr / (fit.df_resid or np.nan) / (1 if weights is None else weights)
    reach = inference.critical_value(level) * np.sqrt(variance)
    bounds = np.array([fitted - reach, fitted + reach])
    if fit.spec.restored:
        # A mean needs the bias correction. A quantile carries over as it is.
        fitted = scale.restore(fitted, fit.bias)
        bounds = np.sort(scale.restore(bounds, fit.bias if interval == "confidence" else None), 0)
    return np.vstack([fitted, bounds]).T


def _new_sample(fit: Fit, design: Design, frame: pd.DataFrame, weights: str | None) -> Sample:
    factors = list(dict.fromkeys(factor for term in fit.spec.terms for factor in term))
    scope = Scope([str(label) for label in frame.columns], {}, None)
    for name in filter(None, [weights, *(name for factor in factors for name in factor.columns)]):
        scope.column(name, exactly=True)
    memories = {factor: design.census.profiles[factor].memory for factor in factors}
    sample = Sample(Table(frame), Recipe(tuple(factors), weights, memories=memories))
    for fault in sample.faults.values():
        raise FormulaError(fault)
    for factor in factors if len(sample.kept) else ():
        _check_factor(factor, sample, design)
    return sample


def _check_factor(factor: Expression, sample: Sample, design: Design) -> None:
    profile, values = design.census.profiles[factor], sample.values(factor)
    # On Dask such expressions were refused at the start. A lag follows the new frame's order.
    is_tried = design.rows.in_memory and not factor.follows_order
    if is_tried and depends_on_other_rows(factor, design.rows.sample("").table, profile.memory):
        raise FormulaError(
            f"has `{factor.label}`, whose value depends on the other rows, so it would mean "
            "something else on new ones. Make it a column of both frames."
        )
    kinds = design.census.kinds
    is_alike = all(sample.table[name].can_stand_for(kinds[name]) for name in factor.columns)
    if not is_alike or isinstance(values, Numbers) != (profile.levels is None):
        raise FormulaError(
            f"was fitted with another type of value in `{factor.label}`. Convert the new rows."
        )
    if profile.levels and not isinstance(values, Numbers):
        present = (values.levels[code] for code in np.unique(values.codes[sample.kept]))
        if unseen := [repr(level) for level in present if level not in profile.levels.counts]:
            raise FormulaError(
                f"never saw {listing(unseen)} in `{factor.label}`, only "
                f"{listing(map(repr, profile.levels.places))}. Recode or drop those rows."
            )

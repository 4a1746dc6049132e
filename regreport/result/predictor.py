"""What a model needs in order to predict. It holds no rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from regreport.arrays import Array, triangle
from regreport.design.build import Design
from regreport.design.coding import CodedTerm
from regreport.design.fixed_effects import Absorbed
from regreport.design.responses import ResponseTransform
from regreport.design.shared_matrix import SharedMatrix
from regreport.fitting.solution import Solution
from regreport.formula.expression import Expression
from regreport.formula.parsing import Term
from regreport.frame.model_frame import ModelFrame
from regreport.frame.structure import Structure
from regreport.inference.estimates import Estimates, Inference
from regreport.result.averaging import Averaging
from regreport.result.inputs import Inputs, NewRows
from regreport.validation.unseen import least_varying
from regreport.validation.unseen_effects import EffectSizes

if TYPE_CHECKING:  # a saved model predicts without statsmodels
    from regreport.scoring.fit import Fit


class Aliasing(NamedTuple):
    """How the fitted rows tie the aliased columns to the others."""

    implied: Array  # coordinates by columns: gives back the centred columns of an estimable row
    scales: Array  # of each column, to a millionth of which it must do so
    to_least: Array  # the step in coefficients to the fit whose terms vary least

    @classmethod
    def of(cls, solution: Solution, columns: list[int]) -> Self:
        reduced = solution.reduced
        if absorbed := solution.coded.shared.absorbed:
            least = EffectSizes(solution, absorbed).least(solution.residual, solution.basis[:, :0])
            to_least = solution.residual - least
        else:
            to_least = least_varying(solution) - solution.fitted
        scales = (reduced.norms + 1e6 * reduced.noise) / np.sqrt(reduced.weight)
        return cls(solution.project(reduced.R[:, columns]), scales[columns], to_least[columns])


@dataclass(frozen=True, eq=False)
class Predictor:
    """Its matrix is a constant and its own columns. Less their means, times `basis`, that is Q."""

    inputs: Inputs
    outcome: Inputs  # the response alone
    coded_terms: list[CodedTerm]
    matrix: SharedMatrix
    column_means: Array
    basis: Array  # columns by coordinates
    column_root: Array  # of the covariance of the columns, with their fixed effects
    response_mean: float  # that was taken from the response
    absorbed: Absorbed | None  # and the fixed effects that were
    has_constant: bool
    constant_from: Array | None  # with no intercept: weights of the columns that added up to 1
    aliased: Array  # for each coefficient
    in_matrix: Array  # whether each has a column there, as absorbed dummies do not
    aliasing: Aliasing | None
    inference: Inference
    residual_variance: float
    transform: ResponseTransform
    bias: float | None

    @classmethod
    def of(cls, fit: "Fit", design: Design) -> Self:
        solution, coded, reduced = fit.solution, fit.coded, fit.solution.reduced
        response, *factors = coded.candidate.factors
        constant, absorbed = coded.shared.subterms[0], coded.shared.absorbed
        subterms = tuple(dict.fromkeys([constant, *coded.subterms]))
        own = [column for subterm in subterms for column in coded.shared.places[subterm]]
        constant_from = np.array([solution.constant.get(column, 0.0) for column in own])
        with_effects = np.vstack([reduced.R[:, own], reduced.absorbed[:, own]])
        return cls(
            inputs=Inputs.of(fit.name, factors, design),
            outcome=replace(Inputs.of(fit.name, [response], design), ranges={}),
            coded_terms=coded.coded_terms,
            matrix=SharedMatrix(subterms, absorbed and absorbed.only(own)),
            column_means=reduced.shift[own],
            basis=solution.basis[own],
            column_root=triangle(with_effects) / np.sqrt(reduced.weight),
            response_mean=reduced.shift[coded.response] if solution.has_constant else 0.0,
            absorbed=absorbed and absorbed.only([coded.response]),
            has_constant=solution.has_constant,
            constant_from=constant_from if constant_from[1:].any() else None,
            aliased=solution.aliased,
            in_matrix=coded.spread(np.ones(len(coded.columns), dtype=bool), False),
            aliasing=Aliasing.of(solution, own) if solution.aliased.any() else None,
            inference=fit.inference,
            residual_variance=solution.df.per_resid(fit.ssr),
            transform=coded.transform,
            bias=fit.bias,
        )

    @property
    def response(self) -> Expression:
        return next(iter(self.outcome.factors))

    @property
    def structure(self) -> Structure:
        """That the lags follow, on either side of the formula."""
        return self.inputs.structure or self.outcome.structure

    @cached_property
    def names(self) -> list[str]:
        return [name for _, subterm in self.coded_terms for name in subterm.names]

    @cached_property
    def columns(self) -> Array:
        """Of those coefficients that are in the matrix."""
        return np.arange(self.matrix.width - self.in_matrix.sum(), self.matrix.width)

    @cached_property
    def slopes(self) -> Array:
        """On the centred columns."""
        return self.basis @ self.inference.coordinates

    @cached_property
    def averaging(self) -> Averaging:
        terms: dict[Term, list[int]] = {}
        for term, subterm in self.coded_terms:
            if term and subterm in self.matrix.places:
                terms.setdefault(term, []).extend(self.matrix.places[subterm])
        origin = self.column_means * self.has_constant  # only a constant makes centring free
        root = self.column_root + np.outer(self.column_root[:, 0], self.column_means - origin)
        slopes, scales = self.slopes, np.linalg.norm(root, axis=0)
        if self.aliasing:
            slopes = slopes + self.aliasing.to_least
            scales = np.maximum(scales, self.aliasing.scales)
        return Averaging(terms, origin, root, scales, slopes, self.has_constant)

    def responses(self, new: NewRows) -> Array:
        """What the new rows turned out to be, on the fitted scale. NaN where that is not known."""
        model_frame = self.outcome.evaluate(new, admit_unseen=True)
        found = np.full(len(new.table.index), np.nan)
        if len(rows := model_frame.kept):
            found[rows] = model_frame.numbers(self.response, rows)[0]
        return found[new.start :]

    def fitted_values(self, model_frame: ModelFrame, rows: Array) -> Array:
        """Of rows that were fitted, on the fitted scale."""
        centred = self.centre(self.matrix.matrix(model_frame, rows, len(rows)).T)
        return self.values(centred) + self.fixed_effects(model_frame, rows)

    def changes(self, moves: Array) -> Estimates:
        """In the fit, for each row of moves in the matrix's columns. NaN if not estimable."""
        rows = np.zeros_like(moves)
        rows[:, self.columns] = moves[:, self.columns]
        centred = self.centre(rows)
        coordinates = centred @ self.basis
        values = np.where(self.is_estimable(centred, coordinates), self.values(centred), np.nan)
        return Estimates(values, self.inference.std_errors(coordinates), self.inference.df)

    def centre(self, rows: Array) -> Array:
        """In place. Columns that added up to the constant need not do so on a new row."""
        if self.constant_from is not None:
            made = rows @ self.constant_from
            rounding = 1e-9 * (np.abs(rows) @ np.abs(self.constant_from))
            rows[:, 0] = np.where(np.abs(made - rows[:, 0]) <= rounding, rows[:, 0], made)
        rows -= np.outer(self.column_means, rows[:, 0]).T
        return rows

    def values(self, centred: Array) -> Array:
        """Of the fit, but for its fixed effects."""
        return centred @ self.slopes + self.response_mean * centred[:, 0]

    def fixed_effects(self, model_frame: ModelFrame, rows: Array | slice) -> Array | float:
        return self.absorbed.part(model_frame, rows)[0] if self.absorbed else 0.0

    def is_estimable(self, centred: Array, coordinates: Array) -> Array:
        """Whether each row keeps the ties between aliased columns that the fitted rows had."""
        if self.aliasing is None:
            return np.ones(len(centred), dtype=bool)
        misfit = np.abs(centred - coordinates @ self.aliasing.implied)
        is_kept = misfit <= 1e-6 * (np.abs(centred) + self.aliasing.scales)
        return is_kept[:, self.columns].all(axis=1)

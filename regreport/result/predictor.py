"""What a model needs in order to predict. It holds no rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.design.coding import CodedTerm
from regreport.design.fixed_effects import Absorbed, is_blind
from regreport.design.projection import dummies
from regreport.design.responses import ResponseTransform
from regreport.design.shared_matrix import SharedMatrix
from regreport.errors import RegreportError
from regreport.execution.blocks import Block, Part, block_rows
from regreport.fitting.coefficients import Combinations
from regreport.fitting.degrees_of_freedom import DegreesOfFreedom
from regreport.formula.expression import Expression
from regreport.formula.parsing import term_label
from regreport.frame.model_frame import ModelFrame
from regreport.inference.estimates import Estimates, Inference
from regreport.result.inputs import Inputs
from regreport.scoring.fit import Fit
from regreport.wording import code


@dataclass(frozen=True, eq=False)
class Predictor:
    """Its matrix is a constant and its own columns. Less `shift`, times `basis`, that is Q."""

    inputs: Inputs
    coded_terms: list[CodedTerm]
    matrix: SharedMatrix
    shift: Array
    basis: Array  # columns by coordinates
    level: float  # the mean that was taken from the response
    absorbed: Absorbed | None  # and the fixed effects that were
    has_constant: bool
    df: DegreesOfFreedom
    coefficients: Estimates
    combinations: Combinations  # that make them
    in_matrix: Array  # whether each has a column there, as absorbed dummies do not
    inference: Inference
    residual_variance: float
    # If columns are aliased: how the fitted rows tie them to the others, and how closely.
    ties: tuple[Array, Array] | None
    response: Expression
    transform: ResponseTransform
    bias: float | None

    @classmethod
    def of(cls, fit: Fit, design: Design) -> Self:
        solution, coded, reduced = fit.solution, fit.coded, fit.solution.reduced
        constant = coded.shared.subterms[0]
        subterms = dict.fromkeys([constant, *coded.subterms])
        own = [column for subterm in subterms for column in coded.shared.places[subterm]]
        ties, absorbed = None, coded.shared.absorbed
        if solution.aliased.any():
            spread = (reduced.norms + 1e6 * reduced.noise)[own] / np.sqrt(reduced.weight)
            ties = solution.project(reduced.R[:, own]), spread
        return cls(
            inputs=Inputs.of(coded, design),
            coded_terms=coded.coded_terms,
            matrix=SharedMatrix(tuple(subterms), absorbed and absorbed.only(own)),
            shift=reduced.shift[own],
            basis=solution.basis[own],
            level=reduced.shift[coded.response] if solution.has_constant else 0.0,
            absorbed=absorbed and absorbed.only([coded.response]),
            has_constant=solution.has_constant,
            df=solution.df,
            coefficients=fit.coefficients,
            combinations=fit.combinations,
            in_matrix=coded.spread(np.ones(len(coded.columns), dtype=bool), False),
            inference=fit.inference,
            residual_variance=solution.df.per_resid(fit.ssr),
            ties=ties,
            response=coded.candidate.response,
            transform=coded.transform,
            bias=fit.bias,
        )

    @cached_property
    def names(self) -> list[str]:
        return [name for _, subterm in self.coded_terms for name in subterm.names]

    @cached_property
    def columns(self) -> Array:
        """Of those coefficients that are in the matrix."""
        return np.arange(self.matrix.width)[self.matrix.width - self.in_matrix.sum() :]

    @property
    def aliased(self) -> Array:
        return np.isnan(self.coefficients.values)

    def predict(
        self, data: Any, interval: str | None, level: float, original_units: bool
    ) -> pd.DataFrame:
        model_frame = self.inputs.evaluate(data, with_weights=interval == "prediction")
        table = np.full((len(model_frame.table.index), 3 if interval else 1), np.nan)
        for block, coordinates in self._blocks(model_frame):
            fitted = self._fitted(coordinates, model_frame, block.rows)
            restored = self.transform.restore(fitted, self.bias) if original_units else fitted
            table[block.rows, 0] = restored
            if interval:
                errors = self._std_errors(block, coordinates)
                if interval == "prediction":
                    weights = 1 if block.weights is None else block.weights
                    errors = np.sqrt(errors**2 + self.residual_variance / weights)
                ends = np.column_stack(Estimates(fitted, errors, self.inference.df).interval(level))
                if original_units:  # a mean needs the bias correction; a quantile carries over
                    bias = self.bias if interval == "confidence" else None
                    ends = np.sort(self.transform.restore(ends, bias))
                table[block.rows, 1:] = ends
        columns = ["predicted", "lower", "upper"][: table.shape[1]]
        return pd.DataFrame(table, index=model_frame.table.index, columns=columns)

    def design_matrix(self, data: Any) -> pd.DataFrame:
        """Of new rows, with NaN where a row has a gap."""
        model_frame = self.inputs.evaluate(data, with_weights=False)
        table = np.full((len(model_frame.table.index), len(self.names)), np.nan)
        for block, _ in self._blocks(model_frame):
            table[block.rows] = self.design_rows(model_frame, block.positions)
        return pd.DataFrame(table, index=model_frame.table.index, columns=self.names)

    def design_rows(self, model_frame: ModelFrame, rows: Array) -> Array:
        """With a column for each coefficient, and nothing absorbed."""
        whole = SharedMatrix(tuple(subterm for _, subterm in self.coded_terms))
        return whole.matrix(model_frame, rows, len(rows)).T

    def fitted_values(self, model_frame: ModelFrame, rows: Array) -> Array:
        """Of rows that were fitted, on the fitted scale."""
        centred = self.matrix.matrix(model_frame, rows, len(rows)).T - self.shift
        return self._fitted(centred @ self.basis, model_frame, rows)

    def changes(self, steps: Array) -> Estimates:
        """In the fit, for each row of steps in the coefficients' columns. NaN if not estimable."""
        rows = np.zeros((len(steps), self.matrix.width))
        rows[:, self.columns] = steps
        moves, inference = rows @ self.basis, self.inference
        values = np.where(self._estimable(rows, moves), moves @ inference.coordinates, np.nan)
        return Estimates(values, inference.std_errors(moves), inference.df)

    def _fitted(self, coordinates: Array, model_frame: ModelFrame, rows: Array | slice) -> Array:
        effects = self.absorbed.part(model_frame, rows)[0] if self.absorbed else 0
        return coordinates @ self.inference.coordinates + self.level + effects

    def _std_errors(self, block: Block, coordinates: Array) -> Array:
        if not self.absorbed:
            return self.inference.std_errors(coordinates)
        effects, coordinates = self.absorbed.effects, coordinates.copy()
        coordinates[:, 0], codes = 0, effects.codes(block.part.model_frame, block.rows)
        if self.inference.levels:
            on_levels = dummies(codes, np.ones(len(block)), effects.size)
            return self.inference.std_errors(coordinates, on_levels)
        classical = self.absorbed.projection.variances(codes) * self.residual_variance
        return np.sqrt(self.inference.std_errors(coordinates) ** 2 + classical)

    def _check_effects(self, block: Block, absorbed: Absorbed) -> None:
        codes = absorbed.effects.codes(block.part.model_frame, block.rows)
        if (blind := np.flatnonzero(is_blind(absorbed.projection.blind, codes))).size:
            terms = code(term_label(each.term) for each in absorbed.effects.sets)
            raise RegreportError(
                f'Model "{self.inputs.model}" could not estimate the effects of {terms} for row '
                f"{block.labels(blind[:1])[0]}: no fitted rows link its levels. Drop such rows."
            )

    def _blocks(self, model_frame: ModelFrame) -> Iterator[tuple[Block, Array]]:
        """With the orthonormal coordinates of the block's rows."""
        for block in Part(model_frame).blocks(block_rows(self.matrix.width), ()):
            if self.absorbed:
                self._check_effects(block, self.absorbed)
            centred = block.raw(self.matrix).T - self.shift
            coordinates = centred @ self.basis
            if not (estimable := self._estimable(centred, coordinates)).all():
                raise RegreportError(
                    f'Model "{self.inputs.model}" could not estimate '
                    f"{code(compress(self.names, self.aliased))}, which row "
                    f"{block.labels(np.flatnonzero(~estimable)[:1])[0]} depends on. "
                    "Drop such rows, or the term."
                )
            yield block, coordinates

    def _estimable(self, centred: Array, coordinates: Array) -> Array:
        if self.ties is None:
            return np.ones(len(centred), dtype=bool)
        implied, spread = coordinates @ self.ties[0], self.ties[1]
        is_kept = np.abs(centred - implied) <= 1e-6 * (np.abs(centred) + spread)
        return is_kept[:, self.columns].all(axis=1)

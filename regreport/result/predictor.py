"""What a model needs in order to predict. It holds no rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from regreport.arrays import Array, triangle
from regreport.design.build import Design
from regreport.design.coding import CodedTerm
from regreport.design.fixed_effects import Absorbed, at_levels, is_blind
from regreport.design.projection import dummies
from regreport.design.responses import ResponseTransform
from regreport.design.shared_matrix import SharedMatrix
from regreport.errors import RegreportError
from regreport.execution.blocks import Block, Part, block_rows
from regreport.fitting.solution import Solution
from regreport.formula.expression import Expression
from regreport.formula.parsing import Term, term_label
from regreport.frame.model_frame import ModelFrame
from regreport.frame.structure import Structure
from regreport.inference.estimates import Estimates, Inference
from regreport.result.averaging import Averaging, Novelty
from regreport.result.inputs import UNSEEN_REMEDY, Inputs, NewRows
from regreport.validation.unseen import least_varying
from regreport.validation.unseen_effects import EffectSizes
from regreport.wording import code

if TYPE_CHECKING:  # a saved model predicts without statsmodels
    from regreport.scoring.fit import Fit


@dataclass
class Placed:
    """A block of new rows in the fit's own terms."""

    block: Block
    fitted: Array
    coordinates: Array  # rows by the fit's orthonormal coordinates
    is_unseen: Array
    novelty: Novelty
    # Of a forecast: how many times a level's effect counts, and the variance that it inherits.
    gain: Array | float = 1.0
    inherited: Array | float = 0.0


@dataclass(frozen=True, eq=False)
class Predictor:
    """Its matrix is a constant and its own columns. Less `shift`, times `basis`, that is Q."""

    inputs: Inputs
    outcome: Inputs  # the response alone
    coded_terms: list[CodedTerm]
    matrix: SharedMatrix
    shift: Array
    basis: Array  # columns by coordinates
    geometry: Array  # a root of the covariance of the columns, with their fixed effects
    level: float  # the mean that was taken from the response
    absorbed: Absorbed | None  # and the fixed effects that were
    has_constant: bool
    makers: Array | None  # with no intercept: weights of the columns that added up to 1, if any did
    aliased: Array  # for each coefficient
    in_matrix: Array  # whether each has a column there, as absorbed dummies do not
    inference: Inference
    residual_variance: float
    # If columns are aliased: how the fitted rows tie them to the others, and how closely,
    # and the step over the columns to the fit whose terms vary least.
    ties: tuple[Array, Array, Array] | None
    transform: ResponseTransform
    bias: float | None

    @classmethod
    def of(cls, fit: "Fit", design: Design) -> Self:
        solution, coded, reduced = fit.solution, fit.coded, fit.solution.reduced
        constant, (response, *factors) = coded.shared.subterms[0], coded.candidate.factors
        subterms = dict.fromkeys([constant, *coded.subterms])
        own = [column for subterm in subterms for column in coded.shared.places[subterm]]
        ties, absorbed = None, coded.shared.absorbed
        if solution.aliased.any():
            spread = (reduced.norms + 1e6 * reduced.noise)[own] / np.sqrt(reduced.weight)
            ties = solution.project(reduced.R[:, own]), spread, _to_least(solution)[own]
        makers = np.array([solution.constant.get(column, 0.0) for column in own])
        stacked = np.vstack([reduced.R[:, own], reduced.absorbed[:, own]])
        return cls(
            inputs=Inputs.of(fit.name, factors, design),
            outcome=replace(Inputs.of(fit.name, [response], design), ranges={}),
            coded_terms=coded.coded_terms,
            matrix=SharedMatrix(tuple(subterms), absorbed and absorbed.only(own)),
            shift=reduced.shift[own],
            basis=solution.basis[own],
            geometry=triangle(stacked) / np.sqrt(reduced.weight),
            level=reduced.shift[coded.response] if solution.has_constant else 0.0,
            absorbed=absorbed and absorbed.only([coded.response]),
            has_constant=solution.has_constant,
            makers=makers if makers[1:].any() else None,
            aliased=solution.aliased,
            in_matrix=coded.spread(np.ones(len(coded.columns), dtype=bool), False),
            inference=fit.inference,
            residual_variance=solution.df.per_resid(fit.ssr),
            ties=ties,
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
        return np.arange(self.matrix.width)[self.matrix.width - self.in_matrix.sum() :]

    def predict(
        self, data: Any, interval: str | None, level: float, original_units: bool
    ) -> pd.DataFrame:
        """From these rows alone. `forecast.predict` brings in a history."""
        new = self.inputs.read(data)
        model_frame = self.inputs.evaluate(new, with_weights=interval == "prediction")
        placed = self.place(model_frame, new, "raise")
        table = self.tabulate(model_frame, new, placed, interval, level, original_units)
        return table.drop(columns="unseen")

    def place(self, model_frame: ModelFrame, new: NewRows, unseen: str) -> Iterator[Placed]:
        for block in Part(model_frame).blocks(block_rows(self.matrix.width), ()):
            centred = self._centred(block.raw(self.matrix).T)
            coordinates = centred @ self.basis
            levels, blind = self.inputs.unseen(model_frame, block.rows), self._is_blind(block)
            is_tied = ~self._estimable(centred, coordinates)
            is_unseen = np.any([blind, is_tied, *levels.values()], axis=0)
            fitted = self._fitted(centred, model_frame, block.rows)
            placed = Placed(block, fitted, coordinates, is_unseen, Novelty.none(len(block)))
            if is_unseen.any() and unseen == "raise":
                at = is_unseen.argmax()
                raise self._inestimable(new.index[block.positions[at] - new.start], blind[at])
            if is_unseen.any() and unseen == "average":
                self._average(placed, {factor: mask[is_unseen] for factor, mask in levels.items()})
            else:
                fitted[is_unseen] = np.nan
            yield placed

    def tabulate(
        self,
        model_frame: ModelFrame,
        new: NewRows,
        blocks: Iterable[Placed],
        interval: str | None,
        level: float,
        original_units: bool,
    ) -> pd.DataFrame:
        """`predicted`, with an interval `lower`, `upper` and `outside`, and then `unseen`."""
        size = len(model_frame.table.index)
        numbers, is_unseen = np.full((3 if interval else 1, size), np.nan), np.zeros(size, bool)
        for placed in blocks:
            fitted, rows = placed.fitted, placed.block.rows
            restored = self.transform.restore(fitted, self.bias) if original_units else fitted
            numbers[0, rows], is_unseen[rows] = restored, placed.is_unseen
            if interval:
                ends = fitted + np.outer([-1, 1], self._reach(placed, interval, level))
                if original_units:  # a mean needs the bias correction; a quantile carries over
                    bias = self.bias if interval == "confidence" else None
                    ends = np.sort(self.transform.restore(ends, bias), axis=0)
                numbers[1:, rows] = ends
        asked = slice(new.start, None)
        columns = dict(zip(["predicted", "lower", "upper"], numbers[:, asked], strict=False))
        if interval:
            columns["outside"] = self.inputs.outside(model_frame, asked) | is_unseen[asked]
        return pd.DataFrame(columns | {"unseen": is_unseen[asked]}, new.index, copy=False)

    def responses(self, new: NewRows) -> Array:
        """What the new rows turned out to be, on the fitted scale. NaN where that is not known."""
        model_frame = self.outcome.evaluate(new, with_weights=False, admit_unseen=True)
        found = np.full(len(new.table.index), np.nan)
        if len(rows := model_frame.kept):
            found[rows] = model_frame.numbers(self.response, rows)[0]
        return found[new.start :]

    def design_matrix(self, data: Any) -> pd.DataFrame:
        """Of new rows, with NaN where a row has a gap."""
        new = self.inputs.read(data)
        model_frame = self.inputs.evaluate(new, with_weights=False)
        table = np.full((len(new.index), len(self.names)), np.nan)
        for placed in self.place(model_frame, new, "raise"):
            table[placed.block.rows] = self.design_rows(model_frame, placed.block.positions)
        return pd.DataFrame(table, index=new.index, columns=self.names)

    def design_rows(self, model_frame: ModelFrame, rows: Array) -> Array:
        """With a column for each coefficient, and nothing absorbed."""
        whole = SharedMatrix(tuple(subterm for _, subterm in self.coded_terms))
        return whole.matrix(model_frame, rows, len(rows)).T

    def fitted_values(self, model_frame: ModelFrame, rows: Array) -> Array:
        """Of rows that were fitted, on the fitted scale."""
        centred = self._centred(self.matrix.matrix(model_frame, rows, len(rows)).T)
        return self._fitted(centred, model_frame, rows)

    def changes(self, steps: Array) -> Estimates:
        """In the fit, for each row of steps in the coefficients' columns. NaN if not estimable."""
        rows = np.zeros((len(steps), self.matrix.width))
        rows[:, self.columns] = steps
        rows = self._centred(rows)
        moves, inference = rows @ self.basis, self.inference
        values = np.where(
            self._estimable(rows, moves), rows @ self._fit + self.level * rows[:, 0], np.nan
        )
        return Estimates(values, inference.std_errors(moves), inference.df)

    def _centred(self, rows: Array) -> Array:
        """In place. Columns that added up to the constant need not do so on a new row."""
        if self.makers is not None:
            made = rows @ self.makers
            is_same = np.abs(made - rows[:, 0]) <= 1e-9 * (np.abs(rows) @ np.abs(self.makers))
            rows[:, 0] = np.where(is_same, rows[:, 0], made)
        rows -= np.outer(self.shift, rows[:, 0]).T
        return rows

    def _fitted(self, centred: Array, model_frame: ModelFrame, rows: Array | slice) -> Array:
        effects = self.absorbed.part(model_frame, rows)[0] if self.absorbed else 0
        return centred @ self._fit + self.level * centred[:, 0] + effects

    def _reach(self, placed: Placed, interval: str, level: float) -> Array:
        """Half the interval. Parts on unlike degrees of freedom each get their own t."""
        variances, weights = self._variances(placed), placed.block.weights
        if interval == "prediction":
            own = self.residual_variance / (1 if weights is None else weights)
            variances += own + placed.inherited
        parts: list[tuple[Array, Array | int]] = [(variances, self.inference.df)]
        if placed.is_unseen.any():
            df = np.where(np.isfinite(placed.novelty.df), placed.novelty.df, 1)
            parts.append((placed.novelty.variances * placed.gain**2, df))
        reaches = (Estimates(np.zeros(1), v**0.5, df).interval(level)[1] for v, df in parts)
        return np.sqrt(sum(reach**2 for reach in reaches))

    def _variances(self, placed: Placed) -> Array:
        """Of the fitted values."""
        if not self.absorbed:
            return self.inference.std_errors(placed.coordinates) ** 2
        effects, projection, block = self.absorbed.effects, self.absorbed.projection, placed.block
        codes = effects.codes(block.part.model_frame, block.rows)
        is_known, coordinates = (codes >= 0).all(axis=0), placed.coordinates.copy()
        coordinates[is_known, 0], known = 0, codes[:, is_known]  # their levels span the constant
        if self.inference.levels:
            on_levels = dummies(codes.clip(0), np.where(is_known, placed.gain, 0), effects.size)
            return self.inference.std_errors(coordinates, on_levels) ** 2
        of_levels = at_levels(np.append(1 / projection.weights, 0), codes)
        of_levels[is_known] = projection.variances(known)
        classical = of_levels * placed.gain**2 * self.residual_variance
        return self.inference.std_errors(coordinates) ** 2 + classical

    def _average(self, placed: Placed, levels: dict[Expression, Array]) -> None:
        """Predict the block's unseen rows afresh."""
        model_frame, chosen = placed.block.part.model_frame, placed.is_unseen
        rows, novelty = placed.block.positions[chosen], Novelty.none(chosen.sum())
        raw = replace(self.matrix, absorbed=None).matrix(model_frame, rows, len(rows)).T
        filled = self._averaging.fill(raw - self._origin, levels, self.inputs.factors, novelty)
        centred = self._centred(filled + self._origin)
        fitted = centred @ self._least + self.level * centred[:, 0]
        if self.absorbed and (of_columns := self.matrix.absorbed):
            codes = self.absorbed.effects.codes(model_frame, rows)
            effects = self.absorbed.values[0] - self._least @ of_columns.values
            fitted += at_levels(np.append(effects, 0), codes)  # the average effect is 0
            for own, place in zip(codes, self.absorbed.effects.places, strict=True):
                weights = self.absorbed.projection.weights[place]
                novelty.add(own < 0, np.average(effects[place] ** 2, weights=weights), weights)
            centred -= at_levels(np.pad(of_columns.values, [(0, 0), (0, 1)]), codes).T
        # A row that only breaks a tie between terms has nothing to measure its error by.
        novelty.variances[~np.isfinite(novelty.df)] = np.nan
        placed.fitted[chosen], placed.coordinates[chosen] = fitted, centred @ self.basis
        placed.novelty.variances[chosen], placed.novelty.df[chosen] = novelty.variances, novelty.df

    @cached_property
    def _fit(self) -> Array:
        """Over the centred columns."""
        return self.basis @ self.inference.coordinates

    @cached_property
    def _least(self) -> Array:
        """The same, of the fit whose terms vary least."""
        return self._fit + (self.ties[2] if self.ties else 0)

    @cached_property
    def _origin(self) -> Array:
        """Only a constant makes it free to centre the columns."""
        return self.shift * self.has_constant

    @cached_property
    def _averaging(self) -> Averaging:
        terms: dict[Term, list[int]] = {}
        for term, subterm in self.coded_terms:
            if term and subterm in self.matrix.places:
                terms.setdefault(term, []).extend(self.matrix.places[subterm])
        geometry = self.geometry + np.outer(self.geometry[:, 0], self.shift - self._origin)
        scales = np.maximum(np.linalg.norm(geometry, axis=0), self.ties[1] if self.ties else 0)
        return Averaging(terms, geometry, scales, self._least, self.has_constant)

    def _is_blind(self, block: Block) -> Array:
        if not self.absorbed:
            return np.zeros(len(block), dtype=bool)
        codes = self.absorbed.effects.codes(block.part.model_frame, block.rows)
        return is_blind(self.absorbed.projection.blind, codes)

    def _estimable(self, centred: Array, coordinates: Array) -> Array:
        if self.ties is None:
            return np.ones(len(centred), dtype=bool)
        implied, spread = coordinates @ self.ties[0], self.ties[1]
        is_kept = np.abs(centred - implied) <= 1e-6 * (np.abs(centred) + spread)
        return is_kept[:, self.columns].all(axis=1)

    def _inestimable(self, row: object, is_blind: bool) -> RegreportError:
        what = f"{code(compress(self.names, self.aliased))}, which row {row} depends on"
        if self.absorbed and is_blind:
            terms = code(term_label(each.term) for each in self.absorbed.effects.sets)
            what = f"the effects of {terms} for row {row}: no fitted rows link its levels"
        return RegreportError(
            f'Model "{self.inputs.model}" could not estimate {what}. Drop such rows, or '
            f"{UNSEEN_REMEDY}."
        )


def _to_least(solution: Solution) -> Array:
    if absorbed := solution.coded.shared.absorbed:
        residual = solution.residual
        return residual - EffectSizes(solution, absorbed).least(residual, solution.basis[:, :0])
    return least_varying(solution) - solution.fitted

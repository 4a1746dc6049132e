"""Lags of the response. Beyond the origin of a forecast, they are the model's own forecasts."""

from functools import cache

import numpy as np

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.design.coded import CodedCandidate
from regreport.execution.blocks import Part
from regreport.execution.time_keys import TimeKeys
from regreport.fitting.batch import Evaluation
from regreport.formula.expression import Expression
from regreport.formula.lags import shortest_lags
from regreport.formula.parsing import term_label
from regreport.validation import echoes

_TRIED_LAGS = 50
_LARGEST_ERROR = 1e70  # an explosive forecast must still have a finite loss


class Feedback:
    """Lags are found by their values, so a column that the analyst shifted counts too."""

    def __init__(self, design: Design, part: Part, times: TimeKeys) -> None:
        self._part, self._times, self._factors = part, times, design.summary.factors
        self._lag, self._echoes = cache(self._find_lag), cache(self._find_echoes)
        self.lags: dict[CodedCandidate, dict[int, int]] = {}  # by the column in its matrix
        self.indirect: str | None = None  # a term that uses the response's past in another way
        for coded in design.candidates:
            response, own = coded.candidate.response, coded.transform.base
            for term, columns in coded.terms.items():
                if len(term) == len(columns) == 1 and (lag := self._lag(term[0], response)):
                    self.lags.setdefault(coded, {})[columns[0]] = lag
                elif any(self._looks_back(factor, own) for factor in term):
                    self.indirect = term_label(term)

    def compound(self, errors: Array, weights: Array, on: Evaluation, rows: Array | slice) -> Array:
        """From the errors u given the actual lags, those of a forecast: e = u + Σ φₖ e₋ₖ.

        `weights` are what gave u from the rows of the matrix, so a lag's is −φ.
        """
        if not self.lags:
            return errors
        from scipy.signal import lfilter  # slow to load

        periods, root_weights = on.block[self._times.periods][rows], on.matrix[0, rows]
        entities = np.unique(on.block[self._times.entities][rows], return_inverse=True)[1]
        places = entities, periods - periods.min()
        grid = np.zeros([place.max() + 1 for place in places])
        for at, solution in enumerate(on.batch.solutions):
            if lags := self.lags.get(solution.coded):
                recurrence = np.bincount([0, *lags.values()], [1, *weights[at, list(lags)]])
                grid[places] = errors[at] / root_weights
                compounded = np.nan_to_num(lfilter([1], recurrence, grid), nan=np.inf)
                errors[at] = compounded[places].clip(-_LARGEST_ERROR, _LARGEST_ERROR) * root_weights
        return errors

    def _looks_back(self, factor: Expression, outcome: Expression) -> bool:
        """A term that reads the outcome's present is a leak, which no horizon would mend."""
        if factor.follows_order and {*factor.columns} & {*outcome.columns}:
            lags = shortest_lags(factor, is_row_wise=False)
            return all(lags.get(name, 1) > 0 for name in outcome.columns)
        return not self._echoes(outcome).isdisjoint(factor.columns)

    def _find_echoes(self, outcome: Expression) -> frozenset[str]:
        columns = {name for factor in self._factors for name in factor.columns}
        block = next(self._part.blocks(echoes.ROWS, self._times.sequence))
        return echoes.find_echoes(outcome, columns, self._times, block)

    def _find_lag(self, factor: Expression, response: Expression) -> int | None:
        """The k for which the factor is the response k periods earlier, wherever that is known."""
        model_frame, part = self._part.model_frame, self._part
        if factor.is_column and not model_frame.table[factor.columns[0]].is_number:
            return None
        if not factor.is_column and (self._factors[factor].levels or not factor.follows_order):
            return None
        x, y = (model_frame.numbers(each, slice(None))[0] for each in (factor, response))
        kept, periods = model_frame.kept, part[self._times.periods]
        entities, last = part[self._times.entities], periods.argmax()
        sources = np.flatnonzero(y[kept] == x[kept[last]])
        tried = periods[last] - periods[sources[entities[sources] == entities[last]]]
        for lag in np.sort(tried[tried > 0])[:_TRIED_LAGS].tolist():
            earlier = self._times.find(part, entities, periods - lag)
            known = earlier >= 0
            is_ample = known.sum() > len(kept) / 4
            if is_ample and (x[kept[known]] == y[kept[earlier[known]]]).all():
                return lag
        return None

"""Forward validation: fit the past, and predict the next periods."""

import numpy as np

from regreport.arrays import Array, or_ones
from regreport.design.build import Design
from regreport.design.coded import CodedCandidate
from regreport.errors import RegreportError
from regreport.execution.blocks import Part, Unbroken
from regreport.execution.time_keys import TimeKeys
from regreport.fitting.batch import Evaluation
from regreport.validation.baselines import naive_forecasts
from regreport.validation.feedback import Feedback
from regreport.validation.refits import Refit
from regreport.validation.scheme import Guesses
from regreport.validation.splits import Splits
from regreport.wording import count

FEWEST_PERIODS = 12
_MOST_ORIGINS = 200
_UNITS = 10  # stretches of time, long enough for their losses to be nearly independent


class Forward(Splits):
    """Each split has an origin. It trains on all before, and tests the `horizon` periods after."""

    name, passes_as_new = "forward", "later periods"

    def __init__(self, design: Design, part: Part, times: TimeKeys) -> None:
        self._design, self._part, self._times = design, part, times
        self._feedback = Feedback(design, part, times)
        ranks = part[times.ranks]
        periods = int(ranks.max()) + 1
        self.horizon = horizon = self._horizon(periods)
        splits = periods // 2 // horizon
        steps = np.linspace(splits, 1, min(splits, _MOST_ORIGINS)).round().astype(int)
        origins = periods - horizon * steps
        # The early periods, which only ever train, are cut up so that no cell is long.
        early = np.linspace(0, origins[0], _UNITS, endpoint=False).astype(int)
        starts = np.unique([*early, *origins, *(origins + horizon)[:-1]])
        cells = np.searchsorted(starts, ranks, side="right") - 1
        train, test = starts < origins[:, None], starts == origins[:, None]
        stretches = min(_UNITS, len(origins))
        units = (np.arange(len(origins)) * stretches // len(origins) @ test)[cells]
        super().__init__(lambda _: cells, train, test, lambda _: units, stretches)
        self.order = (Unbroken(self.cells),) if self._feedback.lags else (times.ranks,)

        ahead = times.noun if horizon == 1 else count(horizon, times.noun)
        self.description = (
            f"the next {ahead}, after fitting all before, from {len(origins):,} points in time"
        )
        self.how_tested = f"fitted to the past and tested on the next {ahead}"

    def shifted_columns(self, coded: CodedCandidate) -> dict[str, int]:
        lags = self._feedback.lags.get(coded, {})
        return {
            term[0].columns[0]: lags[column]
            for term, columns in coded.terms.items()
            for column in columns
            if column in lags and term[0].is_column
        }

    def baselines(self) -> Guesses:
        part, is_tested = self._part, self._times_tested[self._part[self.cells]] > 0
        rows, response = part.model_frame.kept, self._design.outcome.response
        y = part.model_frame.numbers(response, rows)[0]
        weights = or_ones(part.model_frame.weights(rows), len(rows))
        forecasts = naive_forecasts(y, weights, part[self.cells], is_tested, part, self._times)
        errors = {name: y[is_tested] - forecast for name, forecast in forecasts.items()}
        return Guesses(errors, weights[is_tested], part[self.units or self.cells][is_tested])

    def _horizon(self, periods: int) -> int:
        given, noun = self._design.options.horizon, self._times.noun
        if periods < FEWEST_PERIODS:
            also = " and drop `horizon`" if given else ""
            raise RegreportError(
                f"The usable rows cover {count(periods, noun)}, and testing forward in time needs "
                f'at least {FEWEST_PERIODS}. Bring more, or pass `cv="loo"`{also}.'
            )
        if given and given > periods // 4:
            raise RegreportError(
                f"`horizon={given}` is too long for {count(periods, noun)}: the later half must "
                f"hold two such tests. Pass at most `horizon={periods // 4}`."
            )
        if not (indirect := self._feedback.indirect):
            return given or max(1, periods // 20)
        if given and given > 1:
            raise RegreportError(
                f"`horizon={given}` needs forecasts to stand in for the outcome's past, which "
                f"cannot be done inside `{indirect}`. Pass `horizon=1`, or use plain lags of the "
                "response as terms of their own."
            )
        return 1

    def _forecast(self, errors: Array, refit: Refit, on: Evaluation, rows: Array | slice) -> Array:
        return self._feedback.compound(errors, refit.errors, on, rows)

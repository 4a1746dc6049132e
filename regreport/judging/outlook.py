"""The misses to expect on new rows, with the optimism of the search removed."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from regreport.arrays import Array
from regreport.judging.ranking import Ranking
from regreport.scoring.assembly import Fits

_RESAMPLES = 200
_MOST_CONTENDERS = 300
_OUT_OF_REACH = 4  # standard errors behind, from where no resample makes a winner


@dataclass(frozen=True)
class Misses:
    """Unweighted, on the scale of the comparison."""

    rmse: float
    half: float  # what half of them stay within
    most: float  # and nine in ten


@dataclass(frozen=True)
class Outlook:
    model: Misses  # of the recommended model, or of the closest
    baseline: Misses
    optimism: float  # the factor by which the model's misses were raised
    loses_its_lead: bool  # whether that leaves the recommended model no better than the baseline


def outlook(fits: Fits, ranking: Ranking) -> Outlook:
    def misses(number: int, rmse: float, factor: float = 1) -> Misses:
        half, most = np.quantile(fits.misses(number), [0.5, 0.9], method="inverted_cdf").tolist()
        return Misses(rmse * factor, half * factor, most * factor)

    closest, baseline = ranking.closest, fits.baseline
    factor = _optimism(fits, ranking) ** 0.5 if ranking.best else 1.0
    return Outlook(
        misses(closest.coded.number, closest.held_out.unweighted_rmse, factor),
        misses(baseline.number, baseline.held_out.unweighted_rmse),
        factor,
        bool(ranking.best) and closest.held_out.loss * factor**2 >= baseline.held_out.loss,
    )


def _optimism(fits: Fits, ranking: Ranking) -> float:
    """In the loss. Pick a winner on each resample, and see how it does on what was left out."""
    best, paired = ranking.closest, fits.paired
    others = [fit for fit in ranking.eligible[:_MOST_CONTENDERS] if fit is not best]
    errors = paired.margin_errors([fit.coded.number for fit in others], best.coded.number)
    field = [best] + [
        fit
        for fit, error in zip(others, errors.tolist(), strict=True)
        if fit.held_out.loss < best.held_out.loss + _OUT_OF_REACH * error
    ]
    if len(field) == 1 or best.is_perfect:
        return 1.0
    losses = paired.losses[[fit.coded.number for fit in field]]
    order = np.argsort(losses.sum(axis=0))  # so that the order of the rows cannot matter
    losses, units = losses[:, order], paired.units[order]
    drawn, left_out = _resamples(len(order))
    by_rows = not fits.method.passes_as_new
    penalties = [fit.held_out.penalty if by_rows else 0 for fit in field]
    winners = (drawn @ losses.T + penalties).argmin(axis=1)
    # Against the best on the same units, most of the resampling's own noise cancels.
    behind = left_out @ (losses - losses[0]).T  # resamples by contenders
    excess = behind[np.arange(_RESAMPLES), winners].sum() / (left_out @ units).sum()
    # The luck that flatters a score also misleads the coefficients, and costs as much again.
    return max(1.0, 1 + (2 if by_rows else 1) * excess * units.sum() / best.held_out.loss)


@lru_cache(maxsize=4)
def _resamples(units: int) -> tuple[Array, Array]:
    """Resamples by units: how often each is drawn, and 1 if it is left out."""
    draws = np.random.default_rng(0).integers(units, size=(_RESAMPLES, units))
    places = (draws + units * np.arange(_RESAMPLES)[:, None]).ravel()
    drawn = np.bincount(places, minlength=draws.size).reshape(draws.shape)
    return drawn.astype(float), (drawn == 0).astype(float)

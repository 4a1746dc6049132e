"""Which candidate is recommended, and where the others stand."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from regreport.judging.thresholds import Thresholds
from regreport.scoring.engine import Fits
from regreport.scoring.fit import Fit


@dataclass(frozen=True)
class Ranking:
    best: Fit | None
    tied: list[Fit]  # with the leader, the best among them
    eligible: list[Fit]  # comparable and not ruled out, from first to last
    standings: dict[str, str]


def rank(
    fits: Fits, shown: Sequence[Fit], ruled_out: Collection[str], limits: Thresholds
) -> Ranking:
    select = fits.design.options.select
    eligible = [fit for fit in shown if fit.coded.comparable and fit.name not in ruled_out]
    eligible.sort(key=lambda fit: _nan_last(criterion(fit, select)))
    tied = _tied_on_error(fits, eligible, limits) if select == "cv" else _tied_on(select, eligible)
    best = _simplest(tied, select) if tied else None
    if select == "cv" and best and not best.p:
        best = None

    standings = {
        fit.name: "ruled out" if fit.coded.comparable else "not comparable" for fit in shown
    }
    standings |= {fit.name: "behind" for fit in eligible}
    tied = [fit for fit in tied if fit is not fits.mean]
    standings |= {fit.name: "recommended" if fit is best else "tied" for fit in tied}
    return Ranking(best, tied, eligible, standings)


def criterion(fit: Fit, select: str) -> float:
    """Lower is better."""
    if select == "cv":
        return fit.held_out.loss
    return -fit.adj_r2 if select == "adj_r2" else float(getattr(fit, select))


def _tied_on_error(fits: Fits, eligible: list[Fit], limits: Thresholds) -> list[Fit]:
    field = sorted([fits.mean, *eligible], key=lambda fit: fit.held_out.loss)
    rounding = 1e-9 * field[0].held_out.loss + 1e-20 * fits.mean.held_out.loss
    bar, numbers = field[0].held_out.loss + rounding, [fit.coded.number for fit in field]
    errors = fits.paired.margin_errors(numbers, numbers[0])
    return [
        fit
        for fit, error in zip(field, errors, strict=True)
        if fit.held_out.loss <= bar + limits.tie_standard_errors * error
    ]


def _tied_on(select: str, eligible: list[Fit]) -> list[Fit]:
    return [
        fit
        for fit in eligible
        if math.isclose(criterion(fit, select), criterion(eligible[0], select), rel_tol=1e-12)
    ]


def _simplest(tied: list[Fit], select: str) -> Fit:
    """The fewest predictors, then the best score. Rounding must not choose between equals."""
    fewest = min(fit.p for fit in tied)
    simplest = [fit for fit in tied if fit.p == fewest]
    lead = criterion(simplest[0], select)
    equals = [fit for fit in simplest if math.isclose(criterion(fit, select), lead, rel_tol=1e-9)]
    return min(equals, key=lambda fit: fit.coded.number)


def _nan_last(value: float) -> float:
    return math.inf if math.isnan(value) else value

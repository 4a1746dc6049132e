"""Which candidate is recommended, and where the others stand."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from regreport.judging.luck import Luck
from regreport.judging.thresholds import Thresholds
from regreport.scoring.assembly import Fits
from regreport.scoring.fit import Fit

_CONTENDING = 3  # times the width of a tie: a large model's lowest error may be luck


@dataclass(frozen=True)
class Ranking:
    best: Fit | None
    closest: Fit  # the best, or failing that the one that came nearest to it
    tied: list[Fit]  # with the leader, the best among them
    eligible: list[Fit]  # comparable and not ruled out, from first to last
    standings: dict[str, str]
    effects_alone: Fit | None  # the best's fixed effects, if its terms add nothing clear to them

    def withheld(self) -> "Ranking":
        """The same, with nothing recommended."""
        standings = self.standings | {fit.name: "behind" for fit in self.tied}
        return replace(self, best=None, tied=[], standings=standings, effects_alone=None)


def rank(
    fits: Fits, shown: Sequence[Fit], ruled_out: Collection[str], limits: Thresholds
) -> Ranking:
    select = fits.design.options.select
    comparable = [fit for fit in shown if fit.coded.comparable]
    eligible = [fit for fit in comparable if fit.name not in ruled_out]
    eligible.sort(key=lambda fit: _nan_last(criterion(fit, select)))
    if select == "cv":
        tied, order = _by_error(fits, eligible, limits)
    else:
        tied = _tied_on(select, eligible)
        order = sorted(tied, key=lambda fit: (fit.p, fit.coded.number))
    luck = Luck(fits, shown, limits)
    best = next(filter(luck.is_beaten_by, order), None)
    if best is None:
        tied = []
    elif select == "cv":  # none that scored better is behind it
        tied = [fit for fit in eligible if fit in tied or fit.held_out.loss <= best.held_out.loss]
    closest = best or min(eligible[:1] or comparable, key=lambda fit: fit.held_out.loss)
    tied = [fit for fit in tied if fit.held_out.loss < fits.baseline.held_out.loss and fit.p]

    standings = {
        fit.name: "ruled out" if fit.coded.comparable else "not comparable" for fit in shown
    }
    standings |= {fit.name: "behind" for fit in eligible}
    standings |= {fit.name: "recommended" if fit is best else "tied" for fit in tied}
    return Ranking(best, closest, tied, eligible, standings, _unbeaten_effects(best, fits, luck))


def _unbeaten_effects(best: Fit | None, fits: Fits, luck: Luck) -> Fit | None:
    """Real fixed effects beat the average whatever stands beside them."""
    if best is None or not best.coded.candidate.terms:
        return None
    alone = fits.effects_alone.get(best.coded.candidate.without_terms())
    return alone if alone and not luck.is_beaten_within(best, alone) else None


def criterion(fit: Fit, select: str) -> float:
    """Lower is better."""
    if select == "cv":
        return fit.held_out.loss
    return -fit.adj_r2 if select == "adj_r2" else float(getattr(fit, select))


def _by_error(fits: Fits, eligible: list[Fit], limits: Thresholds) -> tuple[list[Fit], list[Fit]]:
    """Those that are tied with the lowest error, and the contenders in order of preference."""
    if not eligible:
        return [], []
    lowest, numbers = eligible[0].held_out.loss, [fit.coded.number for fit in eligible]
    rounding = 1e-9 * lowest + 1e-20 * fits.mean.held_out.loss
    gaps = np.array([fit.held_out.loss for fit in eligible]) - lowest - rounding
    reach = limits.tie_standard_errors * fits.paired.margin_errors(numbers, numbers[0])
    tied = list(compress(eligible, gaps <= reach))
    # Scores by group or period are too coarse to weigh against size: the simplest tied model wins.
    by_rows = not fits.method.passes_as_new
    contenders = list(compress(eligible, gaps <= (_CONTENDING if by_rows else 1) * reach))
    scores = _scores(fits, contenders, by_rows=by_rows)
    front = min(scores, key=scores.__getitem__)
    as_good = scores[front] * (1 + limits.equal_share) if by_rows else math.inf
    equals = {front, *(fit for fit in tied if scores[fit] <= as_good)}

    def preference(fit: Fit) -> tuple[float, ...]:
        score = float(f"{scores[fit]:.8e}")  # rounding must not choose between equals
        return fit.p if fit in equals else math.inf, score, fit.coded.number

    return tied, sorted(scores, key=preference)


def _scores(fits: Fits, contenders: list[Fit], *, by_rows: bool) -> dict[Fit, float]:
    """By rows, the penalty answers for high leverage, so the two worst need not count twice."""
    losses = fits.paired.losses[[fit.coded.number for fit in contenders]]
    if by_rows:
        totals = np.sort(losses)[:, :-2].sum(axis=1) + [fit.held_out.penalty for fit in contenders]
    else:
        totals = losses.sum(axis=1)
    return dict(zip(contenders, totals.clip(1e-20 * fits.mean.held_out.loss), strict=True))


def _tied_on(select: str, eligible: list[Fit]) -> list[Fit]:
    return [
        fit
        for fit in eligible
        if math.isclose(criterion(fit, select), criterion(eligible[0], select), rel_tol=1e-12)
    ]


def _nan_last(value: float) -> float:
    return math.inf if math.isnan(value) else value

"""Overfitting cliffs, judged on the fitted scale among candidates that share it."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby

from regreport.judging.fit_flags import ROUNDING
from regreport.judging.flags import Flag, flag
from regreport.judging.thresholds import Thresholds
from regreport.scoring.fit import Fit
from regreport.scoring.method import Method
from regreport.wording import count, score, times


def cliffs(peers: Sequence[Fit], mean: Fit, method: Method, limits: Thresholds) -> Iterator[Flag]:
    # The simpler models that no other beats by fitting worse and yet predicting better.
    frontier = [mean]
    for _, group in groupby(sorted(peers, key=lambda fit: fit.p), key=lambda fit: fit.p):
        same_size = list(group)
        for fit in same_size:
            if fit.r2 > ROUNDING and (evidence := _evidence(fit, frontier, mean, method, limits)):
                yield flag(fit.name, "overfitting_cliff", evidence)
        frontier = _frontier([*frontier, *same_size])


def sunk_by_two_rows(fit: Fit, limits: Thresholds) -> bool:
    with_all, without_worst = fit.held_out.r2_on_fitted_scale, fit.held_out.r2_without_worst
    return _has_gap(fit, with_all, limits) and not _has_gap(fit, without_worst, limits)


def _evidence(
    fit: Fit, simpler: Sequence[Fit], mean: Fit, method: Method, limits: Thresholds
) -> str | None:
    held_out, apart = fit.held_out.r2_on_fitted_scale, fit.held_out.unpredictable_rows
    opening = f"It scores an R² of {score(fit.r2)} on the rows it was fitted to, but"
    unseen = f"{score(held_out)} on unseen rows"
    if apart:  # so that the figure does not seem to contradict the leaderboard's
        unseen += f" (leaving aside {count(apart, 'row')} unlike any other)"
    elif fit.coded.converted:
        unseen += " (on its own scale)"

    worse_in_sample = bisect_left(simpler, fit.r2 - ROUNDING, key=lambda other: other.r2)
    rival = simpler[worse_in_sample - 1] if worse_in_sample else mean
    ratio = (1 - held_out) / max(1 - rival.held_out.r2_on_fitted_scale, 1e-30)
    # Failing where rows differ as a whole, or on two wild rows among many, is not overfitting.
    is_excused = method.passes_as_new or (sunk_by_two_rows(fit, limits) and fit.p <= fit.n / 10)
    if (
        not (rival is mean and is_excused)
        and ratio >= limits.cliff_error_ratio
        and rival.held_out.r2_on_fitted_scale - held_out >= limits.cliff_r2_drop
    ):
        who = "guessing the average" if rival is mean else f'the simpler "{rival.name}"'
        return f"{opening} {unseen}, where it misses by {times(ratio**0.5)} {who}."
    if fit.r2 - fit.adj_r2 >= limits.cliff_penalty_gap - ROUNDING:
        size = f"{count(fit.p, 'predictor')} and {count(fit.n, 'row')}"
        return f"{opening} only {score(fit.adj_r2)} once adjusted for having {size}."
    if method.passes_as_new:
        return None
    is_propped = fit.r2 - fit.held_out.r2 >= limits.cliff_penalty_gap
    if is_propped and apart > limits.cliff_lone_share * fit.n:
        lone = f"{apart:,} of its {count(fit.n, 'row')} have a level or trait all their own"
        return f"{opening} {score(fit.held_out.r2)} on unseen rows: {lone}."
    if _has_gap(fit, fit.held_out.r2_without_worst, limits):
        return f"{opening} {unseen}."
    return None


def _has_gap(fit: Fit, held_out: float, limits: Thresholds) -> bool:
    """Drift that defeats the average too is not overfitting, so it is allowed for."""
    return fit.r2 - 1 + (1 - held_out) / fit.held_out.drift >= limits.cliff_held_out_gap - ROUNDING


def _frontier(fits: Sequence[Fit]) -> list[Fit]:
    frontier, highest = [], -math.inf
    for fit in sorted(fits, key=lambda fit: fit.r2):
        if fit.held_out.r2_on_fitted_scale > highest:
            frontier.append(fit)
            highest = fit.held_out.r2_on_fitted_scale
    return frontier

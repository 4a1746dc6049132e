"""Overfitting cliffs, judged on the fitted scale among candidates that share it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from regreport.fitting.fit import Fit
from regreport.judging.fit_flags import ROUNDING
from regreport.judging.flags import Flag, flag
from regreport.judging.thresholds import Thresholds
from regreport.wording import count, number, percent, score


def cliffs(peers: Sequence[Fit], mean: Fit, limits: Thresholds) -> Iterator[Flag]:
    # The simpler models that no other beats by fitting worse and yet predicting better.
    frontier = [mean]
    for _, group in groupby(sorted(peers, key=lambda fit: fit.p), key=lambda fit: fit.p):
        same_size = list(group)
        for fit in same_size:
            if fit.r2 > ROUNDING and (evidence := _evidence(fit, frontier, mean, limits)):
                yield flag(fit.name, "overfitting_cliff", evidence)
        frontier = _frontier([*frontier, *same_size])


def sunk_by_two_rows(fit: Fit, limits: Thresholds) -> bool:
    held_out = fit.held_out
    return (
        fit.r2 - held_out.own_r2
        >= limits.cliff_held_out_gap - ROUNDING
        > fit.r2 - held_out.own_r2_without_worst
    )


def _evidence(fit: Fit, simpler: Sequence[Fit], mean: Fit, limits: Thresholds) -> str | None:
    held_out = fit.held_out.own_r2
    opening = f"It scores an R² of {score(fit.r2)} on the rows it was fitted to, but"
    rival = next((other for other in reversed(simpler) if other.r2 < fit.r2 - ROUNDING), mean)
    theirs = rival.held_out.own_r2
    if (
        1 - held_out >= limits.cliff_error_ratio * (1 - theirs)
        and theirs - held_out >= limits.cliff_r2_drop
    ):
        who = "guessing the average" if rival is mean else f'the simpler "{rival.name}"'
        ratio = ((1 - held_out) / max(1 - theirs, 1e-30)) ** 0.5
        how = (
            f"{percent(ratio - 1)} more than"
            if ratio < 2
            else f"{number(ratio, 2)} times as much as"
        )
        return f"{opening} {score(held_out)} on unseen rows, where it misses by {how} {who}."
    if fit.r2 - fit.adj_r2 >= limits.cliff_penalty_gap - ROUNDING:
        return (
            f"{opening} only {score(fit.adj_r2)} once adjusted for having "
            f"{count(fit.p, 'predictor')} and {count(fit.n, 'row')}."
        )
    if fit.r2 - held_out >= limits.cliff_held_out_gap - ROUNDING and not sunk_by_two_rows(
        fit, limits
    ):
        return f"{opening} {score(held_out)} on unseen rows."
    return None


def _frontier(fits: Sequence[Fit]) -> list[Fit]:
    frontier: list[Fit] = []
    for fit in sorted(fits, key=lambda fit: fit.r2):
        if fit.held_out.own_r2 > (frontier[-1].held_out.own_r2 if frontier else float("-inf")):
            frontier.append(fit)
    return frontier

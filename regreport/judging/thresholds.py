"""Every cut-off, in one place."""

from dataclasses import dataclass
from numbers import Real

from regreport.errors import RegreportError


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """The cut-offs behind the flags and the recommendation. See docs/statistics.md."""

    cliff_penalty_gap: float = 0.2
    cliff_held_out_gap: float = 0.4
    cliff_error_ratio: float = 1.25
    cliff_r2_drop: float = 0.05
    cliff_lone_share: float = 0.2
    tie_standard_errors: float = 1.0
    equal_share: float = 0.01
    luck_p_value: float = 0.05
    dropped_share: float = 0.1
    few_clusters: float = 30
    vif: float = 10.0
    cooks_distance: float = 0.5
    sign_flip_p_value: float = 0.05
    focus_change: float = 0.25
    residual_p_value: float = 0.01
    variance_spread: float = 0.3
    curvature_share: float = 0.03
    autocorrelation: float = 0.3
    skewness: float = 1.0
    many_candidates: float = 20

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (isinstance(value, Real) and float(value) >= 0):
                raise RegreportError(
                    f"The threshold `{name}` is {value!r}. Give a number from 0 up."
                )

"""Our R² and adjusted R² against statsmodels', in the convention that statsmodels used."""

import math
from dataclasses import dataclass

from regreport.fitting.degrees_of_freedom import DegreesOfFreedom
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.metrics import adjust


@dataclass(frozen=True)
class CrossCheck:
    convention: str
    own_r2: float
    statsmodels_r2: float
    own_adj_r2: float
    statsmodels_adj_r2: float
    agrees: bool


def cross_check(
    r2: float,
    r2_uncentered: float | None,
    df: DegreesOfFreedom,
    theirs: StatsmodelsFit,
    noise: float,
) -> CrossCheck:
    """Give `r2_uncentered` where there is no intercept. `noise` is rounding as a share of SStot."""
    centred = r2_uncentered is None
    own = r2 if r2_uncentered is None else r2_uncentered
    own_adjusted = adjust(own, df.n - centred, df.resid)
    tolerance = 1e-10 * max(1, abs(r2)) + noise + 2 * math.sqrt(noise * abs(1 - r2))
    agrees = (
        abs(own - theirs.r2) <= tolerance
        and abs(r2 - theirs.centred_r2) <= tolerance
        and (not df.resid or abs(own_adjusted - theirs.adj_r2) <= tolerance * df.per_resid(df.n))
    )
    convention = "centered" if centred else "uncentered"
    return CrossCheck(convention, own, theirs.r2, own_adjusted, theirs.adj_r2, bool(agrees))

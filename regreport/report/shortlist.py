"""Which candidates a report shows."""

from regreport.result.record import Result
from regreport.scoring.fit import Fit

_ALL_SHOWN = 20
_LEADERS = 12
MOST_FAILURES = 4


def shortlist(result: Result) -> list[Fit]:
    """From first to last. Of many: the leaders, and the failures that look most tempting."""
    ranking = result.ranking
    sound = list(dict.fromkeys(filter(None, [ranking.best, *ranking.tied, *ranking.eligible])))
    unranked = ("ruled out", "not comparable")
    rest = [fit for fit in result.fits if ranking.standings[fit.name] in unranked]
    rest.sort(key=lambda fit: (not fit.coded.comparable, -fit.r2))
    if len(result.fits) <= _ALL_SHOWN:
        return sound + rest
    room = MOST_FAILURES + max(0, _LEADERS - len(sound))
    worst = [min(rest, key=lambda fit: fit.r2)] if rest else []
    # The verdict may name a rival of the best one's size, however far down the tied it is.
    rivals = [fit for fit in ranking.tied if fit.p == sound[0].p and fit is not sound[0]]
    leaders = list(dict.fromkeys([*sound[:1], *rivals[:1], *sound]))[:_LEADERS]
    return leaders + list(dict.fromkeys(rest[: room - 1] + worst))

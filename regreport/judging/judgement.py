"""All that is decided about a comparison."""

from collections.abc import Iterable
from typing import NamedTuple

from regreport.formula.candidates import CandidateSet
from regreport.judging.cliffs import cliffs
from regreport.judging.data_flags import data_flags
from regreport.judging.diagnostic_flags import diagnostic_flags
from regreport.judging.fit_flags import fit_flags, held_out_flags, useless_terms
from regreport.judging.flags import Flag, flag
from regreport.judging.leaks import leaks
from regreport.judging.ranking import Ranking, rank
from regreport.judging.sign_flips import sign_flips
from regreport.judging.thresholds import Thresholds
from regreport.options import SEVERITIES
from regreport.scoring.assembly import Fits
from regreport.scoring.fit import Fit
from regreport.scoring.nested import Nested, nested_pairs


class Judgement(NamedTuple):
    fits: list[Fit]  # without the twins that would change nothing
    nested: list[Nested]
    flags: list[Flag]  # the gravest first
    ranking: Ranking

    def flagged(self, more: Iterable[Flag]) -> "Judgement":
        """With more flags on the data, each before the others of its severity."""
        flags = sorted([*more, *self.flags], key=lambda found: SEVERITIES.index(found.severity))
        return self._replace(flags=flags)

    def withheld(self) -> "Judgement":
        return self._replace(ranking=self.ranking.withheld())


def judge(entries: CandidateSet, everything: Fits, limits: Thresholds) -> Judgement:
    design, method = everything.design, everything.method
    for fit in everything.candidates:
        if fit.name in entries.twin_of and fit.solution.has_constant:
            entries.drop_twin(
                fit.name, "its terms span the constant, so only the coding would change"
            )
    fits = [fit for fit in everything.candidates if fit.name in entries.candidates]
    nested = nested_pairs(fits)

    flags = [flag(name, "failed", fault) for name, fault in entries.faults.items()]
    flags += data_flags(design, method, fits, limits)
    leaking = {found.model: found for found in leaks(design) if found.model in entries.candidates}
    flags += leaking.values()
    honest = [fit for fit in fits if fit.name not in leaking]  # a leak is no fair rival
    for transform, mean in everything.means.items():
        peers = [fit for fit in honest if fit.coded.transform == transform]
        flags += cliffs(peers, mean, method, limits)
    for fit in fits:
        flags += fit_flags(fit)
        flags += held_out_flags(fit, everything)
        flags += diagnostic_flags(fit, limits, method)
    flags += useless_terms(nested)
    for name, reason in entries.twinless.items():
        if name not in entries.faults:
            flags.append(flag(name, "no_twin", f"It has no twin without an intercept: {reason}."))
    ruled_out = {str(found.model) for found in flags if found.severity == "critical"}
    flags += sign_flips([fit for fit in fits if fit.name not in ruled_out], limits)

    order: dict[str | None, int] = {name: at for at, name in enumerate(entries.formulas)}
    flags.sort(key=lambda found: (SEVERITIES.index(found.severity), order.get(found.model, -1)))
    return Judgement(fits, nested, flags, rank(everything, fits, ruled_out, limits))

"""Advice that agrees with the verdict, and names only options that this comparison can take."""

from dataclasses import replace

from regreport.judging.flags import Flag
from regreport.judging.judgement import Judgement
from regreport.scoring.assembly import Fits
from regreport.validation.forward import FEWEST_PERIODS

# For a model that the verdict names or ties with, in place of advice that would reject it.
_FOR_A_LEADER = {
    "useless_terms": "Nothing needs doing: on held-out rows they cost little or nothing.",
    "few_residual_df": "Confirm it on more rows before leaning on its coefficients.",
    "negative_adj_r2": "Expect little of it, and confirm it on more rows.",
}
# A term that predicts nothing may still be the control that the focus needs.
_FOR_A_FOCUS = {
    "useless_terms": "That matters for prediction only. Keep any that the question calls for.",
    "collinearity": "Expect wide intervals for those terms. Keep any that the question calls for.",
    "overfitting_cliff": "Do not use it to predict. Judge its estimate by the interval.",
}


def advised(judged: Judgement, fits: Fits, *, in_memory: bool, is_focused: bool) -> list[Flag]:
    """Comes last, since what to do depends on all that was decided."""
    leaders = {fit.name for fit in judged.ranking.tied}
    by_options = _by_options(fits, in_memory)

    def suited(found: Flag) -> Flag:
        advice = _FOR_A_LEADER.get(found.code) if found.model in leaders else None
        if is_focused:
            advice = _FOR_A_FOCUS.get(found.code, advice)
        if found.severity != "note":  # a note asks for no other option
            advice = advice or by_options.get(found.code)
        return replace(found, advice=advice) if advice else found

    return [suited(found) for found in judged.flags]


def _by_options(fits: Fits, in_memory: bool) -> dict[str, str]:
    options, method = fits.design.options, fits.method
    forward = 'pass `cv="forward"`'
    if not in_memory:
        forward = f"call `.compute()` on the frame and {forward}"
    unordered = "pass `time=False`"
    if options.cov_type == "HAC":
        given = "`cov_type`" if options.maxlags is None else "`cov_type` and `maxlags`"
        unordered = f"drop {given} and {unordered}"
    advice = {
        "autocorrelation": _for_linked_errors(fits, in_memory),
        "series_in_disguise": (
            f"If the rows follow time, {forward}. If their order means nothing, {unordered}."
        ),
    }
    if method.validation == "forward" or method.entity:  # HC3 would ignore the links
        advice["heteroskedasticity"] = advice["autocorrelation"]
    if options.intercept is False:
        advice["negative_r2"] = (
            "Pass `intercept=True`, unless the outcome must be zero when every input is."
        )
    if not in_memory:
        advice["response_leak"] = "Remove those terms."
    return advice


def _for_linked_errors(fits: Fits, in_memory: bool) -> str:
    options, entity = fits.design.options, fits.design.structure.entity
    if fits.method.validation == "forward":
        return 'Pass `cov_type="HAC"` for sound intervals.'
    instead = "" if options.cov_type in ("auto", "nonrobust") else " and drop `cov_type`"
    if entity:
        return f'Pass `cluster="{entity}"`{instead} for sound intervals.'
    by_group = (
        "If the rows are sorted by group, add the group as a term, or name it in "
        f"`cluster`{instead}."
    )
    if not in_memory or options.time is False or fits.design.summary.n < FEWEST_PERIODS:
        return by_group
    forward = "" if options.groups else '`cv="forward"` and '
    return f'If the rows follow time, pass {forward}`cov_type="HAC"`. {by_group}'

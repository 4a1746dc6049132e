"""Flags, boiled down for a reader: one alarm for each cause, one entry for each finding."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from regreport.judging.flags import KINDS, Flag
from regreport.options import SEVERITIES
from regreport.report.document import Callout, Span, Text
from regreport.report.labels import Labels
from regreport.result.record import Result
from regreport.wording import count, quoted

# A flag on the left accounts for those on the right, when they concern the same model.
_EXPLAINS = {
    "behind_baseline": {"negative_cv_r2", "negative_adj_r2", "useless_terms"},
    "negative_cv_r2": {"negative_adj_r2", "useless_terms"},
    "nonlinearity": {"heteroskedasticity", "non_normal_residuals"},
    "influential_rows": {"heteroskedasticity", "non_normal_residuals", "nonlinearity"},
}
# These matter only for a model that the reader might use.
_FINE_POINTS = {
    "autocorrelation",
    "collinearity",
    "heteroskedasticity",
    "influential_rows",
    "non_normal_residuals",
    "nonlinearity",
}
_MOST_EXAMPLES = 3


def alarms(result: Result) -> dict[str | None, list[Flag]]:
    """The flags of each model, without those that a graver one accounts for."""
    by_model: dict[str | None, list[Flag]] = {}
    for flag in result.flags:
        by_model.setdefault(flag.model, []).append(flag)
    in_use = {fit.name for fit in result.ranking.tied}
    in_use |= {e.model for focus in result.focus for t in focus.tracks for e in t.estimates}
    return {model: _root_causes(flags, model in in_use) for model, flags in by_model.items()}


def cautions(
    raised: Mapping[str | None, list[Flag]], first: Sequence[str], labels: Labels
) -> list[Callout]:
    """The models named in `first` provide the examples."""
    findings: dict[tuple[str, str, str], list[Flag]] = {}
    for model in dict.fromkeys([None, *first, *raised]):
        for flag in raised.get(model, ()):
            findings.setdefault((flag.severity, flag.code, flag.advice), []).append(flag)
    ordered = sorted(
        findings, key=lambda key: (SEVERITIES.index(key[0]), list(KINDS).index(key[1]))
    )
    return [_caution(findings[key], labels) for key in ordered]


def _root_causes(flags: list[Flag], is_in_use: bool) -> list[Flag]:
    by_code = {flag.code: flag for flag in flags}
    if critical := [
        code for code in KINDS if code in by_code and by_code[code].severity == "critical"
    ]:
        cause = by_code[critical[0]]
        if cause.code == "negative_r2" and "no_intercept" in by_code:
            return [replace(cause, message=by_code["no_intercept"].message)]
        return [cause]
    hidden = set() if is_in_use else set(_FINE_POINTS)
    for code in by_code.keys() - hidden:
        hidden |= _EXPLAINS.get(code, set())
    return [flag for flag in flags if flag.code not in hidden]


def _caution(flags: list[Flag], labels: Labels) -> Callout:
    def led(lead: str, text: tuple[Span, ...]) -> Text:
        return (Span(f"{lead}:", "strong"), Span(" ")) * bool(lead) + text

    models: dict[str, list[str]] = {}
    for flag in flags:
        named = flag.model is not None and flag.code != "failed"  # a fault names its model
        models.setdefault(flag.message, []).extend([str(flag.model)] * named)
    cases = list(models.items())
    points = [
        led(quoted(names, 3), labels.prose(message)) for message, names in cases[:_MOST_EXAMPLES]
    ]
    if rest := cases[_MOST_EXAMPLES:]:
        others = quoted((name for _, names in rest for name in names), 3)
        points.append(f"The same goes for {others or count(len(rest), 'more case')}.")
    first = flags[0]
    advice = Labels().prose(
        first.advice
    )  # it names options, which a column's label must not rename
    return Callout(first.severity, KINDS[first.code].title, points, led("What to do", advice))

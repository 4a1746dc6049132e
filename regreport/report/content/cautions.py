"""Flags, boiled down for a reader: one alarm for each cause, one entry for each finding."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from regreport.judging.flags import KINDS, Flag
from regreport.options import SEVERITIES
from regreport.report.content.focus import counted_models
from regreport.report.document import Bullets, Callout, Span, Text
from regreport.report.labels import Labels
from regreport.report.subject import Subject
from regreport.wording import count, listing, quoted

# A flag on the left accounts for those on the right, when they concern the same model.
_EXPLAINS = {
    "behind_baseline": {"negative_cv_r2", "negative_adj_r2", "useless_terms"},
    "negative_cv_r2": {"negative_adj_r2", "useless_terms"},
    "nonlinearity": {"non_normal_residuals"},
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
_ALWAYS_IN_SIGHT = {"negative_r2", "overfitting_cliff"}
# Nothing for a user of the model to beware of.
_OF_THE_ANALYSIS = {"no_twin", "sign_flip", "undefined_std_errors", "useless_terms"}
_MOST_EXAMPLES = 3
_MOST_IN_BRIEF = 3

Alarms = Mapping[str | None, list[Flag]]


def alarms(subject: Subject) -> Alarms:
    """The flags of each model, without those that a graver one accounts for."""
    by_model: dict[str | None, list[Flag]] = {}
    for flag in subject.result.flags:
        by_model.setdefault(flag.model, []).append(flag)
    in_use = {fit.name for fit in subject.result.ranking.tied} | _relied_on(subject)
    return {model: _root_causes(flags, model in in_use) for model, flags in by_model.items()}


def for_reader(subject: Subject, raised: Alarms) -> list[Callout]:
    """What bears on the verdict's own model, without advice that only the analyst can follow."""
    return cautions(subject, _chosen(raised, _in_sight(subject)), with_options=False)


def for_analyst(subject: Subject, raised: Alarms) -> list[Callout]:
    """All that `for_reader` leaves out."""
    is_in_sight = _in_sight(subject)
    return cautions(subject, _chosen(raised, lambda f: _names_option(f) or not is_in_sight(f)))


def in_brief(subject: Subject, raised: Alarms) -> list[Bullets]:
    """The gravest of what is for the reader, a line each."""
    findings = _findings(subject, _chosen(raised, _in_sight(subject)))
    grave = [flags for flags in findings if flags[0].severity != "note"]
    lines: list[Text] = []
    for flags in grave[:_MOST_IN_BRIEF]:
        models = quoted(dict.fromkeys(flag.model for flag in flags if flag.model), 2)
        if not models:
            detail = f". {subject.labels.sentence(flags[0].message)}"
        elif flags[0].severity == "critical":
            detail = f" ({models}, ruled out)."
        else:
            detail = f" ({models})."
        lines.append((Span(KINDS[flags[0].code].title, "strong"), Span(detail)))
    if rest := [KINDS[flags[0].code].tag for flags in grave[_MOST_IN_BRIEF:]]:
        lines.append(f"Also: {listing(dict.fromkeys(rest))}.")
    return [Bullets(lines)] if lines else []


def cautions(subject: Subject, raised: Alarms, *, with_options: bool = True) -> list[Callout]:
    return [_caution(flags, subject.labels, with_options) for flags in _findings(subject, raised)]


def _relied_on(subject: Subject) -> set[str]:
    """The models that the verdict or the description rests on."""
    fits = subject.chosen, subject.recommended
    return counted_models(subject.result) | {fit.name for fit in fits if fit}


def _in_sight(subject: Subject) -> Callable[[Flag], bool]:
    models = _relied_on(subject) or {subject.result.ranking.closest.name}

    def is_in_sight(flag: Flag) -> bool:
        if flag.code in _ALWAYS_IN_SIGHT:
            return True
        if flag.code in _OF_THE_ANALYSIS:
            return False
        if flag.model is None:
            return True
        return flag.model in models and not (subject.result.focus and flag.severity == "note")

    return is_in_sight


def _names_option(flag: Flag) -> bool:
    return "`" in flag.advice


def _chosen(raised: Alarms, is_chosen: Callable[[Flag], bool]) -> Alarms:
    return {model: list(filter(is_chosen, flags)) for model, flags in raised.items()}


def _findings(subject: Subject, raised: Alarms) -> list[list[Flag]]:
    """From the gravest. The models in the leaderboard provide the examples."""
    findings: dict[tuple[str, str, str], list[Flag]] = {}
    for model in dict.fromkeys([None, *(fit.name for fit in subject.shown), *raised]):
        for flag in raised.get(model, ()):
            findings.setdefault((flag.severity, flag.code, flag.advice), []).append(flag)
    return sorted(findings.values(), key=lambda flags: _gravity(flags[0]))


def _gravity(flag: Flag) -> tuple[int, int]:
    """Least for the gravest."""
    return SEVERITIES.index(flag.severity), list(KINDS).index(flag.code)


def _root_causes(flags: list[Flag], is_in_use: bool) -> list[Flag]:
    by_code = {flag.code: flag for flag in flags}
    if critical := [flag for flag in by_code.values() if flag.severity == "critical"]:
        cause = min(critical, key=_gravity)
        if cause.code == "negative_r2" and "no_intercept" in by_code:
            return [replace(cause, message=by_code["no_intercept"].message)]
        return [cause]
    hidden = set() if is_in_use else set(_FINE_POINTS)
    for code in by_code.keys() - hidden:
        hidden |= _EXPLAINS.get(code, set())
    return [flag for flag in flags if flag.code not in hidden]


def _caution(flags: list[Flag], labels: Labels, with_options: bool) -> Callout:
    def led(lead: str, text: tuple[Span, ...]) -> Text:
        return (Span(f"{lead}:", "strong"), Span(" "), *text) if lead else text

    models: dict[str, list[str]] = {}
    for flag in flags:
        names = models.setdefault(flag.message, [])
        if flag.model is not None and flag.code != "failed":  # a fault names its model
            names.append(flag.model)
    cases = list(models.items())
    points = [
        led(quoted(names, 3), labels.prose(message)) for message, names in cases[:_MOST_EXAMPLES]
    ]
    if rest := cases[_MOST_EXAMPLES:]:
        others = quoted((name for _, names in rest for name in names), 3)
        points.append(f"The same goes for {others or count(len(rest), 'more case')}.")
    first = flags[0]
    # Advice names options, which a column's label must not rename.
    is_given = with_options or not _names_option(first)
    advice = led("What to do", Labels().prose(first.advice)) if is_given else ""
    return Callout(first.severity, KINDS[first.code].title, points, advice)

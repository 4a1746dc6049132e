"""How the comparison was made, in words."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

from regreport.judging.thresholds import Thresholds
from regreport.options import CRITERIA
from regreport.result.record import Result
from regreport.wording import code, count, listing, percent


def basis(result: Result) -> str:
    """What a reader must know to trust any figure. Every format carries it."""
    summary, options = result.design.summary, result.design.options
    rows = (
        count(summary.rows, "row")
        if summary.n == summary.rows
        else f"{summary.n:,} of {count(summary.rows, 'row')}"
    )
    weighted = f", weighted by `{options.weights}`" if options.weights else ""
    agreed = sum(fit.check.agrees for fit in result.fits)
    models = (
        "every model"
        if agreed == len(result.fits)
        else f"only {agreed:,} of {len(result.fits):,} models"
    )
    sentences = [
        f"Fitted by least squares on {rows}{weighted}.",
        f"Held out: {result.method.held_out}.",
        f"Standard errors: {result.method.std_errors}.",
        *_times(result),
        f"R² agrees with statsmodels for {models}.",
    ]
    return " ".join(sentences)


def method(result: Result) -> dict[str, str]:
    options = result.design.options
    usual = vars(Thresholds())
    changed = [
        f"{name} = {value:g}" for name, value in vars(result.limits).items() if value != usual[name]
    ]
    given = (
        "the rows themselves"
        if result.gave_rows
        else "a QR factor of the rows, which is the same problem"
    )
    limits, baselines = result.limits, listing(each.named for each in result.baselines)
    choice = f"The best {CRITERIA[options.select]} among candidates with no critical flag."
    if options.select == "cv":
        choice = (
            "Among candidates with no critical flag, the one with the fewest predictors whose "
            f"held-out error is within {limits.tie_standard_errors:g} standard error of the lowest."
        )
    if options.select == "cv" and not result.method.passes_as_new:
        choice = (
            "Among candidates with no critical flag, the one with the lowest held-out error once "
            "size and leverage are allowed for, or a simpler one that is tied with it and within "
            f"{percent(limits.equal_share)}."
        )
    choice += (
        f" It must beat {baselines} by more than the best of these candidates would by luck, "
        f"at the {percent(limits.luck_p_value)} level."
    )
    if result.outlook.optimism >= 1.005:
        choice += (
            f" The verdict adds {percent(result.outlook.optimism - 1)} to its measured misses, "
            "since a winner is partly lucky."
        )
    intercepts = {None: "As each formula says", True: "Always", False: "Never", "both": "Both ways"}
    return {
        "Fit": f"statsmodels OLS, given {given}. All candidates use the same rows.",
        "Recommendation": "For prediction only. " * bool(result.focus) + choice,
        "Rows": " ".join(result.method.reasons),
        "Held out": _sentence(result.method.held_out),
        "Standard errors": _sentence(f"{result.method.std_errors}, with the t distribution"),
        **_fixed_effects(result),
        "Weights": f"`{options.weights}`, as precisions." if options.weights else "None.",
        "Intercept": f"{intercepts[options.intercept]}.",
        "Thresholds": f"The defaults{', except ' if changed else ''}{listing(changed, 20)}.",
        "Versions": _versions(),
    }


def _fixed_effects(result: Result) -> dict[str, str]:
    if not any(fit.coded.candidate.absorbed for fit in result.fits):
        return {}
    text = "Those after a | are taken out of every column before statsmodels fits the rest."
    if result.method.clusters:
        text += (
            " Clustered errors leave effects that are nested in the clusters out of the "
            "small-sample correction, as fixest does."
        )
    return {"Fixed effects": text}


def _sentence(phrase: str) -> str:
    return f"{phrase[0].upper()}{phrase[1:]}."


def _times(result: Result) -> Iterator[str]:
    used = {name for fit in result.fits for f in fit.coded.candidate.factors for name in f.columns}
    for kind, sentence in (
        ("date", "As numbers, dates ({}) are elapsed days since 1 January 1970."),
        ("duration", "As numbers, durations ({}) are elapsed days."),
    ):
        if names := [
            n for n, kinds in result.design.summary.kinds.items() if n in used and kind in kinds
        ]:
            yield sentence.format(code(names))


@cache
def _versions() -> str:
    packages = "regreport", "statsmodels", "patsy", "pandas", "numpy", "scipy"
    return ", ".join(f"{package} {version(package)}" for package in packages)

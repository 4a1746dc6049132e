"""How the comparison was made, in words."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

from regreport.judging.thresholds import Thresholds
from regreport.options import CRITERIA
from regreport.result.record import Result
from regreport.wording import capitalised, code, count, listing, percent

SLIGHT_OPTIMISM = 1.005  # the least allowance for a winner's luck that is worth telling
_INTERCEPTS = {None: "As each formula says", True: "Always", False: "Never", "both": "Both ways"}


def basis(result: Result) -> str:
    """What a reader must know to trust any figure. Every format carries it."""
    summary, options = result.design.summary, result.design.options
    rows = count(summary.rows, "row")
    if summary.n < summary.rows:
        rows = f"{summary.n:,} of {rows}"
    weighted = f", weighted by `{options.weights}`" if options.weights else ""
    agreed, fitted = sum(fit.check.agrees for fit in result.fits), len(result.fits)
    models = "every model" if agreed == fitted else f"only {agreed:,} of {fitted:,} models"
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
    given = "a QR factor of the rows, which is the same problem"
    if result.gave_rows:
        given = "the rows themselves"
    return {
        "Fit": f"statsmodels OLS, given {given}. All candidates use the same rows.",
        "Recommendation": " ".join(_recommendation(result)),
        "Rows": " ".join(result.method.reasons),
        "Held out": f"{capitalised(result.method.held_out)}.",
        "Standard errors": f"{capitalised(result.method.std_errors)}, with the t distribution.",
        **_fixed_effects(result),
        "Weights": f"`{options.weights}`, as precisions." if options.weights else "None.",
        "Intercept": f"{_INTERCEPTS[options.intercept]}.",
        "Thresholds": _thresholds(result.limits),
        "Versions": _versions(),
    }


def _recommendation(result: Result) -> Iterator[str]:
    select, limits = result.design.options.select, result.limits
    if result.focus:
        yield "For prediction only."
    if select != "cv":
        yield f"The best {CRITERIA[select]} among candidates with no critical flag."
    elif result.method.passes_as_new:
        yield (
            "Among candidates with no critical flag, the one with the fewest predictors whose "
            f"held-out error is within {limits.tie_standard_errors:g} standard error of the lowest."
        )
    else:
        yield (
            "Among candidates with no critical flag, the one with the lowest held-out error once "
            "size and leverage are allowed for, or a simpler one that is tied with it and within "
            f"{percent(limits.equal_share)}."
        )
    yield (
        f"It must beat {listing(each.named for each in result.baselines)} by more than the best "
        f"of these candidates would by luck, at the {percent(limits.luck_p_value)} level."
    )
    if result.outlook.optimism >= SLIGHT_OPTIMISM:
        yield (
            f"The verdict adds {percent(result.outlook.optimism - 1)} to its measured misses, "
            "since a winner is partly lucky."
        )


def _thresholds(limits: Thresholds) -> str:
    usual = vars(Thresholds())
    changed = [f"{key} = {value:g}" for key, value in vars(limits).items() if value != usual[key]]
    return f"The defaults, except {listing(changed, 20)}." if changed else "The defaults."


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


def _times(result: Result) -> Iterator[str]:
    used = {name for fit in result.fits for f in fit.coded.candidate.factors for name in f.columns}
    kinds = {name: own for name, own in result.design.summary.kinds.items() if name in used}
    if dates := [name for name in kinds if "date" in kinds[name]]:
        yield f"As numbers, dates ({code(dates)}) are elapsed days since 1 January 1970."
    if durations := [name for name in kinds if "duration" in kinds[name]]:
        yield f"As numbers, durations ({code(durations)}) are elapsed days."


@cache
def _versions() -> str:
    packages = "regreport", "statsmodels", "patsy", "pandas", "numpy", "scipy"
    return ", ".join(f"{package} {version(package)}" for package in packages)

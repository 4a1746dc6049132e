"""How the comparison was made, in words."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

from regreport.fitting.reference import gets_rows
from regreport.judging.judgement import Judgement
from regreport.judging.thresholds import Thresholds
from regreport.options import CRITERIA
from regreport.wording import code, count, listing


def basis(judged: Judgement) -> str:
    """What a reader must know to trust any figure. Every format carries it."""
    census, options = judged.design.census, judged.design.options
    rows = (
        count(census.rows, "row")
        if census.n == census.rows
        else f"{census.n:,} of {count(census.rows, 'row')}"
    )
    weighted = f", weighted by `{options.weights}`" if options.weights else ""
    agreed = sum(fit.check.agrees for fit in judged.fits)
    models = (
        "every model"
        if agreed == len(judged.fits)
        else f"only {agreed:,} of {len(judged.fits):,} models"
    )
    sentences = [
        f"Fitted by least squares on {rows}{weighted}.",
        f"Held out: {_validation(judged)}.",
        f"Standard errors: {_covariance(judged)}.",
        *_times(judged),
        f"R² agrees with statsmodels for {models}.",
    ]
    return " ".join(sentences)


def method(judged: Judgement) -> dict[str, str]:
    design, options = judged.design, judged.design.options
    usual = vars(Thresholds())
    changed = [
        f"{name} = {value:g}" for name, value in vars(judged.limits).items() if value != usual[name]
    ]
    given = (
        "the rows themselves"
        if gets_rows(design)
        else "a QR factor of the rows, which is the same problem"
    )
    choice = f"The best {CRITERIA[options.select]} among candidates with no critical flag."
    if options.select == "cv":
        choice = (
            "Among candidates with no critical flag, and guessing the average, the one with the "
            "fewest predictors whose held-out error is within "
            f"{judged.limits.tie_standard_errors:g} standard error of the lowest."
        )
    intercepts = {None: "As each formula says", True: "Always", False: "Never", "both": "Both ways"}
    return {
        "Fit": f"statsmodels OLS, given {given}. All candidates use the same rows.",
        "Recommendation": choice,
        "Held out": _sentence(_validation(judged)),
        "Standard errors": _sentence(f"{_covariance(judged)}, with the t distribution"),
        "Weights": f"`{options.weights}`, as precisions." if options.weights else "None.",
        "Intercept": f"{intercepts[options.intercept]}.",
        "Thresholds": f"The defaults{', except ' if changed else ''}{listing(changed, 20)}.",
        "Versions": _versions(),
    }


def _sentence(phrase: str) -> str:
    return f"{phrase[0].upper()}{phrase[1:]}."


def _validation(judged: Judgement) -> str:
    folds = judged.design.cutter.folds
    return folds.description if folds else "one row at a time (exact leave-one-out)"


def _covariance(judged: Judgement) -> str:
    options, groupings = judged.design.options, judged.design.census.groupings
    if options.cluster:
        clusters = len(groupings[options.cluster].counts)
        return f"clustered by `{options.cluster}` ({clusters:,} clusters)"
    return f"robust ({options.cov_type})" if options.robust else "classical (nonrobust)"


def _times(judged: Judgement) -> Iterator[str]:
    used = {name for fit in judged.fits for f in fit.spec.candidate.factors for name in f.columns}
    for kind, sentence in (
        ("date", "As numbers, dates ({}) are elapsed days since 1 January 1970."),
        ("duration", "As numbers, durations ({}) are elapsed days."),
    ):
        if names := [
            n for n, kinds in judged.design.census.kinds.items() if n in used and kind in kinds
        ]:
            yield sentence.format(code(names))


@cache
def _versions() -> str:
    packages = "regreport", "statsmodels", "formulaic", "pandas", "numpy", "scipy"
    return ", ".join(f"{package} {version(package)}" for package in packages)

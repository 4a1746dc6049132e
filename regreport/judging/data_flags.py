"""Flags on the data, and on the candidates as a set."""

from collections import Counter
from collections.abc import Iterator, Sequence

from regreport.design.build import Design
from regreport.design.census import subjects
from regreport.fitting.fit import Fit
from regreport.judging.flags import Flag, flag
from regreport.judging.thresholds import Thresholds
from regreport.wording import count, listing, number, percent, quoted


def data_flags(design: Design, fits: Sequence[Fit], limits: Thresholds) -> Iterator[Flag]:
    census, cluster = design.census, design.options.cluster
    if lost := census.rows - census.n:
        causes = listing(
            f"{n:,} because `{c.subject}` is {c.reason}" for c, n in census.dropped.items()
        )
        yield flag(
            None,
            "rows_dropped",
            f"Every model leaves out the same {lost:,} of {count(census.rows, 'row')} "
            f"({percent(lost / census.rows)}): {causes}.{_costliest(design, fits, limits)}",
            "warning" if lost / census.rows >= limits.dropped_share else "note",
        )
    if cluster and (clusters := len(census.groupings[cluster].counts)) < limits.few_clusters:
        yield flag(
            None,
            "few_clusters",
            f"`{cluster}` has {clusters} clusters, and clustered standard errors need about "
            f"{limits.few_clusters:g}.",
        )
    unit = design.unit.response.label
    for fit in fits:
        response = fit.spec.candidate.response.label
        if not fit.spec.comparable:
            yield flag(
                fit.name,
                "different_response",
                f"It predicts `{response}`, not `{unit}`, so it is not ranked with the others.",
                "warning",
                "Compare it separately, with models of the same outcome.",
            )
        elif fit.spec.restored:
            yield flag(
                fit.name,
                "different_response",
                f"Its R² is on the scale of `{response}`. Its errors and held-out R² are "
                f"converted to `{unit}`.",
            )


def _costliest(design: Design, fits: Sequence[Fit], limits: Thresholds) -> str:
    """Names the candidates that alone need a column with many gaps."""
    census = design.census
    needs = {fit.name: subjects(fit.spec.candidate.factors) for fit in fits}
    users = {
        cause.subject: frozenset(name for name, own in needs.items() if cause.subject in own)
        for cause in {cause for causes in census.gaps for cause in causes}
    }
    costs: Counter[frozenset[str]] = Counter()
    for causes, rows in census.gaps.items():
        if not any(cause.subject in design.options.columns.values() for cause in causes):
            costs[frozenset().union(*(users[cause.subject] for cause in causes))] += rows
    for blamed, _ in costs.most_common():
        if len(blamed) < len(needs):
            regained = sum(rows for others, rows in costs.items() if others <= blamed)
            if regained / census.rows < limits.dropped_share / 2:
                break
            names = quoted(name for name in needs if name in blamed)
            return f" Without {names}, the others would have {count(regained, 'more row')}."
    return ""


def sign_flips(fits: Sequence[Fit], limits: Thresholds) -> Iterator[Flag]:
    """Only between clear effects that mean the same thing in both models."""
    found: dict[tuple[object, str], dict[bool, tuple[str, float]]] = {}
    for fit in fits:
        spec, inference = fit.spec, fit.inference
        if not fit.solution.has_constant or fit.is_perfect:
            continue
        clear = (inference.p_values < limits.sign_flip_p_value).tolist()
        pieces = [(term, piece) for term, piece in spec.coded for _ in range(piece.width)]
        for (term, piece), name, estimate, is_clear in zip(
            pieces, spec.names, inference.estimates.tolist(), clear, strict=True
        ):
            if is_clear and term in spec.lone_terms and not piece.spans_constant:
                found.setdefault((spec.scale, name), {}).setdefault(
                    estimate > 0, (fit.name, estimate)
                )
    for (_, name), signs in found.items():
        if len(signs) == 2:
            each = listing(f'{number(estimate)} in "{model}"' for model, estimate in signs.values())
            yield flag(None, "sign_flip", f"The coefficient of `{name}` is {each}.")

"""Flags on the data, and on the candidates as a set."""

from collections import Counter
from collections.abc import Iterator, Sequence

from regreport.design.build import Design
from regreport.frame.summary import subjects
from regreport.judging.flags import Flag, flag
from regreport.judging.thresholds import Thresholds
from regreport.scoring.fit import Fit
from regreport.scoring.method import Method
from regreport.wording import count, listing, percent, quoted


def data_flags(
    design: Design, method: Method, fits: Sequence[Fit], limits: Thresholds
) -> Iterator[Flag]:
    if design.summary.n < design.summary.rows:
        yield _rows_dropped(design, fits, limits)
    if method.clusters and method.clusters[1] < limits.few_clusters:
        cluster, clusters = method.clusters
        yield flag(
            None,
            "few_clusters",
            f"`{cluster}` has {clusters} clusters, and clustered standard errors need about "
            f"{limits.few_clusters:g}.",
        )
    unit = design.outcome.response.label
    for fit in fits:
        response = fit.coded.candidate.response.label
        if not fit.coded.comparable:
            yield flag(
                fit.name,
                "different_response",
                f"It predicts `{response}`, not `{unit}`, so it is not ranked with the others.",
                "warning",
                "Compare it separately, with models of the same outcome.",
            )
        elif fit.coded.converted:
            yield flag(
                fit.name,
                "different_response",
                f"Its R² is on the scale of `{response}`. Its errors and held-out R² are "
                f"converted to `{unit}`.",
            )


def _rows_dropped(design: Design, fits: Sequence[Fit], limits: Thresholds) -> Flag:
    summary, dropped = design.summary, design.summary.dropped.items()
    lost = summary.rows - summary.n
    causes = listing(f"{n:,} because `{cause.subject}` {cause.predicate}" for cause, n in dropped)
    lacking = lost - sum(n for cause, n in dropped if cause.is_inherent)
    return flag(
        None,
        "rows_dropped",
        f"Every model leaves out the same {lost:,} of {count(summary.rows, 'row')} "
        f"({percent(lost / summary.rows)}): {causes}.{_costliest(design, fits, limits)}",
        "warning" if lacking / summary.rows >= limits.dropped_share else "note",
        None if lacking else "Nothing needs doing: a lag has no value in the first periods.",
    )


def _costliest(design: Design, fits: Sequence[Fit], limits: Thresholds) -> str:
    """Names the candidates that alone need a column with many gaps."""
    summary = design.summary
    needs = {fit.name: subjects(fit.coded.candidate.factors) for fit in fits}
    users = {
        cause.subject: frozenset(name for name, own in needs.items() if cause.subject in own)
        for cause in {cause for causes in summary.gaps for cause in causes}
    }
    costs: Counter[frozenset[str]] = Counter()
    needed_by_all = {*design.options.reserved, *design.structure.columns}
    for causes, rows in summary.gaps.items():
        if needed_by_all.isdisjoint(cause.subject for cause in causes):
            costs[frozenset().union(*(users[cause.subject] for cause in causes))] += rows
    for blamed, _ in costs.most_common():
        if len(blamed) < len(needs):
            regained = sum(rows for others, rows in costs.items() if others <= blamed)
            if regained / summary.rows < limits.dropped_share / 2:
                break
            names = quoted(name for name in needs if name in blamed)
            return f" Without {names}, the others would have {count(regained, 'more row')}."
    return ""

"""The steps of a comparison, from the candidates and the data to a result."""

from collections.abc import Sequence
from dataclasses import replace

from regreport.design.build import Design, build_design
from regreport.errors import RejectedError
from regreport.execution.source import Rows, Source
from regreport.formula.candidates import CandidateSet
from regreport.formula.parsing import Term
from regreport.frame.model_frame import Recipe
from regreport.frame.structure import Structure, find_structure
from regreport.inference.clustered import Clustered
from regreport.inference.heteroskedastic import Heteroskedastic
from regreport.judging.advice import advised
from regreport.judging.diagnostic_flags import has_uneven_errors
from regreport.judging.focus import follow
from regreport.judging.focus_terms import check_focus
from regreport.judging.judgement import judge
from regreport.judging.lone_clusters import lone_clusters
from regreport.judging.outlook import outlook
from regreport.judging.row_order import check_row_order
from regreport.judging.thresholds import Thresholds
from regreport.options import Options
from regreport.result.record import Result
from regreport.scoring.engine import Engine
from regreport.scoring.plan import Plan, Planner, describe
from regreport.scoring.relevance import Relevance, to_judge


def run(
    source: Source,
    entries: CandidateSet,
    options: Options,
    limits: Thresholds,
    focus: Sequence[Term],
) -> Result:
    """Start again after each rejection, so that a bad candidate costs the others no rows."""
    may_matter = True
    while candidates := list(entries.candidates.values()):
        factors = tuple(dict.fromkeys(factor for c in candidates for factor in c.factors))
        responses = dict.fromkeys(candidate.response for candidate in candidates)
        is_wanted = options.looks_for_structure or any(f.follows_order for f in factors)
        structure = Structure()
        if may_matter and is_wanted:
            structure = find_structure(source.preview(), candidates, options)
        groupings = tuple(dict.fromkeys(filter(None, [options.groups, *options.clusters])))
        rows = source.load(Recipe(factors, options.weights, groupings, structure=structure))
        try:
            summary = rows.summarise(responses)
            in_memory = rows.part.model_frame if rows.part else None
            design = build_design(candidates, summary, options, structure, in_memory)
            if entries.faults and options.errors == "raise":
                break
            check_focus(focus, design.candidates)
            engine, plan = _fit_and_plan(design, rows, is_focused=bool(focus))
        except RejectedError as rejected:
            entries.reject(rejected.faults)
            continue
        if plan.structure or not design.summary.lost_to(structure.columns):
            return _decide(source, entries, rows, engine, plan, limits, focus)
        may_matter = False  # so its gaps should cost no rows
    raise entries.error()


def _fit_and_plan(design: Design, rows: Rows, *, is_focused: bool) -> tuple[Engine, Plan]:
    found, options = design.structure, design.options
    is_asked = bool(found) and options.asks_for_structure
    if is_asked:
        why = f"{describe(found)}, as the options ask."
    elif found:
        why = "The errors are not linked in time or within entities."
    elif options.looks_for_structure:
        why = "No time or entities were found."
    else:
        why = "As the options ask."
    apart = replace(found, common=())  # as if each period's rows had errors of their own
    plan = Planner(design, rows, apart if is_asked else Structure()).plan(why)
    engine = Engine(design, rows, plan.validation)
    if not found:
        return engine, plan
    judged = to_judge(engine.solutions, is_focused=is_focused)
    checks = [Relevance(design, rows, *each) for each in judged.items()]
    if any(check.shares_shocks() for check in checks):
        why = f"{describe(found)}, and each period's rows share `{found.common[0]}` and a shock."
        plan = Planner(design, rows, found).plan(why)
    elif not is_asked and (reason := next(filter(None, map(Relevance.reason, checks)), None)):
        plan = Planner(design, rows, apart).plan(f"{describe(found)}, and {reason}.")
    return engine, plan


def _decide(
    source: Source,
    entries: CandidateSet,
    rows: Rows,
    engine: Engine,
    plan: Plan,
    limits: Thresholds,
    focus: Sequence[Term],
) -> Result:
    fits = engine.score(plan)
    judged, options = judge(entries, fits, limits), fits.design.options
    leaders = {judged.ranking.closest, *judged.ranking.eligible[:1]}
    leaders |= {*judged.fits} if focus else set()  # a focus quotes every model's interval
    is_open = options.cov_type == "auto" and not fits.method.is_robust
    if is_open and any(has_uneven_errors(fit, limits) for fit in leaders):
        reasons = (*plan.reasons, "The leaders' errors are uneven, so standard errors are HC3.")
        fits = engine.score(replace(plan, covariance=Heteroskedastic("HC3"), reasons=reasons))
        judged = judge(entries, fits, limits)
    expected = outlook(fits, judged.ranking)
    if expected.loses_its_lead:
        judged = judged.withheld()
    judged = check_row_order(judged, fits, engine, source, rows, limits)
    if judged.ranking.best is None:  # no winner, so no allowance for its luck
        expected = outlook(fits, judged.ranking)
    followed = [follow(term, judged.fits, judged.flags) for term in focus]
    if isinstance(plan.covariance, Clustered):
        lone = lone_clusters(followed, judged.fits, plan.covariance.clusters, rows, limits)
        judged = judged.flagged(lone)
    factors, structure = fits.design.summary.factors, plan.structure
    return Result(
        entries=entries,
        design=replace(fits.design, structure=structure),
        method=fits.method,
        gave_rows=engine.gave_rows,
        limits=limits,
        fits=judged.fits,
        mean=fits.mean,
        baselines=fits.baselines,
        nested=judged.nested,
        flags=advised(judged, fits, in_memory=rows.part is not None, is_focused=bool(focus)),
        ranking=judged.ranking,
        outlook=expected,
        focus=followed,
        column_names=source.columns,
        sample=rows.sample().only(factors, structure),
        in_memory=rows.part is not None,
    )

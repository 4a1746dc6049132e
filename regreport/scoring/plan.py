"""Which validation and which covariance suit the options, and how the rows hang together."""

from dataclasses import dataclass
from functools import partial
from numbers import Integral

import pandas as pd

from regreport.design.build import Design
from regreport.errors import RegreportError, needs_all_rows
from regreport.execution.blocks import Block, Groups, Order, Part
from regreport.execution.source import Rows
from regreport.execution.time_keys import TimeKeys
from regreport.formula.expression import Expression
from regreport.frame.calendar import Calendar
from regreport.frame.structure import Structure
from regreport.frame.summary import Levels
from regreport.inference.clustered import Clustered, nested_effects
from regreport.inference.covariance import Classical, Covariance
from regreport.inference.heteroskedastic import Heteroskedastic
from regreport.inference.serial import Cosine, NeweyWest
from regreport.inference.two_way import ClusteredAndSerial, TwoWayClustered
from regreport.scoring.method import Method
from regreport.validation.feedback import Feedback
from regreport.validation.folds import GroupFolds, RowFolds
from regreport.validation.forward import FEWEST_PERIODS, Forward
from regreport.validation.leave_one_out import LeaveOneOut
from regreport.validation.scheme import Validation
from regreport.validation.splitter import SplitterSplits
from regreport.wording import code

_FEWEST_ENTITIES = 5  # fewer are treated as so many series


@dataclass(frozen=True)
class Plan:
    structure: Structure
    validation: Validation
    covariance: Covariance
    times: TimeKeys | None  # if the rows follow time
    reasons: tuple[str, ...]

    @property
    def sequence(self) -> Order:
        """In which rows count as neighbours."""
        return self.times.sequence if self.times else ()

    @property
    def method(self) -> Method:
        validation, covariance, calendar = self.validation, self.covariance, self.structure.calendar
        clusters = covariance.clusters if isinstance(covariance, Clustered) else None
        times = calendar.columns if calendar else ()
        sentence = f"Each model was {validation.how_tested}."
        if self.structure and validation.passes_as_new:
            sentence = f"{describe(self.structure)}, so each model was {validation.how_tested}."
        elif self.structure:
            sentence = f"{describe(self.structure)}. {sentence}"
        if self.structure.entity and validation.name in ("loo", "folds"):
            later = f", or of a later {calendar.noun}" if calendar else ""
            sentence += f" That says nothing of a new `{self.structure.entity}`{later}."
        return Method(
            validation=validation.name,
            cov_type=covariance.name,
            time=times[0] if len(times) == 1 else times or None,
            entity=self.structure.entity,
            horizon=validation.horizon,
            reasons=self.reasons,
            period=TimeKeys(self.structure).noun,
            clusters=(clusters.column, len(clusters)) if clusters else None,
            sentence=sentence,
            held_out=validation.description,
            passes_as_new=validation.passes_as_new,
            std_errors=covariance.description,
        )


def describe(structure: Structure) -> str:
    calendar, entity = structure.calendar, structure.entity
    if calendar is None:
        return f"Rows of the same `{entity}` belong together"
    if entity is None:
        return f"The rows are a series in time ({code(calendar.columns)})"
    return f"The rows follow each `{entity}` through time ({code(calendar.columns)})"


class Planner:
    """Given the structure that matters. What the options ask for always comes first."""

    def __init__(self, design: Design, rows: Rows, structure: Structure) -> None:
        self._design, self._options, self._rows = design, design.options, rows
        self._structure, self._times = structure, TimeKeys(structure)
        self._entities = self._groups(structure.entity)
        if structure.calendar and len(self._entities or ()) < _FEWEST_ENTITIES:
            self._entities = None
        self._reasons: list[str] = []

    def plan(self, why: str) -> Plan:
        validation, covariance = self._validation(), self._covariance()
        follows_time = self._structure.calendar or isinstance(validation, Forward)
        times = self._times if follows_time else None
        return Plan(self._structure, validation, covariance, times, (why, *self._reasons))

    def forward(self) -> Forward:
        return Forward(self._design, self._in_memory("Testing forward in time"), self._times)

    def _validation(self) -> Validation:
        options, n = self._options, self._design.summary.n
        cv, first = options.cv, self._design.candidates[0].candidate
        if options.is_forward:
            return self.forward()
        # Never hold out whole what a candidate has a term for, unless `groups` asks for it.
        entity = options.entity if isinstance(cv, Integral) else None
        implied = next(iter(options.clusters), entity or None)
        groups = self._groups(options.groups or (None if self._has_term(implied) else implied))
        if not isinstance(cv, str | Integral | int):
            if self._rows.part is None:
                raise needs_all_rows("A splitter as `cv`")
            model_frame, groups = self._rows.part.model_frame, groups or self._groups(implied)
            return SplitterSplits(cv, model_frame, first.response, groups, bool(options.groups))
        k = None if isinstance(cv, str) else int(cv)
        if groups:
            return GroupFolds(groups, k)
        if k:
            columns = (name for factor in self._design.summary.factors for name in factor.columns)
            return RowFolds(self._rows, n, k, [*dict.fromkeys([*first.response.columns, *columns])])
        return (cv == "auto" and self._by_structure()) or LeaveOneOut(n)

    def _by_structure(self) -> Validation | None:
        calendar, entity = self._structure.calendar, self._structure.entity
        # New entities would meet the very shocks that training saw, so only later periods will do.
        is_shared = bool(self._structure.common)
        if self._entities and not is_shared:
            if self._has_term(entity):
                why = f"A candidate has a term for `{entity}`, so none is held out whole."
            elif self._forecasts_from_outcome():
                why = "A candidate uses the outcome's past, so it must beat the naive forecasts."
            else:
                return GroupFolds(self._entities, None)
            self._reasons.append(why)
        if calendar is None:
            return None
        if obstacle := self._why_not_forward(calendar):
            self._reasons.append(obstacle)
            return None
        return self.forward()

    def _why_not_forward(self, calendar: Calendar) -> str | None:
        periods, entity = self._periods(), self._structure.entity
        if periods < FEWEST_PERIODS and (entity or not self._options.time):
            return f"{periods} periods are too few to test forward in time."
        for factor, info in self._design.summary.factors.items() if entity else ():
            is_fine = info.levels and len(info.levels.counts) >= periods
            if is_fine and {*factor.columns} & {*calendar.columns}:
                return "A candidate has a term for each period, so it cannot look ahead."
        return None

    def _forecasts_from_outcome(self) -> bool:
        """Whether a candidate has a lag of its response, and can be tested forward."""
        calendar, part = self._structure.calendar, self._rows.part
        if not (calendar and part) or self._why_not_forward(calendar):
            return False
        return bool(Feedback(self._design, part, self._times).lags)

    def _covariance(self) -> Covariance:
        options, name = self._options, self._options.cov_type
        given = [groups for groups in map(self._groups, options.clusters) if groups]
        nested = partial(nested_effects, self._design, self._rows.part)
        if len(given) == 2:
            if self._rows.part is None:
                raise needs_all_rows("A second column in `cluster`")
            return TwoWayClustered(given[0], given[1], nested(given), self._rows.part)
        if clusters := given[0] if given else name == "auto" and self._entities:
            clustered = Clustered(clusters, nested([clusters]))
            if self._structure.common and not given:
                return ClusteredAndSerial(clustered, Cosine(self._times, self._periods()))
            return clustered
        is_series = self._structure.calendar or options.is_forward
        if name == "auto" and is_series and self._periods() >= FEWEST_PERIODS:
            name = "HAC"
        if name != "HAC":
            return Classical() if name in ("auto", "nonrobust") else Heteroskedastic(name)
        periods, lags = self._periods(), options.maxlags
        if lags is None and periods >= FEWEST_PERIODS:
            return Cosine(self._times, periods)
        if lags is None and self._structure.entity:
            raise RegreportError(
                f"{periods:,} periods are too few for HAC errors. Drop `cov_type`."
            )
        if entity := self._structure.entity:
            too = " and `cov_type`" * (periods < FEWEST_PERIODS)
            raise RegreportError(
                f"`maxlags` is for one series, and each `{entity}` has its own. "
                f"Drop `maxlags`{too}."
            )
        if lags is None or lags >= periods:
            raise RegreportError(
                f"{periods:,} periods are too few for these HAC errors. "
                f"Pass `maxlags={periods // 4}`, or any other number below {periods:,}."
            )
        return NeweyWest(self._times, lags)

    def _has_term(self, column: str | None) -> bool:
        """Under any name: a category each of whose levels lies within one group is such a term."""
        factors = {f: i.levels for f, i in self._design.summary.factors.items() if i.levels}
        if column is None or any(column in factor.columns for factor in factors):
            return column is not None
        if not (groups := self._groups(column)):
            return False
        finer = {f: levels for f, levels in factors.items() if len(levels.counts) >= len(groups)}
        n = self._design.summary.n
        return any(
            len(self._rows.sweep(partial(_pairs, factor, levels, groups), n, ()))
            == len(levels.counts)
            for factor, levels in finer.items()
        )

    def _periods(self) -> int:
        return int(self._in_memory("Following time")[self._times.ranks].max()) + 1

    def _in_memory(self, what: str) -> Part:
        if self._rows.part is not None:
            return self._rows.part
        options = self._options
        given = {
            "time": options.time,
            "cv": options.cv == "forward",
            "horizon": options.horizon,
            "cov_type": options.cov_type == "HAC",
            "maxlags": options.maxlags is not None,
        }
        if not any(given.values()):
            raise RegreportError(
                f"{describe(self._structure)}, and following `time` needs all rows in one place, "
                "which a Dask frame cannot give. Call `.compute()` on the columns that you need, "
                "or pass `time=False` to treat the rows as independent."
            )
        raise RegreportError(
            f"{what} needs all rows in one place, which a Dask frame cannot give. Call "
            "`.compute()` on the columns that you need, or drop "
            f"{code(name for name, value in given.items() if value)} and pass `time=False`."
        )

    def _groups(self, column: str | None) -> Groups | None:
        if column is None:
            return None
        summary = self._design.summary
        levels = summary.groupings.get(column) or self._rows.sweep(
            partial(_levels, column), summary.n, ()
        )
        if len(levels.counts) < 2 and column in summary.groupings:
            named = (o for o in ("groups", "cluster") if (o, column) in self._options.columns)
            raise RegreportError(
                f"`{column}` has only one group in the usable rows. Clusters and held-out groups "
                f"need at least two: choose another column, or drop {code(named)}."
            )
        return Groups(column, levels) if len(levels.counts) > 1 else None


def _pairs(factor: Expression, levels: Levels, groups: Groups, block: Block) -> frozenset[int]:
    codes = block.part.model_frame.codes(factor, levels.places, block.rows)
    return frozenset(pd.unique(codes * len(groups) + block[groups]).tolist())


def _levels(column: str, block: Block) -> Levels:
    return Levels.of(block.part.model_frame.categories(column), block.positions)

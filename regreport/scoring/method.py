"""Which validation and which covariance a comparison uses."""

from dataclasses import dataclass
from numbers import Integral

from regreport.design.build import Design
from regreport.errors import RegreportError, needs_all_rows
from regreport.execution.blocks import Groups
from regreport.execution.source import Rows
from regreport.inference.clustered import Clustered
from regreport.inference.covariance import Classical, Covariance
from regreport.inference.heteroskedastic import Heteroskedastic
from regreport.validation.folds import GroupFolds, RowFolds
from regreport.validation.leave_one_out import LeaveOneOut
from regreport.validation.scheme import Validation
from regreport.validation.splitter import SplitterSplits


@dataclass(frozen=True)
class Method:
    """How a comparison was made."""

    validation: str
    cov_type: str
    held_out: str  # the validation, in words
    std_errors: str  # the covariance, in words
    gave_rows: bool  # whether statsmodels was given the rows, or their triangle

    @property
    def is_robust(self) -> bool:
        return self.cov_type != Classical.name


def choose_validation(design: Design, rows: Rows) -> Validation:
    options, n, first = design.options, design.summary.n, design.candidates[0].candidate
    cv, groups = options.cv, _groups(design, options.held_out_together)
    if not isinstance(cv, str | Integral | int):
        if rows.model_frame is None:
            raise needs_all_rows("A splitter as `cv`")
        return SplitterSplits(cv, rows.model_frame, first.response, groups, bool(options.groups))
    k = None if isinstance(cv, str) else int(cv)
    if groups:
        return GroupFolds(groups, k)
    if k:
        columns = (name for factor in design.summary.factors for name in factor.columns)
        return RowFolds(rows, n, k, list(dict.fromkeys([*first.response.columns, *columns])))
    return LeaveOneOut(n)


def choose_covariance(design: Design) -> Covariance:
    if clusters := _groups(design, design.options.cluster):
        return Clustered(clusters)
    name = design.options.cov_type
    return Classical() if name == Classical.name else Heteroskedastic(name)


def _groups(design: Design, column: str | None) -> Groups | None:
    if column is None:
        return None
    if len(groups := Groups(column, design.summary.groupings[column])) < 2:
        raise RegreportError(
            f"`{column}` has only one group in the usable rows. Clusters and held-out groups "
            "need at least two: choose another column, or drop the option."
        )
    return groups

"""How a comparison was made."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Method:
    """How rows were held out and standard errors worked out, and why."""

    validation: str  # "loo", "folds", "groups", "forward" or "splitter"
    cov_type: str  # "nonrobust", "HC0" to "HC3", "HAC" or "cluster"
    time: str | tuple[str, ...] | None
    entity: str | None
    horizon: int | None  # in periods, under forward validation
    reasons: tuple[str, ...]
    # For reports.
    period: str = field(repr=False)  # what one is called, such as "month"
    clusters: tuple[str, int] | None = field(repr=False)  # the column with fewest, and how many
    sentence: str = field(repr=False)  # how the rows hang together, and how models were tested
    held_out: str = field(repr=False)
    passes_as_new: str | None = field(repr=False)
    std_errors: str = field(repr=False)

    @property
    def is_robust(self) -> bool:
        return self.cov_type != "nonrobust"

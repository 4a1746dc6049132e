"""The one view of a result. Every format shows parts of it, and each part is made on demand."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from regreport.judging.flags import Flag
from regreport.report.appendix import appendix
from regreport.report.cautions import Caution, alarms, cautions
from regreport.report.coefficients import SIDE_BY_SIDE, coefficients
from regreport.report.effects import Effect, effects
from regreport.report.glossary import GLOSSARY
from regreport.report.grid import Grid
from regreport.report.labels import Labels
from regreport.report.leaderboard import leaderboard, shortlist
from regreport.report.method import basis, method
from regreport.report.presentation import Presentation
from regreport.report.verdict import Verdict, verdict
from regreport.result.record import Result
from regreport.scoring.fit import Fit
from regreport.wording import count, percent, quoted

if TYPE_CHECKING:
    from regreport.report.charts.canvas import Chart


@dataclass(frozen=True)
class View:
    result: Result
    presentation: Presentation

    glossary = tuple(GLOSSARY.values())

    @cached_property
    def labels(self) -> Labels:
        return Labels(_as_text(self.presentation.labels), _as_text(self.presentation.units))

    @cached_property
    def shown(self) -> list[Fit]:
        return shortlist(self.result)

    @property
    def best(self) -> Fit | None:
        return self.result.ranking.best

    @property
    def title(self) -> str:
        outcome = self.labels.outcome(self.result.design.outcome)
        return self.presentation.title or f"Which model best predicts {outcome}?"

    @property
    def subtitle(self) -> str:
        models, rows = len(self.result.entries.formulas), self.result.design.summary.n
        return f"{count(models, 'candidate')}, {count(rows, 'row')}"

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self.result, self.labels)

    @property
    def key_figures(self) -> list[tuple[str, str]]:
        if not self.best:
            return []
        held_out, unit = self.best.held_out, self.result.design.outcome
        guessed = self.result.mean.held_out.rmse
        figures = [
            (self.labels.error(held_out.rmse, unit), "typical miss on unseen rows"),
            (self.labels.error(guessed, unit), "typical miss when guessing the average"),
        ]
        if held_out.r2 > 0:
            figures.append((percent(held_out.r2), "of the variation is predicted"))
        return figures

    @cached_property
    def leaderboard(self) -> Grid:
        return leaderboard(self.result, self.shown, self._alarms, self.labels)

    @cached_property
    def cautions(self) -> list[Caution]:
        return cautions(self._alarms, [fit.name for fit in self.shown])

    @cached_property
    def charts(self) -> "list[Chart]":
        from regreport.report.charts import all_charts  # matplotlib loads only if it is needed

        return all_charts(self.result, self.shown, self.labels)

    @cached_property
    def effects(self) -> list[Effect]:
        return effects(self.best, self.result.design.summary, self.labels) if self.best else []

    @cached_property
    def coefficients(self) -> Grid:
        return self._leading_coefficients[0]

    @cached_property
    def more_coefficients(self) -> list[Grid]:
        """The rows folded out of the leaders' table, and the tables of the other models."""
        grids = list(filter(None, self._leading_coefficients[1:]))
        for start in range(SIDE_BY_SIDE, len(self.shown), SIDE_BY_SIDE):
            fits = self.shown[start : start + SIDE_BY_SIDE]
            title = f"Coefficients of {quoted(fit.name for fit in fits)}"
            grids.append(replace(coefficients(fits, self.labels)[0], title=title, note=""))
        return grids

    @cached_property
    def appendix(self) -> list[Grid]:
        return appendix(self.result, self.shown)

    @cached_property
    def basis(self) -> str:
        return basis(self.result)

    @cached_property
    def method(self) -> dict[str, str]:
        return method(self.result)

    @cached_property
    def _alarms(self) -> dict[str | None, list[Flag]]:
        return alarms(self.result)

    @cached_property
    def _leading_coefficients(self) -> tuple[Grid, Grid | None]:
        return coefficients(self.shown[:SIDE_BY_SIDE], self.labels)


def _as_text(mapping: Mapping[str, str]) -> dict[str, str]:
    return {str(key): str(value) for key, value in mapping.items()}

"""The one view of a result. Every format shows parts of it, and each part is made on demand."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from regreport.fitting.fit import Fit
from regreport.judging.flags import Flag
from regreport.judging.judgement import Judgement
from regreport.judging.verdict import Verdict, verdict
from regreport.judging.voice import Voice
from regreport.report.appendix import appendix
from regreport.report.cautions import Caution, alarms, cautions
from regreport.report.coefficients import SIDE_BY_SIDE, coefficients
from regreport.report.effects import Effect, effects
from regreport.report.glossary import GLOSSARY
from regreport.report.grid import Grid
from regreport.report.leaderboard import leaderboard, shortlist
from regreport.report.method import basis, method
from regreport.report.presentation import Presentation
from regreport.wording import count, percent, quoted

if TYPE_CHECKING:
    from regreport.report.charts.canvas import Chart


@dataclass(frozen=True)
class View:
    judged: Judgement
    presentation: Presentation

    glossary = tuple(GLOSSARY.values())

    @cached_property
    def voice(self) -> Voice:
        return Voice(_as_text(self.presentation.labels), _as_text(self.presentation.units))

    @cached_property
    def shown(self) -> list[Fit]:
        return shortlist(self.judged)

    @property
    def best(self) -> Fit | None:
        return self.judged.ranking.best

    @property
    def title(self) -> str:
        outcome = self.voice.outcome(self.judged.design.unit)
        return self.presentation.title or f"Which model best predicts {outcome}?"

    @property
    def subtitle(self) -> str:
        models, rows = len(self.judged.roster.formulas), self.judged.design.census.n
        return f"{count(models, 'candidate')}, {count(rows, 'row')}"

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self.judged, self.voice)

    @property
    def key_figures(self) -> list[tuple[str, str]]:
        if not self.best:
            return []
        held_out, unit = self.best.held_out, self.judged.design.unit
        guessed = self.judged.mean.held_out.rmse
        figures = [
            (self.voice.error(held_out.rmse, unit), "typical miss on unseen rows"),
            (self.voice.error(guessed, unit), "typical miss when guessing the average"),
        ]
        if held_out.r2 > 0:
            figures.append((percent(held_out.r2), "of the variation is predicted"))
        return figures

    @cached_property
    def leaderboard(self) -> Grid:
        return leaderboard(self.judged, self.shown, self._alarms, self.voice)

    @cached_property
    def cautions(self) -> list[Caution]:
        return cautions(self._alarms, [fit.name for fit in self.shown])

    @cached_property
    def charts(self) -> "list[Chart]":
        from regreport.report.charts import all_charts  # matplotlib loads only if it is needed

        return all_charts(self.judged, self.shown, self.voice)

    @cached_property
    def effects(self) -> list[Effect]:
        return effects(self.best, self.judged.design.census, self.voice) if self.best else []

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
            grids.append(replace(coefficients(fits, self.voice)[0], title=title, note=""))
        return grids

    @cached_property
    def appendix(self) -> list[Grid]:
        return appendix(self.judged, self.shown)

    @cached_property
    def basis(self) -> str:
        return basis(self.judged)

    @cached_property
    def method(self) -> dict[str, str]:
        return method(self.judged)

    @cached_property
    def _alarms(self) -> dict[str | None, list[Flag]]:
        return alarms(self.judged)

    @cached_property
    def _leading_coefficients(self) -> tuple[Grid, Grid | None]:
        return coefficients(self.shown[:SIDE_BY_SIDE], self.voice)


def _as_text(mapping: Mapping[str, str]) -> dict[str, str]:
    return {str(key): str(value) for key, value in mapping.items()}

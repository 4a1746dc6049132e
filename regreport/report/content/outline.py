"""The document: which sections it has, their headings, and what goes in each."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from regreport.judging.flags import Flag
from regreport.report.content import focus
from regreport.report.content.appendix import appendix
from regreport.report.content.cautions import alarms, cautions
from regreport.report.content.coefficients import coefficients
from regreport.report.content.data import data
from regreport.report.content.effects import effects
from regreport.report.content.leaderboard import leaderboard, shortlist
from regreport.report.content.method import basis, method
from regreport.report.content.verdict import highlights, verdict
from regreport.report.document import (
    Block,
    Callout,
    Chart,
    Definitions,
    Document,
    Fold,
    Folds,
    Gallery,
    Paragraph,
    Section,
)
from regreport.report.glossary import GLOSSARY
from regreport.report.labels import Labels
from regreport.report.presentation import Presentation
from regreport.report.privacy import Identifiers, anonymised
from regreport.result.record import Result
from regreport.wording import count

_Part = tuple[str, list[Block]]  # a heading, and what is beneath it


class Outline:
    """Each of the document's `PARTS` is the property of that name, built once and on demand."""

    def __init__(self, result: Result, presentation: Presentation) -> None:
        identifiers = Identifiers(None if presentation.name_rows else result)
        self._result = result if presentation.name_rows else anonymised(result, identifiers)
        self._labels = Labels(
            _as_text(presentation.labels), _as_text(presentation.units), identifiers
        )
        self._presentation, self._shown = presentation, shortlist(result)
        self._wanted = {"header", *presentation.sections, "footer"}
        outcome = self._labels.of_outcome(result.design.outcome)
        question = f"Which model best predicts {outcome}?"
        if result.focus:
            question = focus.title(result, self._labels)
        self.document = Document(
            title=str(presentation.title or question),
            has_own_title=bool(presentation.title),
            accent=presentation.accent,
            templates=Path(presentation.templates) if presentation.templates else None,
            page=self._page,
            brief=self._brief,
            summary=self._summary,
            data=self._data,
        )

    def _page(self, name: str) -> Section | None:
        heading, blocks = getattr(self, name) if name in self._wanted else ("", [])
        return Section(name, heading, blocks) if blocks else None

    def _brief(self, name: str) -> Section | None:
        if name == "charts" and name in self._wanted:
            return Section(name, "", [Gallery([self.chart("error")])])
        return None if name in ("coefficients", "details") else self._page(name)

    def _summary(self, name: str) -> Section | None:
        match name if name in self._wanted else None:
            case "header":
                return Section(name, self.document.title, self._notes)
            case "verdict":
                return Section(name, self.verdict[0], self.verdict[1][:1])
            case "leaderboard" | "footer":
                return Section(name, "", getattr(self, name)[1])
            case "cautions" if self._callouts:
                notes = [each for each in self._callouts if each.tone == "note"]
                graver = [each for each in self._callouts if each.tone != "note"]
                folded = Fold("Notes: " + " · ".join(note.title for note in notes), notes)
                return Section(name, "", [*graver, folded] if notes else graver)
        return None

    def _data(self) -> dict[str, object]:
        return data(self._result, self._labels, self.document.title, self._presentation.paragraphs)

    @cached_property
    def header(self) -> _Part:
        models, rows = len(self._result.entries.formulas), self._result.design.summary.n
        size = Paragraph(f"{count(models, 'candidate')}, {count(rows, 'row')}", is_quiet=True)
        return self.document.title, [size, *self._notes]

    @cached_property
    def verdict(self) -> _Part:
        found = verdict(self._result, self._labels)
        reasons = Paragraph(" ".join(found.reasons))
        return found.headline, [reasons, *highlights(self._result, self._labels)]

    @cached_property
    def leaderboard(self) -> _Part:
        table = leaderboard(self._result, self._shown, self._alarms, self._labels)
        verb = "predict" if self._result.focus else "compare"
        return f"How the candidates {verb}", [table]

    @cached_property
    def cautions(self) -> _Part:
        return "What to beware of", [*self._callouts] or [Paragraph("No check raised a concern.")]

    @cached_property
    def charts(self) -> _Part:
        from regreport.report.charts import all_charts  # matplotlib loads only if it is needed

        return "The evidence", [Gallery(all_charts(self._result, self._shown, self._labels))]

    def chart(self, kind: str) -> Chart:
        from regreport.report.charts import one_chart

        return one_chart(kind, self._result, self._shown, self._labels)

    @cached_property
    def effects(self) -> _Part:
        # Predicting best does not make a model's estimate of the focus the one to quote.
        if self._result.focus or not (best := self._result.ranking.best):
            return "", []
        return f'What "{best.name}" says', effects(
            best, self._result.design, self._result.method, self._labels
        )

    @cached_property
    def coefficients(self) -> _Part:
        fits = (
            [f for f in self._result.fits if f in self._shown]
            if self._result.focus
            else self._shown
        )
        return "Coefficients side by side", coefficients(fits, self._labels)

    @cached_property
    def details(self) -> _Part:
        folds = [Fold(table.title, [table]) for table in appendix(self._result, self._shown)]
        steps = [(step, self._labels.prose(text)) for step, text in method(self._result).items()]
        folds.append(Fold("Method", [Definitions(steps)]))
        folds.append(Fold("Glossary", [Definitions(list(GLOSSARY.values()))]))
        return "For the analyst", [Folds("Tests, checks, method and glossary", folds)]

    @cached_property
    def footer(self) -> _Part:
        return "", [Paragraph(self._labels.prose(basis(self._result)), is_quiet=True)]

    @property
    def _notes(self) -> list[Block]:
        return [Paragraph(note) for note in self._presentation.paragraphs]

    @cached_property
    def _alarms(self) -> dict[str | None, list[Flag]]:
        return alarms(self._result)

    @cached_property
    def _callouts(self) -> list[Callout]:
        return cautions(self._alarms, [fit.name for fit in self._shown], self._labels)


def _as_text(mapping: Mapping[str, str]) -> dict[str, str]:
    return {str(key): str(value) for key, value in mapping.items()}

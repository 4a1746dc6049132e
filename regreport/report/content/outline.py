"""The document in its three forms: their sections, their headings, and what goes in each."""

from functools import cached_property, partial
from pathlib import Path

from regreport.formats import SECTIONS
from regreport.report.content import cautions, focus, new_rows
from regreport.report.content.appendix import appendix
from regreport.report.content.cautions import Alarms
from regreport.report.content.coefficients import coefficients
from regreport.report.content.data import data
from regreport.report.content.effect_table import effect_tables
from regreport.report.content.effects import effects
from regreport.report.content.examples import examples
from regreport.report.content.leaderboard import leaderboard
from regreport.report.content.method import basis, method
from regreport.report.content.model_key import model_key
from regreport.report.content.verdict import highlights, introductions, reported
from regreport.report.document import (
    LINE_BREAK,
    PARTS,
    Block,
    Definitions,
    Document,
    Fold,
    Folds,
    Gallery,
    Paragraph,
    Section,
)
from regreport.report.glossary import GLOSSARY
from regreport.report.presentation import Presentation
from regreport.report.subject import Subject
from regreport.result.trial import Trial
from regreport.wording import count

_Part = tuple[str, list[Block]]  # a heading, and what is beneath it, without which it is left out


def document_of(subject: Subject, given: Presentation) -> Document:
    result, labels = subject.result, subject.labels
    question = f"Which model best predicts {labels.of_outcome(result.design.outcome)}?"
    title = str(given.title or (focus.title(result, labels) if result.focus else question))
    page, brief, summary = (form(subject, given, title) for form in (_Page, _Brief, _Summary))
    return Document(
        title=title,
        has_own_title=bool(given.title),
        is_brief=given.brief,
        accent=given.accent,
        templates=Path(given.templates) if given.templates else None,
        page=(brief if given.brief else page).section,
        brief=brief.section,
        summary=(brief if given.brief else summary).section,
        data=partial(data, subject, title, given.paragraphs, given.examples),
    )


class _Page:
    """Each of the document's `PARTS` is the method of that name, built once and on demand."""

    def __init__(self, subject: Subject, given: Presentation, title: str) -> None:
        self._subject, self._given, self._title = subject, given, title
        self._result, self._labels = subject.result, subject.labels
        self._built: dict[str, Section | None] = {}

    def section(self, name: str) -> Section | None:
        if name not in self._built:
            is_wanted = name not in SECTIONS or self._wants(name)
            heading, blocks = getattr(self, name)() if is_wanted else ("", [])
            is_there = bool(blocks) or name == "header"
            self._built[name] = Section(name, heading, blocks) if is_there else None
        return self._built[name]

    def _wants(self, name: str) -> bool:
        return self._given.sections is None or name in self._given.sections

    def header(self) -> _Part:
        models, rows = len(self._result.entries.formulas), self._result.design.summary.n
        size = Paragraph(f"{count(models, 'candidate')}, {count(rows, 'row')}", is_quiet=True)
        return self._title, [size, *self._notes]

    def verdict(self) -> _Part:
        found = reported(self._subject)
        reasons = Paragraph(found.reasons)
        figures = () if found.is_outdated else highlights(self._result, self._labels)
        models = introductions(found.headline, self._result, self._labels)
        return found.headline, [*models, *figures, reasons]

    def test(self) -> _Part:
        if not (trial := self._subject.trial):
            return "", []
        told = Paragraph(new_rows.findings(self._subject, trial))
        return "On new rows", [told, *self._scores(trial)]

    def _scores(self, trial: Trial) -> list[Block]:
        return [*self._gallery("test"), new_rows.scores(self._subject, trial)]

    def effects(self) -> _Part:
        if not self._subject.is_explained:
            return "The estimate in each model", self._gallery("focus")
        sentences = effects(self._subject, is_brief=False)
        more = [*self._gallery("effects"), effect_tables(self._subject.names)] if sentences else []
        return self._drivers, [*sentences, *more]

    def examples(self) -> _Part:
        cases = self._given.examples
        return "Worked examples", [] if cases is None else examples(self._subject, cases)

    def leaderboard(self) -> _Part:
        return self._ranking, [leaderboard(self._subject, self._alarms)]

    def cautions(self) -> _Part:
        found: list[Block] = [*cautions.for_reader(self._subject, self._alarms)]
        concern = "a concern that bears on the verdict" if self._alarms else "a concern"
        return "What to beware of", found or [Paragraph(f"No check raised {concern}.")]

    def charts(self) -> _Part:
        return "The evidence", self._gallery("evidence")

    def coefficients(self) -> _Part:
        fits = self._subject.shown
        if self._result.focus:
            fits = [fit for fit in self._result.fits if fit in fits]
        fits = sorted(fits, key=lambda fit: fit is not self._subject.chosen)
        return "Coefficients side by side", coefficients(fits, self._labels)

    def details(self) -> _Part:
        advice = cautions.for_analyst(self._subject, self._alarms)
        folds = [Fold("Advice, and the other cautions", advice)] if advice else []
        folds += [Fold(each.title, [each]) for each in appendix(self._result, self._subject.shown)]
        steps = [(step, self._labels.prose(text)) for step, text in method(self._result).items()]
        folds.append(Fold("Method", [Definitions(steps)]))
        folds.append(Fold("Glossary", [Definitions(list(GLOSSARY.values()))]))
        return "For the analyst", [Folds("Advice, tests, checks, method and glossary", folds)]

    def footer(self) -> _Part:
        above = list(filter(None, map(self.section, PARTS[1:-1])))
        key = model_key(above, self._result.entries.formulas)
        return "", [*key, Paragraph(self._labels.prose(basis(self._result)), is_quiet=True)]

    @property
    def _notes(self) -> list[Block]:
        return [Paragraph(note.replace("\n", LINE_BREAK)) for note in self._given.paragraphs]

    @property
    def _drivers(self) -> str:
        return f"What drives {self._subject.names.outcome}?"

    @property
    def _ranking(self) -> str:
        return f"How the candidates {'predict' if self._result.focus else 'compare'}"

    @cached_property
    def _alarms(self) -> Alarms:
        return cautions.alarms(self._subject)

    def _gallery(self, name: str) -> list[Block]:
        if not self._wants("charts"):
            return []
        from regreport.report.charts.galleries import GALLERIES  # slow to load

        return [Gallery(charts)] if (charts := GALLERIES[name](self._subject)) else []


class _Brief(_Page):
    """What fits one printed page."""

    def _scores(self, trial: Trial) -> list[Block]:
        return []

    def effects(self) -> _Part:
        charts = self._gallery("brief") if self._given.examples is None else []  # room for one
        if not self._subject.is_explained:
            return "", charts
        return self._drivers, [*effects(self._subject, is_brief=True), *charts]

    def leaderboard(self) -> _Part:
        return self._ranking, [leaderboard(self._subject, self._alarms, is_brief=True)]

    def cautions(self) -> _Part:
        return "What to beware of", [*cautions.in_brief(self._subject, self._alarms)]

    def charts(self) -> _Part:
        return "", []

    coefficients = details = charts


class _Summary(_Page):
    """For the analyst, in a terminal or a notebook: three sections, and what options ask for."""

    def _wants(self, name: str) -> bool:
        if self._given.sections is not None:
            return name in self._given.sections
        if name == "effects":
            return self._subject.chosen is not None
        return name in ("verdict", "test", "examples", "leaderboard", "cautions")

    def header(self) -> _Part:
        return self._title, self._notes

    def verdict(self) -> _Part:
        found = reported(self._subject)
        return found.headline, [Paragraph(found.with_advice)]

    def leaderboard(self) -> _Part:
        return "", super().leaderboard()[1]

    def cautions(self) -> _Part:
        found = cautions.cautions(self._subject, self._alarms)
        notes = [each for each in found if each.tone == "note"]
        graver: list[Block] = [each for each in found if each.tone != "note"]
        folded = Fold("Notes: " + " · ".join(note.title for note in notes), notes)
        return "", [*graver, folded] if notes else graver

"""A report, in each of its formats."""

from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING

from regreport.errors import stopping_briefly
from regreport.paths import expanded
from regreport.quiet import quiet_numerics
from regreport.report.content.outline import document_of
from regreport.report.document import Document
from regreport.report.presentation import Presentation
from regreport.report.subject import subject_of
from regreport.report.writers import files, html, json, markdown, notebook, text
from regreport.result.record import Result
from regreport.saving import write_all

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report:
    """A comparison with its presentation. The same input always gives the same bytes."""

    def __init__(self, result: Result, presentation: Presentation) -> None:
        self._subject = subject_of(result, presentation)
        self._document = document_of(self._subject, presentation)

    def to_html(self) -> str:
        """One self-contained page."""
        return self._written(html.write)

    def to_markdown(self) -> str:
        """With the charts described in words. `save` writes them as files, too."""
        return self._written(markdown.write)

    def to_json(self) -> str:
        """Every table, unrounded."""
        return self._written(json.write)

    def to_text(self) -> str:
        """The verdict, leaderboard and cautions."""
        return self._written(text.write)

    def __repr__(self) -> str:
        return self.to_text().rstrip()

    def _repr_html_(self) -> str:
        return self._written(notebook.write)

    def plot(self, kind: str = "cliff") -> "Figure":
        """One kind of chart, as a matplotlib figure. See `Comparison.plot`."""
        from regreport.report.charts.kinds import figure  # slow to load

        title = self._document.title if self._document.has_own_title else None
        with stopping_briefly(), quiet_numerics():
            return figure(kind, self._subject, self._document.accent, title)

    def save(self, path: str | PathLike[str], *more: str | PathLike[str]) -> None:
        """Write .html, .docx, .xlsx, .eml, .md (with charts beside it), .json or .txt, or none."""
        paths = map(expanded, (path, *more))
        with stopping_briefly(), quiet_numerics():
            reports = {each: files(self._document, each) for each in paths}
        write_all(reports)

    def _written(self, write: Callable[[Document], str]) -> str:
        with stopping_briefly(), quiet_numerics():
            return write(self._document)

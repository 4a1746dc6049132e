"""A report, in each of its formats."""

from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING

from regreport.paths import expanded
from regreport.quiet import quiet_numerics
from regreport.report.content.outline import Outline
from regreport.report.document import Document
from regreport.report.presentation import Presentation
from regreport.report.saving import write_all
from regreport.report.writers import files, html, json, markdown, notebook, text
from regreport.result.record import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report:
    """A comparison with its presentation. The same input always gives the same bytes."""

    def __init__(self, result: Result, presentation: Presentation) -> None:
        self._outline = Outline(result, presentation)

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
        """ "cliff", "error", "coefficients", "predicted", "residuals", "qq" or "specifications"."""
        with quiet_numerics():
            return self._outline.chart(kind).drawing.figure(self._outline.document.accent)

    def save(self, path: str | PathLike[str], *more: str | PathLike[str]) -> None:
        """Write .html, .md (with its charts beside it), .json or .txt: all of them, or none."""
        paths = map(expanded, (path, *more))
        with quiet_numerics():
            reports = {each: files(self._outline.document, each) for each in paths}
        write_all(reports)

    def _written(self, write: Callable[[Document], str]) -> str:
        with quiet_numerics():
            return write(self._outline.document)

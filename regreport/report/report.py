"""A report, in each of its formats."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from regreport.options import format_of
from regreport.report.export import as_json
from regreport.report.markup import Markdown
from regreport.report.rendering import render
from regreport.report.saving import write_all
from regreport.report.view import View

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report:
    """A comparison with its presentation. The same input always gives the same bytes."""

    def __init__(self, view: View) -> None:
        self._view = view

    def to_html(self) -> str:
        """One self-contained page."""
        return render("report.html", self._view)

    def to_markdown(self) -> str:
        """With the charts described in words. `save` writes them as files, too."""
        return render("report.md", self._view, links={})

    def to_json(self) -> str:
        """Every table, unrounded."""
        return as_json(self._view)

    def to_text(self) -> str:
        """The verdict, leaderboard and cautions."""
        return render("summary.txt", self._view)

    def __repr__(self) -> str:
        return self.to_text().rstrip()

    def _repr_html_(self) -> str:
        return render("notebook.html", self._view)

    def plot(self, kind: str = "cliff") -> "Figure":
        """One chart: "cliff", "error", "coefficients", "predicted", "residuals" or "qq"."""
        from regreport.report.charts import one_chart  # matplotlib loads only if it is needed

        view = self._view
        chart = one_chart(kind, view.result, view.shown, view.labels)
        return chart.figure(view.presentation.accent)

    def save(self, path: str | PathLike[str], *more: str | PathLike[str]) -> None:
        """Write .html, .md (with its charts beside it), .json or .txt: all of them, or none."""
        files = (self._files(Path(each)) for each in (path, *more))
        write_all({file: text for group in files for file, text in group.items()})

    def _files(self, path: Path) -> dict[Path, str]:
        path, kind = path.expanduser(), format_of(path)
        if kind != "markdown":
            return {path: getattr(self, f"to_{kind}")()}
        view, accent = self._view, self._view.presentation.accent
        charts = view.charts if "charts" in view.presentation.sections else []
        beside = {chart.kind: path.with_name(f"{path.stem}-{chart.kind}.svg") for chart in charts}
        links = {kind: Markdown(quote(file.name)) for kind, file in beside.items()}
        images = {beside[chart.kind]: chart.standalone_svg(accent) for chart in charts}
        return images | {path: render("report.md", view, links=links)}

"""A journal's table, in each of its formats."""

from os import PathLike

from regreport.paths import expanded
from regreport.quiet import quiet_numerics
from regreport.report.content.journal import journal_table
from regreport.report.table_options import TableOptions
from regreport.report.writers import html, latex, markdown, notebook, table_file, text
from regreport.result.record import Result
from regreport.saving import write_all


class RegressionTable:
    """Models side by side, as a journal prints them. It holds what it shows, and no rows."""

    def __init__(self, result: Result, options: TableOptions) -> None:
        with quiet_numerics():
            self._table = journal_table(result, options)

    def to_html(self) -> str:
        """One self-contained page."""
        return html.write_table(self._table)

    def to_markdown(self) -> str:
        """A pipe table, and its note."""
        return markdown.write_table(self._table)

    def to_latex(self) -> str:
        """A `tabular`, for a document that loads booktabs."""
        return latex.write_table(self._table)

    def save(self, path: str | PathLike[str], *more: str | PathLike[str]) -> None:
        """Write .tex, .docx, .xlsx, .html, .md or .txt: all of them, or none."""
        paths = map(expanded, (path, *more))
        write_all({each: {each: table_file(self._table, each)} for each in paths})

    def __repr__(self) -> str:
        return text.write_table(self._table).rstrip()

    def _repr_html_(self) -> str:
        return notebook.write_table(self._table)

"""One module for each format, which knows that format and nothing of regression.

A writer has `write(document)`, which gives text or bytes. One that saves several files also has
`files(document, path)`. To add a format, add its module here and its extension to `FORMATS`.
For a table on its own, it has `write_table(table)`, and its extension is in `TABLE_FORMATS`.
"""

from importlib import import_module
from pathlib import Path

from regreport.formats import TABLE_FORMATS, format_of
from regreport.report.document import Document, Table


def files(document: Document, path: Path) -> dict[Path, str | bytes]:
    """What saving to `path` writes."""
    writer = import_module(f"{__name__}.{format_of(path)}")
    if hasattr(writer, "files"):
        return writer.files(document, path)
    return {path: writer.write(document)}


def table_file(table: Table, path: Path) -> str | bytes:
    """What saving a table on its own to `path` writes."""
    return import_module(f"{__name__}.{format_of(path, TABLE_FORMATS)}").write_table(table)

"""One module for each format, which knows that format and nothing of regression.

A writer has `write(document)`, which gives text or bytes. One that saves several files also has
`files(document, path)`. To add a format, add its module here and its extension to `FORMATS`.
"""

from importlib import import_module
from pathlib import Path

from regreport.options import format_of
from regreport.report.document import Document


def files(document: Document, path: Path) -> dict[Path, str | bytes]:
    """What saving to `path` writes."""
    writer = import_module(f"{__name__}.{format_of(path)}")
    if hasattr(writer, "files"):
        return writer.files(document, path)
    return {path: writer.write(document)}

"""Where the templates and the sample data are."""

from pathlib import Path


def _folder(name: str) -> Path:
    """A wheel holds the folder inside the package; a checkout has it alongside."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


TEMPLATES = _folder("templates")
SAMPLE_DATA = _folder("sample_data")

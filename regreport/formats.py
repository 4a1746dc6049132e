"""The forms that a report can take. The command line needs them before anything heavy is loaded."""

from importlib.util import find_spec
from pathlib import Path

from regreport.errors import RegreportError

SECTIONS = (
    "verdict",
    "test",
    "effects",
    "examples",
    "leaderboard",
    "cautions",
    "charts",
    "coefficients",
    "details",
)
# Each extension names its module in report/writers.
TEXT_FORMATS = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json", ".txt": "text"}
FORMATS = TEXT_FORMATS | {".docx": "word", ".xlsx": "excel", ".eml": "mail"}
TABLE_FORMATS = {key: name for key, name in FORMATS.items() if name not in ("json", "mail")}
TABLE_FORMATS[".tex"] = "latex"
_LIBRARIES = {".docx": ("docx", "python-docx"), ".xlsx": ("xlsxwriter", "XlsxWriter")}
STATISTICS = ("std_error", "t", "p", "interval")
ACCENT = "#1769aa"


def format_of(path: Path, formats: dict[str, str] = FORMATS) -> str:
    if (suffix := path.suffix.lower()) in formats:
        module, package = _LIBRARIES.get(suffix, ("", ""))
        if module and find_spec(module) is None:
            raise RegreportError(
                f"Writing {path} needs another package. Run: pip install {package}"
            )
        return formats[suffix]
    if suffix in TABLE_FORMATS:
        raise RegreportError(
            f"Cannot write a whole report as {path}: {suffix} is for the journal table. "
            "Use `regression_table().save(...)`, or --table on the command line."
        )
    fault = "write a table as" if suffix in FORMATS else "tell the format of"
    raise RegreportError(f"Cannot {fault} {path}. End it in one of {', '.join(formats)}.")

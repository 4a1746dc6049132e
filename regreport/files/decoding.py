"""From a file's bytes to its text."""

import bz2
import gzip
import io
import lzma
import re
import sys
from collections.abc import Callable
from pathlib import Path
from zipfile import ZipFile

import chardet

from regreport.errors import RegreportError
from regreport.files.settings import Settings

_ENCODINGS = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"


def _unzip(content: bytes) -> bytes:
    archive = ZipFile(io.BytesIO(content))
    files = [name for name in archive.namelist() if not re.search(r"(^|/)(\.[^/]*)?$", name)]
    if len(files) != 1:
        raise RegreportError(f"holds {len(files)} files. Unpack the one that you want.")
    return archive.read(files[0])


_UNPACK: dict[str, Callable[[bytes], bytes]]
_UNPACK = {".gz": gzip.decompress, ".bz2": bz2.decompress, ".xz": lzma.decompress, ".zip": _unzip}


def _detected(content: bytes) -> str | None:
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    return found["encoding"]


def read_text(path: Path, settings: Settings) -> tuple[str, str]:
    """The text, in which every line ends in a line feed, and its encoding."""
    content = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    content = _UNPACK.get(path.suffix.lower(), bytes)(content)
    if not (encoding := settings.encoding or _detected(content)):
        remedy = f"Give it its proper extension, or pass {settings.spell(encoding=None)}."
        raise RegreportError(f"is not text. {remedy}")
    text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    text = text.lstrip("\ufeff").replace("\0", "")
    return text if text.endswith("\n") else text + "\n", encoding

"""Writing files so that a failure, or Ctrl-C, leaves the earlier ones whole."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from uuid import uuid4

from regreport.errors import RegreportError


def write_all(reports: Mapping[Path, Mapping[Path, str | bytes]]) -> None:
    """Each report has one file or several. None is replaced until all have been written."""
    drafts: dict[Path, Path] = {}
    try:
        for report, contents in reports.items():
            for path, content in contents.items():
                # A chart is as private as its report, and as the file that it replaces.
                earlier = [found for found in map(check_writable, (report, path)) if found]
                target = Path(os.path.realpath(path))  # through a link, not over it
                with _explained(path):
                    draft = drafts.setdefault(target, target.with_name(f".{uuid4().hex}.tmp"))
                    draft.unlink(missing_ok=True)  # two names may lead to one file
                    _write(draft, content, earlier)
        for target, draft in drafts.items():
            with _explained(target):
                draft.replace(target)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def check_writable(path: Path) -> os.stat_result | None:
    """Gives the status of the file that is there, if there is one."""
    with _explained(path):
        try:
            found = path.stat()
        except FileNotFoundError:
            return None
    if stat.S_ISDIR(found.st_mode):
        raise RegreportError(f"Cannot write {path}: it is a folder. Choose another name.")
    # Replacing a file needs no right to it, and root has every right, so ask the mode too.
    if not (found.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise RegreportError(
            f"Cannot write {path}: it is read-only. Make it writable, or choose another name."
        )
    return found


def _write(draft: Path, content: str | bytes, earlier: list[os.stat_result]) -> None:
    mode = earlier[0].st_mode & earlier[-1].st_mode & 0o777 if earlier else 0o666
    with open(draft, "xb", opener=partial(os.open, mode=0o600 if earlier else mode)) as file:
        if earlier:
            with suppress(OSError, AttributeError):  # not ours to give, or on Windows
                os.chown(draft, -1, earlier[0].st_gid)
            draft.chmod(mode)
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise RegreportError(
            f"Cannot write {path}: {getattr(error, 'strerror', error)}. "
            "Check the name, and that its folder exists and is writable."
        ) from None

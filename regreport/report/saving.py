"""Writing files so that a failure, or Ctrl-C, leaves the earlier ones whole."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from regreport.errors import RegreportError


def write_all(contents: Mapping[Path, str]) -> None:
    """Nothing is replaced until everything has been written."""
    drafts: dict[Path, Path] = {}
    try:
        for path, text in contents.items():
            target = path.resolve()  # through a link, not over it
            drafts[target] = draft = target.with_name(f".{uuid4().hex}.tmp")
            if target.is_dir():
                raise RegreportError(f"Cannot write {path}: it is a folder. Choose another name.")
            with draft.open("x", encoding="utf-8", newline="\n") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise RegreportError(
            f"Cannot write {path}: {error.strerror}. Check that its folder exists and is writable."
        ) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()

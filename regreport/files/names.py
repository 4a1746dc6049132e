"""When two spellings of a column or a level are the same."""

import unicodedata
from collections.abc import Collection
from functools import lru_cache

from regreport.spellings import PADDING


def tidy_name(cell: object) -> str:
    name = unicodedata.normalize("NFC", str(cell)).replace("\ufeff", "")
    return " ".join(name.strip(PADDING).split())


@lru_cache(maxsize=1 << 14)  # a wide file asks for each pair of names
def name_key(name: str) -> str:
    """The same for a name in the header and the user's spelling of it."""
    return tidy_name(name).casefold()


def respelled(name: str, known: Collection[str]) -> str:
    """The one known name that `name` could mean, or else `name`."""
    alike = [] if name in known else [n for n in known if name_key(n) == name_key(name)]
    return alike[0] if len(alike) == 1 else name


def likeness(level: str) -> str:
    """What is left without case, a closing stop, extra spaces and invisible characters."""
    words = unicodedata.normalize("NFKC", level).casefold().rstrip(".").split()
    return "".join(filter(str.isprintable, " ".join(words)))

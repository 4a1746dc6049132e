"""The document's data, as strict JSON. Each row of a table has one line."""

from collections.abc import Iterator
from functools import partial
from json import JSONEncoder
from typing import Any

from regreport.report.document import Document

_encoder = partial(JSONEncoder, ensure_ascii=False, allow_nan=False)
# Python indents only with an encoder that takes several times the time and the memory.
_on_one_line, _indented = _encoder().encode, _encoder(indent=1).encode


def write(document: Document) -> str:
    return "".join(_pieces(document.data()))


def _pieces(data: dict[str, Any]) -> Iterator[str]:
    for at, (key, value) in enumerate(data.items()):
        yield f"{',' if at else '{'}\n {_on_one_line(key)}: "
        if isinstance(value, Iterator):
            yield "["
            yield ",".join(f"\n  {_on_one_line(row)}" for row in value)
            yield "\n ]"
        else:
            yield _indented(value).replace("\n", "\n ")
    yield "\n}\n"

"""matplotlib's SVG, made fit to stand in a page beside other charts."""

import re
from collections.abc import Mapping
from xml.etree import ElementTree

from regreport.wording import isolated, printable

_GENERATED_ID = re.compile(r"[mp][0-9a-f]{10}")
_COLOUR = re.compile(r"#[0-9a-f]{6}")
_FONT = re.compile(r"'DejaVu Sans'[^;]*")
_SPARE_DIGITS_AND_SPACES = re.compile(r"(\.\d)\d+|\s+(?=\s)")


def tidied(
    svg: str,
    name: str,
    description: str,
    originals: Mapping[str, str],
    theme: Mapping[str, str] | None,
) -> str:
    """`originals` are the texts, by id, whose letters our fonts lack and a browser's may have.

    Each colour of a `theme` gives way to the page's variable of that name. Without one, the SVG
    is a file of its own.
    """
    root = ElementTree.fromstring(svg)
    for key, original in originals.items():
        for element in root.iterfind(f".//*[@id='{key}']//{{*}}text"):
            element.text = original
    _strip(root)
    _rewrite_attributes(root, name, theme or {})
    root.attrib |= {"role": "img", "aria-label": printable(description)}
    if theme is None:
        root.set("xmlns", "http://www.w3.org/2000/svg")
    return ElementTree.tostring(root, encoding="unicode")


def _strip(root: ElementTree.Element) -> None:
    """Of namespaces, white space, and what would leak into a page: styles and groups' ids."""
    for element in list(root.iter()):
        element.tag = _local(element.tag)
        element[:] = [child for child in element if _local(child.tag) not in ("style", "metadata")]
        element.attrib = {_local(key): value for key, value in element.attrib.items()}
        element.text = isolated(element.text or "") if element.tag == "text" else None
        element.tail = None
        if element.tag == "g":
            element.attrib.pop("id", None)


def _rewrite_attributes(root: ElementTree.Element, name: str, theme: Mapping[str, str]) -> None:
    variables = {colour: f"var(--{role})" for role, colour in theme.items()}
    ids: dict[str, str] = {}

    def own_id(found: re.Match[str]) -> str:
        return ids.setdefault(found[0], f"{name}{len(ids)}")

    for element in root.iter():
        for key, value in element.items():
            if key in ("id", "href", "clip-path"):
                element.set(key, _GENERATED_ID.sub(own_id, value))
            elif key == "style":
                themed = _COLOUR.sub(lambda found: variables.get(found[0], found[0]), value)
                element.set(key, _FONT.sub("system-ui, sans-serif", themed))
            elif key in ("x", "y", "d"):
                element.set(key, _SPARE_DIGITS_AND_SPACES.sub(r"\1", value))


def _local(name: str) -> str:
    return name.rpartition("}")[2]

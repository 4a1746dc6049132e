"""The colours of what has no stylesheet: charts, Word, Excel and mail."""

INK, MUTED, RULE = "#1b1e23", "#5f6670", "#d9dce1"
DANGER, CAUTION = "#c2281d", "#9a5b00"


def colour_of(tone: str) -> str:
    """A callout's."""
    return {"critical": DANGER, "warning": CAUTION}.get(tone, MUTED)


def tint(colour: str, strength: float = 1) -> str:
    """Mixed with white, in six digits even if it came in three."""
    digits = colour[1:] if len(colour) == 7 else "".join(2 * digit for digit in colour[1:])
    return "#" + bytes(round(255 - (255 - c) * strength) for c in bytes.fromhex(digits)).hex()

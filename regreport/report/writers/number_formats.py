"""The Excel format that shows a number as the report's text does."""

import math
import re

_SHOWN = re.compile(
    r"(?P<sign>[−+]?)(?P<before>[^\d−+]*)(?P<inner_sign>[−+]?)"
    r"(?P<whole>\d+(?:,\d{3})*)(?:\.(?P<places>\d+))?(?:e(?P<power>[−+]?\d+))?(?P<after>.*)"
)
_LONGEST = 255  # Excel calls a file with a longer format damaged


def number_format(text: str, value: float) -> str | None:
    """None if the text does not show the value, so that no format makes it read as another."""
    if not (math.isfinite(value) and (found := _SHOWN.fullmatch(text))):
        return None
    sign, before, after = found["sign"] + found["inner_sign"], found["before"], found["after"]
    places, power = found["places"] or "", (found["power"] or "0").replace("−", "-")
    size = f"{found['whole'].replace(',', '')}.{places}0e{power}"
    shown = -float(size) if sign == "−" else float(size)
    digits = "#,##0" if "," in found["whole"] else "0"
    if places:
        digits += "." + "0" * len(places)
    if found["power"]:
        digits += "E+0"
    if before.rstrip().endswith("<"):  # a bound, as on a p-value
        code = f"[<{shown:.15f}]{_literal(text)};{digits}"
    else:
        # With "%" as a column's own unit, the value is already in hundredths.
        if after.startswith("%") and abs(100 * value - shown) < abs(value - shown):
            value, digits, after = 100 * value, f"{digits}%", after[1:]
        if not math.isclose(value, shown, abs_tol=float(f"0.501e{int(power) - len(places)}")):
            return None
        code = f"{_literal(before)}{digits}{_literal(after)}"
        if sign == "+":
            code = f"+{code};-{code}"
        elif found["inner_sign"]:  # which Excel would put before the bracket
            code += f";{_literal(before)}-{digits}{_literal(after)}"
    return code if len(code) <= _LONGEST else None


def _literal(text: str) -> str:
    return '\\"'.join(part and f'"{part}"' for part in text.split('"'))

"""A workbook's numbers and dates as text. It stores "15%" as 0.15, and "01234" as 1234."""

import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

_NUMBER_FORMAT = re.compile(
    r'(?P<before>(?:"[^"]*"|\[[^\]]*\]|[\\_*].|[^#0?"\[\\_*])*)'
    r"(?P<whole>[#0,]+)(?:\.(?P<decimals>[0#]+))?"
    r'(?P<after>(?:"[^"]*"|\[[^\]]*\]|[\\_*].|[^#0?"\[\\_*])*)'
)
_DECORATION = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\\(.)|\[[^\]]*\]|[_*].')


def shown(value: Any, number_format: str) -> str:
    """Dates are written year first, since the order that a workbook shows depends on who opens it."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case datetime.datetime():
            return f"{value.date()} {shown(value.time(), '')}"
        case datetime.time():
            return value.isoformat("seconds" if value.second else "minutes")
        case int() | float():
            return _number(Decimal(value if isinstance(value, int) else f"{value:.15g}"), number_format)
    return str(value)


def _number(number: Decimal, number_format: str) -> str:
    parts = _NUMBER_FORMAT.fullmatch(number_format.partition(";")[0])
    if not parts or parts["whole"].endswith(",") or not number.is_finite():
        return f"{number:f}"
    if "%" in _DECORATION.sub("", parts["after"]):
        number *= 100
    decimals = parts["decimals"] or ""
    rounded = abs(number).quantize(Decimal(10) ** -len(decimals), ROUND_HALF_UP, Context(prec=1000))
    whole, _, fraction = format(rounded, ",f" if "," in parts["whole"] else "f").partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    before, after = (_DECORATION.sub(r"\1\2\3", parts[side]) for side in ("before", "after"))
    digits = whole.zfill(parts["whole"].count("0")) + (f".{fraction}" if fraction else "")
    return f"{'-' * (number < 0)}{before.lstrip()}{digits}{after}"

"""Numbers as a report says them."""

from scriptid.assessment.wording import counted

_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


def percent(part: float, whole: float) -> str:
    """A few are never 0%, and nearly all never 100%."""
    share = 100 * part / whole if whole else 0
    return "<1%" if 0 < share < 1 else ">99%" if 99 < share < 100 else f"{share:.0f}%"


def duration(seconds: float) -> str:
    """Round to two figures, in the largest unit of which there are at least two."""
    unit = next((name for name, size in _UNITS.items() if seconds >= 2 * size), "second")
    return counted(max(round(float(f"{seconds / _UNITS[unit]:.2g}")), 1), unit)

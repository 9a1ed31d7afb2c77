"""Numbers as a report says them."""

from scriptid.assessment.wording import counted

_SECONDS_IN = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


def percent(part: float, whole: float) -> str:
    """Return a share in whole per cent. Only none at all is 0%, and only all is 100%."""
    share = 100 * part / whole if whole else 0
    if 0 < share < 1:
        return "<1%"
    if 99 < share < 100:
        return ">99%"
    return f"{share:.0f}%"


def duration(seconds: float) -> str:
    """Return such as "36 hours": two figures, in the largest unit that there are two of."""
    unit = next((name for name, size in _SECONDS_IN.items() if seconds >= 2 * size), "second")
    to_two_figures = float(f"{seconds / _SECONDS_IN[unit]:.2g}")
    return counted(max(round(to_two_figures), 1), unit)

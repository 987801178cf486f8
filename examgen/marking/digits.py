"""What the digits of one answer say: how many were given, and whether the pen slipped."""

from functools import lru_cache
from operator import ne

from examgen.language import Text, _


@lru_cache(maxsize=4096)
def places(number: float) -> int:
    """Decimal places, without any zeros at the end."""
    return len(f"{number:.10f}".rstrip("0").partition(".")[2])


@lru_cache(maxsize=4096)
def figures(number: float) -> int:
    """Significant figures, without any zeros at the end: 0.5, 10 and 300 have one."""
    return len(f"{abs(number):.11e}".partition("e")[0].replace(".", "").rstrip("0"))


def slip_of_the_pen(number: float, result: float, room: float, decimals: int) -> Text | None:
    """Names a slip that still shows the digits of the right result, to within `room`."""
    unit = 10.0**-decimals
    if not (abs(number) > 1.5 * unit and room < abs(result) < 1e15):
        return None
    if abs(number + result) <= room:
        return _("The sign is reversed.")
    for scale in (10, 0.1, 100, 0.01):
        if abs(number - scale * result) <= max(scale * room, unit / 2) * 1.001:
            return _("The digits are right, but the decimal point is misplaced.")
    written = f"{number:.{decimals}f}"
    for offset in (0, -1, 1) if room >= unit else (0,):
        right = f"{result + offset * unit:.{decimals}f}"
        differing = sum(map(ne, written, right))
        if differing > 2 or max(figures(number), figures(round(result, decimals))) < 3:
            continue
        if len(written) == len(right) and differing == 1:
            return _("One digit is wrong.")
        if differing == 2 and sorted(written) == sorted(right):
            return _("Two digits have changed places.")
    return None

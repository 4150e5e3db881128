"""The date and time part of Excel's format codes. Names of months and days are in English."""

from collections.abc import Callable
from datetime import datetime, timedelta

_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTH_NAMES, _DAY_NAMES = _MONTHS.split(), _DAYS.split()
_SECONDS = {"h": 3600, "m": 60, "s": 1}

# Fields of a `str.format` template; `t` is the `datetime`.
_FIELDS = {
    "y": ["{yy:02}", "{yy:02}", "{t.year}"],
    "e": ["{t.year}"],
    "g": [""],
    "m": ["{t.month}", "{t.month:02}", "{month:.3}", "{month}", "{month:.1}"],
    "d": ["{t.day}", "{t.day:02}", "{day:.3}", "{day}"],
    "h": ["{hour}", "{hour:02}"],
    "minute": ["{t.minute}", "{t.minute:02}"],
    "s": ["{t.second}", "{t.second:02}"],
}


def date_formatter(tokens: list[str], texts: list[str], from_1904: bool) -> Callable[[float], str]:
    """Compile a format's tokens. `texts` is what each shows unless it is a part of the date."""
    codes = [token.lower() for token in tokens]
    units = {i: unit for i, code in enumerate(codes) if (unit := _unit(code))}
    order = ["", *units.values(), ""]
    pieces = [text.replace("{", "{{").replace("}", "}}") for text in texts]
    for (index, unit), before, after in zip(units.items(), order, order[2:], strict=False):
        code = codes[index]
        if code[0] == "[":
            pieces[index] = f"{{elapsed[{unit}]:0{len(code) - 2}}}"
        else:
            minute = code in ("m", "mm") and (before == "h" or after == "s")
            fields = _FIELDS["minute" if minute else unit]
            pieces[index] = fields[min(len(code), len(fields)) - 1]
    halves = {"am/pm": "{half}", "a/p": "{half:.1}", "aaa": "{day:.3}", "aaaa": "{day}"}
    places = 0
    for index, code in enumerate(codes):
        if code == "0" and places < 6 and "." in codes[max(index - places - 1, 0) : index]:
            pieces[index] = f"{{micro[{places}]}}"
            places += 1
        pieces[index] = halves.get(code, pieces[index])
    template = "".join(pieces)
    twelve = "{half" in template

    def show(serial: float) -> str:
        seconds = round(serial * 86400, places)
        # Excel counts a 29 February 1900, which did not happen.
        epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if serial < 60 else 30)
        t = epoch + timedelta(seconds=seconds)
        return template.format(
            t=t,
            yy=t.year % 100,
            month=_MONTH_NAMES[t.month - 1],
            day=_DAY_NAMES[t.weekday()],
            hour=(t.hour % 12 or 12) if twelve else t.hour,
            half="AM" if t.hour < 12 else "PM",
            micro=places and f"{round(seconds % 1 * 10**places):0{places}}",
            elapsed={unit: int(seconds // size) for unit, size in _SECONDS.items()},
        )

    return show


def _unit(code: str) -> str:
    letters = set(code[1:-1] if code[0] == "[" else code)
    known = _SECONDS if code[0] == "[" else _FIELDS
    return letter if len(letters) == 1 and (letter := letters.pop()) in known else ""

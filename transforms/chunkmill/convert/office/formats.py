"""Excel's number format codes (ECMA-376 part 1, 18.8.31), each compiled once into a function."""

import math
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile

from chunkmill.convert.office.dates import date_formatter

Formatter = Callable[[float], str]

# Codes that files name by number. Those that follow the reader's locale show ISO dates here.
_BUILT_IN = {
    "0": (1,),
    "0.00": (2,),
    "#,##0": (3,),
    "#,##0.00": (4,),
    "$#,##0;($#,##0)": (5, 6),
    "$#,##0.00;($#,##0.00)": (7, 8),
    "0%": (9,),
    "0.00%": (10,),
    "0.00E+00": (11,),
    "# ?/?": (12,),
    "# ??/??": (13,),
    "yyyy-mm-dd": (14, *range(27, 32), 36, *range(50, 59)),
    "d-mmm-yy": (15,),
    "d-mmm": (16,),
    "mmm-yy": (17,),
    "h:mm AM/PM": (18,),
    "h:mm:ss AM/PM": (19,),
    "h:mm": (20, 32, 34),
    "h:mm:ss": (21, 33, 35),
    "yyyy-mm-dd h:mm": (22,),
    "#,##0;(#,##0)": (37, 38, 41, 42),
    "#,##0.00;(#,##0.00)": (39, 40, 43, 44),
    "mm:ss": (45,),
    "[h]:mm:ss": (46,),
    "mm:ss.0": (47,),
    "##0.0E+0": (48,),
}
BUILT_IN = {number: code for code, numbers in _BUILT_IN.items() for number in numbers}

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^]]*]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|e+|g+|a{3,}|.', re.I | re.S
)
_CONDITION = re.compile(r"\[(<>|[<>]=?|=)\s*(-?\d+\.?\d*)]")
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARE |= {"=": operator.eq, "<>": operator.ne}
_DATE = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)]", re.I)
_PADDING = {"0": "0", "#": "", "?": ""}  # what a digit's place shows when there is no digit
_LONGEST = 255  # Excel's own limit on a code
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


def general(value: float) -> str:
    """As Excel's General, but long whole numbers, often identifiers, keep their digits."""
    if -1e9 < value < 1e9:
        text = f"{value or 0:.10G}"
        return f"{Decimal(text):f}" if "E-0" in text else text
    return f"{value:.15G}"


@lru_cache(maxsize=128)
def formatter(code: str, from_1904: bool = False) -> Formatter:
    if code.lower() in ("", "general", "@") or len(code) > _LONGEST:
        return general
    sections = _split(_TOKEN.findall(code), ";")
    sections = [tokens for tokens in sections[:3] if "@" not in tokens] or [["General"]]
    rules = []
    for index, tokens in enumerate(sections):
        compare, bound = (
            (operator.lt if index else operator.gt if sections[2:] else operator.ge),
            0.0,
        )
        if condition := next(filter(None, map(_CONDITION.fullmatch, tokens)), None):
            compare, bound = _COMPARE[condition[1]], float(condition[2])
        signed = not (compare in (operator.lt, operator.le) and bound <= 0)
        if index and index == len(sections) - 1 and not condition:  # takes all other values
            compare, bound = operator.le, math.inf
            signed = index > 1 or any(map(_CONDITION.fullmatch, sections[0]))
        rules.append((compare, bound, signed, _section(tokens, from_1904)))

    @lru_cache(maxsize=1024)  # dates and rates repeat down a column
    def show(value: float) -> str:
        for compare, bound, signed, section in rules:
            if compare(value, bound) or section is rules[-1][3]:
                try:
                    text = section(abs(value)).strip()
                except (ArithmeticError, ValueError):  # such as a date past the year 9999
                    break
                return f"-{text}" if value < 0 and signed and re.search("[1-9]", text) else text
        return general(value)

    return show


def around_text(code: str) -> list[str]:
    """The words between which a format puts a cell's text, as `"ID-"@` does. Mostly none."""
    if "@" not in code or len(code) > _LONGEST:
        return []
    section = _split(_TOKEN.findall(code), ";")[-1]
    words = [_text(tokens) for tokens in _split(section, "@")]
    return words if words[1:] and "".join(words).strip() else []


def _split(tokens: list[str], mark: str) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for token in tokens:
        if token == mark:
            groups.append([])
        else:
            groups[-1].append(token)
    return groups


def _literal(token: str) -> str:
    """What a token shows if it has no meaning of its own in a format."""
    match token[0]:
        case '"':
            return token[1:-1]
        case "\\":
            return token[1:]
        case "[":  # a colour, a condition, or a currency with its locale: [$€-407]
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
        case "_" | "*":
            return ""
    return token


def _section(tokens: list[str], from_1904: bool) -> Formatter:
    lower = [token.lower() for token in tokens]
    if "general" in lower:
        at = lower.index("general")
        before, after = _text(tokens[:at]), _text(tokens[at + 1 :])
        return lambda value: before + general(value) + after
    if any(map(_DATE.fullmatch, takewhile(lambda token: token not in _PADDING, tokens))):
        return date_formatter(tokens, [_literal(token) for token in tokens], from_1904)
    if re.search(r"[0#?]/[\d#?]", "".join(token[0] for token in tokens)):
        return _fraction(tokens)
    for sign in ("e+", "e-"):
        if sign in lower:
            at = lower.index(sign)
            return _scientific(tokens[:at], tokens[at], tokens[at + 1 :])
    return _decimal(tokens)


def _text(tokens: list[str]) -> str:
    return "".join(map(_literal, tokens))


def _decimal(tokens: list[str]) -> Formatter:
    shape = "".join("0" if t in _PADDING else t if t in ".,%" else "x" for t in tokens)
    if not (number := re.search(r"\.?0(.*0)?[.,]*", shape)):
        return lambda _: _text(tokens)
    first, last = number.span()
    before, after = _text(tokens[:first]), _text(tokens[last:])
    whole_shape, point, fraction_shape = shape[first:last].partition(".")
    thousands = sum(len(s) - len(s.rstrip(",")) for s in (whole_shape, fraction_shape))
    scale = 2 * shape.count("%") - 3 * thousands
    split = first + len(whole_shape)
    whole = [t for t in tokens[first:split] if t != ","]
    fraction = [t for t in tokens[split + 1 : last] if t != ","]
    places = [t for t in fraction if t in _PADDING]
    step = Decimal(1).scaleb(-len(places))
    grouping = "," if "," in whole_shape.rstrip(",") else ""
    least_whole, least_places = whole.count("0"), len("".join(places).rstrip("#?"))
    interleaved = "x" in whole_shape

    def show(value: float) -> str:
        number = Decimal(f"{value:.15g}").scaleb(scale).quantize(step, context=_EXACT)
        digits, _, decimals = f"{number:{grouping}f}".partition(".")
        digits = digits.lstrip("0")
        digits = _fill(whole, digits.replace(",", "")) if interleaved else digits.zfill(least_whole)
        return before + digits + point + decimals.rstrip("0").ljust(least_places, "0") + after

    return show


def _fill(tokens: list[str], digits: str) -> str:
    """Put digits into a pattern such as 000-00-0000, from the right."""
    text = ""
    for token in reversed(tokens):
        if token in _PADDING:
            text, digits = (digits[-1:] or _PADDING[token]) + text, digits[:-1]
        else:
            text = _literal(token) + text
    return digits + text


def _scientific(mantissa: list[str], sign: str, exponent: list[str]) -> Formatter:
    show_mantissa, show_exponent = _decimal(mantissa), _decimal(exponent)
    whole, _, fraction = "".join(t for t in mantissa if t in "0#?.").partition(".")
    step = max(len(whole), 1)

    def show(value: float) -> str:
        power = int(f"{value:.{len(fraction) + step - 1}e}".partition("e")[2]) // step * step
        mark = sign[0] + ("-" if power < 0 else sign[1].strip("-"))
        return show_mantissa(value / 10**power) + mark + show_exponent(abs(power))

    return show


def _fraction(tokens: list[str]) -> Formatter:
    shape = "".join(
        token if token in "0123456789#?/" and len(token) == 1 else "x" for token in tokens
    )
    match = re.search(r"([0#?]+x+)?[0#?]+/([1-9]\d*|[0#?]+)", shape)
    assert match
    mixed, under = match.groups()
    before, after = _text(tokens[: match.start()]), _text(tokens[match.end() :])

    def show(value: float) -> str:
        if under[0] in _PADDING:
            top, bottom = Fraction(value).limit_denominator(10 ** len(under) - 1).as_integer_ratio()
        else:
            top, bottom = int(value * int(under) + 0.5), int(under)
        whole, top = divmod(top, bottom) if mixed else (0, top)
        parts = [str(whole)] * bool(whole or not top) + [f"{top}/{bottom}"] * bool(top)
        return before + " ".join(parts) + after

    return show

"""Phone numbers, judged by libphonenumber.

Presidio's recognizer takes any run of digits that is a number in one of its regions, which most
ids, amounts and timestamps are. Here a number needs a country code, a telling shape or a label.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain

import phonenumbers

from chunkmill.redact import labels
from chunkmill.redact.spans import Span

_BETWEEN = r"(?:\) ?[-/]? ?| ?\(| ?[-/] ?|[ .\n])?"
_CANDIDATE = re.compile(
    rf"(?=[+(\d])(?<![^\W_])(?<!\d\.)(?=(\(?(?:\+ ?\(?)?\d(?:{_BETWEEN}\d){{6,19}})(?:x\d|\b|_))"
)
_GROUP = re.compile(r"\d+")
_NORTH_AMERICAN = re.compile(
    r"(?:1[ .-]?)?(?:\([2-9]\d\d\)[ -]?\d{3}[ .-]?|[2-9]\d\d([.-])\d{3}\1)\d{4}"
)
_WITH_TRUNK = re.compile(r"\(?0[1-9]\d{0,3}[) ./-]{1,3}\d[\d ./-]+")
_DIALLED = re.compile(r"00[1-9]\d{0,2}[ -]\(?\d")
_CONTINUED = re.compile(r"\w[-/]|\d[ :]")
_DECIMAL = re.compile(r"\+?\d+\.\d+")
_TRUNK_REGIONS = ("GB", "FR", "DE", "AU", "JP", "IN", "NL", "CH", "KR", "BR")
_EXTENSION = re.compile(r" ?(?:x|ext\.? ?)\d{1,6}\b")


def phones(text: str, context: Callable[[int], list[str]]) -> Iterator[Span]:
    done = 0
    for match in _CANDIDATE.finditer(text):
        start = match.start()
        if start < done:
            continue
        # Another number may follow, so each end of a group is tried, from the last.
        values = [match[1][: group.end()] for group in _GROUP.finditer(match[1])][::-1]
        values = [v for v in values if 7 <= _digits(v) <= 17 and v.count("(") == v.count(")")]
        before = text[max(start - 2, 0) : start]
        if values and (
            value := _international(values) or _national(values, before, context(start))
        ):
            done = start + len(value)
            extension = _EXTENSION.match(text, done)
            yield Span(start, extension.end() if extension else done, "PHONE_NUMBER")


def _international(values: list[str]) -> str | None:
    if "+" not in values[0]:  # padded ids and dumps start with 00 too, so those must be valid
        return values[0] if _DIALLED.match(values[0]) and _is_valid(values[0], "GB") else None
    values = [value for value in values if not _DECIMAL.fullmatch(value)]
    valid = (value for value in values if _is_valid(value, "GB"))
    possible = (
        value
        for value in values
        if _digits(value) >= 10
        if phonenumbers.is_possible_number_string(value.replace("\n", " "), "GB")
    )
    return next(chain(valid, possible), None)


def _national(values: list[str], before: str, around: list[str]) -> str | None:
    if value := next(filter(_NORTH_AMERICAN.fullmatch, values), None):
        return value
    value = values[0]
    if labels.DATE_OR_AMOUNT.match(value):
        return None
    if labels.says(labels.PHONE, around) or (
        not _CONTINUED.fullmatch(before) and _has_trunk(value)
    ):
        return value
    long = _digits(value) >= 8 or re.fullmatch(r"\d{3}-\d{4}", value)
    return (
        value
        if long and not _DECIMAL.fullmatch(value) and labels.says(labels.CALL, around)
        else None
    )


def _has_trunk(value: str) -> bool:
    """Whether it is written in groups after a leading 0, as most countries write their numbers."""
    shaped = _WITH_TRUNK.fullmatch(value) and 10 <= _digits(value) <= 12
    return bool(shaped) and any(_is_valid(value, region) for region in _TRUNK_REGIONS)


def _is_valid(value: str, region: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(value.replace("\n", " "), region))
    except phonenumbers.NumberParseException:
        return False


def _digits(value: str) -> int:
    return sum(map(str.isdigit, value))

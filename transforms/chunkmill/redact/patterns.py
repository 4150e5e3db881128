"""Find the kinds of personal data that have a shape.

Cheap expressions of bounded length pick candidates, so time is linear in the text. Presidio's
recognizers and libphonenumber judge them.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache

from chunkmill.redact import labels
from chunkmill.redact.phones import phones
from chunkmill.redact.recognizers import accepts, is_valid, matches
from chunkmill.redact.spans import Span, merge

_POSSIBLE = re.compile(
    r"[@＠]|%40|::|(?::\w{1,4}){5}"
    r"|\d(?:(?:\W{0,3}\d){5}|(?:[.．]\d{1,3}){3}|\d{3} ?[A-Z]|\d[A-Z]\d)"
)
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u202a\u202b\u202c\u202d"

_DOMAIN = re.compile(r"(?:@|%40)(?:[^\W_][\w-]{0,62}\.){1,8}(xn--\w+|[^\W\d_]{2,24})(?![^\W\d_])")
_MAILBOX = re.compile(r"(?:[\w%+.-]|['&](?=\w))*\w")  # matched backwards from the @
_FILE_ENDINGS = {
    "png",
    "jpg",
    "jpeg",
    "gif",
    "svg",
    "webp",
    "js",
    "css",
    "json",
    "service",
    "socket",
}

_NUMBER = re.compile(
    r"(?<![^\W_])(?:[A-Z]{1,3}|(?!NI|NO|ID)[A-Z]{2} )?\d(?:[ ./-]?\d){5,24}"
    r"(?:[ -]?[A-Z](?: ?\d{3})?)?(?![^\W_])"
)
_CARD = re.compile(
    r"(?<![^\W_])(?<!\d\.)(?=("
    r"(?:[3-6]\d|2[2-7])\d\d(?:(?:\.\d{4}){3}|(?:[\s-]{0,2}\d{4}){3}(?:[ -]?\d{3})?)"
    r"|3\d{3}[ \n-]?\d{6}[ \n-]?\d{4,5}"
    r")(?![^\W_]))"
)
_IBAN = re.compile(r"(?<![^\W_])(?=([A-Za-z]{2} ?\d\d(?:[ \n-]?[A-Za-z\d]){11,30})(?![^\W_]))")
_ANY_IBAN = re.compile(
    r"\b[A-Z]{2}\d\d ?[A-Z\d]{4}(?: ?(?![A-Z]{4})[A-Z\d]{4}){1,6}(?: ?[A-Z\d]{0,2}\d)?(?![^\W_])"
)
_SSN = re.compile(r"(?<![\w-])(?!000)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![^\W_]|-\d)")
_IP = re.compile(r"\d\.\d{1,3}\.\d{1,3}\.\d|[\da-fA-F]{3}:[\da-fA-F]{0,4}:")
_IPV6 = re.compile(r"(?=.*\d)(?:\w{4}:|::ffff:|(?=.*\w{3})(?:\w+:){7})", re.IGNORECASE)

# National ids whose shape and checksum are enough, by the name of Presidio's recognizer.
_SHAPES = {
    "UkNino": r"[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]",
    "EsNif": r"\d{8}-?[A-Z]",
    "EsNie": r"[XYZ]\d{7}-?[A-Z]",
    "ItFiscalCode": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "FiPersonalIdentityCode": r"\d{6}[-+A-FU-Y]\d{3}[\dA-Y]",
    "SePersonnummer": r"(?:19|20)?\d{6}[-+]\d{4}",
    "DeSocialSecurity": r"\d{8}[A-Z]\d{3}",
    "KrRrn": r"\d{6}-[1-4]\d{6}",
    "SgFin": r"[STFGM]\d{7}[A-Z]",
    "InPan": r"[A-Z]{3}[ABCFGHJLPT][A-Z]\d{4}[A-Z]",
    "InAadhaar": r"(?<!\d )[2-9]\d{3} \d{4} \d{4}(?! \d)",
    "Nhs": r"(?<!\d )[4-7]\d\d \d{3} \d{4}(?! \d)",
}
_SHAPED = [
    (name, re.compile(rf"(?<![^\W_])(?:{shape})(?![^\W_])")) for name, shape in _SHAPES.items()
]
_ANY_SHAPE = re.compile(rf"(?<![^\W_])(?:{'|'.join(_SHAPES.values())})(?![^\W_])")


def could_match(text: str) -> bool:
    return bool(_POSSIBLE.search(text)) and not labels.DATE_OR_AMOUNT.fullmatch(text)


def find(text: str, headers: tuple[str, ...] = ()) -> list[Span]:
    """The personal data in `text`. `headers` are texts that may say what a number in it is."""
    if not could_match(text):
        return []
    plain = text if text.isascii() else text.translate(_plain_forms())
    if len(plain) < len(text):
        at = [index for index, character in enumerate(text) if character not in _INVISIBLE]
        spans = find("".join(text[index] for index in at), headers)
        return [Span(at[start], at[end - 1] + 1, kind) for start, end, kind in spans]

    def context(start: int) -> list[str]:
        return labels.around(text, start, headers)

    return merge(
        [
            *_emails(plain),
            *_ibans(plain, context),
            *_cards(plain),
            *_labelled(plain, context),
            *_national_ids(plain),
            *_ip_addresses(plain, context),
            *phones(plain, context),
        ]
    )


@cache
def _plain_forms() -> dict[int, str | None]:
    """ASCII for other spaces, dashes and digits, and a break for scripts without spaces."""
    forms: dict[int, str | None] = {}
    for first, last in ((0xE00, 0xE7F), (0x3001, 0x9FFF), (0xAC00, 0xD7AF)):
        forms |= dict.fromkeys(range(first, last + 1), "|")
    for code in range(0x80, 0x10000):
        category = unicodedata.category(chr(code))
        if category == "Nd":
            forms[code] = str(unicodedata.digit(chr(code)))
        elif category == "Zs":
            forms[code] = " "
    forms |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    forms |= dict.fromkeys(map(ord, "‐‑‒–−"), "-") | {ord("’"): "'"}
    return forms | dict.fromkeys(map(ord, _INVISIBLE))


def _emails(text: str) -> Iterator[Span]:
    """Any domain counts: Presidio's recognizer skips internal ones, and fetches a list to tell."""
    for domain in _DOMAIN.finditer(text):
        at = domain.start()
        mailbox = _MAILBOX.match(text[max(at - 64, 0) : at][::-1])
        if mailbox and domain[1] not in _FILE_ENDINGS:
            yield Span(at - mailbox.end(), domain.end(), "EMAIL_ADDRESS")


def _checked(
    pattern: re.Pattern[str], text: str, name: str, least: int
) -> Iterator[tuple[int, int]]:
    """Of each candidate, the most groups that pass the check: a date or a word may follow."""
    for match in pattern.finditer(text):
        groups = list(re.finditer(r"[^\W_]+", match[1]))
        while len(value := "".join(group[0] for group in groups)) >= least:
            if is_valid(name, value.upper()):
                yield match.start(), match.start() + groups[-1].end()
                break
            groups.pop()


def _ibans(text: str, context: Callable[[int], list[str]]) -> Iterator[Span]:
    yield from (Span(*span, "IBAN_CODE") for span in _checked(_IBAN, text, "Iban", 15))
    for match in _ANY_IBAN.finditer(text):  # mistyped, or from a country that Presidio lacks
        if labels.says(labels.IBAN, context(match.start())):
            yield Span(*match.span(), "IBAN_CODE")


def _cards(text: str) -> Iterator[Span]:
    return (Span(*span, "CREDIT_CARD") for span in _checked(_CARD, text, "CreditCard", 14))


def _labelled(text: str, context: Callable[[int], list[str]]) -> Iterator[Span]:
    """Numbers that a label calls a card or an id, of any country and even if mistyped."""
    for match in _NUMBER.finditer(text):
        around = context(match.start())
        if labels.says(labels.NATIONAL_ID, around) and not labels.DATE_OR_AMOUNT.fullmatch(
            match[0]
        ):
            yield Span(*match.span(), "NATIONAL_ID")
        elif sum(map(str.isdigit, match[0])) >= 12 and labels.says(labels.CARD, around):
            yield Span(*match.span(), "CREDIT_CARD")


def _national_ids(text: str) -> Iterator[Span]:
    for match in _SSN.finditer(text):
        yield Span(*match.span(), "NATIONAL_ID")
    for match in _ANY_SHAPE.finditer(text):
        if any(shape.fullmatch(match[0]) and accepts(name, match[0]) for name, shape in _SHAPED):
            yield Span(*match.span(), "NATIONAL_ID")


def _ip_addresses(text: str, context: Callable[[int], list[str]]) -> Iterator[Span]:
    for start, end in matches("Ip", text) if _IP.search(text) else ():
        value = text[start:end].partition("/")[0]
        end = start + len(value)
        if ":" in value:
            found = bool(_IPV6.match(value))  # not code such as a::b or [::2]
        else:
            found = _is_ipv4(text, start, end, context(start))
        if found:
            yield Span(start, end, "IP_ADDRESS")


def _is_ipv4(text: str, start: int, end: int, around: list[str]) -> bool:
    """Not an address that names no one (loopback, a mask), nor a version or section number."""
    value, before, after = text[start:end], text[max(start - 2, 0) : start], text[end : end + 4]
    if value.startswith(("0.", "127.", "255.")) or labels.says(labels.VERSION, around[:1]):
        return False
    if re.fullmatch(r"\d\.", before) or re.match(r"\.\d", after):
        return False
    first, *rest = map(int, value.split("."))
    if first >= 100 or max(rest) >= 50:
        return True
    title = r"\.\s+\S" if first == 10 or first >= 40 else r"\.\s+\S|\s+[^\W\d_a-z]"
    heading = before[-1:] in ("", "\n") and re.match(title, after)
    return not (heading or labels.says(labels.SECTION, around))

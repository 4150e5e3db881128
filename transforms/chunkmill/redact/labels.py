"""Words that tell what a bare number is: just before it, or in its column's or row's header."""

import re

REACH = 64  # characters before a number in which its label is looked for

_FILLER = (
    "number|numbers|num|nummer|numéro|numero|número|no|nr|n|is|was|are|at|on|of|me|us|him|her|them|or"
    "|and|home|work|office|main|direct|primary|secondary|details|card|id|ist|lautet|est|es|号码|番号|は|是"
)


def _label(words: str) -> re.Pattern[str]:
    """Only punctuation, other numbers and filler words may lie between a label and its value."""
    return re.compile(rf"(?<![a-z])(?:{words})s?(?:[\W\d_]|{_FILLER})*$")


PHONE = _label(
    r"(?:tele|cell|home|work|mobile)?phone|tel|tél|ph|mob|mobile?|(?:tele)?fax|whatsapp|hotline|landline"
    r"|t[eé]l[eé](?:fono?|fone|foon|phone)|telefonnummer|handy|rufnummer|portable|móvil|celular"
    r"|cellulare|телефон|тел|电话|電話|手机|手機|携帯|传真|전화|전화번호"
)
CALL = _label(
    r"call|called|ring|dial|text|sms|cell|contact|contacted|reach|reached|[tmpf](?=[:.] )"
)
CARD = _label(
    r"(?:credit|debit)?card|cc|visa|mastercard|amex|maestro|kreditkarte|carte|tarjeta|卡号"
)
IBAN = _label("iban")
VERSION = _label(r"v|ver|version|release|build|rev|revision|[<>=~]=")
NATIONAL_ID = _label(
    r"ssn|social.?security|i?tin|tax.?(?:payer.?)?(?:id|identification|file)|tfn|passport|nino?|nhs"
    r"|(?:national|personal|citizen|resident).?(?:id|identity|identification|insurance|registration)"
    r"|social.?insurance|sin\b(?! ?\()|ni(?=.?n)|(?:id|identity)(?=.?card)|medicare|aadhaa?r"
    r"|pesel|nric|dni|nif|nie|cpf|curp|bsn|cpr|nir|sécurité sociale|personnummer|fødselsnummer"
    r"|tckn|kimlik|steuer-?id|steueridentifikations|(?:sozial|renten)versicherungs|(?:personal)?ausweis"
    r"|reisepass|身份证号?|身分證|マイナンバー|주민등록번호|паспорт|снилс"
)
SECTION = _label("section|clause|chapter|paragraph|table|figure|§")
DATE_OR_AMOUNT = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|\d+\.\d\d?(?![.\d])"
)

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


def around(text: str, start: int, headers: tuple[str, ...]) -> list[str]:
    """The texts in which to look for the label of a value that starts at `start`."""
    before = text[max(start - REACH, 0) : start]
    texts = [before, *(header + " " + before for header in headers if start < REACH)]
    return [_CAMEL.sub(" ", text).lower() for text in texts]


def says(label: re.Pattern[str], texts: list[str]) -> bool:
    return any(map(label.search, texts))

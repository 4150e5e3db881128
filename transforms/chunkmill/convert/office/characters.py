"""Characters that Office computes or draws instead of storing: list numbers, symbols, exponents."""

import re

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
_ROMAN |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
_HAN = "〇一二三四五六七八九"
_ALPHABETS = {
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "ganada": "가나다라마바사아자차카타파하",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホ",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "chicago": "*†‡§",
}
_ALPHABETS["decimalEnclosedCircleChinese"] = _ALPHABETS["decimalEnclosedCircle"]
_DIGITS = {"decimalFullWidth": "０１２３４５６７８９", "ideographDigital": _HAN}
_WORDS = {
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve",
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth",
}
_SYMBOLS = {
    "symbol": dict(enumerate("ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~", 65))
    | dict(enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA1))
    | dict(enumerate("⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xC4))
    | dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅", 32)),
    "wingdings": {0x4A: "☺", 0x4C: "☹", 0x6F: "☐", 0xA8: "☐", 0xDF: "←", 0xE0: "→", 0xE8: "→"}
    | dict(enumerate("✗✓☒☑", 0xFB)),
    "wingdings 2": {0x4F: "✗", 0x50: "✓", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0xA3: "☐"},
}
_EXPONENT = re.compile(r"[-+−–(]?\d|[-+−–]?[^\W\d_](?![^\W\d_])")


def numeral(number: int, style: str) -> str:
    """A list number in one of Word's styles. Decimal stands in for the rarest ones."""
    if "upper" in style.lower():
        return numeral(number, style.replace("upper", "lower").replace("Upper", "Lower")).upper()
    if style == "none":
        return ""
    if style == "decimal" or not 0 < number < 4000:
        return str(number)
    if alphabet := _ALPHABETS.get(style):
        turns, index = divmod(number - 1, len(alphabet))
        return alphabet[index] * (turns + 1)
    if style == "lowerRoman":
        text = ""
        for value, letters in _ROMAN.items():
            count, number = divmod(number, value)
            text += letters * count
        return text
    if "Counting" in style and number < 100:
        tens, ones = divmod(number, 10)
        return _HAN[tens] * (tens > 1) + "十" * (tens > 0) + _HAN[ones] * (ones > 0)
    if style == "ordinal":
        ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10) if number % 100 // 10 != 1 else None
        return f"{number}{ending or 'th'}"
    if number <= len(words := _WORDS.get(style, "").split()):
        return words[number - 1]
    if digits := _DIGITS.get(style):
        return "".join(digits[int(digit)] for digit in str(number))
    return f"{number:02}" if style == "decimalZero" else str(number)


def symbols(text: str, font: str) -> str:
    """The Unicode for characters of a symbol font, which Office stores from U+F000 on."""
    table = _SYMBOLS.get(font.lower(), {})
    return "".join(table.get(ord(c) - 0xF000, "") if "\uf000" <= c <= "\uf0ff" else c for c in text)


def join_runs(runs: list[str], raised: list[int]) -> str:
    """Join runs of text. Exponents among those at the indexes `raised` get a caret: `10^6`."""
    spans: list[list[int]] = []
    for index in raised:
        if spans and spans[-1][1] == index:
            spans[-1][1] += 1
        else:
            spans.append([index, index + 1])
    for start, end in spans:
        if start and runs[start - 1][-1:].strip() and _EXPONENT.match("".join(runs[start:end])):
            runs[start] = "^" + runs[start]
    return "".join(runs)

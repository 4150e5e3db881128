"""Spell out the quantities of LaTeX's siunitx, whose units Docling's backend drops."""

import re

GROUP = re.compile(r"\{((?:[^{}]|\{[^{}]*\})*+)\}")
LISTING = r"\\begin\{(verbatim|lstlisting|minted)(?s:.*?)(?:\\end\{\1|\Z)|\\verb(\W).*?(?:\2|$)"
QUANTITY = re.compile(
    rf"{LISTING}|(?<!def)(?<!command)\\(?P<name>(?:SI|qty)(?:range)?|si|unit)"
    rf"(?:\[(?P<option>[^][]*)\])?(?P<parts>(?:{GROUP.pattern}){{1,3}})",
    re.MULTILINE,
)
ARGUMENTS = {"si": 1, "unit": 1, "SI": 2, "qty": 2, "SIrange": 3, "qtyrange": 3}
PREFIX = re.compile(r"\\(femto|pico|nano|micro|milli|centi|deci|hecto|kilo|mega|giga|tera|peta)\\")
MACRO = re.compile(r"\\([A-Za-z]+)")


def spell_out(source: str) -> str:
    r"""`\SI{9}{\kilo\metre\per\hour}` becomes `9 kilometre per hour`, except in listings."""
    return QUANTITY.sub(lambda found: _in_words(found) if found["parts"] else found[0], source)


def _in_words(quantity: re.Match[str]) -> str:
    name, option, groups = quantity["name"], quantity["option"], GROUP.findall(quantity["parts"])
    if name == "qty" and len(groups) == 1:  # the physics package's braces
        return quantity[0]
    *numbers, unit = groups[: ARGUMENTS[name]]
    if name == "unit" and option and "=" not in option:  # the units package's \unit[5]{m}
        numbers = [option]
    words = MACRO.sub(r" \1", PREFIX.sub(r"\\\1", unit))
    amount = " to ".join(f"{{{number}}}" for number in numbers)
    spelled = " ".join([amount, *words.split()]).strip()
    return "".join(f"{{{group}}}" for group in (spelled, *groups[ARGUMENTS[name] :]))

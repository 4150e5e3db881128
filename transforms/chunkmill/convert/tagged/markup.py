"""What the XML of articles and patents has in common. An unknown element keeps its text."""

import re
from collections.abc import Callable, Mapping
from html import escape
from html.entities import html5
from itertools import groupby
from typing import Any

from lxml import etree

from chunkmill.convert.builder import Builder
from chunkmill.convert.containers import parse_xml
from chunkmill.convert.mathml import latex

Rule = str | Callable[[Any], str]  # a template around the content, or a function of the element
BLOCK, INLINE, DROPPED = "<div>{}</div>", "{}", ""

_ENTITY = re.compile(rb"&(?!amp;|lt;|gt;|quot;|apos;)(\w+;)")
# ISO's names of the Greek letters, which HTML lacks: &agr; is α.
_GREEK = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"
_CHARACTERS = html5 | {
    f"{case(name)}gr;": case(chr(code))
    for code, name in enumerate(_GREEK.split(), 0x3B1)
    for case in (str.lower, str.upper)
}
_RUNS = (INLINE, "<sup>{}</sup>")


def parse(data: bytes, out: Builder) -> Any:
    """The root, without namespaces. Characters' names are declared in files that stay closed."""
    root = parse_xml(_ENTITY.sub(_by_number, data), out)
    for element in root.iter(etree.Element):
        if element.tag[0] == "{":
            element.tag = element.tag.rpartition("}")[2]
    return root


def _by_number(entity: re.Match[bytes]) -> bytes:
    characters = _CHARACTERS.get(entity[1].decode(), "")
    return b"".join(b"&#%d;" % ord(character) for character in characters) or entity[0]


def each(names: str, rule: Rule) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule)


def heading(text: str, level: int) -> str:
    return f"<h{min(level + 1, 6)}>{text}</h{min(level + 1, 6)}>"


class Markup:
    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self._rules = {"math": _math, "table": self._table, **rules}

    def of(self, element: Any) -> str:
        if element.tag is etree.Entity:
            return escape(element.text)
        rule = self._rules.get(element.tag, INLINE)
        return rule(element) if callable(rule) else rule and rule.format(self.inner(element))

    def inner(self, element: Any, separator: str = " ") -> str:
        """An element's content. `separator` comes between fields that no text sets apart."""
        parts = [escape(element.text or "")]
        after_field = False
        for child in element:
            is_field = self._rules.get(child.tag) not in _RUNS
            if markup := self.of(child):
                if after_field and is_field:
                    parts[-1] = separator
                after_field = is_field
            parts += markup, escape(child.tail or "")
            after_field &= not parts[-1].strip()
        return "".join(parts)

    def _table(self, table: Any) -> str:
        """A table in the markup of HTML or of CALS, whose groups may differ in their columns."""
        rest = "".join(BLOCK.format(self.of(c)) for c in table.iterchildren("title", "caption"))
        groups = table.findall("tgroup") or [table]
        for _, alike in groupby(groups, lambda group: group.get("cols")):
            rest += f"<table>{''.join(map(self._rows, alike))}</table>"
        return rest

    def _rows(self, group: Any) -> str:
        columns = {spec.get("colname"): n for n, spec in enumerate(group.iterchildren("colspec"))}
        rows = []
        for row in group.xpath("tr | row | */tr | */row"):
            cells = []
            for cell in row.iterchildren(etree.Element):
                first, last = (columns.get(cell.get(end)) for end in ("namest", "nameend"))
                across = cell.get("colspan", "1") if first is None or not last else last - first + 1
                more = cell.get("morerows", "")
                down = int(more) + 1 if more.isdecimal() else cell.get("rowspan", "1")
                tag = "th" if cell.tag == "th" or row.getparent().tag == "thead" else "td"
                spans = f'colspan="{escape(str(across))}" rowspan="{escape(str(down))}"'
                cells.append(f"<{tag} {spans}>{self.inner(cell)}")
            rows.append("<tr>" + "".join(cells))
        return "".join(rows)


def _math(element: Any) -> str:
    return f"${escape(text)}$" if (text := latex(element)) else ""

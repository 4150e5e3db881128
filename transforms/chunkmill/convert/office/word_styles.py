"""What a Word style means for structure, after inheritance."""

import re
from typing import NamedTuple

from chunkmill.convert.office.package import TRUE, Element, Part, W, attribute, integer

VAL = W + "val"
LONGEST_HEADING = 300  # characters; contracts number whole clauses with heading styles
# Built-in styles keep their English names in the file, whatever the language of Word's interface.
_HEADING = re.compile(r"(?:^|\W)head(?:ing|line)? ?([1-9])\b|^head ?([a-f])$")
_TITLE = re.compile(r"(doc|document|book|chapter|appendix|cover|report)?[ _-]?title")
_CODE = re.compile(r"\b(code|codeblock|verbatim|preformatted|programlisting)\b")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_MONOSPACE = re.compile(r"courier|consol|mono\b|menlo|monaco|\bcode\b|typewriter", re.IGNORECASE)
_PROPERTIES = {
    W + name: name
    for name in ("outlineLvl", "numPr", "vanish", "vertAlign", "rFonts", "b", "sz", "keepNext")
}


class Style(NamedTuple):
    id: str = ""
    level: int | None = None  # of a heading; 0 for a title
    caption: bool = False
    code: bool = False
    monospace: bool = False
    hidden: bool = False
    raised: bool = False
    bold: bool = False
    size: int = 20  # in half points
    keep_next: bool = False
    list_id: str | None = None
    list_level: int | None = None
    marks_first_row: bool = False  # a table style that sets its first row apart

    def changed(self, properties: Element) -> "Style":
        """This style under the formatting of a `pPr` or `rPr`."""
        style = self
        for element in properties:
            if name := _PROPERTIES.get(element.tag):
                style = style._with(name, element)
        return style

    def _with(self, name: str, element: Element) -> "Style":
        value = element.get(VAL)
        match name:
            case "rFonts" if font := element.get(W + "ascii") or element.get(W + "asciiTheme"):
                return self._replace(monospace=bool(_MONOSPACE.search(font)))
            case "b":
                return self._replace(bold=is_on(element))
            case "sz":
                return self._replace(size=integer(value, self.size))
            case "keepNext":
                return self._replace(keep_next=is_on(element))
            case "vanish":
                return self._replace(hidden=is_on(element))
            case "vertAlign":
                return self._replace(raised=value == "superscript")
            case "outlineLvl" if self.level != 0:
                return self._replace(level=n + 1 if 0 <= (n := integer(value, 9)) < 9 else None)
            case "numPr":
                level = attribute(element, W + "ilvl", VAL)
                return self._replace(
                    list_id=attribute(element, W + "numId", VAL) or self.list_id,
                    list_level=self.list_level if level is None else integer(level),
                )
        return self


class Styles:
    def __init__(self, document: Part) -> None:
        self._elements = {s.get(W + "styleId"): s for s in document.find("styles", W + "style")}
        self._resolved: dict[tuple[str | None, Style], Style] = {}
        base = Style()
        for properties in document.find("styles", W + "rPrDefault"):
            base = _formatted(base, properties)
        normal = (
            name
            for name, s in self._elements.items()
            if s.get(W + "default") in TRUE and s.get(W + "type") == "paragraph"
        )
        self.default = self.get(next(normal, None), base)  # of a paragraph that names no style

    def get(self, identifier: str | None, base: Style = Style()) -> Style:  # noqa: B008
        """The style `identifier`, laid over `base`."""
        if (style := self._resolved.get((identifier, base))) is None:
            lineage: dict[str, Element] = {}
            name = identifier
            while name and name not in lineage and len(lineage) < 64:
                lineage[name] = element = self._elements.get(name)
                name = attribute(element, W + "basedOn", VAL)
            style = base
            for name, element in reversed(lineage.items()):
                style = by_name(style, attribute(element, W + "name", VAL) or name)
                if element is not None:
                    style = _formatted(style, element)
            self._resolved[identifier, base] = style = style._replace(id=identifier or "")
        return style


def is_on(switch: Element) -> bool:
    return switch is not None and switch.get(VAL, "1") in TRUE


def by_name(style: Style, name: str) -> Style:
    """Word's own names, and those that templates without outline levels use."""
    name = _WORD_START.sub(" ", name).lower()
    if name.startswith(("toc", "subtitle", "index heading")):
        return style._replace(level=None)
    if "caption" in name:
        return style._replace(level=None, caption=True)
    if _TITLE.fullmatch(name):
        return style._replace(level=0)
    if (match := _HEADING.search(name)) and "table" not in name:
        return style._replace(level=int(match[1]) if match[1] else ord(match[2]) - ord("a") + 1)
    return style._replace(code=True) if _CODE.search(name) and "post" not in name else style


def _formatted(style: Style, element: Element) -> Style:
    for properties in element.iterchildren(W + "pPr", W + "rPr"):
        style = style.changed(properties)
    if element.find(f"{W}tblStylePr[@{W}type='firstRow']") is not None:
        style = style._replace(marks_first_row=True)
    return style

"""An OpenDocument file: its content, its styles, and the objects in it."""

import posixpath
from collections.abc import Callable
from typing import Any

from lxml import etree

from chunkmill.convert.builder import Builder
from chunkmill.convert.containers import open_zip, parse_xml
from chunkmill.convert.office.package import Element, integer
from chunkmill.convert.office.word_styles import Style, by_name
from chunkmill.errors import DocumentError

_URN = "{{urn:oasis:names:tc:opendocument:xmlns:{}:1.0}}"
TABLE, TEXT, STYLE, DRAW = map(_URN.format, ("table", "text", "style", "drawing"))
PRESENTATION, SVG, FO = map(_URN.format, ("presentation", "svg-compatible", "xsl-fo-compatible"))
CELLS = (TABLE + "table-cell", TABLE + "covered-table-cell")
PARAGRAPHS = (TEXT + "p", TEXT + "h")
_UNSHOWN = "tracked-changes binary-data page-number number ruby-text script"


class Source:
    def __init__(self, data: bytes, out: Builder) -> None:
        self._archive, self._out = open_zip(data, out), out
        self._members = set(self._archive.namelist())
        manifest = "META-INF/manifest.xml"
        if manifest in self._members and b":encryption-data" in self._archive.read(manifest):
            raise DocumentError("encrypted", "The file has a password. Save a copy without one.")
        content, self.common = self._xml("content.xml"), self._xml("styles.xml")
        etree.strip_elements(content, *(f"{{*}}{n}" for n in _UNSHOWN.split()), with_tail=False)
        self.body = content.find("{*}body/*") if len(content) else content
        if self.body is None:
            raise ValueError("its content has no body")
        styles = [*self.common.iterfind("{*}styles/*"), *content.iterfind("{*}automatic-styles/*")]
        self._styles = {s.get(STYLE + "name"): s for s in styles if s.tag == STYLE + "style"}
        self._resolved: dict[str | None, Style] = {None: Style()}
        # The rule of each level, by list style. That of headings is under None.
        self.list_styles: dict[str | None, dict[int, Element]] = {
            s.get(STYLE + "name") if s.tag == TEXT + "list-style" else None: {
                integer(rule.get(TEXT + "level")) - 1: rule for rule in s
            }
            for s in styles
            if s.tag in (TEXT + "list-style", TEXT + "outline-style")
        }

    def style(self, name: str | None) -> Style:
        """What a style means for structure, after inheritance."""
        if name not in self._resolved:
            self._resolved[name] = Style()  # for a style that is missing, or its own ancestor
            if (element := self._styles.get(name)) is not None:
                inherited = self.style(element.get(STYLE + "parent-style-name"))
                self._resolved[name] = _changed(inherited, element)
        return self._resolved[name]

    def embedded(self, element: Element) -> Element:
        """The XML of a chart, formula or other object. Links out of the file are not followed."""
        for inline in element.iterchildren("{*}math", "{*}document"):
            return inline
        return self._xml(f"{_target(element)}/content.xml")

    def take_picture(self, image: Element) -> Callable[[], bytes] | None:
        """What loads a picture's bytes, the first time that it is asked for."""
        if (member := _target(image)) not in self._members:
            return None
        self._members.remove(member)
        return lambda: self._archive.read(member)

    def _xml(self, member: str) -> Any:
        data = self._archive.read(member) if member in self._members else b""
        return parse_xml(data or b"<none/>", self._out)


def _target(element: Element) -> str:
    return posixpath.normpath(element.get("{http://www.w3.org/1999/xlink}href", "?"))


def count(element: Element, name: str) -> int:
    """How often a row or cell is repeated, or how far it spans."""
    return max(integer(element.get(f"{TABLE}number-{name}")), 1)


def _changed(style: Style, element: Element) -> Style:
    if element.get(STYLE + "family") == "paragraph":
        style = by_name(style, element.get(STYLE + "display-name") or element.get(STYLE + "name"))
        style = style._replace(list_id=element.get(STYLE + "list-style-name", style.list_id))
    for properties in element:
        if shown := properties.get(TEXT + "display") or properties.get(TABLE + "display"):
            style = style._replace(hidden=shown in ("none", "false"))
        if weight := properties.get(FO + "font-weight"):
            style = style._replace(bold=weight == "bold")
        if position := properties.get(STYLE + "text-position"):
            style = style._replace(raised=position.startswith(("super", *"123456789")))
    return style

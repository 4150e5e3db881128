"""A Word paragraph's text as it reads with all changes accepted, and what is anchored in it."""

from dataclasses import dataclass

from lxml import etree

from chunkmill.convert.office.characters import join_runs, numeral, symbols
from chunkmill.convert.office.equations import latex
from chunkmill.convert.office.package import TRUE, Element, M, Part, W, attribute, integer
from chunkmill.convert.office.word_numbering import Numbering
from chunkmill.convert.office.word_styles import VAL, Style, Styles, is_on

_REMOVED = "del moveFrom sdtPr sdtEndPr rt proofErr bookmarkStart bookmarkEnd rPrChange pPrChange"
_WRAPPERS = "ins moveTo hyperlink sdt sdtContent smartTag customXml fldSimple dir bdo"
_CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n"}
_CHARACTERS[W + "noBreakHyphen"] = "-"
_NOTES = {W + f"{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_DRAWINGS = (W + "drawing", W + "pict", W + "object")
_OWN_MARK = W + "customMarkFollows"  # the rest of the run is the note's mark
_RUN, _TEXT, _RUN_FORMAT, _RUN_STYLE = W + "r", W + "t", W + "rPr", W + "rStyle"


@dataclass(slots=True)
class Note:
    kind: str
    id: str
    mark: str


@dataclass(slots=True)
class Paragraph:
    text: str
    style: Style
    number: tuple[int, str] | None  # depth in a list, and the number shown
    anchored: list[Note | Element]  # notes and drawings
    formula: bool  # nothing but an equation
    monospace: bool
    bold: bool

    def numbered(self) -> str:
        return f"{self.number[1]} {self.text}".strip() if self.number else self.text.strip()


def accept_changes(root: Element) -> Element:
    """Drop what is deleted and unwrap controls, links and insertions, so runs lie in paragraphs."""
    for mark in list(root.iter(W + "del", W + "moveFrom", W + "cellDel")):
        properties = mark.getparent()
        if properties.tag in (W + "trPr", W + "tcPr"):
            properties.getparent().tag = W + "del"
        elif properties.tag == _RUN_FORMAT and properties.getparent().tag == W + "pPr":
            next(properties.iterancestors(W + "p"), properties).set("joined", "1")
    etree.strip_elements(root, *(W + name for name in _REMOVED.split()))
    etree.strip_tags(root, *(W + name for name in _WRAPPERS.split()))
    return root


class Paragraphs:
    """Reads paragraphs in document order, since lists and notes are numbered on the way."""

    def __init__(self, document: Part) -> None:
        self.styles = Styles(document)
        self._numbering = Numbering(document, self.styles)
        self._marks: dict[str, dict[str, str]] = {"footnote": {}, "endnote": {}}
        self._formats = {"footnote": "decimal", "endnote": "lowerRoman"}
        for element in document.root.iterfind(f"{W}body/{W}sectPr/*/{W}numFmt"):
            kind = etree.QName(element.getparent()).localname.removesuffix("Pr")
            self._formats[kind] = element.get(VAL, "decimal")

    def read(self, elements: list[Element]) -> Paragraph:
        """Read one paragraph, or several whose paragraph marks were deleted."""
        runs: list[str] = []
        raised: list[int] = []
        anchored: list[Note | Element] = []
        fields: list[bool] = []  # for each open field, whether its code is being read
        equations, plain, monospace, bold = [], False, True, True
        for element in elements:
            style = base = Style()
            for child in element:
                tag = child.tag
                if tag == _RUN:
                    look, text = self._run(child, base, fields, anchored)
                    if text:
                        if look.raised:
                            raised.append(len(runs))
                        runs.append(text)
                        if not text.isspace():
                            plain = True
                            monospace &= look.monospace
                            bold &= look.bold
                elif tag == W + "pPr":
                    base = self.styles.get(attribute(child, W + "pStyle", VAL))
                    style = base.changed(child)
                elif tag in (M + "oMath", M + "oMathPara") and (formula := latex(child).strip()):
                    equations.append(formula)
                    runs.append(f"${formula}$")
        formula_only = bool(equations) and not plain
        text = r" \\ ".join(equations) if formula_only else join_runs(runs, raised)
        hidden = not text and (style.hidden or is_on(element.find(f"{W}pPr/{W}rPr/{W}vanish")))
        number = None if hidden else self._numbering.advance(style)
        return Paragraph(text, style, number, anchored, formula_only, plain and monospace, bold)

    def _run(
        self, run: Element, base: Style, fields: list[bool], anchored: list[Note | Element]
    ) -> tuple[Style, str]:
        look, text = base, ""
        for child in run:
            tag = child.tag
            if tag == _RUN_FORMAT:
                if len(child) and (first := child[0]).tag == _RUN_STYLE:
                    look = self.styles.get(first.get(VAL), base)
                look = look.changed(child)
            elif tag == W + "fldChar":
                text += _field(child, fields)
            elif look.hidden or True in fields:
                continue
            elif tag == _TEXT:
                text += child.text or ""
            elif tag in _CHARACTERS:
                text += _CHARACTERS[tag]
            elif tag in _DRAWINGS:
                anchored.append(child)
            elif tag in _NOTES:
                anchored.append(note := self._note(_NOTES[tag], child))
                look, text = look._replace(raised=False), text + note.mark
                if child.get(_OWN_MARK) in TRUE:
                    break
            elif tag == W + "sym":
                code = int(child.get(W + "char", "20"), 16)
                text += symbols(
                    chr(code | 0xF000 if code < 256 else code), child.get(W + "font", "")
                )
            elif tag == W + "ruby":
                text += "".join(child.itertext(_TEXT))
        if not text.isascii() and max(text) >= "\uf000":
            text = symbols(text, attribute(run, f"{W}rPr/{W}rFonts", W + "ascii") or "")
        return look, text

    def _note(self, kind: str, reference: Element) -> Note:
        identifier = reference.get(W + "id")
        if kind == "comment":
            return Note(kind, identifier, "")
        own = "".join(t.text or "" for t in reference.itersiblings(_TEXT))
        if own and reference.get(_OWN_MARK) in TRUE:
            return Note(kind, identifier, f"[{own}]")
        marks = self._marks[kind]
        mark = marks.setdefault(identifier, f"[{numeral(len(marks) + 1, self._formats[kind])}]")
        return Note(kind, identifier, mark)


def _field(marker: Element, fields: list[bool]) -> str:
    """Follow a field's begin, separate and end marks. Form fields keep their value in the first."""
    kind = marker.get(W + "fldCharType")
    if kind == "begin":
        fields.append(True)
    elif fields and kind == "separate":
        fields[-1] = False
    elif fields:
        fields.pop()
    for box in marker.iter(W + "checkBox"):
        state = box.find(W + "checked")
        return "☒" if is_on(box.find(W + "default") if state is None else state) else "☐"
    for menu in marker.iter(W + "ddList"):
        chosen = integer(attribute(menu, W + "result", VAL))
        return attribute(menu, f"{W}listEntry[{max(chosen, 0) + 1}]", VAL) or ""
    return ""

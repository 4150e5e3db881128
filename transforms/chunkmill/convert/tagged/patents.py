"""US patents and applications: three kinds of XML, and the fixed-width text from before 2002."""

import re
import textwrap
from html import escape
from typing import Any

from chunkmill.convert.builder import Builder
from chunkmill.convert.decoding import to_text
from chunkmill.convert.rendered import add_rendered
from chunkmill.convert.tagged.markup import BLOCK, DROPPED, INLINE, Markup, each, heading, parse
from chunkmill.errors import DocumentError

_TITLES = ("invention-title", "title-of-invention", "B540")
_FRONT = """us-bibliographic-data-grant us-bibliographic-data-application SDOBI
subdoc-bibliographic-information"""
_FRONT_PAGE = "Bibliographic data"
_RECORD = 200  # characters up to which fields, such as those of an address, share a line
_PARTS = {"ABST": "Abstract", "CLMS": "Claims", "DCLM": "Claims"}
_PARTS |= dict.fromkeys(("PARN", "GOVT", "BSUM", "DRWD", "DETD"), "Description")
# A key, and its value with the lines that continue it.
_FIELD = re.compile(r"^(\S{1,4}) ?(.*(?:\n(?: .*|$))*)", re.MULTILINE)


def read(data: bytes, out: Builder) -> None:
    if len(re.findall(rb"<\?xml\s", data)) > 1:
        raise DocumentError(
            "unsupported", "This is a bulk file of patents. Split it before each <?xml line."
        )
    patent = parse(data, out)
    title = ""
    for element in list(patent.iter(*_TITLES))[:1]:
        title = heading(_HTML.inner(element), 0)
        element.clear()
    for statement in patent.findall("us-claim-statement"):
        for claims in patent.findall("claims"):
            claims.insert(0, statement)
    patent.extend(list(patent.iterchildren(*_FRONT.split())))
    add_rendered(title + _HTML.of(patent), out)


def fixed_width(data: bytes, out: Builder) -> None:
    text = to_text(data)
    for patent in re.split(r"(?m)^(?=PATN *$)", text[text.index("PATN") :]):
        title, part, body, front = "", "", [], []
        in_text = False
        for key, value in _FIELD.findall(patent):
            words = escape(" ".join(value.split()))
            if key == "TTL":
                title = heading(words, 0)
            elif len(key) == 4 and key.isalpha():  # starts a group of fields
                front.append("<p>")
                if (in_text := key in _PARTS) and part != _PARTS[key]:
                    body.append(heading(part := _PARTS[key], 1))
            elif key == "PAC":
                body.append(heading(words, 2))
            elif key.startswith(("TBL", "EQU")):
                lines = textwrap.dedent(" " * (len(key) + 1) + value)
                body.append(f"<pre>{escape(lines)}</pre>")
            elif in_text:
                body.append(f"<p>{words}" * (key != "NUM"))  # a claim repeats its number
            else:
                front.append(f"{'<p>' * (key == 'PAL')} {words}")
        details = heading(_FRONT_PAGE, 1) * bool("".join(front).replace("<p>", ""))
        add_rendered("".join([title, *body, details, *front]), out)


def _heading(element: Any) -> str:
    level = element.get("level") or element.get("lvl") or element.get("LVL") or ""
    return heading(_HTML.inner(element), 1 + (max(int(level), 1) if level.isdecimal() else 1))


def _record(element: Any) -> str:
    """A line for each short group of fields, under its element's name unless that is a code."""
    texts = [element.text or "", *(child.tail or "" for child in element)]
    if len("".join(element.itertext()).replace("\n", "")) > _RECORD and not "".join(texts).strip():
        return "".join(map(_record, element))
    name = "" if element.tag.isupper() else f"{element.tag.removeprefix('us-').replace('-', ' ')}: "
    return BLOCK.format(name.capitalize() + text) if (text := _HTML.of(element).strip()) else ""


_HTML: Markup = Markup(
    each("b i u o sub smallcaps highlight bold italic subscript underline", INLINE)
    | each("PDAT HIL BOLD ITALIC SB figref FGREF claim-ref CLREF", INLINE)
    | each("sup superscript SP", "<sup>{}</sup>")
    | each("p paragraph PARA claim-text CLMSTEP us-claim-statement dt dd list-item", BLOCK)
    | each("heading H", _heading)
    | each("abstract subdoc-abstract SDOAB", heading("Abstract", 1) + "{}")
    | each("description subdoc-description SDODE", heading("Description", 1) + "{}")
    | each("claims subdoc-claims SDOCL", heading("Claims", 1) + "{}")
    | each("representative-figure", DROPPED)
    | each(_FRONT, lambda e: heading(_FRONT_PAGE, 1) + "".join(map(_record, e)))
    | {"br": "<br>", "pre": "<pre>{}</pre>", "ul": "<ul>{}</ul>", "ol": "<ol>{}</ol>"}
    | {"li": "<li>{}</li>", "number": "{} "}
    | {"dependent-claim-reference": lambda e: escape("".join(e.itertext()))}
)

"""The passages of text in a source, found without Docling, to check its result against."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from lxml import etree

PARAGRAPHS = ("{*}p", "{*}h", "{*}title", "{*}paragraph", "PARA")
# Formulas are respelled, and the rest is not shown.
UNREAD = "math tex-math CWU automatic-styles scripts forms binary-data desc"
RECORD = 200  # characters up to which an element's fields, such as an address, stay together


def of_xml(root: Any) -> list[str]:
    etree.strip_elements(root, *(f"{{*}}{name}" for name in UNREAD.split()), with_tail=False)
    return [text for passage in _passages(root) if (text := " ".join(passage.split()))]


def _passages(element: Any) -> Iterator[str]:
    """An element's own text, then that of the paragraphs and fields in it."""
    if not _has_paragraph(element) and len(text := _text(element)) <= RECORD:
        yield text
        return
    running = _is_running_text(element)
    own, inner = [element.text or ""], []
    for child in element:
        if running and next(child.iter(*PARAGRAPHS), None) is None:
            own.append(_text(child))
        else:
            inner.append(child)
        own.append(child.tail or "")
    yield "".join(own)
    for child in inner:
        yield from _passages(child)


def _has_paragraph(element: Any) -> bool:
    return next(element.iterdescendants(*PARAGRAPHS), None) is not None


def _is_running_text(element: Any) -> bool:
    texts = (element.text, *(child.tail for child in element))
    is_paragraph = next(element.iter(*PARAGRAPHS), None) is element
    return is_paragraph or any(text and not text.isspace() for text in texts)


def _text(element: Any) -> str:
    if element.tag is etree.Entity:
        return "" if (character := unescape(element.text)) == element.text else character
    parts = [element.text or "", *(_text(child) + (child.tail or "") for child in element)]
    return ("" if _is_running_text(element) else " ").join(parts) or " "


def unfold_aps(text: str) -> str:
    """Put each field on one line, and name paragraphs and tables as the backend knows them."""
    text = re.sub(r"\n[ \t]+|\n(?=\n)", " ", text[text.index("PATN") :])
    text = re.sub(r"(?m)^(?:PARN|GOVT) *$", "BSUM", text)
    front, mark, rest = re.split(r"(?m)^(BSUM|DRWD|DETD|\Z)", text, maxsplit=1)
    return front + mark + re.sub(r"(?m)^(?:PA[L0-9]|TBL\d?|EQU\d?) +", "PAR  ", rest)


def of_aps(text: str) -> list[str]:
    """A passage for each paragraph, and for each group of short fields."""
    groups = re.split(r"(?m)^(?:[A-Z]{4} *$|PA\w )", text)
    return [" ".join(re.sub(r"(?m)^\w{3} ", "", group).split()) for group in groups]


def of_asciidoc(text: str) -> list[str]:
    text = re.sub(r"(?ms)^////.*?^////", "", text)
    text = re.sub(r"(?m)^(?://|:[\w!-]+:|\[.*\]$|\w+::\S*\[).*|\w+:\S*(?=\[)", "", text)
    return [passage.strip() for passage in re.split(r"\n|\S*\|", text)]


def of_latex(text: str) -> list[str]:
    from pylatexenc.latex2text import LatexNodes2Text

    body = text.split("\\begin{document}", 1)[-1].split("\\end{document}")[0]
    body = re.sub(r"\\(?:maketitle|today)\b", "", body)
    plain = LatexNodes2Text(math_mode="remove").latex_to_text(body)
    plain = re.sub(r"<(?:cit\.|ref|[ a-z]{15,})>|§", "", plain)  # the library's placeholders
    return [" ".join(paragraph.split()) for paragraph in plain.split("\n\n")]

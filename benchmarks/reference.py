"""A document's words, by extractors that share no reading code with chunkmill."""

import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import lxml.html
import pypdfium2
from lxml import etree
from markdown_it import MarkdownIt

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_CJK}]|[^\W_{_CJK}]+")  # a Chinese or Japanese character counts as one
_UNSEEN = (
    ".//script | .//style | .//template | .//nav | .//*[@hidden or @role='navigation']"
    " | .//*[@class='navheader' or @class='navfooter']"  # DocBook's navigation
    " | .//*[@id='column2' or @id='gtoc']"  # Node.js's
)
_INLINE = {"a", "abbr", "acronym", "b", "code", "em", "i", "kbd", "span", "strong", "tt", "var"}
_OFFICE_PARTS = re.compile(
    r"(word/(document|footnotes|endnotes)|ppt/(slides|notesSlides)/\w+"
    r"|xl/(sharedStrings|worksheets/\w+))\.xml"
)


def words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def found(wanted: Counter[str], text: str) -> int:
    """How many of the wanted words `text` has. A word wanted twice has to be there twice."""
    return (wanted & words(text)).total()


def extract(path: Path) -> str:
    match path.suffix:
        case ".pdf":
            return "\n".join(_pdf_lines(path))
        case ".html":
            return _html(path.read_bytes())
        case ".md":
            page = MarkdownIt().enable("table").render(path.read_text(errors="replace"))
            return _html(f"<body>{page}</body>".encode())
        case ".csv":
            return path.read_text(errors="replace")
    return "".join(_office(path))


def page_text(page: pypdfium2.PdfPage) -> str:
    return re.sub("[\x02\ufffe]", "", page.get_textpage().get_text_range())  # hyphens at line ends


def _pdf_lines(path: Path) -> Iterator[str]:
    """Without first and last lines that recur, digits aside: running headers and page numbers."""
    pages = [page_text(page).splitlines() for page in pypdfium2.PdfDocument(path)]

    def shape(line: str) -> str:
        return re.sub(r"[\d\s]", "", line)

    edges = Counter(shape(line) for lines in pages for line in {*lines[:1], *lines[-1:]})
    for lines in pages:
        for at, line in enumerate(lines):
            if 0 < at < len(lines) - 1 or edges[shape(line)] < 3:
                yield line


def _html(data: bytes) -> str:
    parser = lxml.html.HTMLParser(encoding=None if b"charset" in data[:2000] else "utf-8")
    body = lxml.html.document_fromstring(data, parser).body
    main = next(iter(body.xpath(".//main | .//*[@role='main']")), body)
    for element in main.xpath(_UNSEEN):
        element.drop_tree()
    for element in main.iter(etree.Element):
        if element.tag not in _INLINE:
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    return main.text_content()


def _office(path: Path) -> Iterator[str]:
    """The text runs. A sheet's numbers are left out, for they are shown otherwise than stored."""
    with zipfile.ZipFile(path) as package:
        for name in filter(_OFFICE_PARTS.fullmatch, package.namelist()):
            root = etree.fromstring(package.read(name))
            etree.strip_elements(root, "{*}Fallback", "{*}fld", "{*}rPh")  # copies, slide numbers
            for element in root.iter("{*}t", "{*}p", "{*}si", "{*}is", "{*}br", "{*}tab"):
                yield (element.text or "") if element.tag.endswith("}t") else " "

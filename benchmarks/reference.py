"""A document's words, by extractors that share no reading code with chunkmill."""

import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path

import lxml.html
import pypdfium2
from lxml import etree
from markdown_it import MarkdownIt

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # lines break anywhere: each is a word
_ARABIC = "\u0621-\u064a\u066e-\u06d3"
_WORD = re.compile(rf"[{_CJK}]|[{_ARABIC}]+|[^\W_{_CJK}{_ARABIC}]+")
_ARABIC_WORD = re.compile(f"[{_ARABIC}]+")
_ARABIC_MARKS = re.compile("[\u0640\u064b-\u0652]")  # stretching strokes and vowel signs
_BLOCK, _LINK, _END_LINK = "\ue000", "\ue001", "\ue002"
_EDGE = 30  # blocks at the start or end of a page, where a site's menus are
_UNSEEN = (
    ".//script | .//style | .//template | .//nav | .//*[@hidden or @role='navigation']"
    " | .//noscript | .//*[contains(translate(@style, ' ', ''), 'display:none')]"
    " | .//a[@hreflang]"  # to the same page in another language
    " | .//*[@class='navheader' or @class='navfooter']"  # DocBook's navigation
    " | .//*[@id='catlinks']"  # MediaWiki's
    " | .//*[@id='column2' or @id='gtoc']"  # Node.js's
)
_INLINE = {"a", "abbr", "acronym", "b", "code", "em", "i", "kbd", "span", "strong", "tt", "var"}
_OFFICE_PARTS = re.compile(
    r"(word/(document|footnotes|endnotes)|ppt/(slides|notesSlides)/\w+"
    r"|xl/(sharedStrings|worksheets/\w+))\.xml"
)


def words(text: str) -> Counter[str]:
    """An Arabic word's letters count in any order, for pdfium reverses those of a ligature."""
    text = _ARABIC_MARKS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return Counter(_WORD.findall(_ARABIC_WORD.sub(lambda word: "".join(sorted(word[0])), text)))


def found(wanted: Counter[str], text: str) -> int:
    """How many of the wanted words `text` has. A word wanted twice has to be there twice."""
    return (wanted & words(text)).total()


def extract(path: Path, menus: Container[str] = ()) -> str:
    """`menus` are the `edge_shapes` to leave out of a web page."""
    match path.suffix:
        case ".pdf":
            return "\n".join(_pdf_lines(path))
        case ".html":
            blocks = _html(path.read_bytes())
            return " ".join(text for text, shape in _shaped(blocks) if shape not in menus)
        case ".md":
            page = MarkdownIt().enable("table").render(path.read_text(errors="replace"))
            return " ".join(text for text, _ in _shaped(_html(f"<body>{page}</body>".encode())))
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


def edge_shapes(path: Path) -> set[str]:
    """What the first and last blocks of a web page may share with those of its site's others."""
    return {shape for _, shape in _shaped(_html(path.read_bytes())) if shape}


def _shaped(blocks: list[str]) -> Iterator[tuple[str, str]]:
    """Each block's text and, near an edge, its words outside links or else all its words."""
    for at, block in enumerate(blocks):
        text = re.sub(f"[{_LINK}{_END_LINK}]", "", block)
        unlinked = re.sub(f"(?s){_LINK}.*?{_END_LINK}", " ", block)
        shape = " ".join(_WORD.findall(unlinked) or _WORD.findall(text))
        yield text, "" if _EDGE <= at < len(blocks) - _EDGE else shape


def _html(data: bytes) -> list[str]:
    """The blocks of text, with marks around links."""
    parser = lxml.html.HTMLParser(encoding=None if b"charset" in data[:2000] else "utf-8")
    body = lxml.html.document_fromstring(data, parser).body
    main = next(iter(body.xpath(".//main | .//*[@role='main']")), body)
    for element in main.xpath(_UNSEEN):
        element.drop_tree()
    for element in main.iter(etree.Element):
        if element.tag not in _INLINE:
            element.text = _BLOCK + (element.text or "")
            element.tail = _BLOCK + (element.tail or "")
        elif element.get("href"):
            element.text = _LINK + (element.text or "")
            element.tail = _END_LINK + (element.tail or "")
    return [block for block in main.text_content().split(_BLOCK) if _WORD.search(block)]


def _office(path: Path) -> Iterator[str]:
    """The text runs. A sheet's numbers are left out, for they are shown otherwise than stored."""
    with zipfile.ZipFile(path) as package:
        for name in filter(_OFFICE_PARTS.fullmatch, package.namelist()):
            root = etree.fromstring(package.read(name))
            etree.strip_elements(root, "{*}Fallback", "{*}fld", "{*}rPh")  # copies, slide numbers
            for element in root.iter("{*}t", "{*}p", "{*}si", "{*}is", "{*}br", "{*}tab"):
                yield (element.text or "") if element.tag.endswith("}t") else " "

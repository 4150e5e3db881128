"""Markup to a tree. Lexbor follows the HTML standard, so it never gives up on a page."""

import re
from collections import Counter
from itertools import accumulate

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from chunkmill.convert.builder import Builder


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEADINGS = names("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | names(
    """address article aside blockquote caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form header hgroup hr legend li listing main menu nav noscript ol
    option p plaintext pre search section summary table tbody td textarea tfoot th thead tr ul
    xmp"""
)
VOID = names("area base br col embed hr img input link meta param source track wbr")
END_OPTIONAL = names("body colgroup dd dt head html li option p rp rt tbody td tfoot th thead tr")
TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*)")
SLOW_DEPTH = 5_000  # parsing takes time in the square of the depth; from here on it shows
WINDOW = 20_000


def parse(markup: str, out: Builder) -> LexborHTMLParser:
    _refuse_deep_nesting(markup, out)
    return LexborHTMLParser(_add_end_tags(markup), options=LexborDocumentOptions.WO_EVENTS)


def _add_end_tags(markup: str) -> str:
    """HTML takes XHTML's <script/> for a start tag, and the rest of the page for its content."""
    pieces = markup.split("/>")
    for i, piece in enumerate(pieces[:-1]):
        start = piece.rfind("<")
        tag = TAG.match(piece, start) if start > piece.rfind(">") else None
        if tag and not tag[1] and (tag.end() == len(piece) or piece[-1] in "\"' \t\n"):
            pieces[i] += ">" if tag[2].lower() in VOID else f"></{tag[2]}>"
        else:
            pieces[i] += "/>"
    return "".join(pieces)


def require_depth(depth: int, out: Builder) -> None:
    out.require(depth, "max_depth", "levels of nested elements")


def _refuse_deep_nesting(markup: str, out: Builder) -> None:
    """A quick count clears nearly every page; the others have their open tags counted."""
    surplus = (
        markup.count("<", at, at + WINDOW) - 2 * markup.count("</", at, at + WINDOW)
        for at in range(0, len(markup), WINDOW)
    )
    if markup.count("<") < 4 * SLOW_DEPTH or max(accumulate(surplus)) < SLOW_DEPTH:
        return
    unclosed: Counter[str] = Counter()
    for tag in TAG.finditer(markup):
        if (name := tag[2].lower()) in BLOCKS and name not in VOID and name not in END_OPTIONAL:
            unclosed[name] += -1 if tag[1] else 1
            if unclosed[name] > SLOW_DEPTH:
                require_depth(unclosed[name], out)

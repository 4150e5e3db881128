"""Text in fonts that hide what their characters are: a whole page of it, or some lines."""

import re
from collections import defaultdict

import pypdfium2 as pdfium

from chunkmill.convert.builder import Builder
from chunkmill.convert.pdf.page import Page, Rect, Span, clusters, hull
from chunkmill.convert.pdf.patch import Patch

_WORD = re.compile(r"\W*((?=.*[a-z])[A-ZÀ-Þ]?[a-zß-ÿ]*[aeiouyà-ÿ][a-zß-ÿ]*|[\d.,]+)\W*")
_UNREADABLE = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_LIGATURES = frozenset("\x0e\x0f\x1b\x1c\x1d\x1e\x1f")  # in TeX's fonts
_PHRASE = 20  # characters, more than a formula has in one font


def is_garbled(text: str, unmapped: bool) -> bool:
    """`unmapped` says that most of the text is in fonts without a map to Unicode."""
    text = text.replace("..", "")  # not counting leaders
    return len(_UNREADABLE.findall(text)) > 0.3 * len(text) or (unmapped and _lacks_words(text))


def _lacks_words(text: str) -> bool:
    """Fonts without a map often use ASCII's codes all the same."""
    words = text.split()
    return sum(len(word) < 40 and bool(_WORD.fullmatch(word)) for word in words) < 0.3 * len(words)


def find(spans: list[Span], text: str, unmapped: set[str]) -> list[Span]:
    """The garbled spans of a page with this text, on which the `unmapped` fonts lack a map."""
    fonts = set()
    if _UNREADABLE.search(text):
        fonts = {span.style.font for span in spans if _is_cipher(span.text)}
    found = [span for span in spans if span.style.font in fonts and _UNREADABLE.search(span.text)]
    phrases = defaultdict(list)
    for span in spans if unmapped else ():
        if span.style.font in unmapped and len(span.text) >= _PHRASE and not span.style.mono:
            phrases[span.style.font].append(span)
    for group in phrases.values():
        if len(group) > 1 and _lacks_words(" ".join(span.text for span in group)):
            found += group
    return found


def mark_bullets(spans: list[Span], unmapped: set[str]) -> None:
    """A lone letter from a font without a map, before a line that starts a phrase, is a bullet."""
    for before, sign, text in zip([None, *spans], spans, spans[1:], strict=False):
        if sign.style.font not in unmapped or text.style.font in unmapped:
            continue
        em, shown = text.style.size, _UNREADABLE.sub("", sign.text).strip()
        opens = not before or before.x0 > sign.x0 or abs(before.y - sign.y) > em / 2
        leads = 0.7 * em < text.x0 - sign.x0 < 4 * em and abs(text.y - sign.y) < em / 2
        lone = len(shown) == 1 and shown.isalpha() and sign.style.size < 1.3 * em
        if opens and leads and lone and text.text.lstrip()[:1].isupper():
            sign.text = " •"


def _is_cipher(text: str) -> bool:
    """Unlike a bullet, a leader or the signs of a formula."""
    if len(text) < 8:
        return False
    odd = [char for char in _UNREADABLE.findall(text) if char not in _LIGATURES]
    return len(set(odd)) > 3 or (len(odd) > 3 and _lacks_words(_UNREADABLE.sub(" ", text)))


def mend(page: Page, shown: pdfium.PdfPage, out: Builder) -> None:
    """Read the lines that have garbled spans by OCR, or else warn of them."""
    for spans in clusters(page.garbled, 24):
        if out.options.ocr == "off":
            advice = "Drop --ocr off to read it."
        elif _replace(spans, page, shown, out):
            continue
        else:
            advice = "Use --ocr tesseract with --ocr-lang for its language."
        out.warnings.append(f"Page {page.number} has text in a garbled font. {advice}")
        return


def _replace(spans: list[Span], page: Page, shown: pdfium.PdfPage, out: Builder) -> bool:
    stale = [line for line in page.lines if not set(spans).isdisjoint(line.spans)]
    x0, y0, x1, y1 = hull([*spans, *stale])
    patch = Patch(page, shown, Rect(x0 - 6, y0 - 3, x1 + 6, y1 + 3), stale)
    if min(patch.area.width, patch.area.height) < 6:  # cropped away
        return True
    scanned, fault = patch.recognise(out.options)
    glyphs = sum(len(span.text.replace(" ", "")) for span in set(spans))
    if fault or sum(len(line.text) for line in scanned.lines) < 0.7 * glyphs:
        return False
    scanned.rules = []  # the page has its own
    patch.fill(scanned)
    return True

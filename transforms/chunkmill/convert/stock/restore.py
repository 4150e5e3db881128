"""Put back the text of a LaTeX file that Docling's backend leaves out."""

import re
from collections import Counter
from typing import Any
from unicodedata import normalize

from docling_core.types.doc import DocItemLabel
from pylatexenc.latex2text import LatexNodes2Text

HEADING = "Further text"
MANY = 0.2
WORD = re.compile(r"[^\W\d_]+|\d+")


class _Plain(LatexNodes2Text):
    def apply_simplify_repl(self, node: Any, *args: Any, **kwargs: Any) -> str:
        """Some of the library's rules, such as that of `\\href`, fail on what it has parsed."""
        try:
            return super().apply_simplify_repl(node, *args, **kwargs)
        except (LookupError, AttributeError, TypeError):
            return ""


def _passages(source: str) -> list[str]:
    """The source's paragraphs, found without Docling."""
    body = source.split("\\begin{document}", 1)[-1].rsplit("\\end{document}", 1)[0]
    body = re.sub(r"\\(?:maketitle|today)\b|\\href\{[^{}]*\}", "", body)
    plain = _Plain(math_mode="remove").latex_to_text(body)
    plain = re.sub(r"<(?:cit\.|ref|[ a-z]{15,})>|§", "", plain)  # the library's placeholders
    return [" ".join(paragraph.split()) for paragraph in plain.split("\n\n")]


def restore(document: Any, text: str) -> None:
    """Add the source's passages that are not in the document, in order, under a last heading.

    The backend may reorder or respell a passage, so it counts as lost only if many of its words
    are fewer in the document than in the source, and many of its phrases are nowhere.
    """
    source = [(passage, _words(passage)) for passage in _passages(text)]
    cells = [cell for table in document.tables for cell in table.data.table_cells]
    texts = [item for item in document.texts if item.content_layer != "furniture"]
    kept = _words(" ".join(item.text for item in (*texts, *cells)))
    known = {phrase for size in (1, 2, 3) for phrase in _phrases(kept, size)}
    missing = Counter(word for _, words in source for word in words) - Counter(kept)
    lost = []
    for passage, words in source:
        phrases = _phrases(words, min(len(words), 3))
        absent = Counter(words) & missing
        unknown = sum(phrase not in known for phrase in phrases)
        if absent.total() > MANY * len(words) and unknown > MANY * len(phrases):
            lost.append(passage)
            missing.subtract(absent)
    if lost:
        document.add_heading(HEADING)
    for passage in lost:
        document.add_text(DocItemLabel.TEXT, passage)


def _words(text: str) -> list[str]:
    return WORD.findall(normalize("NFKC", text).lower())


def _phrases(words: list[str], size: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(size)), strict=False))

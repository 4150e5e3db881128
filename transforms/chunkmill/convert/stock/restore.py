"""Put back the text that a backend of Docling leaves out."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

HEADING = "Further text"
MANY = 0.2
WORD = re.compile(r"[^\W\d_]+|\d+")


def restore(document: Any, passages: Iterable[str]) -> None:
    """Add the source's passages that are not in the document, in order, under a last heading.

    A backend may reorder or respell a passage, so it counts as lost only if many of its words
    are fewer in the document than in the source, and many of its phrases are nowhere.
    """
    from docling_core.types.doc import DocItemLabel

    source = [(passage, _words(passage)) for passage in passages]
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
    return WORD.findall(normalize("NFKC", text).lower())  # backends write R<sub>1</sub> as R₁


def _phrases(words: list[str], size: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(size)), strict=False))

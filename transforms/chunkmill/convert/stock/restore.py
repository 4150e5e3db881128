"""Put back the text that a backend of Docling leaves out."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

HEADING = "Further text"
WORD = re.compile(r"[^\W\d_]+|\d+")


def restore(document: Any, passages: Iterable[str]) -> None:
    """Add the source's passages that are not in the document, in order, under a last heading.

    A backend may reorder or respell a passage, so it counts as lost only if many of its words
    are fewer in the document than in the source, and many of its pairs of words are nowhere.
    """
    from docling_core.types.doc import DocItemLabel

    source = [(passage, WORD.findall(passage.lower())) for passage in passages]
    cells = [cell for table in document.tables for cell in table.data.table_cells]
    kept = WORD.findall(" ".join(item.text for item in (*document.texts, *cells)).lower())
    known = {*kept, *pairwise(kept)}
    missing = Counter(word for _, words in source for word in words) - Counter(kept)
    lost = []
    for passage, words in source:
        pairs = list(pairwise(words)) or words
        absent = Counter(words) & missing
        if 3 * absent.total() > len(words) and 3 * sum(p not in known for p in pairs) > len(pairs):
            lost.append(passage)
            missing.subtract(absent)
    if lost:
        document.add_heading(HEADING)
    for passage in lost:
        document.add_text(DocItemLabel.TEXT, passage)

"""Finding a document's items, and writing those that have markup of their own."""

import re
from itertools import chain

from chunkmill.chunk.pieces import Piece, cite_text
from chunkmill.document import Document, Item

_TICKS = re.compile("`{3,}")
_DEEPEST_INDENT = 16


def index(document: Document) -> dict[str, Item]:
    kinds = [document.groups, document.texts, document.pictures, document.tables]
    kinds += [document.key_value_items, document.form_items]
    kinds += [document.field_regions, document.field_items, document.tracks]
    return {item.self_ref: item for item in chain(*kinds)}


def code_piece(item: Item) -> Piece | None:
    code = (item.text or "").rstrip().lstrip("\r\n")
    if not code:
        return None
    ticks = max(_TICKS.findall(code)) + "`" if "```" in code else "```"
    language = "" if item.code_language == "unknown" else item.code_language.lower()
    opening, closing = f"{ticks}{language}\n", f"\n{ticks}"
    cites = cite_text(item, code, len(opening))
    return Piece(opening + code + closing, cites, opening=opening, closing=closing, lines=True)


def flat(piece: Piece) -> str:
    """A piece without fences or table markup, to stand inside a cell."""
    if piece.rows:
        return "; ".join(", ".join(filter(None, row)) for row in piece.rows.table.grid if any(row))
    return piece.text[len(piece.opening) : len(piece.text) - len(piece.closing)]


def list_marker(item: Item, number: int, depth: int) -> str:
    """A list item's own number or letter, else its place in a numbered list, else a dash."""
    marker = (item.marker or "").strip()
    indent = "  " * min(max(depth - 1, 0), _DEEPEST_INDENT)
    if any(map(str.isalnum, marker)):
        return f"{indent}{marker} "
    return indent + (f"{number}. " if item.enumerated else "- ")

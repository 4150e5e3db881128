"""Docling's inline groups, which hold a sentence as one item for each run of formatting."""

import re
from collections.abc import Container, Sequence

from chunkmill.chunk.pieces import Cite, Piece, cite_text, own_text
from chunkmill.document import Item, Ref

_BARE_RUNS = re.compile(r"1\.(\d|10)\.")  # schema versions whose runs lack the spaces between them
_ENDS_WORD = re.compile(r"[.,;:!?)\]}’”»](?!\w)")


def inline_piece(
    refs: Sequence[Ref], left: dict[str, Item], layers: Container[str], version: str
) -> Piece | None:
    """Take runs out of `left` and join them. Pictures, lists and the like stay there."""
    bare = bool(_BARE_RUNS.match(version))
    texts: list[str] = []
    cites: list[Cite] = []
    length, gap = 0, ""
    stack = list(reversed(refs))
    while stack:
        item = left.get(stack.pop().cref)
        if not item or item.content_layer not in layers:
            continue
        if item.text is None and item.label != "inline":
            continue
        del left[item.self_ref]
        if item.children:
            stack += reversed(item.children)
            left[item.self_ref] = Item(item.self_ref, children=item.children)
        run = own_text(item)
        if not (text := run.strip()):
            gap += run
            continue
        gap += run[: run.find(text)]
        script = item.formatting.script if item.formatting else "baseline"
        if not texts:
            gap = ""
        elif bare and script == "baseline" and not _ENDS_WORD.match(text):
            gap = gap or ("" if texts[-1][-1] in "([{“«" else " ")
        before, after = ("", "") if script != "super" else ("^(", ")") if " " in text else ("^", "")
        texts.append(f"{gap}{before}{text}{after}")
        cites += cite_text(item, text, length + len(gap) + len(before))
        length += len(texts[-1])
        gap = run[len(run.rstrip()) :]
    return Piece("".join(texts), cites) if texts else None

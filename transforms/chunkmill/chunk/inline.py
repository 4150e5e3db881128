"""Docling's inline groups, which hold a sentence as one item for each run of formatting."""

from collections.abc import Callable, Container

from chunkmill.chunk.pieces import Piece
from chunkmill.document import Item

_SCRIPTS = {"super": "^", "sub": "_"}
_NO_SPACE_BEFORE = tuple(".,;:!?)]}%’”»。，、；：！？）")
_NO_SPACE_AFTER = tuple("([{‘“«（")


def inline_piece(
    group: Item,
    left: dict[str, Item],
    layers: Container[str],
    text_of: Callable[[Item], Piece | None],
    first_only: bool = False,
) -> Piece | None:
    """Take the runs under `group` out of `left` and join them. Pictures and lists stay there.

    `first_only` is for a heading that keeps its text in its first child.
    """
    texts, cites, length, spaced, before = [], [], 0, False, ""
    stack = (group.children[:1] if first_only else group.children)[::-1]
    while stack:
        item = left.get(stack.pop().cref)
        if not item or item.content_layer not in layers:
            continue
        if first_only and not texts and item.label not in ("inline", "code", "formula"):
            break
        first_only = False
        if item.label == "inline":
            stack += item.children[::-1]
        elif item.text is not None and (run := text_of(item)):
            script = _SCRIPTS.get(item.formatting.script, "") if item.formatting else ""
            spaced |= item.text[:1].isspace()
            tight = run.text.startswith(_NO_SPACE_BEFORE) and not run.text[1:2].isalnum()
            tight |= before.endswith(_NO_SPACE_AFTER)
            glue = script or ("" if not texts or (tight and not spaced) else " ")
            texts.append(glue + run.text)
            cites += [cite.moved(length + len(glue)) for cite in run.cites]
            length += len(texts[-1])
            spaced, before = item.text[-1:].isspace(), run.text
            if item.children:
                left[item.self_ref] = Item(item.self_ref, children=item.children)
            else:
                del left[item.self_ref]
    return Piece("".join(texts), cites) if texts else None

"""The surroundings of a chunk, written as chunks are."""

from collections.abc import Iterable
from typing import Literal

from chunkmill.chunk.options import ChunkOptions
from chunkmill.chunk.pieces import Piece, elements, join
from chunkmill.chunk.walk import Walk
from chunkmill.document import decode


def expand(
    contents: bytes | str,
    refs: Iterable[str],
    mode: Literal["tree", "page"],
    pages: Iterable[int] = (),
    options: ChunkOptions | None = None,
) -> str:
    """The whole tables, lists and paragraphs that hold `refs`, or all that is on `pages`.

    A document without pages is expanded by tree.
    """
    wanted, numbers = set(refs), set(pages)
    walk = Walk(decode(contents), options or ChunkOptions(), headings_as_text=True)
    pieces = [piece for section in walk.sections() for piece in section.pieces]
    if mode == "page" and numbers:
        return join([part for piece in pieces if (part := _on_pages(piece, numbers))])
    return join(
        [
            piece
            for element in elements(pieces)
            if any(cite.item.self_ref in wanted for piece in element for cite in piece.cites)
            for piece in element
        ]
    )


def _on_pages(piece: Piece, pages: set[int]) -> Piece | None:
    cites = [cite for cite in piece.cites if cite.prov and cite.prov.page_no in pages]
    if len(cites) in (0, len(piece.cites)):
        return piece if cites else None
    start, end = min(cite.start for cite in cites), max(cite.end for cite in cites)
    return piece.part(start, end)

"""What the chunkers work on: flat pieces of text that know where they came from."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct, structs

from chunkmill.document import Item, Prov

Lengths = Callable[[Sequence[str]], list[int]]  # tokens of each text, special tokens left out


class Cite(Struct, gc=False):
    """The characters `start` to `end` of a piece come from `item`, at `prov`."""

    start: int
    end: int
    item: Item
    prov: Prov | None = None
    locator: str | None = None  # when narrower than the item's own

    def moved(self, by: int) -> "Cite":
        return self.placed(self.start + by, self.end + by)

    def placed(self, start: int, end: int) -> "Cite":
        return Cite(start, end, self.item, self.prov, self.locator)


class Piece(Struct, gc=False):
    """A paragraph, list item, code block or table, or a part of one."""

    text: str
    cites: list[Cite]
    joined: bool = False  # part of the same element (list, captioned table) as the piece before
    tokens: int = 0
    sep: str | None = None  # what goes between the piece before and this one, if not the default
    opening: str = ""  # the start and end of `text` that each part repeats: fences, a header
    closing: str = ""
    lines: bool = False  # cut at line ends, and never used as overlap
    rows: Any = None  # the `tables.Rows` that `text` shows
    captions: tuple[str, ...] = ()

    def part(self, start: int, end: int) -> "Piece":
        return self.parts([(start, end)])[0]

    def parts(self, spans: list[tuple[int, int]]) -> list["Piece"]:
        """Stretches of the text, in order, each between the piece's opening and closing."""
        opening, closing = self.opening, self.closing
        parts, before = [], None
        for start, end in spans:
            sep = self.sep if before is None or opening else self.text[before:start]
            text, before = opening + self.text[start:end] + closing, end
            parts.append(
                Piece(text, [], True, 0, sep, opening, closing, self.lines, None, self.captions)
            )
        ends = [end for _, end in spans]
        for cite in self.cites:
            for at in range(bisect_left(ends, cite.start), len(spans)):
                start, end = spans[at]
                low, high = max(cite.start, start), min(cite.end, end)
                if low > high:
                    break
                if low < high or cite.start == cite.end:
                    shift = len(opening) - start
                    parts[at].cites.append(cite.placed(low + shift, high + shift))
        for part, (start, _) in zip(parts, spans, strict=True):
            if self.cites and not part.cites:  # nothing but a list marker or the like
                owner = next((cite for cite in self.cites if cite.end > start), self.cites[-1])
                part.cites.append(owner.placed(0, len(part.text)))
        return parts

    def unwrapped(self) -> "Piece":
        """The same text, to be cut anywhere with nothing repeated."""
        cites = [cite.moved(0) for cite in self.cites]
        if own := [cite for cite in cites if cite.start < cite.end]:
            own[0].start, own[-1].end = 0, len(self.text)
        return structs.replace(self, opening="", closing="", rows=None, cites=cites)


class Section(Struct, gc=False):
    """Neighbouring pieces under one heading path."""

    path: tuple[Piece, ...]
    pieces: list[Piece]


class Draft(Struct, gc=False):
    """A chunk. The text to embed is `context + text`."""

    path: tuple[Piece, ...]
    context: str
    pieces: list[Piece]
    text: str = ""
    tokens: int = 0

    def captions(self) -> list[str]:
        return list(dict.fromkeys([text for piece in self.pieces for text in piece.captions]))


def same_path(one: tuple[Piece, ...], other: tuple[Piece, ...]) -> bool:
    return len(one) == len(other) and (not one or one[-1] is other[-1])


def join(pieces: list[Piece], delim: str = "\n") -> str:
    if len(pieces) == 1:
        return pieces[0].text
    parts = [part for p in pieces for part in (delim if p.sep is None else p.sep, p.text)]
    return "".join(parts[1:])


def elements(pieces: list[Piece]) -> list[list[Piece]]:
    """Pieces grouped as lists, figures with their captions, and single paragraphs."""
    groups: list[list[Piece]] = []
    for piece in pieces:
        if piece.joined and groups:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def cite_whole(item: Item, start: int, end: int, locator: str | None = None) -> list[Cite]:
    """Cite every place of an item for the characters `start` to `end`."""
    cites = [Cite(start, end, item, prov, locator) for prov in item.prov]
    return cites or [Cite(start, end, item, None, locator)]


def cite_text(item: Item, text: str, at: int = 0) -> list[Cite]:
    """Cite an item for `text`, which stands at `at`: each of its places for its own share."""
    provs = item.prov
    if len(provs) < 2:
        return [Cite(at, at + len(text), item, provs[0] if provs else None)]
    provs = sorted(provs, key=lambda prov: prov.charspan)
    starts = [prov.charspan[0] for prov in provs]
    # Docling takes a list item's marker out of `text`, but its spans go on counting in `orig`.
    in_orig = item.orig and provs[-1].charspan[1] == len(item.orig) and text in item.orig
    shift = ((item.orig if in_orig else item.text) or "").find(text)
    if shift < 0 or len(set(starts)) < len(starts):
        return cite_whole(item, at, at + len(text))
    bounds = [0, *(max(start - shift, 0) for start in starts[1:]), len(text)]
    cites = []
    for prov, start, end in zip(provs, bounds, bounds[1:], strict=False):
        share = text[start:end]
        if own := share.strip():
            first = at + start + share.find(own[0])
            cites.append(Cite(first, first + len(own), item, prov))
    return cites


def own_text(item: Item) -> str:
    """An item's text; for a formula that was not decoded, the characters on the page."""
    return item.text or (item.orig if item.label == "formula" else "") or ""

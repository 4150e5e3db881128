"""Sorting pieces into sections as they come, so that no heading and no picture is lost."""

from chunkmill.chunk.pieces import Piece, Section, cite_whole, same_path
from chunkmill.chunk.tables import TABLE_SEP
from chunkmill.document import Item


class Outline:
    def __init__(self, empty_sections: bool = False, headings_as_text: bool = False) -> None:
        self.sections: list[Section] = []
        self.pictures: list[Item] = []  # without text: each goes with a neighbour on its page
        self._empty_sections = empty_sections
        self._headings_as_text = headings_as_text
        self._path: tuple[Piece, ...] = ()
        self._levels: list[int] = []
        self._used = 0  # how many headings of the path have had something under them
        self._floors = [0]  # the depth of the path at the start of each open slide or sheet
        self._open: Section | None = None

    def add(self, piece: Piece) -> None:
        if self.pictures:
            self.pictures = _attach(self.pictures, piece, at_end=False)
            self._settle_pictures()
        section = self._open
        if not section or not (section.path is self._path or same_path(section.path, self._path)):
            section = self._open = Section(self._path, [])
            self.sections.append(section)
            self._used = len(self._path)
        elif section.pieces[-1].rows:
            piece.sep = TABLE_SEP
        section.pieces.append(piece)

    def heading(self, piece: Piece, level: int) -> None:
        depth = len(self._levels)
        while depth > self._floors[-1] and self._levels[depth - 1] >= level:
            depth -= 1
        self._close(depth)
        if self._headings_as_text:
            self.add(piece)
            self._used = depth + 1
        self._path += (piece,)
        self._levels.append(level)

    def enter(self) -> None:
        """Start a slide or sheet: its headings end with it, and its text joins no other's."""
        self._floors.append(len(self._path))
        self._close(len(self._path))
        self._open = None

    def leave(self) -> None:
        self._close(self._floors.pop())
        self._open = None

    def _close(self, depth: int) -> None:
        """End the headings below `depth`."""
        path = self._path
        if len(path) > max(depth, self._used):  # the last heading has no body
            if self._empty_sections:
                self.add(Piece("", [cite.placed(0, 0) for cite in path[-1].cites]))
            else:
                self._path = path[:-1]
                self.add(path[-1])
        self._settle_pictures()
        self._path, self._used = path[:depth], min(self._used, depth)
        del self._levels[depth:]

    def _settle_pictures(self) -> None:
        if self.pictures and self._open and same_path(self._open.path, self._path):
            _attach(self.pictures, self._open.pieces[-1], at_end=True)
        self.pictures = []


def _attach(pictures: list[Item], piece: Piece, at_end: bool) -> list[Item]:
    """Cite pictures at one end of a piece. Returns those that are on another page."""
    if not (own := [cite for cite in piece.cites if cite.end > cite.start]):
        return pictures
    beside, at = (own[-1], own[-1].end) if at_end else (own[0], own[0].start)
    page = beside.prov.page_no if beside.prov else None
    elsewhere = []
    for picture in pictures:
        if all(prov.page_no == page for prov in picture.prov):
            piece.cites += cite_whole(picture, at, at)
        else:
            elsewhere.append(picture)
    return elsewhere

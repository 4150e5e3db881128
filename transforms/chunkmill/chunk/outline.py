"""Sorting pieces into sections as they come, so that no heading and no picture is lost."""

from chunkmill.chunk.pieces import Cite, Piece, Section, cite_whole, same_path
from chunkmill.chunk.tables import TABLE_SEP
from chunkmill.document import Item


class Outline:
    def __init__(self, empty_sections: bool = False, headings_as_text: bool = False) -> None:
        self.sections: list[Section] = []
        self._empty_sections = empty_sections
        self._headings_as_text = headings_as_text
        self._path: tuple[Piece, ...] = ()
        self._levels: list[int] = []
        self._used = 0  # how many headings of the path have had something under them
        self._floors = [0]  # the depth of the path at the start of each open slide or sheet
        self._pieces: list[Piece] = []  # of the open section; empty if there is none
        self._pictures: list[Item] = []

    def add(self, piece: Piece) -> None:
        if self._pictures:
            self._pictures = [p for p in self._pictures if not _attach(p, piece, 0)]
            self._settle_pictures()
        if not self._pieces:
            self._pieces = []
            self.sections.append(Section(self._path, self._pieces))
            self._used = len(self._path)
        elif self._pieces[-1].rows:
            piece.sep = TABLE_SEP
        self._pieces.append(piece)

    def picture(self, item: Item) -> None:
        """Note a picture without text. It goes with a neighbour on its page, if it has one."""
        self._pictures.append(item)

    def heading(self, piece: Piece, level: int) -> None:
        depth = len(self._levels)
        while depth > self._floors[-1] and self._levels[depth - 1] >= level:
            depth -= 1
        self._close(depth)
        if self._headings_as_text:
            self.add(piece)
        self._path += (piece,)
        self._levels.append(level)
        self._used = len(self._path) if self._headings_as_text else self._used
        self._pieces = []

    def enter(self) -> None:
        """Start a slide or sheet: its headings end with it, and its text joins no other's."""
        self._close(len(self._path))
        self._floors.append(len(self._path))

    def leave(self) -> None:
        self._close(self._floors.pop())

    def _close(self, depth: int) -> None:
        """End the open section, and the headings below `depth`."""
        self._settle_pictures()
        path = self._path
        if len(path) > max(depth, self._used):  # the last heading has no body
            if self._empty_sections:
                cites = [Cite(0, 0, cite.item, cite.prov) for cite in path[-1].cites]
                self.add(Piece("", cites))
            else:
                self._path, last = path[:-1], self.sections[-1] if self.sections else None
                if last and len(self._floors) == 1 and same_path(last.path, self._path):
                    self._pieces = last.pieces
                self.add(path[-1])
        self._path, self._pieces = path[:depth], []
        self._used = min(self._used, depth)
        del self._levels[depth:]

    def _settle_pictures(self) -> None:
        for picture in self._pictures if self._pieces else ():
            _attach(picture, self._pieces[-1], len(self._pieces[-1].text))
        self._pictures = []


def _attach(picture: Item, piece: Piece, at: int) -> bool:
    beside = next((cite for cite in piece.cites[:: -1 if at else 1] if cite.end > cite.start), None)
    page = beside.prov.page_no if beside and beside.prov else None
    if not beside or any(prov.page_no != page for prov in picture.prov):
        return False
    at = beside.end if at else beside.start
    piece.cites += cite_whole(picture, at, at)
    return True

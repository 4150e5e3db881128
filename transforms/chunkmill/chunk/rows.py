"""Cutting a table that is too long: whole rows under the header, and wide rows by columns."""

from collections.abc import Iterator, Sequence

from chunkmill.chunk.cut import cut
from chunkmill.chunk.meter import Meter
from chunkmill.chunk.options import ChunkOptions
from chunkmill.chunk.pieces import Piece
from chunkmill.chunk.tables import Rows, Table

_SLOT = "\ue000\ue001"  # stands for a cell's text, to find what a style writes around it


class RowCutter:
    def __init__(self, options: ChunkOptions, meter: Meter) -> None:
        self._repeat = options.repeat_table_header
        self._omit = options.omit_header_on_overflow
        self._lengths, self._gap = meter.lengths, meter.gap

    def measure(self, table: Table) -> int:
        table.sizes = self._lengths(table.lines)
        return self._wrap(table, True) + sum(table.sizes) + self._gap * len(table.sizes)

    def cut(self, piece: Piece, budget: int, first: int = 0) -> list[Piece]:
        """Parts of at most `budget` tokens. The first keeps to `first` if a row fits in that."""
        parts = list(self._by_rows(piece.rows, budget, first))
        for cite in piece.cites:
            if cite.start == cite.end and parts:  # a picture beside the table
                part = parts[-1 if cite.start else 0]
                at = len(part.text) if cite.start else 0
                part.cites.append(cite.placed(at, at))
        return parts

    def _by_rows(self, rows: Rows, budget: int, first: int) -> Iterator[Piece]:
        table, at, end, columns = rows
        if columns:
            yield from self._by_columns(table, at, columns, budget)
            return
        sizes, gap = table.sizes, self._gap
        headed, bare = self._wrap(table, True), self._wrap(table, False)
        while at < end:
            header = self._repeat or at == 0
            size = sizes[at] + gap
            if header and headed + size > budget and self._omit and bare + size <= budget:
                header = False
                if at == 0:
                    yield from self._header(table, budget)
            used, start = headed if header else bare, at
            most = first if used + size <= first else budget
            while at < end and used + sizes[at] + gap <= most:
                used += sizes[at] + gap
                at += 1
                if self._repeat and not header:
                    break
            first = 0
            if at > start:
                piece = table.piece(start, at, header)
                piece.tokens = used
                yield piece
            else:
                # Empty cells are left out, once the first row has shown every column's name.
                cells = table.grid[table.numbers[at]]
                filled = [c for c, cell in enumerate(cells) if cell or (at == 0 and table.names)]
                yield from self._by_columns(table, at, filled, budget)
                at += 1

    def _wrap(self, table: Table, header: bool) -> int:
        opening = table.opening if header else table.style.opening(())
        return sum(self._lengths([opening, table.style.closing])) + self._gap

    def _header(self, table: Table, budget: int) -> list[Piece]:
        """The header alone, for a table whose first row cannot stand under it."""
        if not table.names:
            return []
        line = table.style.row(table.names, ())
        return self._as_text(table.shown(Rows(table, 0, 1), "", [line]), budget)

    def _as_text(self, piece: Piece, budget: int) -> list[Piece]:
        piece.rows, piece.tokens = None, self._lengths([piece.text])[0]
        return cut(piece, budget, self._lengths, True) if piece.tokens > budget else [piece]

    def _by_columns(
        self, table: Table, at: int, columns: Sequence[int], budget: int
    ) -> Iterator[Piece]:
        """One row in parts, each under the names of its own columns."""
        singles = self._lengths([self._text(table, at, [c]) for c in columns])
        pair = self._lengths([self._text(table, at, [columns[0]] * 2)])[0]
        shared = max(2 * singles[0] - pair, 0)  # what a part costs whatever its columns
        start = 0
        while start < len(columns):
            end, used = start + 1, singles[start]
            while end < len(columns) and used + singles[end] - shared <= budget:
                used += singles[end] - shared
                end += 1
            while True:
                piece = self._part(table, at, columns[start:end])
                piece.tokens = self._lengths([piece.text])[0]
                if piece.tokens <= budget or end == start + 1:
                    break
                end = start + max((end - start) * budget // piece.tokens, 1)
            if piece.tokens <= budget:
                yield piece
            else:
                yield from self._long_cell(table, at, columns[start], budget)
            start = end

    def _written(self, table: Table, at: int, columns: Sequence[int]) -> tuple[str, str]:
        cells = table.grid[table.numbers[at]]
        named = table.names and (self._repeat or at == 0 or not table.opening)
        names = [table.names[c] for c in columns] if named else []
        line = table.style.row([cells[c] for c in columns], names, True)
        return table.style.opening(names), line

    def _text(self, table: Table, at: int, columns: Sequence[int]) -> str:
        return "".join(self._written(table, at, columns)) + table.style.closing

    def _part(self, table: Table, at: int, columns: Sequence[int]) -> Piece:
        opening, line = self._written(table, at, columns)
        return table.shown(Rows(table, at, at + 1, columns), opening, [line])

    def _long_cell(self, table: Table, at: int, column: int, budget: int) -> list[Piece]:
        """One cell in parts. A name that leaves it no room is written once, ahead of them all."""
        piece = self._part(table, at, [column])
        style, name = table.style, table.names[column] if table.names else ""
        cell = table.grid[table.numbers[at]][column]
        for names in [name] if name else [], []:
            before, _, after = style.row([_SLOT], names).rpartition(_SLOT)
            opening, closing = style.opening(names) + before, after + style.closing
            if cell and 4 * sum(self._lengths([opening, closing])) <= 3 * budget:
                text = style.opening(names) + style.row([cell], names) + style.closing
                parts = self._as_text(_retold(piece, text, opening, closing), budget)
                break
        else:
            parts = self._as_text(_retold(piece, cell), budget) if cell else []
        if name and not names and at == 0:
            return self._as_text(_retold(piece, name), budget) + parts
        return parts


def _retold(piece: Piece, text: str, opening: str = "", closing: str = "") -> Piece:
    """Another text from the same place."""
    cites = [cite.placed(0, len(text)) for cite in piece.cites]
    return Piece(text, cites, True, 0, piece.sep, opening, closing, True, None, piece.captions)

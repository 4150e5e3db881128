"""Packing sections into chunks. The four chunkers differ only in the choices made here."""

from collections.abc import Iterable
from itertools import pairwise

from chunkmill.chunk.cut import cut, last_sentences
from chunkmill.chunk.meter import Meter
from chunkmill.chunk.options import ChunkOptions
from chunkmill.chunk.paths import join_small, shortened
from chunkmill.chunk.pieces import Draft, Piece, Section, elements, join
from chunkmill.chunk.rows import RowCutter
from chunkmill.chunk.tokenizer import Tokenizer
from chunkmill.errors import DocumentError, UsageError

_LEAST_ROOM = 4  # tokens that a body needs: byte-level tokenizers take four for one character
_SPACES = frozenset({None, " ", "\n", "\n\n"})


def unpacked(sections: list[Section], options: ChunkOptions, delim: str = "\n") -> list[Draft]:
    """The chunks, not counted, of the chunkers without a limit: one an element, or one a piece."""
    trivial = options.chunker == "trivial"
    drafts = []
    for section in sections:
        context = _context(options.prefix, section.path, delim)
        for pieces in ([p] for p in section.pieces) if trivial else elements(section.pieces):
            drafts.append(_draft(section.path, context, pieces, delim))
    return drafts


def _context(prefix: str, path: Iterable[Piece], delim: str) -> str:
    return prefix + "".join([heading.text + delim for heading in path])


def _draft(path: tuple[Piece, ...], context: str, pieces: list[Piece], delim: str) -> Draft:
    text = join(pieces, delim)
    return Draft(path, context if text else context.removesuffix(delim), pieces, text)


def _lead_in(group: list[Piece], most: int) -> list[Piece]:
    """Take from a chunk's end a paragraph of up to `most` tokens that announces what follows."""
    last = group[-1]
    announces = last.text.endswith((":", "：")) and not (last.joined or last.lines)
    return [group.pop()] if announces and len(group) > 1 and last.tokens <= most else []


class Packer:
    def __init__(self, options: ChunkOptions, tokenizer: Tokenizer, delim: str = "\n") -> None:
        self._options, self._tokenizer, self._delim = options, tokenizer, delim
        self._meter = Meter(tokenizer, delim)
        self._rows = RowCutter(options, self._meter)
        self._by_line = options.chunker == "line"
        self._limit = tokenizer.spec.max_tokens
        self._prefix, self._prefix_tokens = options.prefix, self._meter.one(options.prefix)
        self._room = self._limit - tokenizer.specials - self._prefix_tokens
        self._preface = ""  # a prefix too long to repeat: the line chunker writes it once
        if self._by_line and self._prefix and self._room < _LEAST_ROOM:
            self._preface, self._prefix = self._prefix, ""
            self._room, self._prefix_tokens = self._room + self._prefix_tokens, 0
        self._may_omit = self._by_line and options.omit_prefix_on_overflow and bool(self._prefix)
        # Whether a chunk's count is the sum of its pieces', so that it need not be counted again.
        self._adds_up = tokenizer.additive and delim in _SPACES and options.tables != "html"
        self._adds_up &= not self._prefix or self._prefix[-1] in _SPACES
        if options.limited:
            self._check()
        elif options.overlap or options.min_tokens:
            raise UsageError("--overlap and --min-tokens need the hybrid or the line chunker.")

    def _check(self) -> None:
        limit = f"the limit of {self._limit} tokens"
        if self._room < _LEAST_ROOM:
            if self._prefix:
                raise UsageError(f"The prefix leaves no room for text in {limit}. Shorten it.")
            raise UsageError(f"There is no room for text in {limit}. Raise --max-tokens.")
        if self._options.overlap > self._room // 2:
            raise UsageError(f"--overlap can be {self._room // 2} at most with {limit}.")
        if self._options.min_tokens > self._limit:
            raise UsageError(f"--min-tokens is over {limit}. Lower it.")

    def pack(self, sections: list[Section]) -> list[Draft]:
        if not self._options.limited:
            return self._counted(unpacked(sections, self._options, self._delim))
        if self._preface and sections:
            sections = [Section((), [Piece(self._preface, [])]), *sections]
        self._measure(sections)
        if least := self._options.min_tokens:
            least -= self._limit - self._room
            sections = join_small(sections, least, self._room, self._meter)
        shown: set[int] = set()
        drafts = self._fitted([d for section in sections for d in self._section(section, shown)])
        if drafts and not drafts[0].context.startswith(self._prefix) and drafts[0].text:
            drafts[:0] = self._counted([_draft((), "", [Piece(self._prefix, [])], self._delim)])
        return drafts

    def _measure(self, sections: list[Section]) -> None:
        texts = list({id(h): h for section in sections for h in section.path}.values())
        for section in sections:
            for piece in section.pieces:
                if piece.rows:
                    piece.tokens = self._rows.measure(piece.rows.table)
                else:
                    texts.append(piece)
        for piece, tokens in zip(texts, self._meter.lengths([p.text for p in texts]), strict=True):
            piece.tokens = tokens

    def _section(self, section: Section, shown: set[int]) -> list[Draft]:
        """`shown` holds the headings whose whole text is in a chunk."""
        path, pieces, size, gap = section.path, section.pieces, self._meter.size, self._meter.gap
        kept, head, body = path, size(path), size(pieces) - gap
        if head + body > self._room and 2 * head > self._room:
            kept = shortened(path, self._room // 2, self._meter)
            known = shown.union(map(id, kept))
            hidden = [heading for heading in path if id(heading) not in known]
            if hidden and not pieces[0].text:
                hidden, pieces, kept = [h for h in path if id(h) not in shown], [], ()
            pieces = hidden + pieces
            head, body = size(kept), size(pieces) - gap
        shown.update(map(id, path))
        context, budget = _context(self._prefix, kept, self._delim), self._room - head
        if body <= budget and self._options.merge_peers:
            groups = [pieces]
        else:
            groups = self._overlapping(pieces, budget)
        drafts = [_draft(path, context, group, self._delim) for group in groups]
        for draft in drafts if self._adds_up else ():
            if _SPACES.issuperset([piece.sep for piece in draft.pieces[1:]]):
                draft.tokens = self._limit - budget + size(draft.pieces)
        return drafts

    def _overlapping(self, pieces: list[Piece], budget: int) -> list[list[Piece]]:
        overlap = min(self._options.overlap, budget // 2)
        groups = self._groups(pieces, budget, overlap)
        if not overlap:
            return groups
        return groups[:1] + [
            self._tail(before, min(overlap, budget + self._meter.gap - self._meter.size(group)))
            + group
            for before, group in pairwise(groups)
        ]

    def _groups(self, pieces: list[Piece], budget: int, reserve: int) -> list[list[Piece]]:
        """Fill chunks in order, keeping an element whole if it fits one. Prose leaves `reserve`."""
        gap, merge = self._meter.gap, self._options.merge_peers
        groups: list[list[Piece]] = []
        full = budget + gap - reserve
        room = -1
        for element in elements(pieces):
            size = self._meter.size(element) if len(element) > 1 else element[0].tokens + gap
            if not merge or (size > room and (size <= full or 2 * room < full)):
                room = -1
            for piece in element:
                most = budget if piece.lines or not groups else budget - reserve
                if piece.rows and piece.captions and piece is not element[0]:
                    most = room - gap  # a table starts in the chunk of its caption
                parts: Iterable[Piece] = (piece,)
                if piece.tokens > most:
                    parts = self._cut(piece, budget - (0 if piece.lines else reserve), room - gap)
                for at, part in enumerate(parts):
                    if part.tokens + gap > room or (at and not piece.rows):
                        need = size if size <= full else part.tokens + gap
                        opens = merge and not at and piece is element[0] and not self._by_line
                        lead = _lead_in(groups[-1], full - need - gap) if opens and groups else []
                        groups.append(lead)
                        room = full - self._meter.size(lead)
                    groups[-1].append(part)
                    room -= part.tokens + gap
        return groups

    def _cut(self, piece: Piece, budget: int, first: int = 0) -> list[Piece]:
        if piece.rows:
            return self._rows.cut(piece, budget, first)
        whole = budget + self._prefix_tokens if self._may_omit else 0
        if piece.tokens <= whole and "\n" not in piece.text.strip():
            return [piece]
        return cut(piece, budget, self._meter.lengths, self._by_line, whole)

    def _tail(self, pieces: list[Piece], most: int) -> list[Piece]:
        """The whole sentences that end a chunk, within `most` tokens, and never all of it."""
        tail: list[Piece] = []
        for piece in reversed(pieces):
            most -= self._meter.gap
            if piece.lines:
                break
            if piece.tokens > most or piece is pieces[0]:
                if end := last_sentences(piece, most, self._meter.lengths, self._by_line):
                    tail.append(end)
                break
            tail.append(piece)
            most -= piece.tokens
        return tail[::-1]

    def _counted(self, drafts: list[Draft]) -> list[Draft]:
        unknown = [draft for draft in drafts if not 0 < draft.tokens <= self._limit]
        counts = self._tokenizer.count([draft.context + draft.text for draft in unknown])
        for draft, tokens in zip(unknown, counts, strict=True):
            draft.tokens = tokens
        return drafts

    def _fitted(self, drafts: list[Draft]) -> list[Draft]:
        """Count each chunk as the model will, since tokens do not quite add up, and mend it."""
        fitted = []
        for draft in self._counted(drafts):
            if draft.tokens <= self._limit:
                fitted.append(draft)
            else:
                mended = self._mended(draft)
                fitted += self._fitted([_draft(draft.path, *m, self._delim) for m in mended])
        return fitted

    def _mended(self, draft: Draft) -> list[tuple[str, list[Piece]]]:
        """The context and pieces of smaller chunks, for one that is over the limit."""
        context, pieces, prefix = draft.context, draft.pieces, self._prefix
        if len(pieces) > 1:
            half = len(pieces) // 2
            return [(context, pieces[:half]), (context, pieces[half:])]
        piece = pieces[0]
        if not piece.text:
            return [(prefix, [heading]) for heading in draft.path]
        if self._may_omit and context.startswith(prefix):
            bare = context.removeprefix(prefix)
            whole = "\n" not in piece.text.strip()
            if whole and self._tokenizer.count([bare + piece.text])[0] <= self._limit:
                return [(bare, pieces)]
        budget = min(piece.tokens, self._meter.one(piece.text)) - (draft.tokens - self._limit)
        if piece.rows:
            parts = self._rows.cut(piece, max(budget, 1))
        else:
            parts = cut(piece, max(budget, 1), self._meter.lengths, self._by_line)
        if len(parts) > 1 or (parts and len(parts[0].text) < len(piece.text)):
            return [(context, [part]) for part in parts]
        if piece.rows or piece.opening:
            return [(context, [piece.unwrapped()])]
        if len(context) > len(prefix):
            return [(prefix, pieces)]
        raise DocumentError(
            "error", f"{piece.text[:20]!r} alone is over {self._limit} tokens. Raise --max-tokens."
        )

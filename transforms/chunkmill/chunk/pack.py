"""Packing sections into chunks. The four chunkers differ only in the choices made here."""

from collections.abc import Iterable, Iterator

from chunkmill.chunk.cut import cut, last_sentences
from chunkmill.chunk.options import ChunkOptions
from chunkmill.chunk.pieces import Draft, Piece, Section
from chunkmill.chunk.rows import RowCutter
from chunkmill.chunk.tokenizer import Tokenizer
from chunkmill.errors import DocumentError, UsageError

LEAST_ROOM = 4  # tokens that a body needs: byte-level tokenizers take four for one character


class Packer:
    def __init__(self, options: ChunkOptions, tokenizer: Tokenizer, delim: str = "\n") -> None:
        self.delim, self.prefix = delim, options.prefix
        self._options, self._tokenizer, self._lengths = options, tokenizer, tokenizer.lengths
        self._by_line = options.chunker == "line"
        joined, apart, self._prefix_tokens = self._lengths([f"a{delim}a", "a", self.prefix])
        self._gap = max(joined - 2 * apart, 0)
        self._rows = RowCutter(options, self._lengths, self._gap)
        self._limit = tokenizer.spec.max_tokens
        self._room = self._limit - tokenizer.specials - self._prefix_tokens
        self._preface = ""  # a prefix too long to repeat: the line chunker writes it once
        if self._by_line and self.prefix and self._room < LEAST_ROOM:
            self._preface, self.prefix = self.prefix, ""
            self._room, self._prefix_tokens = self._room + self._prefix_tokens, 0
        self._may_omit = self._by_line and options.omit_prefix_on_overflow and bool(self.prefix)
        if options.limited:
            self._check()

    def _check(self) -> None:
        limit = f"the limit of {self._limit} tokens"
        if self._room < LEAST_ROOM:
            if self.prefix:
                raise UsageError(f"The prefix leaves no room for text in {limit}. Shorten it.")
            raise UsageError(f"There is no room for text in {limit}. Raise --max-tokens.")
        if self._options.overlap > self._room // 2:
            raise UsageError(f"--overlap can be {self._room // 2} at most with {limit}.")
        if self._options.min_tokens > self._limit:
            raise UsageError(f"--min-tokens is over {limit}. Lower it.")

    def pack(self, sections: list[Section]) -> list[Draft]:
        if not self._options.limited:
            trivial = self._options.chunker == "trivial"
            return self._counted(
                Draft(section.path, self.context(section.path), pieces)
                for section in sections
                for pieces in (
                    [[p] for p in section.pieces] if trivial else _elements(section.pieces)
                )
            )
        if self._preface and sections:
            sections = [Section((), [Piece(self._preface, [])]), *sections]
        self._measure(sections)
        if self._options.min_tokens:
            sections = self._join_small(sections)
        shown: set[int] = set()
        drafts = [draft for section in sections for draft in self._section(section, shown)]
        return self._fitted(drafts)

    def context(self, path: Iterable[Piece]) -> str:
        return self.prefix + "".join([heading.text + self.delim for heading in path])

    def _measure(self, sections: list[Section]) -> None:
        texts = list({id(h): h for section in sections for h in section.path}.values())
        for section in sections:
            for piece in section.pieces:
                if piece.rows:
                    piece.tokens = self._rows.measure(piece.rows.table)
                else:
                    texts.append(piece)
        for piece, tokens in zip(texts, self._lengths([p.text for p in texts]), strict=True):
            piece.tokens = tokens

    def _size(self, pieces: Iterable[Piece]) -> int:
        """Tokens of pieces, with a separator after each."""
        gap = self._gap
        return sum([piece.tokens + gap for piece in pieces])

    def _join_small(self, sections: list[Section]) -> list[Section]:
        """Join a section to the one before, if either is small. Their headings become text."""
        joined = sections[:1]
        least = self._options.min_tokens - (self._limit - self._room)
        for section in sections[1:]:
            last, parent = joined[-1], section.path[:-1]
            own = last.path[len(parent) :]
            if (
                section.path
                and len(own) < 2
                and list(map(id, last.path[: len(parent)])) == list(map(id, parent))
            ):
                sizes = [self._size([*s.path, *s.pieces]) for s in (last, section)]
                if min(sizes) < least and sum(sizes) - self._size(parent) <= self._room:
                    pieces = [*own, *last.pieces, section.path[-1], *section.pieces]
                    joined[-1] = Section(parent, [piece for piece in pieces if piece.text])
                    continue
            joined.append(section)
        return joined

    def _section(self, section: Section, shown: set[int]) -> list[Draft]:
        path, pieces = section.path, section.pieces
        head, body = self._size(path), self._size(pieces) - self._gap
        kept = path
        if head + body > self._room and 2 * head > self._room:
            kept = self._shortened(path)
            hidden = [h for h in path if id(h) not in shown and not any(h is k for k in kept)]
            pieces = hidden + [piece for piece in pieces if piece.text or not hidden]
            head, body = self._size(kept), self._size(pieces) - self._gap
        shown.update(map(id, path))
        context, budget = self.context(kept), self._room - head
        if body <= budget and self._options.merge_peers:
            return [Draft(path, context, pieces)]
        overlap = min(self._options.overlap, budget // 2)
        groups = self._groups(pieces, budget, overlap)
        if overlap:
            tails = [
                self._tail(before, min(overlap, budget - self._size(group)))
                for before, group in zip(groups, groups[1:], strict=False)
            ]
            groups = [tail + group for tail, group in zip([[], *tails], groups, strict=True)]
        return [Draft(path, context, group) for group in groups]

    def _shortened(self, path: tuple[Piece, ...]) -> tuple[Piece, ...]:
        """The innermost headings that fit half the room, or else the start of the last."""
        most = self._room // 2
        for start in range(1, len(path)):
            if self._size(path[start:]) <= most:
                return path[start:]
        start_of_last = cut(path[-1], max(most - self._gap, 1), self._lengths, False)[:1]
        return tuple(start_of_last) if self._size(start_of_last) <= most else ()

    def _groups(self, pieces: list[Piece], budget: int, reserve: int = 0) -> list[list[Piece]]:
        """Fill chunks in order, keeping an element whole if it fits one. Prose leaves `reserve`."""
        gap, merge = self._gap, self._options.merge_peers
        groups: list[list[Piece]] = []
        full = budget + gap - reserve
        room = -1
        for element in _elements(pieces):
            size = self._size(element) if len(element) > 1 else element[0].tokens + gap
            if not merge or (size > room and (size <= full or 2 * room < full)):
                room = -1
            for piece in element:
                most = budget if piece.lines else budget - reserve
                if piece.rows and piece.joined and room > 0 and piece.captions:
                    most = room - gap  # a table starts in the chunk of its caption
                parts: Iterable[Piece] = (piece,)
                if piece.tokens > most:
                    parts = self._cut(piece, budget if piece.lines else most, room - gap)
                for part in parts:
                    if part.tokens + gap > room or (part.rows and part.rows.start):
                        groups.append([])
                        room = full
                    groups[-1].append(part)
                    room -= part.tokens + gap
        return groups

    def _cut(self, piece: Piece, budget: int, first: int = 0) -> list[Piece]:
        if piece.rows:
            parts = list(self._rows.cut(piece.rows, budget, first))
            for cite in piece.cites:  # pictures beside the table
                if cite.start == cite.end:
                    part = parts[-1 if cite.start else 0]
                    part.cites.append(cite.moved(len(part.text) - cite.start if cite.start else 0))
            return parts
        whole = budget + self._prefix_tokens if self._may_omit else 0
        if piece.tokens <= whole and "\n" not in piece.text.strip():
            return [piece]
        return cut(piece, budget, self._lengths, self._by_line, whole)

    def _tail(self, pieces: list[Piece], most: int) -> list[Piece]:
        """The whole sentences that end a chunk, within `most` tokens."""
        tail: list[Piece] = []
        for piece in reversed(pieces):
            if piece.lines:
                break
            if piece.tokens + self._gap > most or piece is pieces[0]:
                if end := last_sentences(piece, most - self._gap, self._lengths, self._by_line):
                    tail.append(end)
                break
            tail.append(piece)
            most -= piece.tokens + self._gap
        return tail[::-1]

    def _counted(self, drafts: Iterable[Draft]) -> list[Draft]:
        drafts, delim = list(drafts), self.delim
        for draft in drafts:
            first, *rest = draft.pieces
            draft.text = first.text
            if rest:
                draft.text += "".join([(delim if p.sep is None else p.sep) + p.text for p in rest])
            elif not first.text:
                draft.context = draft.context.removesuffix(delim)
        counts = self._tokenizer.count([draft.context + draft.text for draft in drafts])
        for draft, tokens in zip(drafts, counts, strict=True):
            draft.tokens = tokens
        return drafts

    def _fitted(self, drafts: list[Draft]) -> list[Draft]:
        """Count each chunk as the model will, since tokens do not quite add up, and mend it."""
        fitted = []
        for draft in self._counted(drafts):
            fitted += self._fitted(self._mended(draft)) if draft.tokens > self._limit else [draft]
        return fitted

    def _mended(self, draft: Draft) -> list[Draft]:
        path, context, pieces = draft.path, draft.context, draft.pieces
        if len(pieces) > 1:
            half = len(pieces) // 2
            return [Draft(path, context, pieces[:half]), Draft(path, context, pieces[half:])]
        piece, excess = pieces[0], draft.tokens - self._limit
        prefixed = bool(self.prefix) and context.startswith(self.prefix)
        if self._may_omit and prefixed and "\n" not in piece.text.strip():
            bare = context.removeprefix(self.prefix)
            if self._tokenizer.count([bare + piece.text])[0] <= self._limit:
                return [Draft(path, bare, pieces)]
        budget = max(min(piece.tokens, self._lengths([piece.text])[0]) - excess, 1)
        if piece.rows:
            parts = self._cut(piece, budget)
        else:
            parts = cut(piece, budget, self._lengths, self._by_line) if piece.text else []
        if len(parts) > 1 or (parts and len(parts[0].text) < len(piece.text)):
            return [Draft(path, context, [part]) for part in parts]
        if not piece.text:
            return [Draft(path, self.prefix, [heading]) for heading in path]
        if len(context) > len(self.prefix):
            return [Draft(path, self.prefix, pieces)]
        raise DocumentError(
            "error", f"{piece.text[:20]!r} alone is over {self._limit} tokens. Raise --max-tokens."
        )


def _elements(pieces: list[Piece]) -> Iterator[list[Piece]]:
    starts = [0, *(at for at in range(1, len(pieces)) if not pieces[at].joined), len(pieces)]
    return (pieces[start:end] for start, end in zip(starts, starts[1:], strict=False))

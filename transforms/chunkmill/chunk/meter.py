"""Sizes in tokens, for packing by sums."""

from collections.abc import Iterable, Sequence

from chunkmill.chunk.pieces import Piece
from chunkmill.chunk.tokenizer import Tokenizer

CHARS_A_TOKEN = 32  # the most in a chunk, even of text that a tokenizer drops or cannot read


class Meter:
    def __init__(self, tokenizer: Tokenizer, delim: str) -> None:
        self._lengths = tokenizer.lengths
        self._longest = CHARS_A_TOKEN * tokenizer.spec.max_tokens
        joined, apart = self._lengths([f"a{delim}a", "a"])
        self.gap = max(joined - 2 * apart, 0)  # tokens of the separator between two pieces

    def lengths(self, texts: Sequence[str]) -> list[int]:
        """Tokens of each text; just a guess, far over the limit, for a very long one."""
        longest = self._longest
        if max(map(len, texts), default=0) <= longest:
            return self._lengths(texts)
        counted = iter(self._lengths([text for text in texts if len(text) <= longest]))
        return [next(counted) if len(text) <= longest else len(text) // 4 for text in texts]

    def one(self, text: str) -> int:
        return self.lengths([text])[0]

    def size(self, pieces: Iterable[Piece]) -> int:
        """Tokens of measured pieces, with a separator after each."""
        gap = self.gap
        return sum([piece.tokens + gap for piece in pieces])

"""Counting with `tokie`, ten times as fast, wherever it is known to agree with `tokenizers`.

Counts never depend on which of the two made them. `tokenizers` gets every pipeline, character and
kind of text on which they were not compared or were seen to differ.
"""

import json
import re
import string
import tempfile
import unicodedata
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

_BERT = ("BertNormalizer", "BertPreTokenizer", "WordPiece")
_COMPARED = {
    _BERT,
    ("ByteLevel", "BPE"),
    ("NFC", "ByteLevel", "BPE"),
    ("Precompiled", "WhitespaceSplit", "Metaspace", "Unigram"),
}
_REWRITERS = ("BertNormalizer", "Precompiled")
PROBES = (
    "The quick brown fox doesn't jump; IT'S 1234567.89% off_by_one(x) -- really?!",
    "  two  spaces\n\n\n\tand a tab \n    def f():\n| a | b |\n| - | - |\n",
    "Crème brûlée Straße İstanbul ﬁne ½ “quoted” — ΟΔΟΣ Привет 你好，世界。こんにちは 한국어 😀",
    "x" * 100 + " " + "y" * 101 + " " + "-" * 70,
    "word",
    "\nword ",
    "",
)
_PLAIN = bytes([9, 10, *range(32, 127)])
_SPLIT_BYTES = 60_000  # tokie cuts a longer text blindly, to share it among threads
_SAMPLE_CHARS = 500_000  # between two checks of a running sample


class Fast:
    def __init__(self, data: bytes, authority: Any) -> None:
        self._data, self._authority = data, authority
        steps = _steps(authority.normalizer) + _steps(authority.pre_tokenizer)
        pipeline = (*steps, type(authority.model).__name__)
        added = authority.get_added_tokens_decoder().values()
        # A token that is matched after normalizing has many spellings: look for its first mark.
        hidden = [t.content for t in added if t.normalized and pipeline[0] in _REWRITERS]
        self._marks = {literal[:1] for literal in hidden}
        literals = [*self._marks, *(token.content for token in added)]
        self._usable = pipeline in _COMPARED and self._marks <= set(string.punctuation)
        self.additive = self._usable and pipeline == _BERT
        self.additive &= all(literal.split() == [literal] for literal in literals)
        self._composes = pipeline[0] in ("NFC", "Precompiled")
        # One pattern for each first character, which `re` finds far sooner than one for all.
        self._literals = {
            first: re.compile("|".join(map(re.escape, group)))
            for first, group in groupby(sorted(["\t'", *literals]), lambda literal: literal[:1])
        }
        self._seen: set[str] = set()
        self._odd: set[str] = set()
        self._count: Callable[[str], int] | None = None
        self._due = len(data) // 16  # characters to go before tokie is worth loading, or checking

    def lengths(self, texts: Sequence[str]) -> list[int]:
        if not self._usable:
            return self._exact(texts)
        joined = "\n".join(texts)
        self._due -= len(joined)
        if self._due < 0:
            self._due = _SAMPLE_CHARS
            self._check(texts[len(texts) // 2][:500])
        if not self._count:
            return self._exact(texts)
        doubtful = self._doubtful(texts, joined)
        if not doubtful:
            return list(map(self._count, texts))
        exact = dict(zip(doubtful, self._exact([texts[at] for at in doubtful]), strict=True))
        return [exact[at] if at in exact else self._count(text) for at, text in enumerate(texts)]

    def _exact(self, texts: Sequence[str]) -> list[int]:
        return list(map(len, self._authority.encode_batch_fast(texts, add_special_tokens=False)))

    def _check(self, sample: str) -> None:
        """Load tokie if need be, and give it up for good if it gets a probe or the sample wrong."""
        texts = [sample] if self._count else [sample, *PROBES]
        if self._load():
            doubtful = self._doubtful(texts, "\n".join(texts))
            self._usable = all(self._agree([t for i, t in enumerate(texts) if i not in doubtful]))
        if not self._usable:
            self._count = None

    def _load(self) -> bool:
        import tokie

        try:
            if not self._count:
                with tempfile.TemporaryDirectory() as folder:
                    (path := Path(folder, "tokenizer.json")).write_bytes(self._data)
                    self._count = tokie.Tokenizer.from_json(str(path)).count_tokens
        except (tokie.TokieError, OSError):
            self._usable = False
        return self._usable

    def _agree(self, texts: list[str]) -> list[bool]:
        assert self._count
        return [self._count(t) == n for t, n in zip(texts, self._exact(texts), strict=True)]

    def _doubtful(self, texts: Sequence[str], joined: str) -> list[int]:
        """The places of the texts that tokie must not count."""
        data = joined.encode()
        odd: set[str] = set()
        if rest := data.translate(None, _PLAIN):
            chars = set(rest.decode())
            if new := chars - self._seen:
                self._learn(list(new))
            odd = chars & self._odd
        found = []
        if len(data) > _SPLIT_BYTES and 4 * max(map(len, texts)) > _SPLIT_BYTES:
            found += [at for at, text in enumerate(texts) if len(text.encode()) > _SPLIT_BYTES]
        if any(map(str.isspace, texts)):
            found += [at for at, text in enumerate(texts) if text.isspace()]
        for first, pattern in self._literals.items():
            if first in joined and pattern.search(joined):
                found += [at for at, text in enumerate(texts) if pattern.search(text)]
        if odd:
            found += [
                at
                for at, text in enumerate(texts)
                if not (text.isascii() and text.isprintable()) and not odd.isdisjoint(text)
            ]
        return found

    def _learn(self, chars: list[str]) -> None:
        """Try each new character in company and alone."""
        self._seen.update(chars)
        self._odd.update(filter(self._never, chars))
        chars = [char for char in chars if char not in self._odd]
        for form in "a{0}b {0}{0}1 {0}'s\n\n{0}", "{0}'t", "{0}":
            tried = [char for char in chars if form != "{0}" or not char.isspace()]
            agreed = self._agree([form.format(char) for char in tried])
            self._odd.update(char for char, same in zip(tried, agreed, strict=True) if not same)

    def _never(self, char: str) -> bool:
        """Controls, unassigned code points, and what a normalizer joins or turns into a mark."""
        if self._marks and self._marks & set(self._authority.normalizer.normalize_str(char)):
            return True
        category = unicodedata.category(char)
        joins = category in ("Mn", "Mc", "Me", "Cf") or "\u1100" <= char <= "\u11ff"
        return category in ("Cc", "Cn", "Co") or (joins and self._composes)


def _steps(component: Any) -> list[str]:
    if component is None:
        return []
    state = json.loads(component.__getstate__())
    inner = state.get("normalizers") or state.get("pretokenizers") or [state]
    return [step["type"] for step in inner]

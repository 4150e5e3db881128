"""Values found in one place of a document, looked for where no label gives them away."""

import re
from collections import defaultdict
from collections.abc import Iterator

from chunkmill.redact.spans import Span

_WORD = re.compile(r"[^\W_]+")
_LENGTHS = range(4, 100)


class Known:
    def __init__(self, kinds: dict[str, str]) -> None:
        """`kinds` has the kind of each value."""
        self._kinds = kinds
        self._extents: dict[str, set[tuple[int, int]]] = defaultdict(set)  # by a value's first word
        self._slugs: dict[int, set[str]] = defaultdict(set)  # by length
        for value in kinds:
            if len(value) in _LENGTHS and (word := _WORD.search(value)):
                self._extents[word[0]].add((word.start(), len(value)))
                if len(slug := _slug(value)) >= 6:
                    self._slugs[len(slug)].add(slug)

    def find(self, text: str) -> Iterator[Span]:
        if self._extents.keys().isdisjoint(_WORD.findall(text)):
            return
        for word in _WORD.finditer(text):
            for lead, length in self._extents.get(word[0], ()):
                start = max(word.start() - lead, 0)
                end = start + length
                kind = self._kinds.get(text[start:end])
                if kind and end <= len(text) and not text[end : end + 1].isalnum():
                    yield Span(start, end, kind)

    def in_link(self, link: str) -> bool:
        """Whether a link or anchor spells a value, as `#jane-doe` does."""
        slug = _slug(link)
        return any(
            slug[start : start + length] in slugs
            for length, slugs in self._slugs.items()
            for start in range(len(slug) - length + 1)
        )


def _slug(text: str) -> str:
    return "".join(_WORD.findall(text.lower()))

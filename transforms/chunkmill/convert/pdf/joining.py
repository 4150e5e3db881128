"""Lines into running text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from chunkmill.convert.pdf.page import Line
from chunkmill.convert.pdf.patterns import HANGUL, UNSPACED

_KOREAN_WORDS = set("등및수그더각또것때한할될된중후첫두몇")  # common words of one syllable
_COMPOUND = re.compile(r"\w+(?:-\w+)*")


def _korean_breaks(lines: Sequence[Line]) -> dict[tuple[str, str], bool]:
    """Whether each break in Korean prose is at a space, if the file keeps spaces at line ends."""
    breaks = {
        (above.text[-4:], below.text[:4]): below.spans[0].text[0] == " "
        for above, below in pairwise(lines)
        if HANGUL.match(below.text)
        and HANGUL.match(above.text[-1])
        and below.order > above.order
        and above.width > 12 * above.style.size
        and above.width > below.width - 2 * above.style.size
        and abs(above.y - below.y) > above.height / 2
    }
    return breaks if sum(breaks.values()) > 0.15 * len(breaks) else {}


class Joiner:
    """Joins lines. The document's own words tell a broken word from a hyphenated one."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._korean = _korean_breaks(lines)
        self._words: Counter[str] = Counter()
        for token, count in Counter(" ".join([line.text for line in lines]).split()).items():
            self._words[token.strip('.,;:!?()[]"“”‘’').lower()] += count

    def __call__(self, texts: Iterable[str]) -> str:
        parts: list[str] = []
        for text in texts:
            if parts:
                parts[-1] = self.ending(parts[-1], text)
            parts.append(text)
        return "".join(parts)

    def ending(self, text: str, following: str) -> str:
        """`text` as it must end for `following` to be appended."""
        if text[-1:] in "-‐" and text[-2:-1].isalnum() and (tail := _COMPOUND.match(following)):
            head, rest = text[:-1].rpartition(" ")[2].lstrip('([“‘"').lower(), tail[0].lower()
            whole, hyphenated = self._words[head + rest], self._words[f"{head}-{rest}"]
            if whole != hyphenated:
                return text[:-1] if whole > hyphenated else text
            if rest in ("and", "or", "und", "oder"):
                return text + " "
            # Each half has been counted once, here.
            compound = self._words[head] and self._words[rest] > 1 and min(len(head), len(rest)) > 3
            compound = compound or head in ("cross", "self", "well", "non")
            broken = text[-2].isalpha() and following[0].islower() and not compound
            return text[:-1] if broken else text
        if (tail := HANGUL.match(following)) and HANGUL.match(text[-1:]):  # breaks anywhere
            head = text.rpartition(" ")[2]
            spaced = self._korean.get((text[-4:], following[:4]))
            if spaced is None:
                parts = {head, tail[0]} - _KOREAN_WORDS
                fragment = any(len(part) == 1 and self._words[part] < 3 for part in parts)
                spaced = not (fragment or self._words[head + tail[0]])
            return text + " " * spaced
        return text if UNSPACED.match(text[-1:]) and UNSPACED.match(following) else text + " "

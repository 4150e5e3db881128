"""Docling's inline groups, where a change of formatting can split a value over several items."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Any

from chunkmill.redact.spans import Span, merge

Node = dict[str, Any]


class Sentence:
    def __init__(self, runs: list[Node]) -> None:
        self._runs = runs
        self._texts = [run["text"] for run in runs]
        self._joins = [self._texts]
        if all(text == text.strip() for text in self._texts):
            # Older documents drop the spaces between runs, so the likely ones are put back first.
            pairs = pairwise([*self._texts, " "])
            self._joins.insert(
                0, [left + " " * _apart(left[-1], right[0]) for left, right in pairs]
            )
        self.text = "".join(self._joins[0])

    def shares(self, find: Callable[[str], list[Span]]) -> Iterator[tuple[Node, list[Span]]]:
        """Each run's part of the values in the sentence. The first run gets the placeholder."""
        shares: dict[int, list[Span]] = defaultdict(list)
        for texts in self._joins:
            taken = set(shares)
            starts = [0, *accumulate(map(len, texts))]
            for span in merge(find("".join(texts))):
                first, last = (bisect_right(starts, at) - 1 for at in (span.start, span.end - 1))
                indexes = range(first, last + 1)
                if taken.intersection(indexes):
                    continue  # a value that is found already, run into the words next to it
                for index in indexes:
                    end = min(span.end - starts[index], len(self._texts[index]))
                    kind = span.kind if index == first else ""
                    shares[index].append(Span(max(span.start - starts[index], 0), end, kind))
        return ((self._runs[index], spans) for index, spans in shares.items())


def _apart(left: str, right: str) -> bool:
    return (left + right).isalnum() or (right.isupper() and left != "@")


def sentences(document: Node) -> Iterator[Sentence]:
    groups = document.get("groups", ())
    if not any(group.get("label") == "inline" for group in groups):
        return
    left = {item["self_ref"]: item for item in (*groups, *document.get("texts", ()))}
    for group in groups:
        runs, stack = [], [{"$ref": group["self_ref"]}] if group.get("label") == "inline" else []
        while stack:
            reference = stack.pop()
            item = left.get(reference.get("$ref") or reference.get("cref"), {})
            if "text" in item or item.get("label") == "inline":
                del left[item["self_ref"]]
                stack += reversed(item.get("children", ()))
                runs += [item] if item.get("text") else []
        if len(runs) > 1:
            yield Sentence(runs)

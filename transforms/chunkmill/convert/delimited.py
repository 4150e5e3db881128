"""CSV and TSV, with whichever separator the file uses."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from chunkmill.convert.builder import Builder
from chunkmill.convert.decoding import to_text
from chunkmill.convert.grid import add_grid

SEPARATORS = "\t;,|"  # of two that fit as well, the first is less likely to be part of a value
HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)  # Excel's first line
LINE = re.compile(r".*\n|.+")
SAMPLE_ROWS = 200

csv.field_size_limit(2**31 - 1)


def read(data: bytes, out: Builder) -> None:
    text = to_text(data).rstrip("\x1a")
    if hint := HINT.match(text):
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = max(SEPARATORS, key=lambda candidate: fit(text, candidate))
        if not fit(text, separator):
            separator = "\0"  # one column
    add_grid(out, enumerate(_records(text, separator), 1))


def is_delimited(text: str) -> bool:
    """Whether text of an unknown kind is rows of cells."""
    rows = text.strip().count("\n") + 1
    return (
        rows > 1
        and ", " not in text.partition("\n")[0]
        and any(fit(text, s) > 0.9 for s in SEPARATORS)
    )


def fit(text: str, separator: str) -> float:
    """The share of the first rows that `separator` cuts into the usual number of cells."""
    rows = (row for row in _records(text[:200_000], separator) if row)
    widths = Counter(map(len, islice(rows, SAMPLE_ROWS)))
    usual = max((n for width, n in widths.items() if width > 1), default=0)
    return usual / (widths.total() or 1)


def _records(text: str, separator: str) -> Iterator[list[str]]:
    lines = (line[0] for line in LINE.finditer(text))
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")

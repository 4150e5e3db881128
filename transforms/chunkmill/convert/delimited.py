"""CSV and TSV, with whichever separator the file uses."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

from chunkmill.convert.builder import Builder
from chunkmill.convert.decoding import to_text
from chunkmill.convert.grid import add_grid

SEPARATORS = "\t;,|"  # of two that fit as well, the first is less likely to be part of a value
HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)  # Excel's first line
LINE = re.compile(r".*\n|.+")
ONE_COLUMN = "\0"  # a separator that no text has
SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 200_000

csv.field_size_limit(2**31 - 1)


def read(data: bytes, out: Builder) -> None:
    text = to_text(data, out).rstrip("\x1a")
    if hint := HINT.match(text):
        text, separator = text[hint.end() :], hint[1]
    else:
        separator, _ = _separator(text)
    add_grid(out, enumerate(_records(text, separator), 1))


def is_delimited(text: str) -> bool:
    """Whether text of an unknown kind is rows of cells, and not sentences with commas."""
    separator, fit = _separator(text)
    prose = text.count(f"{separator} ") > text.count(separator) / 2
    return bool(HINT.match(text)) or (fit > 0.9 and "\n" in text.strip() and not prose)


def _separator(text: str) -> tuple[str, float]:
    """The separator that cuts the first rows most evenly, and how evenly, up to 1."""
    best = ONE_COLUMN, 0.0
    for separator in SEPARATORS:
        rows = filter(None, _records(text[:SAMPLE_CHARACTERS], separator))
        widths = [len(row) for row in islice(rows, SAMPLE_ROWS)]
        cut = [width for width in widths if width > 1]
        # Titles come before the table; most rows in it must be cut.
        if cut and 2 * len(cut) > len(widths) - widths.index(cut[0]):
            fit = (len(cut) + max(Counter(cut).values())) / (2 * len(widths))
            if fit > best[1] and (len(cut) > 1 or len(widths) < 4):
                best = separator, fit
    return best


def _records(text: str, separator: str) -> Iterator[list[str]]:
    """The rows. One whose quotes do not pair up ends with its line, and swallows no others."""
    lines = LINE.findall(text)
    reader = partial(csv.reader, delimiter=separator, skipinitialspace=separator != " ")
    start = 0
    while start < len(lines):
        rows, done = reader(map(lines.__getitem__, range(start, len(lines))), strict=True), 0
        try:
            for row in rows:
                done = rows.line_num
                yield row
            return
        except csv.Error:
            line = lines[start + done]
            unpaired = line.count('"') % 2
            yield next(reader([line], quoting=csv.QUOTE_NONE if unpaired else csv.QUOTE_MINIMAL))
            start += done + 1

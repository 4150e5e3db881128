"""Plain text: one item for each run of lines between empty lines, kept as written."""

import re

from chunkmill.convert.builder import Builder
from chunkmill.convert.decoding import to_text

# Empty lines, a page break, or the end-of-file mark of DOS.
GAP = re.compile(r"\n\s*\n|[\f\x1a\u2029]")


def read(data: bytes, out: Builder) -> None:
    add_text(to_text(data, out), out)


def add_text(text: str, out: Builder) -> None:
    for paragraph in GAP.split(text):
        if paragraph := paragraph.rstrip().lstrip("\n"):
            out.text(paragraph)

"""Bytes to text."""

import re
from functools import lru_cache, partial

import chardet

from chunkmill.convert.builder import Builder
from chunkmill.errors import DocumentError

# Those in which documents are saved. Among all that chardet knows, a short file fits too many.
ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-be utf-16-le utf-32 utf-32-be utf-32-le big5hkscs
cp932 cp949 euc_jis_2004 gb18030 iso2022_jp_2 cp874 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256
cp1257 cp1258 koi8-r koi8-u mac_roman cp850 cp866 iso8859-1 iso8859-2 iso8859-5 iso8859-7"""
COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*[mK]")  # in what was saved from a terminal
# chardet scores only the first 16 kB, so the sample leaves out long runs of ASCII after the head.
PLAIN_RUN = re.compile(rb"([\t-\r -~]{24})(?:[\t-\r -~]{64})+(?=[\t-\r -~]{24})")
HEAD = 4096
UNSURE = 0.15  # a confidence below which chardet is often wrong

_detect = lru_cache(1)(  # a short file is seen twice, to choose its reader and to read it
    partial(chardet.detect, prefer_superset=True, include_encodings=ENCODINGS.split())
)


def to_text(data: bytes, out: Builder | None = None) -> str:
    """The text of a file in any encoding, with `\\n` line ends. `out` is warned if in doubt."""
    data = COLOUR_CODE.sub(b"", data) if b"\x1b" in data else data
    sample = data[:HEAD] + PLAIN_RUN.sub(rb"\1", data[HEAD:])
    found = _detect(sample, max_bytes=len(sample) or 1)
    if not found["encoding"]:
        raise DocumentError(
            "corrupt",
            "The file holds binary data, not text. Check its extension, or export it again.",
        )
    text = data.decode(found["encoding"], "replace")
    if out and found["confidence"] < UNSURE and text != data.decode("cp1252", "replace"):
        out.warnings.append(
            f"The encoding is ambiguous, and was taken for {found['encoding']}. If letters or"
            " currency signs are wrong, save the file as UTF-8."
        )
    text = text.removeprefix("\ufeff").replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

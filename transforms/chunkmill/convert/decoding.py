"""Bytes to text."""

import re

import chardet

from chunkmill.errors import DocumentError

# Those in which documents are saved. Among all that chardet knows, a short file fits too many.
ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-be utf-16-le utf-32 utf-32-be utf-32-le
big5hkscs cp932 cp949 euc_jis_2004 gb18030 iso2022_jp_2 cp874 cp1250 cp1251 cp1252 cp1253 cp1254
cp1255 cp1256 cp1257 cp1258 koi8-r koi8-u mac_roman cp850 cp866 iso8859-2 iso8859-5 iso8859-7"""
COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*[mK]")  # in what was saved from a terminal


def to_text(data: bytes) -> str:
    """The text of a file in any encoding, with `\\n` line ends."""
    data = COLOUR_CODE.sub(b"", data) if b"\x1b" in data else data
    found = chardet.detect(
        data, max_bytes=len(data) or 1, prefer_superset=True, include_encodings=ENCODINGS.split()
    )
    if not found["encoding"]:
        raise DocumentError(
            "corrupt",
            "The file holds binary data, not text. Check its extension, or export it again.",
        )
    text = data.decode(found["encoding"], "replace").removeprefix("\ufeff").replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

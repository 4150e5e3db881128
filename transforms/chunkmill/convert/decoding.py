"""Bytes to text."""

import chardet

from chunkmill.errors import DocumentError


def to_text(data: bytes, declared: str | None = None) -> str:
    """The text of a file in any encoding, with `\\n` line ends."""
    encoding = (
        declared or chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    )
    if not encoding:
        raise DocumentError(
            "corrupt",
            "The file holds binary data, not text. Check its extension, or export it again.",
        )
    text = data.decode(encoding, "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

"""Outlook's own format (MS-OXMSG): a folder of streams, one for each property."""

import io
import mimetypes
import struct
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from typing import Any

from olefile import OleFileIO

from chunkmill.convert.builder import Builder
from chunkmill.convert.decoding import to_text
from chunkmill.convert.mail.attachments import Attachment
from chunkmill.convert.mail.message import Body, Message

SUBJECT, SENT, BODY, RTF, HTML = 0x0037, 0x0039, 0x1000, 0x1009, 0x1013
SENDER_NAME, SENDER_ADDRESSES = 0x0C1A, (0x5D01, 0x0C1F)
RECIPIENT_TYPE, NAME, ADDRESSES = 0x0C15, 0x3001, (0x39FE, 0x3003)
DATA, FILE_NAMES, MEDIA_TYPE, CONTENT_ID = 0x3701, (0x3707, 0x3704, NAME), 0x370E, 0x3712


class Folder:
    """A message, recipient or attachment."""

    def __init__(self, file: OleFileIO, path: list[str], entry: Any, header: int) -> None:
        self._file, self._path = file, path
        self._entries = {kid.name: kid for kid in entry.kids}
        table = self._stream("__properties_version1.0")[header:]
        records = struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16])
        self.numbers: dict[int, int] = dict(records)

    def binary(self, key: int, kind: str = "0102") -> bytes:
        return self._stream(f"__substg1.0_{key:04X}{kind}")

    def text(self, *keys: int) -> str:
        """The first of these properties that is set."""
        for key in keys:
            if wide := self.binary(key, "001F"):
                return wide.decode("utf-16-le", "replace").rstrip("\0").replace("\r\n", "\n")
            if narrow := self.binary(key, "001E").rstrip(b"\0"):
                return to_text(narrow)
        return ""

    def folders(self, prefix: str, header: int = 8) -> list["Folder"]:
        found = sorted(name for name in self._entries if name.startswith(prefix))
        return [Folder(self._file, [*self._path, n], self._entries[n], header) for n in found]

    def _stream(self, name: str) -> bytes:
        return self._file.openstream([*self._path, name]).read() if name in self._entries else b""


def message(data: bytes, out: Builder) -> Message:
    try:
        file = OleFileIO(io.BytesIO(data))
        return _message(Folder(file, [], file.root, 32), out)
    except OSError as error:
        raise ValueError(f"not an Outlook message: {error}") from None


def _message(folder: Folder, out: Builder) -> Message:
    fields = {"From": _mailbox(folder, SENDER_NAME, SENDER_ADDRESSES)}
    recipients = folder.folders("__recip_")
    for kind, name in ((1, "To"), (2, "Cc")):
        chosen = (r for r in recipients if r.numbers.get(RECIPIENT_TYPE, 1) & 3 == kind)
        fields[name] = ", ".join(_mailbox(r, NAME, ADDRESSES) for r in chosen)
    if 0 < (ticks := folder.numbers.get(SENT, 0)) < 2**61:
        sent = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10)
        fields["Date"] = format_datetime(sent)
    return Message(folder.text(SUBJECT), fields, list(_parts(folder, out)))


def _mailbox(folder: Folder, name_key: int, address_keys: tuple[int, ...]) -> str:
    """Inside Exchange, an address may be a directory path, which Outlook does not show."""
    name = folder.text(name_key)
    address = next((text for text in map(folder.text, address_keys) if "@" in text), "")
    return f"{name} <{address}>" if name and address and name != address else name or address


def _parts(folder: Folder, out: Builder) -> Iterator[Body | Attachment | Message]:
    html = to_text(data) if (data := folder.binary(HTML)) else folder.text(HTML)
    if text := html or folder.text(BODY):
        yield Body(text, bool(html))
    elif folder.binary(RTF):
        out.warnings.append("The body is stored only as RTF, and was not read. Save it as .eml.")
    for attached in folder.folders("__attach_"):
        inner = attached.folders(f"__substg1.0_{DATA:04X}000D", 24)
        if inner and inner[0].numbers:  # else an OLE object
            yield _message(inner[0], out)
            continue
        name = attached.text(*FILE_NAMES) or "attachment"
        kind = attached.text(MEDIA_TYPE) or mimetypes.guess_type(name)[0] or ""
        shown = bool(identifier := attached.text(CONTENT_ID)) and (not html or identifier in html)
        yield Attachment(name, kind.lower(), attached.binary(DATA), shown)

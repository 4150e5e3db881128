"""MIME: the format of `.eml` files and of saved web pages."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from chunkmill.convert.decoding import to_text
from chunkmill.convert.mail.attachments import Attachment
from chunkmill.convert.mail.message import Body, Message

FIELDS = ("From", "To", "Cc", "Date")
SOFT_BREAK = re.compile(r"(?<!^--) \n(?=[^\n>])", re.MULTILINE)  # of RFC 3676's flowed text
TYPES = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine
TYPES.add_type("text/calendar", ".ics")


def parse(data: bytes) -> Any:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    return email.message_from_bytes(data, policy=email.policy.default)


def message(source: Any) -> Message:
    fields = {name: str(source[name] or "") for name in FIELDS}
    parts = list(_parts(source))
    if any(isinstance(part, Attachment) and part.kind == "application/ics" for part in parts):
        # Gmail sends an invitation twice.
        parts = [p for p in parts if not (isinstance(p, Attachment) and p.kind == "text/calendar")]
    return Message(str(source["Subject"] or ""), fields, parts)


def text(part: Any) -> str:
    if part.get_content_charset("us-ascii") != "us-ascii":  # mailers' default, often untrue
        with suppress(LookupError):
            return part.get_content().replace("\r\n", "\n")
    return to_text(data) if (data := part.get_payload(decode=True)) else ""


def _parts(part: Any) -> Iterator[Body | Attachment | Message]:
    """The parts that a mail program shows."""
    kind, name = part.get_content_type(), part.get_filename()
    if kind == "message/delivery-status":
        yield Body("\n".join(map(str, part.get_payload())), html=False)
    elif part.is_multipart() and kind.startswith("message/"):
        yield from map(message, part.get_payload())
    elif part.is_multipart():
        parts = list(part.iter_parts())
        if kind == "multipart/alternative":  # the last is the richest; an invitation adds to it
            invitations = [p for p in parts if p.get_content_type() == "text/calendar"]
            filled = (p for p in parts if p.is_multipart() or p.get_payload().strip())
            parts = [p for p in filled if p not in invitations][-1:] + invitations
        for inner in parts:
            yield from _parts(inner)
    elif kind == "text/html" and not name:
        yield Body(text(part), html=True)
    elif kind in ("text/plain", "text/enriched", "text/rfc822-headers") and not name:
        yield Body(_unflowed(part), html=False)
    elif name or part.get_payload():
        declared = kind.startswith("text/") and part.get_content_charset("us-ascii") != "us-ascii"
        data = text(part).encode("utf-8-sig") if declared else part.get_payload(decode=True)
        name = name or "attachment"
        if "." not in name:
            name += TYPES.guess_extension(kind) or ""
        yield Attachment(name, kind, data, not part.is_attachment())


def _unflowed(part: Any) -> str:
    if str(part.get_param("format")).lower() != "flowed":
        return text(part)
    return SOFT_BREAK.sub("" if str(part.get_param("delsp")).lower() == "yes" else " ", text(part))

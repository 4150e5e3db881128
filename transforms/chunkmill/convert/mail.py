"""E-mail, and web pages saved as MHTML: both are MIME messages."""

import email
import email.policy
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage
from typing import Any

from chunkmill.convert.builder import Builder
from chunkmill.convert.decoding import to_text
from chunkmill.convert.html import add_page
from chunkmill.convert.text import add_text

FIELDS = ("From", "To", "Cc", "Date")


def read(data: bytes, out: Builder) -> None:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    message = email.message_from_bytes(data, policy=email.policy.default)
    addressed = message["To"] or "@" in (message["From"] or "")
    saved_page = message.get_content_type() == "multipart/related" and not addressed
    if saved_page and (page := message.get_body(("html",))):
        add_page(_text(page), out)
    else:
        _add_message(message, 0, out)


def outlook(data: bytes, out: Builder) -> None:
    """Docling turns Outlook's own format into a MIME message, with empty attachments."""
    from docling.backend.email_backend import EmailDocumentBackend

    from chunkmill.convert.stock import open_backend

    backend = open_backend(EmailDocumentBackend, data, "message.msg")
    read(backend.mail.message.as_bytes(), out)


def _add_message(message: EmailMessage, level: int, out: Builder) -> None:
    if subject := str(message["Subject"] or "").strip():
        out.heading(subject, level)
    if fields := [f"{name}: {message[name]}" for name in FIELDS if message[name]]:
        out.text("\n".join(fields))
    for part in _parts(message):
        kind, name = part.get_content_type(), part.get_filename()
        if kind == "message/rfc822" and part.is_multipart():  # a forwarded message
            _add_message(part.get_payload(0), level + 1, out)
        elif kind in ("text/plain", "text/html") and (part.get_payload() or not name):
            if name:
                out.heading(name, level + 1)
            if kind == "text/plain":
                add_text(_text(part), out)
            else:
                add_page(_text(part), out, part="")
        elif kind.startswith("image/") and not part.is_attachment():
            out.picture()
        elif "signature" not in kind:
            out.warnings.append(
                f"The attachment {name or kind} was not read. Save it as a file of its own."
            )


def _parts(part: Any) -> Iterator[Any]:
    """The parts that a mail program shows: of alternatives, HTML or else the plain text."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    parts = list(part.iter_parts())
    if part.get_content_subtype() == "alternative":
        shown = [p for p in parts if p.get_content_type() != "text/calendar"] or parts
        parts = [p for p in shown if p.is_multipart() or p.get_payload().strip()][-1:]
    for inner in parts:
        yield from _parts(inner)


def _text(part: Any) -> str:
    if part.get_content_charset("us-ascii") != "us-ascii":  # mailers' default, often untrue
        with suppress(LookupError):
            return part.get_content().replace("\r\n", "\n")
    return to_text(part.get_payload(decode=True))

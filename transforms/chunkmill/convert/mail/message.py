"""A message in any format, as items: subject, addresses, body, then each attachment."""

from collections.abc import Iterable
from typing import NamedTuple

from chunkmill.convert.builder import Builder
from chunkmill.convert.html import add_page
from chunkmill.convert.mail.attachments import Attachment, add_attachment
from chunkmill.convert.text import add_text


class Body(NamedTuple):
    text: str
    html: bool


class Message(NamedTuple):
    subject: str
    fields: dict[str, str]
    parts: Iterable["Body | Attachment | Message"]  # a message in it is a forwarded one


def add_message(message: Message, out: Builder, level: int = 0) -> None:
    out.locator = None
    if subject := " ".join(message.subject.split()):
        out.heading(subject, level)
    if fields := [f"{name}: {value}" for name, value in message.fields.items() if value]:
        out.text("\n".join(fields))
    for part in sorted(message.parts, key=lambda part: not isinstance(part, Body)):
        if isinstance(part, Message):
            add_message(part, out, level + 1)
        elif isinstance(part, Attachment):
            add_attachment(part, out, level + 1)
        elif part.html:
            first = len(out.document.texts)
            add_page(part.text, out, part="")
            for item in out.document.texts[first:]:  # the subject stays above the body's headings
                if item.label in ("title", "section_header"):
                    depth = item.level if item.label == "section_header" else 0
                    item.label, item.level = "section_header", min(level + 1 + depth, 100)
        else:
            add_text(part.text, out)

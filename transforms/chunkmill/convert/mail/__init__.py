"""E-mail with its attachments, and web pages saved as MHTML."""

from chunkmill.convert.builder import Builder
from chunkmill.convert.html import add_page
from chunkmill.convert.mail import mime
from chunkmill.convert.mail.message import add_message


def read(data: bytes, out: Builder) -> None:
    source = mime.parse(data)
    addressed = source["To"] or "@" in (source["From"] or "")
    saved_page = source.get_content_type() == "multipart/related" and not addressed
    if saved_page and (page := source.get_body(("html",))):
        add_page(mime.text(page), out)
    else:
        add_message(mime.message(source), out)


def outlook(data: bytes, out: Builder) -> None:
    from chunkmill.convert.mail import msg

    add_message(msg.message(data, out), out)

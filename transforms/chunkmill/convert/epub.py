"""EPUB: the pages of the spine, in order, through the HTML reader."""

import posixpath
import re
from typing import Any
from urllib.parse import unquote

from chunkmill.convert.builder import Builder
from chunkmill.convert.containers import open_zip, parse_xml
from chunkmill.convert.decoding import to_text
from chunkmill.convert.html import add_page
from chunkmill.errors import DocumentError


def read(data: bytes, out: Builder) -> None:
    book = open_zip(data, out)
    members = set(book.namelist())

    def find(member: str, tag: str) -> list[Any]:
        return list(parse_xml(book.read(member), out).iter(f"{{*}}{tag}"))

    package = find("META-INF/container.xml", "rootfile")[0].get("full-path")
    folder = posixpath.dirname(package)
    items = find(package, "item")
    files = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
        for item in items
    }
    images = {
        files[i.get("id")] for i in items if re.match("image/(?!svg)", i.get("media-type", ""))
    }
    spine = dict.fromkeys(files.get(ref.get("idref"), "?") for ref in find(package, "itemref"))
    if (listing := "META-INF/encryption.xml") in members and any(
        unquote(ref.get("URI", "")) in spine for ref in find(listing, "CipherReference")
    ):
        raise DocumentError("encrypted", "The book is protected by DRM. Use an unprotected copy.")
    for title in find(package, "title")[:1]:
        if title.text and title.text.strip():
            out.heading(title.text.strip(), 0)
    for member in spine:
        if member in images:
            out.picture()
        elif member in members:
            add_page(to_text(book.read(member), out), out, part=member)
        else:
            out.warnings.append(f"The book lists {member}, which is not in the file.")

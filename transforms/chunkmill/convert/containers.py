"""Open the zip files and XML that documents are made of, within the limits."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lxml import etree

from chunkmill.convert.builder import Builder
from chunkmill.errors import DocumentError

LIBXML2_DEPTH = 2048
# Entities stay as they are, so no other file is opened.
PARSER = {"resolve_entities": False, "huge_tree": True, "remove_comments": True, "remove_pis": True}


def open_zip(data: bytes, out: Builder) -> zipfile.ZipFile:
    """`zipfile` unpacks no more than a member's declared size, so the limits are checked on it."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    unpacked = sum(member.file_size for member in archive.infolist()) / 2**20
    out.require(unpacked, "max_file_mb", "MB in one file once unpacked")
    out.require(unpacked, "max_unpacked_mb", "MB unpacked")
    return archive


@contextmanager
def xml_limits() -> Iterator[None]:
    """Tell libxml2's own limits from damage."""
    try:
        yield
    except etree.XMLSyntaxError as error:
        if error.code != etree.ErrorTypes.ERR_RESOURCE_LIMIT:
            raise
        raise DocumentError("too_large", "The XML nests or expands too far. Simplify it.") from None


def parse_xml(data: bytes, out: Builder) -> Any:
    """The root element."""
    with xml_limits():
        root = etree.fromstring(data, etree.XMLParser(**PARSER))
    depth = out.options.max_depth + 1
    if depth <= LIBXML2_DEPTH and root.xpath(f"boolean({'/*' * depth})"):
        out.require(depth, "max_depth", "levels of nested elements")
    return root

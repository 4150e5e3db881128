"""An Office file as a package: its parts, their relationships, and the limits on reading them."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any
from urllib.parse import unquote

from lxml import etree

from chunkmill.convert.builder import Builder
from chunkmill.convert.containers import PARSER, parse_xml, xml_limits
from chunkmill.errors import DocumentError

Element = Any  # of lxml, which has no type hints

_SCHEMAS = "http://schemas.openxmlformats.org/"
W = f"{{{_SCHEMAS}wordprocessingml/2006/main}}"
P = f"{{{_SCHEMAS}presentationml/2006/main}}"
X = f"{{{_SCHEMAS}spreadsheetml/2006/main}}"
A = f"{{{_SCHEMAS}drawingml/2006/main}}"
M = f"{{{_SCHEMAS}officeDocument/2006/math}}"
R = f"{{{_SCHEMAS}officeDocument/2006/relationships}}"
MC = f"{{{_SCHEMAS}markup-compatibility/2006}}"

TRUE = ("1", "true", "on")
_STRICT = re.compile(rb"""(xmlns[:\w]*=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_BLOCK = 1 << 16


class Package:
    def __init__(self, data: bytes, out: Builder) -> None:
        self.out = out
        if data.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in data:
            data = _decrypt(data, out)
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise corrupt("it is not a whole zip archive") from None
        self.entries = {_key(entry.filename): entry for entry in self._zip.infolist()}
        self.examined: set[object] = set()  # pictures, each with its cropping
        self._unpacked = 0

    def main(self, root: str, application: str) -> "Part":
        """The part that holds the document, whose root element is named `root`."""
        part = Part(self, "").first("officeDocument")
        if not part or etree.QName(part.root).localname != root:
            raise corrupt(f"it holds no {application} document")
        return part

    def blocks(self, name: str) -> Iterator[bytes]:
        """Unpack a part bit by bit. `zipfile` stops at the declared size, so that size is true."""
        entry = self.entries[name]
        self._unpacked += entry.file_size
        self.out.require(entry.file_size / 2**20, "max_file_mb", "MB in one unpacked part")
        self.out.require(self._unpacked / 2**20, "max_unpacked_mb", "MB unpacked")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise corrupt("it is packed in a way that Office does not use")
        try:
            with self._zip.open(entry) as file:
                while block := file.read(_BLOCK):
                    yield block
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
            raise corrupt(f"its part {name} cannot be unpacked") from None


class Part:
    def __init__(self, package: Package, name: str) -> None:
        self.package = package
        self.name = name

    def data(self) -> bytes:
        return b"".join(self.package.blocks(self.name))

    @cached_property
    def root(self) -> Element:
        """The part's XML, with one branch left of each alternative."""
        blocks, cost = [], 0
        for block in self._xml():  # measured before any of it is parsed
            blocks.append(block)
            cost = self._afford(cost, block)
        root = parse_xml(b"".join(blocks), self.package.out)
        _choose_branches(root)
        return root

    def stream(self, *tags: str) -> Iterator[Element]:
        """The elements named `tags`, each freed after use, for parts too long to hold."""
        parser = etree.XMLPullParser(tag=tags, **PARSER)
        cost = marks = 0
        with xml_limits():
            for block in self._xml():
                cost = self._afford(cost, block)
                marks += block.count(b"<")
                self.package.out.require(marks // 10, "max_cells", "cells")
                parser.feed(block)
                element = None
                for _, element in parser.read_events():
                    yield element
                if element is not None:
                    parent = element.getparent()
                    del parent[: parent.index(element)]
                    cost = 0
            parser.close()

    def held(self, identifier: str | None) -> "Part | None":
        """The part that a relationship id names, if the package has it."""
        _, name = self._relationships.get(identifier or "", ("", ""))
        return Part(self.package, name) if name in self.package.entries else None

    def related(self, identifier: str | None) -> "Part | None":
        """Like `held`, with a warning if the package lacks it."""
        if part := self.held(identifier):
            return part
        self.package.out.warnings.append(f"{self.name} refers to content that is not in the file.")
        return None

    def all(self, kind: str) -> Iterator["Part"]:
        """The related parts of one kind, such as `footnotes`."""
        for found, name in self._relationships.values():
            if found == kind and name in self.package.entries:
                yield Part(self.package, name)

    def first(self, kind: str) -> "Part | None":
        return next(self.all(kind), None)

    def find(self, kind: str, *tags: str) -> Iterator[Element]:
        """The elements named `tags` in the related parts of one kind."""
        return chain.from_iterable(part.root.iter(*tags) for part in self.all(kind))

    @cached_property
    def _relationships(self) -> dict[str, tuple[str, str]]:
        """Kind and part name by id. Links out of the package are never followed."""
        folder, file = posixpath.split(self.name)
        name = posixpath.join(folder, "_rels", f"{file}.rels")
        if name not in self.package.entries:
            return {}
        return {
            link.get("Id"): (
                link.get("Type", "").rpartition("/")[2],
                _key(posixpath.join("/", folder, link.get("Target", "").replace("\\", "/"))),
            )
            for link in Part(self.package, name).root
            if link.get("TargetMode") != "External"
        }

    def _xml(self) -> Iterator[bytes]:
        """The part's bytes, with the namespaces of Strict files changed to the usual ones."""
        blocks = self.package.blocks(self.name)
        head = next(blocks, b"")
        if b"<!DOCTYPE" in head:
            raise corrupt(f"its part {self.name} has a DTD, which Office does not allow")
        if b"purl.oclc.org/ooxml" not in head:
            yield from chain([head], blocks)
            return
        rest = b""
        for block in chain([head], blocks):
            whole, mark, tail = block.rpartition(b"<")  # a declaration lies within one tag
            yield _STRICT.sub(_transitional, rest + whole)
            rest = mark + tail
        yield rest

    def _afford(self, cost: int, block: bytes) -> int:
        """Add the memory that `block` takes once parsed to `cost`, within the file size limit."""
        cost += 3 * len(block) + 80 * block.count(b"<")
        self.package.out.require(cost / 2**20, "max_file_mb", "MB of parsed XML in one part")
        return cost


def corrupt(cause: str) -> DocumentError:
    return DocumentError("corrupt", f"Damaged Office file: {cause}. Save or upload it again.")


def integer(text: str | None, default: int = 0) -> int:
    """An attribute's whole number. Some programs write decimals, or nothing."""
    try:
        return int(float(text)) if text else default
    except (ValueError, OverflowError):
        return default


def attribute(parent: Element, path: str, name: str = "val") -> Any:
    """An attribute of the element at `path`, or None if any of the three is missing."""
    element = None if parent is None else parent.find(path)
    return None if element is None else element.get(name)


def _key(name: str) -> str:
    return posixpath.normpath(unquote(name).replace("\\", "/")).lstrip("/").lower()


def _transitional(match: re.Match[bytes]) -> bytes:
    return b"%b%b%b/2006/" % (match[1], _SCHEMAS.encode(), match[2])


def _choose_branches(root: Element) -> None:
    """Keep the newest form of each `AlternateContent`, but an emoji's fallback, which is text."""
    alternatives = list(root.iter(MC + "AlternateContent"))
    for alternative in alternatives:
        branches = [branch for branch in alternative if branch.get("Requires") != "w16se"]
        alternative[:] = branches[:1]
    if alternatives:
        etree.strip_tags(root, MC + "AlternateContent", MC + "Choice", MC + "Fallback")


def _decrypt(data: bytes, out: Builder) -> bytes:
    from msoffcrypto.exceptions import DecryptionError, FileFormatError
    from msoffcrypto.format.ooxml import OOXMLFile

    # Excel encrypts workbooks that open without a prompt with this fixed password.
    for password in (*(p.get_secret_value() for p in out.options.password), "VelvetSweatshop"):
        try:
            file, plain = OOXMLFile(io.BytesIO(data)), io.BytesIO()
            file.load_key(password=password, verify_password=True)
            file.decrypt(plain)
            return plain.getvalue()
        except (DecryptionError, FileFormatError, OSError):
            continue
    raise DocumentError("encrypted", "The file is encrypted. Give its password with --password.")

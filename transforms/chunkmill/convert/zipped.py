"""Open a document that is a zip file inside."""

import io
import zipfile

from chunkmill.convert.builder import Builder


def open_zip(data: bytes, out: Builder) -> zipfile.ZipFile:
    """`zipfile` unpacks no more than a member's declared size, so the limits are checked on it."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    unpacked = sum(member.file_size for member in archive.infolist()) / 2**20
    out.require(unpacked, "max_file_mb", "MB in one file once unpacked")
    out.require(unpacked, "max_unpacked_mb", "MB unpacked")
    return archive

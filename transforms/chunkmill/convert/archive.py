"""Zip archives: one document a member."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from io import SEEK_END, BytesIO
from lzma import LZMAError
from typing import IO

from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import DocumentError

MAX_NESTING = 8
_INSIDE = re.compile(r"(?<=\.zip)!/", re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, OSError, ValueError)

Member = tuple[str, bytes | DocumentError]


def is_archive(path: str) -> bool:
    return path[-4:].lower() == ".zip"


def outermost(path: str) -> str:
    """The file that holds a member: `a.zip` for `a.zip!/b.pdf`, and a plain file's own path."""
    return _INSIDE.split(path, 1)[0]


def size_refusal(size: int, options: ConvertOptions) -> DocumentError | None:
    """The reason not to read a file of this size, if there is one."""
    if size <= options.max_file_mb << 20:
        return None
    message = f"Over {options.max_file_mb:,} MB. Raise --max-file-mb to read it."
    return DocumentError("too_large", message)


def contents(path: str, data: bytes, options: ConvertOptions) -> Iterator[Member]:
    """The documents in a file: an archive's members, else the file itself."""
    return members(path, BytesIO(data), options) if is_archive(path) else iter([(path, data)])


def members(
    path: str, file: IO[bytes], options: ConvertOptions, share: tuple[int, int] = (0, 1)
) -> Iterator[Member]:
    """Each member's path, with its bytes or the reason that there are none.

    `share=(i, n)` takes one of n disjoint shares. A member's name alone decides its share.
    """
    return _Unpacker(options).unpack(path, file, share, 1)


def member(path: str, file: IO[bytes], options: ConvertOptions) -> bytes | DocumentError | None:
    """One member by its whole path, such as `a.zip!/b.pdf`. None if the archive lacks it."""
    outer, name, *_ = _INSIDE.split(path)
    alone = zlib.crc32(name.encode()), 1 << 32
    return next((data for at, data in members(outer, file, options, alone) if at == path), None)


class _Unpacker:
    """Nested archives draw on one allowance of unpacked bytes."""

    def __init__(self, options: ConvertOptions) -> None:
        self.options = options
        self.allowance = options.max_unpacked_mb << 20

    def unpack(
        self, path: str, file: IO[bytes], share: tuple[int, int], depth: int
    ) -> Iterator[Member]:
        try:
            archive, entries = self._open(file, depth)
        except DocumentError as error:
            if share[0] == 0:
                yield path, error
            return
        for name, entry in entries.items():
            if zlib.crc32(name.encode()) % share[1] != share[0]:
                continue
            data = size_refusal(entry.file_size, self.options) or self._read(archive, entry)
            if is_archive(name) and isinstance(data, bytes):
                yield from self.unpack(f"{path}!/{name}", BytesIO(data), (0, 1), depth + 1)
            else:
                yield f"{path}!/{name}", data

    def _open(
        self, file: IO[bytes], depth: int
    ) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
        if depth > MAX_NESTING:
            message = f"Archives nested over {MAX_NESTING} deep. Unpack the outer ones."
            raise DocumentError("too_large", message)
        if not file.seek(0, SEEK_END):
            raise DocumentError("empty", "The file is empty. Save or upload it again.")
        try:
            archive = zipfile.ZipFile(file)
        except (*_DAMAGE, NotImplementedError) as error:
            message = f"Not a whole zip archive ({error}). Copy or create it again."
            raise DocumentError("corrupt", message) from error
        entries: dict[str, zipfile.ZipInfo] = {}
        for position, entry in enumerate(archive.infolist()):
            name = entry.filename.replace("\\", "/").lstrip("/")
            if name and not name.endswith("/") and "__MACOSX" not in name.split("/"):
                entries[f"~{position}/{name}" if name in entries else name] = entry
        if not entries:
            raise DocumentError("empty", "The archive holds no files.")
        size = sum(entry.file_size for entry in entries.values())
        if size > self.allowance:
            limit = f"Over {self.options.max_unpacked_mb:,} MB when unpacked"
            raise DocumentError("too_large", f"{limit}. Raise --max-unpacked-mb to read it.")
        self.allowance -= size
        return archive, entries

    def _read(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes | DocumentError:
        locked = entry.flag_bits & 1
        passwords = [secret.get_secret_value().encode() for secret in self.options.password]
        for password in passwords if locked else [b""]:
            try:
                with archive.open(entry, pwd=password) as member:
                    return member.read(entry.file_size + 1)  # bounded, whatever the header claims
            except NotImplementedError:
                message = (
                    "Its compression or encryption method is unknown. Repack it as a plain zip."
                )
                return DocumentError("encrypted" if locked else "unsupported", message)
            except (*_DAMAGE, RuntimeError) as error:
                if isinstance(error, RuntimeError) and type(error) is not RuntimeError:
                    raise  # not zipfile's "bad password", but a fault of what `file` reads from
                if not locked:
                    return DocumentError(
                        "corrupt", f"Damaged member ({error}). Repack the archive."
                    )
        return DocumentError("encrypted", "It needs a password. Give one with --password.")

"""A folder on any fsspec file system, with retries, and messages that hold no credentials."""

import errno
import io
import os
import posixpath
import random
import re
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Self, TypeVar

import fsspec

from chunkmill.errors import UsageError
from chunkmill_jobs.errors import Exists, Missing, StoreError, Unavailable

T = TypeVar("T")
U = TypeVar("U")
THREADS = 32  # enough requests in flight to hide an object store's latency
FIRST_CONTACT_SECONDS = 8
# A password may hold `@`, or `/` if it cannot be a port. On the web, a token may stand alone.
_CREDENTIALS = re.compile(
    r"(?<=://)(?!arn:)[^/:\[\s]*:(?!\d*/|:\w+://)[^@]*@(?:[^/]*@)?"
    r"|(?:(?<=http://)|(?<=https://))[^/\s]*@"
)
_QUERY = re.compile(r"(https?://[^\s?]*)\?[^\s'\"]*")
_FINAL_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EINVAL, errno.ENOSYS}
_FINAL = (PermissionError, IsADirectoryError, ValueError, TypeError, NotImplementedError)


def scrub(text: str) -> str:
    """`text` without the passwords and signed queries of its URLs."""
    text = _QUERY.sub(r"\1", _CREDENTIALS.sub("", text))
    return os.fsencode(text).decode(errors="backslashreplace")  # a file's name may be any bytes


def parallel(function: Callable[[T], U], items: Iterable[T]) -> list[U]:
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(function, items))


class Store:
    """Names are relative to the folder. It pickles, and means the same folder on any machine."""

    def __init__(self, url: str, options: dict[str, Any] | None = None, patience: float = 60):
        self.options, self.patience, self._reached = dict(options or {}), patience, False
        protocol = fsspec.core.split_protocol(url)[0] or "file"
        self.local = protocol in ("file", "local") and "::" not in url
        self.s3 = protocol in ("s3", "s3a")
        if self.local:
            path = Path(fsspec.core.strip_protocol(url))
            # Links are followed, so that `holds` sees through them, but a file keeps its name.
            url = (
                f"file://{path.parent.resolve() / path.name if path.is_file() else path.resolve()}"
            )
        elif self.s3:
            if re.match(r"s3a?://(?!arn:)[^/]*[:@]", url):
                raise UsageError("Give S3 keys in the environment or storage options, not the URL.")
            if endpoint := os.getenv("AWS_ENDPOINT_URL_S3") or os.getenv("AWS_ENDPOINT_URL"):
                own = self.options.get("client_kwargs", {}).get("endpoint_url")
                self.options.setdefault("endpoint_url", own or endpoint)  # workers need it too
        self._url = url if url.endswith(":///") else url.rstrip("/")

    def __repr__(self) -> str:
        return scrub(self._url)

    def __str__(self) -> str:
        """As a user would type it."""
        return repr(self).removeprefix("file://")

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_opened"}

    @cached_property
    def _opened(self) -> tuple[Any, str]:
        options = _s3_options(self.options) if self.s3 else self.options
        try:
            fs, root = fsspec.url_to_fs(self._url, skip_instance_cache=True, **options)
        except Exception as error:
            raise UsageError(f"Cannot open {self}: {self._describe(error)}") from None
        if self.s3:
            fs.retries = 1  # `call` retries
        return fs, root

    @property
    def fs(self) -> Any:
        return self._opened[0]

    def path(self, name: str = "") -> str:
        """A name as the file system takes it."""
        return _join(self._opened[1], name) if name else self._opened[1]

    def uri(self, name: str) -> str:
        return _join(repr(self), name)

    def split(self) -> tuple[Self, str]:
        """The parent folder, and this one's name in it. A bucket is its own parent."""
        head = _QUERY.sub(r"\1", self._url).rpartition("/")[0]
        name = self._url[len(head) + 1 :]
        if head.endswith(":/"):
            return self, ""
        parent = type(self)(head if head != "file://" else "/", self.options, self.patience)
        return parent, name

    def is_at(self, url: str, options: dict[str, Any]) -> bool:
        other = Store(url, options or self.options)
        return self.holds(other) and other.holds(self)

    def holds(self, other: "Store") -> bool:
        same = self.local or self.options.get("endpoint_url") == other.options.get("endpoint_url")
        return same and other.uri("").startswith(self.uri(""))

    def call(self, doing: str, request: Callable[[], T]) -> T:
        """Make a request, with backoff while the fault may pass."""
        patience = self.patience if self._reached else min(self.patience, FIRST_CONTACT_SECONDS)
        deadline, pause = None, 0.05
        while True:
            try:
                answer = request()
            except (UsageError, StoreError):
                raise
            except Exception as error:
                message = f"Cannot {scrub(doing)}: {self._describe(error)}"
                if kind := self._final(error):
                    raise kind(message) from None
                deadline = deadline or time.monotonic() + patience
                if time.monotonic() > deadline:
                    raise Unavailable(f"{message} (tried for {patience:g} s)") from None
                time.sleep(random.uniform(pause / 2, pause))
                pause = min(pause * 2, 5)
            else:
                self._reached = True
                return answer

    def _final(self, error: Exception) -> type[StoreError] | None:
        if isinstance(error, FileNotFoundError):
            return Missing
        if isinstance(error, FileExistsError) or "PreconditionFailed" in str(error.__cause__):
            return Exists
        final = isinstance(error, _FINAL) or getattr(error, "errno", None) in _FINAL_ERRNOS
        unusable = re.search("Credential|Token|Profile|ParamValidation", type(error).__name__)
        return StoreError if self.local or final or unusable else None

    def _describe(self, error: Exception) -> str:
        text = scrub(getattr(error, "strerror", None) or str(error) or type(error).__name__)
        for secret in _secrets(self.options):
            text = text.replace(secret, "***")
        return " ".join(text.split())

    def read(self, name: str, start: int | None = None, end: int | None = None) -> bytes:
        def get() -> bytes:
            return self.fs.cat_file(self.path(name), start=start, end=end)

        return self.call(f"read {self.uri(name)}", get)

    def open(self, name: str, size: int) -> IO[bytes]:
        """A seekable file that fetches only what is read."""
        return io.BufferedReader(_Ranges(self, name, size), 1 << 16)

    def write(self, name: str, data: bytes, *, exclusive: bool = False) -> None:
        """Write a file. On a disk it is synced, but others may see it before it is whole."""

        def put() -> None:
            path = self._prepare(name)
            if not self.local:
                self.fs.pipe_file(path, data, mode="create" if exclusive else "overwrite")
                return
            with open(path, "xb" if exclusive else "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())

        self.call(f"write {self.uri(name)}", put)

    def move(self, source: str, target: str) -> None:
        """Make `target` appear whole. An object store copies it on the server."""
        old, doing = self.path(source), f"write {self.uri(target)}"
        if self.s3:  # not `mv`, which takes `[` in a key for a glob
            self.call(doing, lambda: self.fs.cp_file(old, self.path(target)))
            self.remove(source)
        else:
            self.call(doing, lambda: self.fs.mv(old, self._prepare(target)))

    def remove(self, name: str) -> None:
        with suppress(Missing):
            self.call(f"delete {self.uri(name)}", lambda: self.fs.rm_file(self.path(name)))

    def _prepare(self, name: str) -> str:
        if not self.s3:
            try:
                self.fs.makedirs(posixpath.dirname(self.path(name)), exist_ok=True)
            except FileExistsError:
                raise NotADirectoryError("a file stands where a folder is needed") from None
        return self.path(name)


class _Ranges(io.RawIOBase):
    def __init__(self, store: Store, name: str, size: int) -> None:
        self.store, self.name, self.size, self.position = store, name, size, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self.position, self.size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "seek before the start of the file")
        self.position = position
        return position

    def readinto(self, buffer: Any) -> int:
        end = min(self.position + len(buffer), self.size)
        data = self.store.read(self.name, self.position, end) if end > self.position else b""
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


def _join(folder: str, name: str) -> str:
    """Not `posixpath.join`, which drops the folder for a key that starts with a slash."""
    return posixpath.join(folder, "") + name


def _s3_options(given: dict[str, Any]) -> dict[str, Any]:
    """One request a read, no cached listings, and no instance-metadata probe away from EC2."""
    marks = [Path("/sys/class/dmi/id", name) for name in ("sys_vendor", "bios_version")]
    on_ec2 = any(mark.exists() and b"amazon" in mark.read_bytes().lower() for mark in marks)
    if not on_ec2 and "AWS_EC2_METADATA_SERVICE_ENDPOINT" not in os.environ:
        os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    config = {"retries": {"total_max_attempts": 1}, "max_pool_connections": THREADS}
    return (
        {"max_concurrency": 1}
        | given
        | {"use_listings_cache": False, "config_kwargs": config | given.get("config_kwargs", {})}
    )


def _secrets(options: dict[str, Any]) -> Iterator[str]:
    for key, value in options.items():
        if isinstance(value, dict):
            yield from _secrets(value)
        elif isinstance(value, str) and value and re.search("(?i)key|secret|token|pass|auth", key):
            yield value

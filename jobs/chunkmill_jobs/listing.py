"""List a store without holding a dict for each file."""

import os
import stat
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from chunkmill_jobs.errors import Missing
from chunkmill_jobs.store import Store


class File(NamedTuple):
    name: str
    size: int
    stamp: str  # changes when the file may have changed


def files(store: Store, folder: str = "", depth: int | None = None) -> Iterator[File]:
    """The files under `folder`, at least down to `depth`. None, if there is no such folder."""
    lister = _local if store.local else _s3 if store.s3 else _generic
    return lister(store, folder and folder + "/", depth or 1 << 30)


def names(store: Store, folder: str) -> list[str]:
    """The names, relative to `folder`, of the files under it."""
    return [file.name[len(folder) + 1 :] for file in files(store, folder)]


def describe(store: Store, name: str) -> File | None:
    """The file of that name, if it is one."""
    try:
        info = store.call(f"read {store.uri(name)}", lambda: store.fs.info(store.path(name)))
    except Missing:
        return None
    if store.local:
        return _from_stat(name, store.path(name)) if os.path.isfile(store.path(name)) else None
    return _from_info(name, info) if info["type"] == "file" else None


def _from_stat(name: str, path: str) -> File:
    try:
        status = os.stat(path)
    except OSError:  # a broken link: reading it will say so
        return File(name, 1, "")
    size = status.st_size if stat.S_ISREG(status.st_mode) else 0  # a pipe is never opened
    return File(name, size, f"{status.st_mtime_ns:x}-{status.st_ctime_ns:x}")


def _from_info(name: str, info: dict[str, Any]) -> File:
    keys = ("ETag", "etag", "md5Hash", "mtime", "updated", "last_modified", "modify", "created")
    stamp = next((str(info[key]).strip('"') for key in keys if info.get(key)), "")
    size = info.get("size", info.get("Size"))
    return File(name, 1 if size is None else size, stamp)


def _local(store: Store, folder: str, depth: int, above: tuple[str, ...] = ()) -> Iterator[File]:
    real = os.path.realpath(store.path(folder))
    if real in above:  # a link back to a folder that we are in
        return
    try:
        entries = store.call(f"list {store.uri(folder)}", lambda: list(os.scandir(real)))
    except Missing:
        return
    for entry in entries:
        if not os.path.isdir(entry.path):
            yield _from_stat(folder + entry.name, entry.path)
        elif depth > 1:
            yield from _local(store, f"{folder}{entry.name}/", depth - 1, (*above, real))


def _s3(store: Store, folder: str, depth: int) -> Iterator[File]:
    bucket, _, root = store.path().partition("/")
    root = root and root + "/"
    query = {"Bucket": bucket, "Prefix": root + folder} | ({"Delimiter": "/"} if depth == 1 else {})
    while True:
        request = partial(store.fs.call_s3, "list_objects_v2", **query, **store.fs.req_kw)
        page = store.call(f"list {store.uri(folder)}", request)
        for info in page.get("Contents", ()):
            if not info["Key"].endswith("/"):  # a console's marker for a folder
                yield _from_info(info["Key"][len(root) :], info)
        if not page.get("IsTruncated"):
            return
        query["ContinuationToken"] = page["NextContinuationToken"]


def _generic(store: Store, folder: str, depth: int) -> Iterator[File]:
    request = partial(store.fs.find, store.path(folder), maxdepth=depth, detail=True)
    for path, info in store.call(f"list {store.uri(folder)}", request).items():
        if name := path.removeprefix(store.path()).lstrip("/"):
            yield _from_info(name, info)

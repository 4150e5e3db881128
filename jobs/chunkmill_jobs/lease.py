"""One job at a time on an output. The lease's number is also the run's number."""

import os
import socket
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec
import psutil

from chunkmill.errors import UsageError
from chunkmill_jobs import listing
from chunkmill_jobs.errors import Exists, JobError, Missing, StoreError, refusing
from chunkmill_jobs.store import Store

FOLDER = "_state/leases"
BEAT_SECONDS = 2.0
EXPIRY_SECONDS = 20.0


class _Holder(msgspec.Struct):
    machine: str
    pid: int
    token: str
    beat: int = 0
    released: bool = False


def _machine() -> str:
    """Equal for two processes only if they see the same process ids."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot} {os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return f"{socket.gethostname()} {uuid.getnode():x}"


def _alive(pid: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def newest(store: Store) -> int:
    """The number of the last run that took the lease."""
    return max((int(name) for name in listing.names(store, FOLDER) if name.isdigit()), default=0)


class Lease:
    """Taken by creating the next numbered file, and kept by rewriting it.

    Liveness is judged by watching the file change, so no two clocks are ever compared.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self._holder = _Holder(_machine(), os.getpid(), uuid.uuid4().hex)
        self._stop, self._renewing = threading.Event(), threading.Lock()

    @refusing()
    def __enter__(self) -> Self:
        last = newest(self.store)
        if last and self._is_held(last):
            raise self._refusal()
        self.run, self._renewed = last + 1, time.monotonic()
        try:
            self._write(exclusive=True)
        except Exists:  # a rival's, or our own if the first answer was lost
            if self._holder.token.encode() not in self._read(self.run):
                raise self._refusal() from None
        if newest(self.store) != self.run:
            raise self._refusal()
        self.store.remove(f"{FOLDER}/{last}")
        self._thread = threading.Thread(target=self._beat, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self._thread.join(BEAT_SECONDS)
        self._holder.released = True
        self.store.patience = BEAT_SECONDS  # if the store is down, let the lease expire
        with suppress(StoreError):
            self._write()

    @property
    def path(self) -> str | None:
        """Its file, if that is local. A node that sees it sees this very output."""
        return self.store.path(f"{FOLDER}/{self.run}") if self.store.local else None

    def check(self) -> None:
        """Raise unless no other job can have taken over. Call it before every change."""
        if time.monotonic() - self._renewed > EXPIRY_SECONDS / 4:
            self._renew()

    def _renew(self) -> None:
        with self._renewing:
            started = time.monotonic()
            self._holder.beat += 1
            self._write()
            if newest(self.store) != self.run:
                raise JobError(f"Another job took over {self.store} while this one was stalled.")
            self._renewed = started

    def _beat(self) -> None:
        while not self._stop.wait(BEAT_SECONDS):
            with suppress(JobError):  # `check` reports it
                self._renew()

    def _is_held(self, run: int) -> bool:
        first = self._read(run)
        with suppress(msgspec.DecodeError):  # caught in the middle of a write
            holder = msgspec.json.decode(first, type=_Holder)
            if holder.released or (holder.machine == _machine() and not _alive(holder.pid)):
                return False
        deadline = time.monotonic() + EXPIRY_SECONDS
        while time.monotonic() < deadline:
            time.sleep(BEAT_SECONDS / 4)
            if (now := self._read(run)) != first:
                return b'"released":true' not in now
        return False

    def _read(self, run: int) -> bytes:
        try:
            return self.store.read(f"{FOLDER}/{run}")
        except Missing:
            raise self._refusal() from None

    def _write(self, exclusive: bool = False) -> None:
        record = msgspec.json.encode(self._holder)
        self.store.write(f"{FOLDER}/{self.run}", record, exclusive=exclusive)

    def _refusal(self) -> UsageError:
        return UsageError(f"Another job is writing to {self.store}. Wait for it, or stop it.")

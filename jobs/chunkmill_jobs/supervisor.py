"""Run calls in a child process under limits on time and memory."""

import ctypes
import gc
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

import psutil

from chunkmill.errors import DocumentError
from chunkmill_jobs.errors import JobError

_POLL_SECONDS = 0.05
_START_SECONDS = 600
_CALLS_A_CHILD = 20_000
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "RAYON")
_PR_SET_PDEATHSIG = 1


class Supervisor:
    """Keeps an object in a child process, which a crash, hang or leak costs in place of us.

    The child builds it with `factory(extend)`. It may call `extend(seconds)` to get more time.
    """

    def __init__(self, factory: Callable[..., Any], memory_mb: int, recycle_mb: int) -> None:
        self.factory, self.memory_mb, self.recycle_mb = factory, memory_mb, recycle_mb
        self._child: psutil.Popen | None = None
        self._start()

    def call(self, method: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        """The method's result or `DocumentError`. What kills a child is tried in a fresh one."""
        try:
            failed, answer = self._ask((method, arguments), seconds)
        except DocumentError:
            failed, answer = self._ask((method, arguments), seconds)
        self._calls += 1
        if self._calls >= _CALLS_A_CHILD or self._megabytes() > self.recycle_mb:
            self.stop()
        if failed:
            raise answer
        return answer

    def stop(self) -> None:
        if child := self._child:
            with suppress(psutil.Error):
                for process in [*child.children(recursive=True), child]:
                    process.kill()
            child.wait()
            self._pipe.close()
            self._child = None

    def _start(self) -> None:
        self._pipe, theirs = Pipe()
        environment = os.environ | {f"{name}_NUM_THREADS": "1" for name in _ONE_THREAD}
        environment["TOKENIZERS_PARALLELISM"] = "false"
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        self._child = psutil.Popen(
            [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # libraries print documents' text
            stderr=subprocess.DEVNULL,
        )
        theirs.close()
        self._calls, self._ready = 0, False

    def _ask(self, request: Any, seconds: float) -> tuple[bool, Any]:
        if not self._child:
            self._start()
        if not self._ready:
            try:
                failed, error = self._exchange(self.factory, _START_SECONDS)
            except DocumentError as death:
                failed, error = True, death
            if failed:
                self.stop()
                raise JobError(f"A worker could not start. {error}")
            self._ready = True
        return self._exchange(request, seconds)

    def _exchange(self, request: Any, seconds: float) -> tuple[bool, Any]:
        started = time.monotonic()
        try:
            self._pipe.send(request)
            while time.monotonic() - started < seconds:
                if self._pipe.poll(_POLL_SECONDS):
                    if not isinstance(message := self._pipe.recv(), float):
                        return message
                    seconds += message
                elif self._megabytes() > self.memory_mb:
                    advice = "Raise --max-memory-mb to read it."
                    error = DocumentError("too_large", f"Needs over {self.memory_mb} MB. {advice}")
                    break
            else:
                advice = "Raise --timeout or --page-timeout to read it."
                error = DocumentError("timeout", f"Not done in {seconds:.0f} s. {advice}")
        except (EOFError, OSError):
            status = self._child.wait() if self._child else 0
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            error = DocumentError("crashed", f"Its process died ({cause}). Save the file anew.")
        self.stop()
        raise error

    def _megabytes(self) -> int:
        with suppress(psutil.Error):
            return self._child.memory_info().rss >> 20 if self._child else 0
        return 0


def _answer(function: Callable[[], Any]) -> tuple[bool, Any]:
    try:
        return False, function()
    except DocumentError as error:
        return True, error
    except (MemoryError, RecursionError):
        return True, DocumentError("too_large", "Too large or too deep to hold. Split the file.")
    except Exception as error:
        return True, DocumentError("error", " ".join(f"{type(error).__name__}: {error}".split()))


def _serve(pipe: Connection) -> None:
    if sys.platform == "linux":  # die with the parent, even in a native hang
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    gc.set_threshold(50_000, 20, 20)  # documents are many small objects without cycles
    failed, target = _answer(lambda: pipe.recv()(lambda seconds: pipe.send(float(seconds))))
    pipe.send((failed, target if failed else None))
    gc.freeze()
    while True:
        method, arguments = pipe.recv()
        pipe.send(_answer(lambda: getattr(target, method)(*arguments)))  # noqa: B023
        del arguments


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))

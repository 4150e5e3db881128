"""Join a Ray cluster, or start a local one that keeps to loopback."""

import logging
import os
import signal
import socket
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from chunkmill.errors import UsageError

NO_TELEMETRY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled://",
    "RAY_DATA_USAGE_DISABLED": "1",
    "RAY_GRAFANA_HOST": "DISABLED",
    "RAY_PROMETHEUS_HOST": "disabled://",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
LOOPBACK = NO_TELEMETRY | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Ray has no switch for these daemons. The first probes cloud metadata addresses even with the
# dashboard and usage statistics off; the others serve autoscaling and logs that we do not show.
_UNWANTED = ("start_api_server", "start_monitor", "start_log_monitor")


@contextmanager
def loopback() -> Iterator[None]:
    """A Ray that starts in this block listens on loopback and contacts nobody."""
    with _environment(LOOPBACK), ExitStack() as stack:
        from ray._private import ray_constants
        from ray._private.node import Node

        def override(owner: object, name: str, value: object) -> None:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

        override(ray_constants, "ENABLE_RAY_CLUSTER", False)  # read on import, perhaps long ago
        for name in _UNWANTED:
            override(Node, name, lambda *arguments, **options: None)
        yield


@contextmanager
def ray_session(address: str | None, cpus: int | None, share_code: bool) -> Iterator[bool]:
    """Ray, connected and quiet. Yields whether it is a local one that was started here.

    With `share_code`, workers import from the working directory and the script's, before all else.
    """
    with ExitStack() as stack:
        log_level = {"RAY_BACKEND_LOG_LEVEL": os.getenv("RAY_BACKEND_LOG_LEVEL", "fatal")}
        stack.enter_context(_environment(NO_TELEMETRY | log_level))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        import ray.data
        from ray._private.utils import read_ray_address

        for logger in map(logging.getLogger, ("ray", "ray.data")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        if ray.is_initialized():
            yield False
            return
        if not (address := address or os.getenv("RAY_ADDRESS")):
            started = read_ray_address()  # by `ray start`, whose note may outlive its cluster
            address = started if started and _answers(started) else "local"
        if address not in ("local", "auto") and not _answers(address):
            raise UsageError(f"No Ray cluster answers at {address}. Give the head's HOST:PORT.")
        stack.callback(ray.shutdown)
        job: Any = ray.job_config.JobConfig()
        if not share_code:
            job._runtime_env_has_working_dir = lambda: True  # Ray has no other switch
        how = {"configure_logging": False, "log_to_driver": False, "job_config": job}
        # Also to join: Ray would else swap 127.0.0.1 for the LAN address, and wait there in vain.
        with _muted(), _own_sigterm(), loopback():
            if address == "local":
                ray.init(address, num_cpus=cpus, include_dashboard=False, **how)
            else:
                try:
                    ray.init(address, **how)
                except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
                    cause = " ".join(str(error).split())
                    raise UsageError(f"Cannot join Ray at {address}: {cause}") from None
        yield address == "local"


def _answers(address: str) -> bool:
    if "://" in address:
        raise UsageError("Ray Data needs a driver on the cluster. Use `ray job submit`.")
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, ValueError):
        return False
    return True


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values.keys() - before.keys():
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def _own_sigterm() -> Iterator[None]:
    """Ray takes over SIGTERM, and would answer it with a native stack trace and an abort."""
    handler = signal.getsignal(signal.SIGTERM)
    yield
    if callable(handler):
        with suppress(ValueError):  # not the main thread
            signal.signal(signal.SIGTERM, handler)


@contextmanager
def _muted() -> Iterator[None]:
    """Ray's native code logs to standard error until it has a log file."""
    with open(os.devnull, "w") as nowhere, os.fdopen(os.dup(2), "w") as stderr:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)

"""Join a Ray cluster, or start a local one that keeps to loopback."""

import logging
import os
import site
import socket
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from chunkmill.errors import UsageError

NO_TELEMETRY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled://",
    "RAY_DATA_USAGE_DISABLED": "1",
    "RAY_GRAFANA_HOST": "DISABLED",
    "RAY_PROMETHEUS_HOST": "disabled://",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
_REAL_HOME = "CHUNKMILL_REAL_HOME"


@contextmanager
def loopback() -> Iterator[None]:
    """Ray's daemons that start in this block listen on loopback and contact nobody.

    They probe cloud metadata addresses unless their home holds a cluster file, so they get a home
    of their own. `restore_home` gives a worker the real one back.
    """
    home = Path(tempfile.gettempdir(), f"chunkmill-ray-home-{os.getuid()}")
    home.mkdir(mode=0o700, exist_ok=True)
    if home.lstat().st_uid != os.getuid():
        home = Path(tempfile.mkdtemp())
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    values = NO_TELEMETRY | {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        _REAL_HOME: str(Path.home()),
        "HOME": str(home),
    }
    with _environment(values):
        from ray._private import ray_constants

        # It is read from the environment on import, which has usually happened already.
        clusters, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False
        try:
            yield
        finally:
            ray_constants.ENABLE_RAY_CLUSTER = clusters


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


def restore_home() -> None:
    if home := os.environ.get(_REAL_HOME):
        os.environ["HOME"] = home


@contextmanager
def ray_session(address: str | None, cpus: int | None = None) -> Iterator[bool]:
    """Ray, connected and quiet. Yields whether it is a local one that was started here."""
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
        stack.callback(ray.shutdown)
        quiet = {"configure_logging": False, "log_to_driver": False}
        if not (address := address or os.getenv("RAY_ADDRESS")):
            started = read_ray_address()  # by `ray start`, whose note may outlive its cluster
            address = started if started and _answers(started) else "local"
        if address == "local":
            with loopback():
                ray.init(address, num_cpus=cpus, include_dashboard=False, **quiet)
        elif address != "auto" and not _answers(address):
            raise UsageError(f"No Ray cluster answers at {address}. Give the head's HOST:PORT.")
        else:
            try:
                ray.init(address, **quiet)
            except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
                raise UsageError(f"Cannot join Ray at {address}: {error}".splitlines()[0]) from None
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

"""Fixtures that the job tests share: one Ray cluster, one S3 server, one finished output."""

import os
import shutil
import sys
import uuid
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from chunkmill_jobs import pool, ray_session
from tests import servers
from tests.helpers import EXAMPLES, ROOT

# Before any client exists: no test may reach a real account or probe a metadata address.
for name in [name for name in os.environ if name.startswith(("AWS_", "RAY_ADDRESS"))]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID=servers.KEY,
    AWS_SECRET_ACCESS_KEY=servers.SECRET,
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    RAY_AUTH_TOKEN=os.getenv("RAY_AUTH_TOKEN", uuid.uuid4().hex),
    PYTHONPATH=os.pathsep.join([str(ROOT), str(ROOT / "tests" / "faults")]),
    **ray_session.NO_TELEMETRY,
)
sys.path.append(str(ROOT / "tests" / "faults"))


def pytest_itemcollected(item):
    if "s3_endpoint" in item.fixturenames:
        item.add_marker("s3")


@pytest.fixture(scope="session")
def cluster():
    """A head that takes no work and two worker nodes of one CPU, with this process connected."""
    with servers.ray_cluster() as started:
        yield started


@pytest.fixture(scope="session")
def s3_endpoint(tmp_path_factory):
    with servers.s3_server(tmp_path_factory.mktemp("s3")) as endpoint:
        yield endpoint


@pytest.fixture
def bucket(s3_endpoint, monkeypatch):
    """The URL of a new bucket, with `AWS_ENDPOINT_URL` set."""
    import fsspec

    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_endpoint)
    name = f"test-{uuid.uuid4().hex[:12]}"
    fsspec.filesystem("s3").mkdir(name)
    return f"s3://{name}"


@contextmanager
def inline_pool(options):
    """A pool of one worker in this process: the whole job but Ray's scheduling, and far quicker."""

    def run(stages, tasks):
        workers = [stage.build() for stage in stages]
        for value in tasks:
            for worker in workers:
                value = pool.unpack(pool.pack(worker(pool.unpack(pool.pack(value)))))
            yield value

    yield SimpleNamespace(options=options, workers=2, require_visible=lambda paths: None, map=run)


@pytest.fixture
def inline(monkeypatch):
    monkeypatch.setattr(pool, "open_pool", inline_pool)


@pytest.fixture
def documents(tmp_path):
    """A copy of the example documents."""
    return shutil.copytree(EXAMPLES, tmp_path / "documents")


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The output of a run over the example documents. Copy it before you change it."""
    import chunkmill_jobs

    output = tmp_path_factory.mktemp("finished") / "out"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "open_pool", inline_pool)
        chunkmill_jobs.run(EXAMPLES, output)
    return output

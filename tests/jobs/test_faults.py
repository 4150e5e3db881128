"""Faults on a real two-node Ray cluster with a real S3 server. Each ends equal to a clean run."""

import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import psutil
import pytest
from tests.conftest import inline_pool
from tests.faults.dying_driver import STEPS
from tests.helpers import note, replay, rows, tables, wait_for, write, zipped
from tests.servers import Proxy

import chunkmill_jobs
from chunkmill import UsageError
from chunkmill_jobs import JobError, lease, pool, shards
from chunkmill_jobs.errors import StoreError, Unavailable
from chunkmill_jobs.store import Store

NOTES = {f"{n:02}.md": note(n) for n in range(12)}


@pytest.fixture
def places(cluster, bucket, monkeypatch):
    monkeypatch.setattr(shards, "SHORTEST", 0.01)
    return write(f"{bucket}/in", NOTES), f"{bucket}/out"


def assert_equal_to_a_clean_run(source, output):
    clean = f"{output}-clean-{time.monotonic_ns()}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "open_pool", inline_pool)
        chunkmill_jobs.run(source, clean)
    assert tables(output) == tables(clean)
    assert replay(output) == {row["document_id"] for row in rows(clean, "chunks")}
    assert not chunkmill_jobs.verify(output).faults


def test_a_bad_reader_costs_one_document(places, tmp_path):
    faults = {f"{kind}.txt": f"!fault {kind}" for kind in ("segfault", "hang", "memory")}
    source = write(places[0], faults | {"once.txt": f"!fault segfault {tmp_path}/once"})
    summary = chunkmill_jobs.run(source, places[1], timeout=4, max_memory_mb=500)
    reasons = {row["source_path"]: row["reason"] for row in rows(places[1], "failures")}
    assert reasons == {"segfault.txt": "crashed", "hang.txt": "timeout", "memory.txt": "too_large"}
    assert {row["source_path"] for row in rows(places[1], "documents")} == {*NOTES, "once.txt"}
    assert summary.exit_status == 3


def test_a_document_that_keeps_killing_its_actor_is_given_up(places):
    summary = chunkmill_jobs.run(write(places[0], {"05.txt": "!fault kill-actor"}), places[1])
    assert (summary.documents, summary.failures) == (12, {"crashed": 1})


def test_a_node_is_killed_mid_run(places, cluster, tmp_path):
    marker = tmp_path / "actor"
    source = write(places[0], {"05.txt": f"!fault hang {marker}"})
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(chunkmill_jobs.run, source, places[1])
        actor = psutil.Process(int(wait_for(lambda: marker.exists() and marker.read_text())))
        (child,) = actor.children()
        parents = {process.pid for process in actor.parents()}
        (node,) = (
            node
            for node in cluster.worker_nodes
            if node.all_processes["raylet"][0].process.pid in parents
        )
        gpus = node.get_resource_and_label_spec().num_gpus
        cluster.remove_node(node, allow_graceful=False)
        try:
            assert job.result(timeout=240).failed == 0
        finally:
            cluster.add_worker(num_gpus=gpus)
    wait_for(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    assert_equal_to_a_clean_run(*places)


def test_the_pool_grows_with_the_cluster(places, cluster, tmp_path):
    """Two actors hang until a third, on a node that joins later, has started its own file."""
    markers = [tmp_path / str(n) for n in range(3)]
    files = {f"{n}.png": f"!fault hang {marker}" for n, marker in enumerate(markers)}
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(chunkmill_jobs.run, write(places[0], files), places[1], timeout=300)
        wait_for(lambda: sum(marker.exists() for marker in markers) == 2)
        node = cluster.add_worker()
        try:
            wait_for(lambda: all(marker.exists() and marker.read_text() for marker in markers))
            for marker in markers:
                psutil.Process(int(marker.read_text())).children()[0].kill()
            assert job.result(timeout=240).documents >= 12
        finally:
            cluster.remove_node(node)


@pytest.mark.parametrize("step", STEPS)
def test_the_driver_is_killed_before(step, places, cluster, inline):
    source, output = places
    chunkmill_jobs.run(source, output)
    write(source, {"00.md": note("edited"), "new.md": note("new")})
    Store(source).remove("07.md")
    line = [sys.executable, "-m", "dying_driver", step, "run", source, output]
    driver = subprocess.run([*line, "--ray-address", cluster.address], timeout=240)
    assert driver.returncode == -signal.SIGKILL
    ids = [row["document_id"] for row in rows(output, "chunks")]
    assert len(ids) == len(set(ids))
    chunkmill_jobs.run(source, output)
    assert_equal_to_a_clean_run(source, output)


def test_a_tenth_of_the_requests_fail(places, s3_endpoint):
    with Proxy(s3_endpoint, failing=0.1) as proxy:
        flaky = {"endpoint_url": proxy.endpoint}
        for edit in ({}, {"03.md": note("edited")}):
            write(places[0], edit)
            chunkmill_jobs.run(*places, input_options=flaky, output_options=flaky)
    assert proxy.failures > 10
    assert_equal_to_a_clean_run(*places)


@pytest.mark.parametrize("error", [(503, "ServiceUnavailable"), (400, "ExpiredToken")])
def test_a_failing_input_stops_the_job_and_blames_no_document(places, s3_endpoint, error):
    with Proxy(s3_endpoint) as proxy:

        def fail_from_here_on(method, path):
            if path.endswith("06.md"):
                proxy.refuse = lambda method, path: error
                return error

        proxy.refuse = fail_from_here_on
        with pytest.raises(JobError, match=error[1]):
            through = {"endpoint_url": proxy.endpoint}
            chunkmill_jobs.run(*places, input_options=through, store_timeout=1)
    assert not rows(places[1], "failures")
    chunkmill_jobs.run(*places)
    assert_equal_to_a_clean_run(*places)


def test_one_forbidden_file_is_unreadable_until_it_is_not(places, s3_endpoint, inline):
    with Proxy(s3_endpoint) as proxy:
        proxy.refuse = lambda method, path: path.endswith("06.md") and (403, "AccessDenied")
        summary = chunkmill_jobs.run(*places, input_options={"endpoint_url": proxy.endpoint})
    assert summary.failures == {"unreadable": 1}
    assert chunkmill_jobs.run(*places).converted == 1


def test_a_store_that_fails_within_an_archive_spoils_no_member(inline, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_SHARE_SECONDS", 0.2)
    padding = random.Random(0).randbytes(300_000)
    source = write(tmp_path / "in", {"a.zip": zipped(NOTES | {"z.bin": padding})})
    output = tmp_path / "out"

    def read(store, name, start=None, end=None, real=Store.read):
        if name == "a.zip" and start < 1000:  # the members, but not the list of them
            raise error
        return real(store, name, start, end)

    with monkeypatch.context() as patch:
        patch.setattr(Store, "read", read)
        error = Unavailable("The store is down")
        with pytest.raises(JobError, match="is down"):
            chunkmill_jobs.run(source, output)
        error = StoreError("Access denied")
        assert chunkmill_jobs.run(source, output).failures["unreadable"] > 1
    assert not chunkmill_jobs.verify(output).faults
    assert chunkmill_jobs.run(source, output).documents == 12
    assert_equal_to_a_clean_run(source, output)


def test_a_full_disk_stops_the_job(inline, tmp_path, monkeypatch):
    def on_full_disk(store, name, real=Store._prepare):
        return "/dev/full" if name.startswith("_state/staging/chunks") else real(store, name)

    source, output = write(tmp_path / "in", NOTES), tmp_path / "out"
    with monkeypatch.context() as patch, pytest.raises(JobError, match="No space left"):
        patch.setattr(Store, "_prepare", on_full_disk)
        chunkmill_jobs.run(source, output)
    assert "No job has finished" in str(chunkmill_jobs.verify(output))
    chunkmill_jobs.run(source, output)
    assert_equal_to_a_clean_run(source, output)


def test_a_second_job_is_refused_while_the_first_lives(places, inline):
    with lease.Lease(Store(places[1])), pytest.raises(UsageError, match="Another job"):
        chunkmill_jobs.run(*places)
    assert chunkmill_jobs.run(*places).converted == 12


def test_a_stalled_job_elsewhere_loses_its_lease_and_can_write_no_more(places, inline, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 1)
    monkeypatch.setattr(lease.Lease, "_beat", lambda self: None)
    with lease.Lease(Store(places[1])) as stalled:
        assert chunkmill_jobs.run(*places).run == stalled.run + 1
        with pytest.raises(JobError, match="took over"):
            stalled.check()
    assert chunkmill_jobs.run(*places).unchanged == 12


def test_a_dead_attempts_late_write_spoils_nothing(places, monkeypatch):
    """A worker of the first run repeats its task after a later run has replaced its shard."""
    zombies = []

    def remember(stages, tasks):
        zombies.extend((stages[0].build, task) for task in tasks)
        return real(stages, tasks)

    with (
        monkeypatch.context() as patch,
        inline_pool(chunkmill_jobs.JobOptions.model_construct()) as one,
    ):
        real, one.map = one.map, remember
        patch.setattr(pool, "open_pool", lambda options: nullcontext(one))
        chunkmill_jobs.run(*places)
    write(places[0], {"00.md": note("edited")})
    chunkmill_jobs.run(*places)
    build, task = zombies[0]
    assert build()(task).commit.parts
    assert_equal_to_a_clean_run(*places)


def test_a_local_path_that_workers_cannot_see_is_refused(cluster, tmp_path):
    """Only this process has a thread of its own id under `/proc/self`."""
    with pool.open_pool(chunkmill_jobs.JobOptions.model_construct()) as actors:
        actors.require_visible([str(tmp_path)])
        with pytest.raises(UsageError, match="cannot see"):
            actors.require_visible([f"/proc/self/task/{os.getpid()}"])


def test_gpu_actors_feed_the_cpu_chunkers(places, monkeypatch):
    from chunkmill.convert import route

    monkeypatch.setattr(route, "check", lambda options: None)  # no PDF comes, so no model loads
    assert chunkmill_jobs.run(*places, pdf="layout", gpus=1).converted == 12
    assert_equal_to_a_clean_run(*places)

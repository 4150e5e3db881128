"""The cluster files, checked offline, and `ray job submit` on a cluster of this machine."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml
from huggingface_hub import constants
from tests.helpers import EXAMPLES, ROOT, tables, write
from tests.servers import free_port

from chunkmill_jobs import JobOptions, cli
from chunkmill_jobs.ray_session import LOOPBACK

RAY = re.search(r"(?m)^ray==(\S+)", (ROOT / "constraints.txt").read_text())[1]


def load(name):
    return yaml.safe_load((ROOT / name).read_text())


def test_the_launcher_file_is_valid_pinned_and_closed(monkeypatch):
    from ray.autoscaler._private.util import prepare_config, validate_config

    monkeypatch.chdir(ROOT)
    config = prepare_config(load("cluster.yaml"))
    validate_config(config)
    text = yaml.safe_dump(config)
    assert not re.search("(?i)0\\.0\\.0\\.0|latest|nightly|dev0|access_key", text)
    assert set(re.findall(r"rayproject/ray:([\d.]+)", text)) == {RAY}
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]
    assert any("-c constraints.txt" in line for line in config["worker_setup_commands"])
    nodes = config["available_node_types"]
    assert all("IamInstanceProfile" in node["node_config"] for node in nodes.values())
    assert nodes.pop("head")["resources"] == {"CPU": 0}
    for node in nodes.values():
        assert node["node_config"]["InstanceMarketOptions"] == {"MarketType": "spot"}
        assert node["min_workers"] == 0 < node["max_workers"]


def test_the_rayjob_gives_rays_autoscaler_a_valid_cluster():
    from ray.autoscaler._private.kuberay.autoscaling_config import (
        _derive_autoscaling_config_from_ray_cr as derive,
    )

    job = load("jobs/rayjob.yaml")["spec"]
    config = derive({"metadata": {"name": "a", "namespace": "b"}, "spec": job["rayClusterSpec"]})
    cpus = [node["resources"]["CPU"] for node in config["available_node_types"].values()]
    assert cpus == [0, 8]
    assert job["rayClusterSpec"]["rayVersion"] == RAY
    assert f"rayproject/ray:{RAY}-" in (ROOT / "jobs" / "Dockerfile").read_text()
    arguments = cli.build_parser().parse_args(shlex.split(job["entrypoint"])[1:])
    assert (ROOT / arguments.config.removeprefix("/home/ray/chunkmill/")).is_file()


@pytest.mark.parametrize("name", ["local", "s3"])
def test_the_job_files_load(name):
    options = JobOptions.load(ROOT / "jobs" / f"{name}.yaml")
    assert options.input == load(f"jobs/{name}.yaml")["input"]


def test_ray_job_submit(finished, tmp_path):
    pytest.importorskip("aiohttp_cors", reason="needs the `cluster` extra")
    # This Ray has a dashboard, which probes no metadata address if it finds a cluster file.
    home = write(tmp_path / "home", {"ray_bootstrap_config.yaml": "{}"})
    environment = (
        os.environ
        | LOOPBACK
        | {"PYTHONUNBUFFERED": "1", "HOME": str(home), "HF_HOME": constants.HF_HOME}
    )
    port, ray = free_port(), Path(sys.executable).with_name("ray")
    ports = [
        f"--{name}={free_port()}"
        for name in ("port", "dashboard-agent-listen-port", "ray-client-server-port")
    ]
    start = [ray, "start", "--head", "--block", "--num-cpus=2", f"--dashboard-port={port}", *ports]
    submit = [ray, "job", "submit", "--address", f"http://127.0.0.1:{port}", "--"]
    job = [ray.with_name("chunkmill"), "run", EXAMPLES, tmp_path / "out"]
    how = {"env": environment, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*start, f"--temp-dir={folder}"], **how) as head,
    ):
        try:
            assert any("--block" in line for line in head.stdout)
            done = subprocess.run([*submit, *job], **how, timeout=300)
        finally:
            head.terminate()
    assert "5 converted" in done.stdout
    assert tables(tmp_path / "out") == tables(finished)

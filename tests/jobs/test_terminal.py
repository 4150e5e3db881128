"""The command with a local Ray of its own: what it prints, what it listens on, and Ctrl-C."""

import fcntl
import ipaddress
import os
import pty
import signal
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from tests.helpers import command, note, rows, wait_for, write


@pytest.fixture
def plain():
    """A user's shell: none of the tests' settings for Ray, and no note of the tests' cluster."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # short, for Ray's sockets
        yield {k: v for k, v in os.environ.items() if not k.startswith("RAY_")} | {
            "RAY_TMPDIR": folder
        }


def addresses(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            for connection in process.net_connections():
                ends = (connection.laddr, connection.raddr)
                yield from (
                    ipaddress.ip_address(end.ip.removeprefix("::ffff:")) for end in ends if end
                )


@pytest.mark.parametrize(
    ("send", "stop"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
    ids=["ctrl-c", "term"],
)
def test_a_local_run_is_quiet_keeps_to_loopback_and_resumes(plain, tmp_path, send, stop):
    marker, output = tmp_path / "reached", tmp_path / "out"
    # The image is the first shard, and the last file hangs until it is interrupted.
    files = {"a.png": "A note, whatever its name says.", "b.md": note(1)}
    source = write(tmp_path / "in", files | {"z.txt": f"!fault hang {marker}"})
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    line = [sys.executable, "-m", "chunkmill_jobs", "run", source, output, "--workers", "1"]
    # Tests that run in the background ignore Ctrl-C, and the job would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    job = subprocess.Popen(line, stdout=terminal, stderr=terminal, env=plain, process_group=0)
    signal.signal(signal.SIGINT, inherited)
    os.close(terminal)
    try:
        wait_for(lambda: marker.exists() and list(output.glob("_state/commits/*")))
        family = psutil.Process(job.pid).children(recursive=True)
        found = set(addresses(family))
        assert found and all(address.is_loopback for address in found)
        time.sleep(0.6)
    finally:
        send(job.pid, stop)
    shown = b""
    with suppress(OSError):
        while data := os.read(screen, 1 << 16):
            shown += data
    assert job.wait() == 1
    assert b"1 documents" in shown and b" left" in shown
    assert shown.count(b"\n") == 1 and shown.endswith(b"a rerun resumes.\r\n")
    gone = (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
    wait_for(lambda: not any(p.is_running() and p.status() not in gone for p in family))

    done = command("run", source, output, "--max-failure-rate", 1, env=plain)
    assert (done.returncode, done.stderr) == (0, "")
    assert "2 converted, 1 unchanged" in done.stdout
    assert len(rows(output, "documents") + rows(output, "failures")) == 3


def test_the_working_directory_gives_code_only_for_a_named_class(plain, tmp_path):
    def run(*arguments):
        line = [Path(sys.executable).with_name("chunkmill"), "run", ".", *arguments]
        return subprocess.run(line, cwd=source, env=plain, timeout=300).returncode

    module = f"open({str(tmp_path / 'ran')!r}, 'w')"
    files = {f"{name}.py": module for name in ("numpy", "tokenizers", "psutil")}
    source = write(tmp_path / "one", files | {"a.md": note(1)})
    assert run("../out") == 0 and not (tmp_path / "ran").exists()
    mine = "from docling_core.transforms.chunker import HierarchicalChunker as Mine"
    source = write(tmp_path / "two", {"mine.py": mine, "a.md": note(1)})
    assert run("../own", "--chunker", "mine:Mine") == 0

"""Read outputs as users do, straight from the tables' folders."""

import io
import random
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import fsspec
import pyarrow.parquet as pq
import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples" / "documents"
# A zip archive of n.txt, with the password "open sesame".
LOCKED = bytes.fromhex(
    "504b03040a00090000001477225e4bd821e90f00000003000000050000006e2e747874912d4aa87865f0b4d3"
    "887a061f07c9504b07084bd821e90f00000003000000504b01021e030a00090000001477225e4bd821e90f00"
    "000003000000050000000000000001000000a481000000006e2e747874504b05060000000001000100330000"
    "00420000000000"
)
_VARYING = ("date_acquired", "document_convert_time")
_WORDS = "tide pier rope mast keel deck hull sail buoy fog gull wake dock helm crew berth".split()  # noqa: SIM905


def rows(output, table):
    fs, root = fsspec.url_to_fs(f"{output}/{table}", use_listings_cache=False)
    fs.invalidate_cache()
    parts = [path for path in fs.find(root) if path.endswith(".parquet")]
    return [row for path in parts for row in pq.read_table(fs.open(path)).to_pylist()]


def tables(output, ignore=()):
    """The three main tables in a fixed order, without what differs between two clean runs."""
    return {
        table: sorted(
            (
                {key: value for key, value in row.items() if key not in (*_VARYING, *ignore)}
                for row in rows(output, table)
            ),
            key=lambda row: (row["source_path"], row.get("chunk_index", 0)),
        )
        for table in ("documents", "chunks", "failures")
    }


def replay(output):
    """The chunk ids that a store holds after it has applied `changes/`, strictly, in order."""
    held = set()
    for row in sorted(rows(output, "changes"), key=lambda row: row["run"]):
        assert (row["document_id"] in held) == (row["change"] == "removed")
        held ^= {row["document_id"]}
    return held


def note(seed, sections=2):
    """A small Markdown document."""
    pick = random.Random(seed).choices
    return "".join(f"# Part {n}\n\n{' '.join(pick(_WORDS, k=12))}.\n\n" for n in range(sections))


def write(folder, files):
    """Put `{name: text or bytes}` into a folder or under an S3 prefix."""
    fs, root = fsspec.url_to_fs(
        str(folder), **({} if "://" in str(folder) else {"auto_mkdir": True})
    )
    for name, data in files.items():
        fs.pipe_file(f"{root}/{name}", data.encode() if isinstance(data, str) else data)
    return folder


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in members.items():
            file.writestr(name, text)
    return buffer.getvalue()


def wait_for(condition):
    for _ in range(1200):
        if value := condition():
            return value
        time.sleep(0.1)
    pytest.fail("it never happened")


def command(*arguments, **how):
    """Run the command line in a process of its own."""
    line = [sys.executable, "-m", "chunkmill_jobs", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=600, **how)

"""The job that a careful user writes with Ray Data and stock Docling: INPUT OUTPUT.

Without arguments, a job whose actors do nothing.
"""

import json
import os
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.documents import shuffled, size
from benchmarks.measure import CORES, ONE_THREAD
from benchmarks.sides import Docling
from chunkmill_jobs.ray_session import NO_TELEMETRY, loopback

BLOCKS = 32 * CORES
DOCUMENTS = pa.schema({"path": pa.string(), "contents": pa.string(), "seconds": pa.float64()})
CHUNKS = pa.schema(
    dict.fromkeys(["path", "contents", "raw_text"], pa.string())
    | dict.fromkeys(["headings", "doc_items"], pa.list_(pa.string()))
)


class Idle:
    def __call__(self, block: pa.Table) -> pa.Table:
        return block


class Worker:
    def __init__(self, output: Path) -> None:
        self.output, self.docling = output, Docling()

    def __call__(self, block: pa.Table) -> pa.Table:
        documents, chunks = [], []
        for path in block["paths"][0].as_py():
            started = time.process_time()
            try:
                contents, rows = self.process(path)
            except Exception:  # one bad file must not stop the job
                contents, rows = None, []
            seconds = time.process_time() - started
            documents.append({"path": path, "contents": contents, "seconds": seconds})
            chunks += rows
        for name, rows, schema in (("documents", documents, DOCUMENTS), ("chunks", chunks, CHUNKS)):
            (self.output / name).mkdir(parents=True, exist_ok=True)
            part = self.output / name / f"{block['number'][0]}.parquet"
            pq.write_table(pa.Table.from_pylist(rows, schema), part, compression="zstd")
        return block

    def process(self, path: str) -> tuple[str, list[dict]]:
        document, chunker = self.docling.convert(Path(path)), self.docling.chunker
        rows = [
            {
                "path": path,
                "contents": chunker.contextualize(chunk),
                "raw_text": chunk.text,
                "headings": chunk.meta.headings,
                "doc_items": [item.self_ref for item in chunk.meta.doc_items],
            }
            for chunk in chunker.chunk(document)
        ]
        return json.dumps(document.export_to_dict()), rows


def balanced(folder: Path) -> list[list[str]]:
    """Blocks of about equal size, those with the largest files first."""
    blocks: list[list[str]] = [[] for _ in range(BLOCKS)]
    loads = [0] * BLOCKS
    for path in sorted(shuffled(folder), key=size, reverse=True):
        lightest = loads.index(min(loads))
        blocks[lightest].append(str(path))
        loads[lightest] += size(path) + 1
    return list(filter(None, blocks))


def main(arguments: list[str]) -> None:
    os.environ.update(NO_TELEMETRY | ONE_THREAD)
    import ray.data

    with loopback():
        ray.init("local", num_cpus=CORES, include_dashboard=False)
    paths = [Path(argument).resolve() for argument in arguments]
    blocks = balanced(paths[0]) if paths else [[""]] * CORES
    rows = [{"number": number, "paths": block} for number, block in enumerate(blocks)]
    ray.data.from_items(rows, override_num_blocks=len(rows)).map_batches(
        Worker if paths else Idle,
        fn_constructor_args=paths[1:],
        batch_size=None,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=CORES, max_tasks_in_flight_per_actor=1),
        num_cpus=1,
    ).materialize()


if __name__ == "__main__":
    main(sys.argv[1:])

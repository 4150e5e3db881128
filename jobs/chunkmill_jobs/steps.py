"""The two steps that touch a document's content. They run in a worker's supervised child."""

from collections.abc import Callable
from functools import partial

from chunkmill.chunk.options import ChunkOptions
from chunkmill.chunk.tokenizer import TokenizerSpec
from chunkmill.convert.options import ConvertOptions
from chunkmill.rows import Row
from chunkmill.stages import Chunk, Convert
from chunkmill_jobs.options import JobOptions
from chunkmill_jobs.supervisor import Supervisor

_SECONDS_A_MB, _SECONDS_A_MB_WITH_NAMES = 2, 5000  # the second runs a model over every word


class _Child:
    def __init__(
        self, options: JobOptions, spec: TokenizerSpec | None, extend: Callable[[float], None]
    ) -> None:
        self.options, self.extend = options, extend
        self.converter = Convert(**options.subset(ConvertOptions))
        if spec:
            self.chunker = Chunk(spec=spec, **options.subset(ChunkOptions))

    def convert(self, path: str, uri: str, data: bytes, read_as: str) -> Row:
        each = self.options.page_timeout
        if each is None:
            each = 600 if self.options.uses_models else 10
        return self.converter.document(path, uri, data, read_as, lambda n: self.extend(n * each))

    def chunk(self, document: Row) -> list[Row]:
        rows = self.chunker.document(document)
        if self.options.tokens:
            encoded = self.chunker.engine.tokenizer.encode([row["contents"] for row in rows])
            for row, tokens in zip(rows, encoded, strict=True):
                row.update(tokens=tokens, document_length=len(row["contents"]))
        return rows


class Steps:
    """Each method returns its rows or raises `DocumentError`, whatever the document does."""

    def __init__(self, options: JobOptions, spec: TokenizerSpec | None) -> None:
        memory = options.max_memory_mb or (16_384 if options.uses_models else 4096)
        recycle = memory * 3 // 4 if options.uses_models else min(memory * 3 // 4, 640)
        self.timeout = options.timeout
        self.a_mb = _SECONDS_A_MB_WITH_NAMES if options.redact_names else _SECONDS_A_MB
        self.supervisor = Supervisor(partial(_Child, options, spec), memory, recycle)

    def convert(self, path: str, uri: str, data: bytes, read_as: str = "") -> Row:
        return self.supervisor.call("convert", (path, uri, data, read_as), self._seconds(len(data)))

    def chunk(self, document: Row) -> list[Row]:
        return self.supervisor.call("chunk", (document,), self._seconds(document["size"]))

    def _seconds(self, size: int) -> float:
        return self.timeout + self.a_mb * size / 1e6

"""chunkmill and its peers, each set up as a careful user would, with one tokenizer and limit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import pyarrow as pa

from benchmarks.measure import scratch
from chunkmill.chunk.options import DEFAULT_TOKENIZER

LIMIT = 256  # the default tokenizer's window


class Ours:
    def __init__(self, **convert_options: Any) -> None:
        from chunkmill import Chunk, Convert

        self.converter, self.chunker = Convert(**convert_options), Chunk()

    def convert(self, path: Path) -> pa.Table:
        return self.converter(pa.table({"path": [str(path)], "bytes": [path.read_bytes()]}))

    def __call__(self, path: Path) -> tuple[pa.Table, pa.Table]:
        """A file's row of `documents/`, and its rows of `chunks/`."""
        document = self.convert(path)
        return document, self.chunker(document)


class Docling:
    """Stock Docling, with its model-free PDF pipeline on one thread and without page images."""

    def __init__(self) -> None:
        from docling.datamodel.base_models import InputFormat
        from docling.datamodel.pipeline_options import NativePdfPipelineOptions
        from docling.document_converter import DocumentConverter, NativePdfFormatOption
        from docling_core.transforms.chunker.hybrid_chunker import HybridChunker

        options = NativePdfPipelineOptions(
            parser_threads=1, generate_page_images=False, generate_picture_images=False
        )
        pdf = NativePdfFormatOption(pipeline_options=options)
        self.converter = DocumentConverter(format_options={InputFormat.PDF: pdf})
        self.chunker = HybridChunker(tokenizer=docling_tokenizer())

    def convert(self, path: Path) -> Any:
        from docling_core.types.io import DocumentStream

        stream = DocumentStream(name=path.name, stream=BytesIO(path.read_bytes()))
        return self.converter.convert(stream).document

    def __call__(self, path: Path) -> list[str]:
        return to_embed(self.chunker, self.convert(path))


@cache
def docling_tokenizer() -> Any:
    from docling_core.transforms.chunker.tokenizer.huggingface import HuggingFaceTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()  # it warns of each text that is longer than the window
    return HuggingFaceTokenizer.from_pretrained(DEFAULT_TOKENIZER, max_tokens=LIMIT)


def to_embed(chunker: Any, document: Any) -> list[str]:
    return [chunker.contextualize(chunk) for chunk in chunker.chunk(document)]


@contextmanager
def tokenizer_file() -> Iterator[str]:
    """The default `tokenizer.json`, without the padding and truncation that would bend counts."""
    from chunkmill.chunk.tokenizer import resolve

    with scratch() as folder:
        (folder / "tokenizer.json").write_bytes(resolve(DEFAULT_TOKENIZER).data)
        yield str(folder / "tokenizer.json")


def docling_rs(tokenizer: str) -> Callable[[Path], list[str]]:
    from docling_rs import DocumentConverter
    from docling_rs.chunking import HybridChunker

    converter, chunker = DocumentConverter(text_layer_only=True), HybridChunker(tokenizer, LIMIT)
    return lambda path: to_embed(chunker, converter.convert(path).document)

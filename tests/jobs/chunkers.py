"""A user's chunker, for `--chunker module:Class`."""

from docling_core.transforms.chunker import BaseChunker


class Failing(BaseChunker):
    def chunk(self, dl_doc, **options):
        raise ValueError("a mistake in the chunker")

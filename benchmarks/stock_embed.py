"""Embed an output's chunks with sentence-transformers' `encode`, on all cores: OUTPUT FILE."""

import sys
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks.documents import table
from chunkmill.chunk.options import DEFAULT_TOKENIZER

if __name__ == "__main__":
    texts = table(Path(sys.argv[1]), "chunks").to_table(["contents"])["contents"].to_pylist()
    np.save(sys.argv[2], SentenceTransformer(DEFAULT_TOKENIZER, device="cpu").encode(texts))

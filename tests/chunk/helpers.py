"""Tokenizers, engines and small documents for the chunking tests."""

from dataclasses import replace
from functools import cache
from unittest import mock

from chunkmill.chunk import engine
from chunkmill.chunk.options import ChunkOptions
from chunkmill.chunk.tokenizer import Tokenizer, resolve
from chunkmill.convert.builder import Builder
from chunkmill.convert.options import ConvertOptions
from chunkmill.document import Box, Prov, encode

WORDPIECE = "sentence-transformers/all-MiniLM-L6-v2"
BPE = "openai-community/gpt2"
SENTENCEPIECE = "google-t5/t5-small"
FAMILIES = [WORDPIECE, BPE, SENTENCEPIECE]


@cache
def auto(name=WORDPIECE):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(name)


def true_counts(texts, name=WORDPIECE):
    return [len(ids) for ids in auto(name)(texts, verbose=False)["input_ids"]] if texts else []


@cache
def loaded(name=WORDPIECE):
    """A tokenizer that has seen enough text to be counting the fast way."""
    tokenizer = Tokenizer(resolve(name))
    tokenizer.count(["Warm up. " * 20] * 1500)
    return tokenizer


def chunk(document, limit=256, name=WORDPIECE, **options):
    """The job's chunks of a `Builder`, a `DoclingDocument` or JSON."""
    if isinstance(document, Builder):
        document = encode(document.document)
    elif not isinstance(document, bytes | str):
        document = document.model_dump_json(by_alias=True, exclude_none=True)
    tokenizer = loaded(name)  # shared, because loading is slow
    with (
        mock.patch.object(tokenizer, "spec", replace(tokenizer.spec, max_tokens=limit)),
        mock.patch.object(engine, "Tokenizer", lambda spec: tokenizer),
    ):
        return engine.Engine(ChunkOptions(**options), tokenizer.spec).chunks(document)


def column(chunks, name="raw_text"):
    return [row[name] for row in chunks]


def builder(*blocks):
    """A document of paragraphs and of headings written as in Markdown."""
    out = Builder("test", ConvertOptions())
    for block in blocks:
        if level := len(block) - len(block.lstrip("#")):
            out.heading(block[level:].strip(), level)
        else:
            out.text(block)
    return out


def on(page, start=0, end=0):
    return Prov(page, Box(10, 20, 110, 40), (start, end))


def sentences(count, start=0):
    return " ".join(f"The mill ground sack {n} before noon." for n in range(start, start + count))

"""HTML that a reader made from another format. All of it is content."""

from chunkmill.convert.builder import Builder
from chunkmill.convert.html.blocks import BlockWriter
from chunkmill.convert.html.inline import spell_out
from chunkmill.convert.html.parse import parse


def add_rendered(markup: str, out: Builder) -> None:
    body = parse(f"<!doctype html><body>{markup}", out).body
    assert body
    spell_out(body)
    BlockWriter(out).write(body)

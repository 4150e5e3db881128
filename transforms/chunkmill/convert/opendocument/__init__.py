"""OpenDocument text, slides and spreadsheets, and their templates."""

from chunkmill.convert.builder import Builder
from chunkmill.convert.office.drawing import Place
from chunkmill.convert.opendocument.sheets import spreadsheet
from chunkmill.convert.opendocument.slides import presentation
from chunkmill.convert.opendocument.source import Source
from chunkmill.convert.opendocument.story import Story

__all__ = ["presentation", "read", "spreadsheet"]


def read(data: bytes, out: Builder) -> None:
    source = Source(data, out)
    Story(source, Place(out)).add(source.body)

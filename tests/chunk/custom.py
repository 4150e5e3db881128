"""Classes such as users write, for `module:Class`."""

from docling_core.transforms.chunker import BaseChunk, BaseChunker, BaseMeta
from docling_core.transforms.chunker.hierarchical_chunker import (
    ChunkingDocSerializer,
    ChunkingSerializerProvider,
)
from docling_core.transforms.serializer.common import create_ser_result
from docling_core.transforms.serializer.html import HTMLTableSerializer
from docling_core.transforms.serializer.markdown import (
    MarkdownPictureSerializer,
    MarkdownTableSerializer,
    MarkdownTextSerializer,
)


class Pictures(MarkdownPictureSerializer):
    def serialize(self, *, item, **kwargs):
        return create_ser_result(text="(a picture)", span_source=item)


class Shout(MarkdownTextSerializer):
    def serialize(self, *, item, **kwargs):
        return create_ser_result(text=item.text.upper(), span_source=item)


class Provider(ChunkingSerializerProvider):
    def get_serializer(self, doc):
        return ChunkingDocSerializer(
            doc=doc, table_serializer=MarkdownTableSerializer(), picture_serializer=Pictures()
        )


class HtmlProvider(ChunkingSerializerProvider):
    def get_serializer(self, doc):
        return ChunkingDocSerializer(doc=doc, table_serializer=HTMLTableSerializer())


class ShoutProvider(ChunkingSerializerProvider):
    def get_serializer(self, doc):
        return ChunkingDocSerializer(doc=doc, text_serializer=Shout())


class NameChunker(BaseChunker):
    def chunk(self, dl_doc, **kwargs):
        yield from (BaseChunk(text=text, meta=BaseMeta()) for text in (dl_doc.name, " "))

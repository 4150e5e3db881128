"""Settings of chunking. Each field is also a command-line flag and a job-file key."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

DEFAULT_TOKENIZER = "sentence-transformers/all-MiniLM-L6-v2"
CHUNKERS = ("hybrid", "hierarchical", "line", "trivial")
TableStyle = Literal["markdown", "triplet", "html"]


class ChunkOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    chunker: str = Field(
        default="hybrid", description="hybrid, hierarchical, line, trivial, or module:Class"
    )
    tokenizer: str = Field(
        default=DEFAULT_TOKENIZER, description="a Hugging Face name, a folder, or openai:NAME"
    )
    max_tokens: int | None = Field(
        default=None, gt=0, description="limit on a chunk's tokens; the model's window if not given"
    )
    tables: TableStyle = Field(default="markdown", description="how tables are written")
    overlap: int = Field(
        default=0, ge=0, description="tokens of whole sentences to repeat after a cut"
    )
    min_tokens: int = Field(default=0, ge=0, description="join sibling sections smaller than this")
    prefix: str = Field(default="", description="text that starts every chunk, such as 'passage: '")
    merge_peers: bool = Field(default=True, description="merge neighbours under the same headings")
    merge_list_items: bool = Field(default=True, description="treat a list as one element")
    repeat_table_header: bool = Field(
        default=True, description="repeat the header in each part of a table"
    )
    omit_header_on_overflow: bool = Field(
        default=False, description="keep a row whole, without the header, if only that fits"
    )
    omit_prefix_on_overflow: bool = Field(
        default=False, description="keep a line whole, without the prefix, if only that fits"
    )
    always_emit_headings: bool = Field(
        default=False, description="give each heading without a body a chunk of its own"
    )
    image_placeholder: str = Field(default="", description="text that stands for a picture")
    image_references: bool = Field(
        default=False, description="write a picture's address as a Markdown image"
    )
    serializer_provider: str | None = Field(
        default=None, description="a Docling serializer provider, as module:Class"
    )

    @property
    def limited(self) -> bool:
        """Whether the chunker keeps to `max_tokens`."""
        return self.chunker in ("hybrid", "line")

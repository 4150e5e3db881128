"""The typed model behind the flags, the job file and the Python API."""

import difflib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from chunkmill.chunk.options import ChunkOptions
from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import UsageError

ALIASES = {
    "chunks_type": "chunker",
    "chunks_tokenizer": "tokenizer",
    "chunks_max_tokens": "max_tokens",
}
_POSITIONALS = ("input", "output", "chunk_id", "dir")
_InputOptions = Annotated[
    dict[str, Any],
    Field(repr=False, description="fsspec storage options of the input, as JSON or YAML"),
]


class OutputOptions(BaseModel):
    """What every command takes."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    output: str = Field(min_length=1, description="the output folder or URL")
    output_options: dict[str, Any] = Field(
        {}, repr=False, description="fsspec storage options of the output, as JSON or YAML"
    )
    store_timeout: float = Field(60, gt=0, description="seconds to retry a failing store")

    @classmethod
    def load(cls, config: str | Path | None = None, **given: Any) -> Self:
        """The options in the job file `config`, overridden by those `given`."""
        values: dict[str, Any] = {}
        given = {k: v for k, v in given.items() if v is not None or k not in _POSITIONALS}
        for source in (_read_job_file(config) if config else {}, given):
            for key, value in source.items():
                name = str(key).replace("-", "_")
                values[ALIASES.get(name, name)] = str(value) if isinstance(value, Path) else value
        if isinstance(values.get("password"), str):
            values["password"] = [values["password"]]
        # One job file serves every command: what belongs to another command is passed over.
        for name in _FILE_KEYS - cls.model_fields.keys() - given.keys():
            values.pop(name, None)
        try:
            return cls(**values)
        except ValidationError as error:
            raise UsageError(cls._explain(error)) from None

    @classmethod
    def _explain(cls, error: ValidationError) -> str:
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        name = str(fault["loc"][0]) if fault["loc"] else "options"
        if fault["type"] in ("missing", "string_too_short"):
            return f"No {name} given. Name it on the command line, or in a --config file."
        if fault["type"] == "extra_forbidden":
            return unknown(name, cls.model_fields)
        return f"Wrong value for {name}: {fault['msg'].replace('Input should', 'it should')}."

    def subset(self, model: type[BaseModel]) -> dict[str, Any]:
        """The values of another model's fields."""
        return {name: getattr(self, name) for name in model.model_fields}


class PoolOptions(OutputOptions):
    """What every command that runs on Ray takes."""

    ray_address: str | None = Field(
        None, description="the cluster to use (default: the one it runs in, else a local Ray)"
    )
    workers: int | None = Field(None, gt=0, description="most actors (default: one a CPU)")
    gpus: int = Field(0, ge=0, description="GPU actors that run the model")
    force: bool = Field(False, description="accept changed settings, or a mass removal")
    dry_run: bool = Field(False, description="say what a run would do, and change nothing")
    quiet: bool = Field(False, description="show no progress")

    @property
    def names_classes(self) -> bool:
        """Only then may code come from the working directory, which may well be the input."""
        return False


class JobOptions(ChunkOptions, ConvertOptions, PoolOptions):
    """What `run`, `convert` and `chunk` take."""

    input: str = Field(min_length=1, description="a folder, prefix, file or glob; any fsspec URL")
    input_options: _InputOptions = {}
    tokens: bool = Field(False, description="also write the token ids, to tokens/")
    retry_failed: bool = Field(False, description="try every failed file again")
    reconvert: bool = Field(False, description="convert every file again, as after an upgrade")
    max_failure_rate: float = Field(
        0.1, ge=0, le=1, description="exit with 3 if a larger share of the documents failed"
    )
    timeout: float = Field(120, gt=0, description="seconds for a document, plus 2 for each MB")
    page_timeout: float | None = Field(
        None, ge=0, description="further seconds for each page (default: 10; 600 with models)"
    )
    max_memory_mb: int | None = Field(
        None, gt=0, description="memory for a document (default: 4096; 16384 with models)"
    )

    @field_validator("tokenizer", "models_dir", "redact_names")
    @classmethod
    def _absolute(cls, name: str | None) -> str | None:
        """Workers and later commands have other working directories."""
        return os.path.abspath(name) if name and os.path.isdir(name) else name

    @property
    def names_classes(self) -> bool:
        return ":" in self.chunker or bool(self.serializer_provider)

    @property
    def uses_models(self) -> bool:
        return self.pdf != "fast" or bool(self.redact_names)


class EmbedOptions(PoolOptions):
    """What `embed` takes."""

    model: str | None = Field(
        None, description="a Hugging Face name or a folder (default: the chunks' tokenizer's)"
    )


class ShowOptions(OutputOptions):
    """What `show` takes."""

    chunk_id: str = Field(min_length=1, description="a chunk's document_id, or its beginning")
    expand: Literal["tree", "page"] | None = Field(
        None, description="print the whole table, list or paragraph, or the whole page"
    )
    image: str | None = Field(None, description="draw the chunk's boxes on its pages, to this file")
    source: str | None = Field(None, description="the source file or its archive, if it has moved")
    input_options: _InputOptions = {}
    password: list[SecretStr] = Field([], description="a password to try; may be repeated")


class ExportOptions(OutputOptions):
    """What `export` takes."""

    dir: str = Field(min_length=1, description="the folder or URL to write to")
    dir_options: dict[str, Any] = Field(
        {}, repr=False, description="fsspec storage options of DIR, as JSON or YAML"
    )


_FILE_KEYS = {
    name
    for model in (JobOptions, EmbedOptions, ShowOptions, ExportOptions)
    for name in model.model_fields
}


def unknown(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, known, 1, 0.75)
    return f"Unknown option {name!r}." + (f" Did you mean {close[0]!r}?" if close else "")


def parse_yaml(text: str | bytes, what: str) -> dict[str, Any]:
    import yaml

    try:
        values = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:  # its own text quotes the line, which may hold a key
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 1}" if mark else ""
        raise UsageError(f"{what} is not valid YAML{where}.") from None
    if not isinstance(values, dict) or any({":", "="} & set(str(key)) for key in values):
        raise UsageError(f"{what} must have the form `name: value`, with a space after the colon.")
    return values


def _read_job_file(path: str | Path) -> dict[str, Any]:
    """Values stay text, as those of flags do: to YAML, `off` is false and `010` is 8."""
    import yaml

    try:
        text = Path(path).read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read the job file {path}: {error.strerror}.") from None
    values = parse_yaml(text, f"The job file {path}")
    written = yaml.load(text, yaml.BaseLoader)
    return {
        key: value if value is None or isinstance(value, dict) else written.get(key, value)
        for key, value in values.items()
    }

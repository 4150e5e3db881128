"""Which options shape the rows, and whether they agree with an output's."""

from typing import Any

from chunkmill.chunk.options import ChunkOptions
from chunkmill.chunk.tokenizer import TokenizerSpec
from chunkmill.convert.options import ConvertOptions
from chunkmill_jobs.options import JobOptions
from chunkmill_jobs.records import FORMAT_VERSION, Keys, Settings, fingerprint

# These decide whether a file is read, never what it is read as.
_LIMITS = {name for name in JobOptions.model_fields if name.startswith("max_")} | {
    "timeout",
    "page_timeout",
}
_LIMITS -= {"max_tokens", "max_failure_rate"}
_CONVERT = ConvertOptions.model_fields.keys() - _LIMITS - {"password", "models_dir"}
_CHUNK = {*ChunkOptions.model_fields, "tokens"}


def settings_for(
    options: JobOptions, spec: TokenizerSpec | None, stored: Settings | None
) -> Settings:
    chunk = embed = None
    if spec:
        chunk = options.model_dump(include=_CHUNK, exclude_defaults=True) | {
            "tokenizer": spec.name,
            "tokenizer_fingerprint": spec.fingerprint,
            "max_tokens": spec.max_tokens,
            "window": spec.window,
        }
        if stored and stored.chunk and stored.chunk["tokenizer_fingerprint"] == spec.fingerprint:
            embed = stored.embed  # a chunk that survives keeps its vector
    convert = options.model_dump(include=_CONVERT, exclude_defaults=True)
    return Settings(FORMAT_VERSION, convert, chunk, embed)


def keys_for(settings: Settings, options: JobOptions, root: str) -> Keys:
    limits = options.model_dump(include=_LIMITS)
    return Keys(root, *map(fingerprint, (settings.convert, settings.chunk, limits, settings.embed)))


def conflict(stored: Settings, wanted: Settings) -> str | None:
    """How the settings differ, and what `--force` would do. Adding chunks is no conflict."""
    if stored.convert != wanted.convert:
        differences, effect = describe(stored.convert, wanted.convert), "convert every file again"
    elif stored.chunk is None or stored.chunk == wanted.chunk:
        return None
    elif wanted.chunk is None:
        differences, effect = "it has chunks, which `convert` does not keep", "delete its chunks"
    else:
        differences = describe(stored.chunk, wanted.chunk)
        effect = "chunk the stored documents again, without converting them"
    advice = f"Give the same ones to update it; --force would {effect}."
    return f"The output was made with other settings ({differences}). {advice}"


def describe(old: dict[str, Any], new: dict[str, Any]) -> str:
    def value(values: dict[str, Any], name: str) -> str:
        return repr(values[name]) if name in values else "the default"

    changed = sorted(name for name in old | new if old.get(name) != new.get(name))
    if "tokenizer" in changed:  # these follow from it
        changed = [name for name in changed if name not in ("tokenizer_fingerprint", "window")]
    return "; ".join(f"{name} was {value(old, name)}, is {value(new, name)}" for name in changed)

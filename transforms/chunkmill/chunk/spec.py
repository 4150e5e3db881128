"""From a tokenizer's name, or a live tokenizer, to all that a worker needs to count like it."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import msgspec

from chunkmill.chunk import hub
from chunkmill.chunk.fast import PROBES
from chunkmill.errors import UsageError

_OPENAI_EMBEDDING_WINDOW = 8191
_NO_LIMIT = 10**9  # transformers gives a huge `model_max_length` when it knows none


@dataclass(frozen=True)
class TokenizerSpec:
    name: str
    kind: Literal["tokenizers", "tiktoken", "object"]
    data: Any = field(repr=False)  # `tokenizer.json`, packed ranks, or an object with `encode`
    fingerprint: str  # a hash of what determines the token ids
    max_tokens: int  # the limit on a chunk
    window: int  # what the model reads of a text; the limit if that is unknown


def resolve(name: str, max_tokens: int | None = None) -> TokenizerSpec:
    """Load a Hugging Face name, a folder or `openai:NAME`. Raises `UsageError`."""
    if name.startswith("openai:"):
        spec = _openai(name)
        window = spec.window
    else:
        spec = _hugging_face(name)
        window = hub.sentence_window(name, needed=not max_tokens) or spec.window
    limit = max_tokens or window
    if not limit:
        raise UsageError(f"The window of {name} is unknown. Give it with --max-tokens.")
    if window and limit > (most := max(window, spec.window)):
        raise UsageError(f"{name} takes {most} tokens at most, not {limit}. Lower --max-tokens.")
    return replace(spec, max_tokens=limit, window=window or limit)


def from_transformers(tokenizer: Any, name: str) -> TokenizerSpec:
    """The spec of a `transformers` tokenizer, with its own window, or 0, for both limits."""
    import tokenizers

    window = int(tokenizer.model_max_length) if tokenizer.model_max_length < _NO_LIMIT else 0
    probes = [*PROBES, *tokenizer.all_special_tokens]
    ids = tokenizer(probes, verbose=False)["input_ids"]  # this also turns off padding and cutting
    if backend := getattr(tokenizer, "backend_tokenizer", None):
        state = json.loads(backend.to_str()) | {"truncation": None, "padding": None}
        if state["model"]["type"] == "Unigram":
            state["model"]["vocab"] = [(t, _exact(score)) for t, score in state["model"]["vocab"]]
        data = msgspec.json.encode(state)
        if [e.ids for e in tokenizers.Tokenizer.from_buffer(data).encode_batch(probes)] == ids:
            return TokenizerSpec(
                name, "tokenizers", data, _hash(state | {"decoder": None}), window, window
            )
    # It does some of its work in Python, so workers need the object itself.
    fingerprint = _hash([type(tokenizer).__name__, tokenizer.get_vocab(), ids])
    return TokenizerSpec(name, "object", tokenizer, fingerprint, window, window)


def from_tiktoken(encoding: Any, name: str, window: int = 0) -> TokenizerSpec:
    # Pickling a known encoding would keep only its name, and each worker would download it.
    parts = encoding._pat_str, encoding._mergeable_ranks, encoding._special_tokens
    data = msgspec.msgpack.encode(parts)
    return TokenizerSpec(name, "tiktoken", data, hashlib.sha256(data).hexdigest(), window, window)


def _exact(score: float) -> float | msgspec.Raw:
    """Write a score so that Rust's JSON parser, which divides digits by a power of ten, gets it.

    The shortest form is often read one bit off, which turns ties between two tokenizations.
    """
    for power in range(22) if score and abs(score) < 1e9 else ():
        digits = round(score * 10**power)
        if abs(digits) < 2**63 and float(digits) / 10**power == score:
            return msgspec.Raw(f"{digits}e-{power}".encode())
    return score


def _hash(value: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()


def _hugging_face(name: str) -> TokenizerSpec:
    """Importing transformers takes longer than a small job, so its answer is kept on disk."""
    if kept := hub.recall(name):
        fingerprint, window, data = msgspec.msgpack.decode(kept)
        return TokenizerSpec(name, "tokenizers", data, fingerprint, window, window)
    with hub.quiet():
        spec = from_transformers(hub.auto_tokenizer(name), name)
    if spec.kind == "tokenizers":
        hub.keep(name, msgspec.msgpack.encode((spec.fingerprint, spec.window, spec.data)))
    return spec


def _openai(name: str) -> TokenizerSpec:
    try:
        import tiktoken
    except ImportError:
        raise UsageError(f"{name} needs tiktoken: pip install 'chunkmill[openai]'") from None
    model = name.removeprefix("openai:")
    try:
        encoding_name = tiktoken.encoding_name_for_model(model)
    except KeyError:
        encoding_name = model
    try:
        encoding = tiktoken.get_encoding(encoding_name)
    except ValueError:
        raise UsageError(
            f"tiktoken knows no model or encoding {model!r}. Check the name."
        ) from None
    except OSError:
        raise UsageError(
            f"tiktoken cannot download {encoding_name}. Check the network or TIKTOKEN_CACHE_DIR."
        ) from None
    embeds = model.startswith("text-embedding-")
    return from_tiktoken(encoding, name, _OPENAI_EMBEDDING_WINDOW if embeds else 0)

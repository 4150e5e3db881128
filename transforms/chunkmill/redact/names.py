"""People's names, found by a Hugging Face token-classification model."""

import re
from functools import cache
from importlib.util import find_spec
from typing import Any

from chunkmill.errors import UsageError
from chunkmill.redact.spans import Span

_PERSON = re.compile(r"([BIES]-)?(PER|PERS|PERSON|(FIRST|LAST|MIDDLE|GIVEN|SUR)?_?NAME\d?)", re.I)
_WINDOW, _OVERLAP = 256, 32  # tokens
_BATCH = 16


@cache
def load(model: str) -> Any:
    if not find_spec("torch"):
        raise UsageError("--redact-names needs PyTorch: install chunkmill[redact,models].")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tagger: Any = transformers.pipeline(
            "token-classification", model, aggregation_strategy="first", stride=_OVERLAP
        )
    except (OSError, ValueError):
        raise UsageError(
            f"Cannot load {model!r} for --redact-names. "
            "Give a token-classification model's Hugging Face name or folder."
        ) from None
    if not any(map(_PERSON.fullmatch, tagger.model.config.id2label.values())):
        raise UsageError(f"{model!r} has no label for people. Give --redact-names an NER model.")
    tagger.tokenizer.model_max_length = min(tagger.tokenizer.model_max_length, _WINDOW)
    return tagger


def find(texts: list[str], model: str) -> dict[str, list[Span]]:
    """The names in each text that has a word."""
    texts = sorted({text for text in texts if re.search(r"[^\W\d_]{2}", text)}, key=len)
    found = load(model)(texts, batch_size=_BATCH) if texts else []
    return {text: _spans(text, entities) for text, entities in zip(texts, found, strict=True)}


def _spans(text: str, entities: list[dict[str, Any]]) -> list[Span]:
    """One span for each name, which some models tag word by word."""
    spans: list[Span] = []
    for entity in entities:
        if _PERSON.fullmatch(entity["entity_group"]):
            start = entity["start"] + text[entity["start"]].isspace()
            if spans and text[spans[-1].end : start] in ("", " ", "-", "'", "’"):
                start = spans.pop().start
            spans.append(Span(start, entity["end"], "PERSON"))
    return spans

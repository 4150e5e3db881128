"""Redact a document's JSON in place."""

from functools import cache
from typing import Any
from urllib.parse import unquote

from chunkmill.redact import names, patterns
from chunkmill.redact.fields import Field, Fields
from chunkmill.redact.known import Known
from chunkmill.redact.runs import sentences
from chunkmill.redact.spans import Span, merge, mover, replace


def redact_tree(tree: dict[str, Any], model: str | None) -> None:
    fields = Fields(tree)
    split = list(sentences(tree["document"]))
    texts = [field.text for field in fields.texts] + [sentence.text for sentence in split]
    people = names.find(texts, model) if model else {}
    kinds: dict[str, str] = {}

    @cache
    def find(text: str, headers: tuple[str, ...] = ()) -> list[Span]:
        spans = people.get(text, []) + patterns.find(text, headers)
        kinds.update((text[span.start : span.end], span.kind) for span in spans)
        return spans

    shares = {id(run): spans for sentence in split for run, spans in sentence.shares(find)}
    suspects = [
        field
        for field in fields.texts
        if model or id(field.holder) in shares or patterns.could_match(field.text)
    ]
    found = [find(field.text, field.headers) for field in suspects]
    known = Known(kinds)
    for field, spans in zip(suspects, found, strict=True):
        if field.key == "text":
            spans = shares.get(id(field.holder), []) + spans
        if field.text is not field.holder[field.key]:
            continue  # an `orig` that has taken its redacted text
        if spans := merge([*spans, *known.find(field.text)]):
            _apply(field, spans)
    for link in fields.links:
        target = unquote(link.text)
        if find(target) or known.in_link(target):
            link.holder.pop(link.key, None)
    for holder in fields.free_form:
        for key in [key for key in holder if find(key)]:
            holder[replace(key, merge(find(key)))] = holder.pop(key)


def _apply(field: Field, spans: list[Span]) -> None:
    item = field.holder
    item[field.key] = replace(field.text, spans)
    if field.key != "text":
        return
    item.pop("hyperlink", None)  # it tells whom the text named
    if "orig" in item:  # may spell the value in a way that is not found
        item["orig"] = item["text"]
    move = mover(spans)
    for prov in item["prov"] if isinstance(item.get("prov"), list) else ():
        prov["charspan"] = [min(move(offset), len(item["text"])) for offset in prov["charspan"]]

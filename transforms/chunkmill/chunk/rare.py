"""The text of an item's untyped parts: descriptions, chart data, addresses, key-value graphs."""

from typing import Any

import msgspec

from chunkmill.document import Item, Prov, TableData


def get(value: Any, *names: str) -> Any:
    """Follow `names` through dicts or objects; None where one is missing."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else getattr(value, name, None)
    return value


def notes(item: Item) -> list[str]:
    """What a model or a person wrote about an item."""
    if not item.meta:  # documents from before `meta`
        return _stripped([get(note, "text") for note in item.annotations or ()])
    kinds = get(item.meta, "classification", "predictions") or [None]
    kind = get(max(kinds, key=lambda kind: get(kind, "confidence") or 0), "class_name") or ""
    found = [
        kind.replace("_", " ").capitalize(),
        get(item.meta, "summary", "text"),
        get(item.meta, "description", "text"),
        get(item.meta, "molecule", "smi"),
        get(item.meta, "code", "text"),
        get(item.meta, "tabular_chart", "title"),
    ]
    return _stripped(found)


def _stripped(texts: list[str | None]) -> list[str]:
    return [text.strip() for text in texts if text and text.strip()]


def chart(item: Item) -> TableData | None:
    found = [get(item.meta, "tabular_chart", "chart_data")]
    found += [get(note, "chart_data") for note in item.annotations or ()]
    data = next(filter(None, found), None)
    return msgspec.convert(data, TableData, from_attributes=True) if data else None


def address(item: Item) -> str:
    """A picture's address, unless the picture is embedded."""
    uri = str(get(item.image, "uri") or "")
    return "" if uri.startswith("data:") else uri


def graph_lines(item: Item) -> list[tuple[str, list[Prov]]]:
    """A `key: value` line for each key of a form and a line for any other cell, with places."""
    cells = {get(cell, "cell_id"): cell for cell in get(item.graph, "cells") or ()}
    values: dict[int, list[int]] = {}
    for link in get(item.graph, "links") or ():
        ends = get(link, "source_cell_id"), get(link, "target_cell_id")
        if get(link, "label") in ("to_value", "to_key"):
            key, value = ends if get(link, "label") == "to_value" else ends[::-1]
            if key in cells and value in cells and value not in values.setdefault(key, []):
                values[key].append(value)
    linked = {value for group in values.values() for value in group} - values.keys()
    lines = []
    for key in cells:
        if key not in linked:
            group = [cells[number] for number in (key, *values.get(key, ()))]
            name, *texts = (get(cell, "text").strip() for cell in group)
            line = f"{name.rstrip(':')}: {', '.join(texts)}" if texts else name
            provs = [prov for cell in group if (prov := get(cell, "prov"))]
            lines.append((line, msgspec.convert(provs, list[Prov], from_attributes=True)))
    return lines

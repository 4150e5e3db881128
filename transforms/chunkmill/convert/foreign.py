"""Take over the JSON of a document that Docling made."""

from typing import Any

import msgspec

from chunkmill.convert.builder import Builder
from chunkmill.document import Document, encode

ITEMS = ("texts", "pictures", "tables", "key_value_items", "form_items", "field_regions", "groups")


def adopt(contents: bytes, out: Builder) -> tuple[bytes, Document]:
    """The document without its image bytes, once it is known to be within the limits."""
    tree = msgspec.json.decode(contents)
    items = [item for kind in ITEMS for item in tree.get(kind, ())]
    for node in (*items, *tree.get("pages", {}).values()):
        node.pop("image", None)
    for table in tree.get("tables", ()):
        table["data"].pop("grid", None)  # a second copy of the cells
    if tracks := tree.pop("tracks", None):
        _tracks_to_groups(tracks, tree, items)
    document = msgspec.convert(tree, Document, str_keys=True)
    out.require(len(document.pages), "max_pages", "pages")
    sizes = (table.data.num_rows * table.data.num_cols for table in document.tables if table.data)
    out.require(sum(sizes), "max_cells", "table cells")
    return encode(tree), document


def _tracks_to_groups(tracks: list[Any], tree: dict[str, Any], items: list[Any]) -> None:
    """A recording's transcript stays, as a plain group; the recording goes."""
    groups = tree.setdefault("groups", [])
    moved = {t["self_ref"]: f"#/groups/{len(groups) + i}" for i, t in enumerate(tracks)}
    for node in (tree["body"], *items, *tracks):
        for link in (node.get("parent"), *node.get("children", ())):
            if link:
                link["$ref"] = moved.get(link["$ref"], link["$ref"])
    for track in tracks:
        kept = {key: track[key] for key in ("parent", "children", "content_layer") if key in track}
        groups.append({"self_ref": moved[track["self_ref"]], **kept})

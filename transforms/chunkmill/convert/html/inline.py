"""An element's text, as one reads it."""

from selectolax.lexbor import LexborNode

from chunkmill.convert.html.parse import BLOCKS
from chunkmill.convert.html.unseen import inner_first

BREAK = "\0"  # a line break that outlives the collapsing of white space; parsed text has none
PERMALINKS = {"¶", "#", "§", "🔗", "\uf0c1"}


def spell_out(body: LexborNode) -> None:
    """Turn the inline elements that mean more than their text into text."""
    for node in inner_first(body, 'br, sup, rt, math, input, button, label, text, a[href^="#"]'):
        if (text := _as_text(node)) is not None:
            node.insert_before(text)
            node.decompose(recursive=False)


def _as_text(node: LexborNode) -> str | None:
    match node.tag:
        case "a" if node.text().strip() in PERMALINKS:
            for child in list(node.iter(include_text=True)):  # its id may be the heading's anchor
                child.decompose(recursive=False)
        case "a" if not node.text().strip():  # an arrow to the top of the page
            for icon in node.css("img"):
                if len((icon.attributes.get("alt") or "").split()) < 2:
                    icon.decompose()
        case "a" if (
            "footnote-reference" in (node.attributes.get("class") or "") and node.text().isdigit()
        ):
            node.insert_before("[")  # as the style sheet of Sphinx would
            node.insert_after("]")
        case "br":
            return BREAK
        case "sup":
            text = node.text()
            plain = text.strip() in ("", "st", "nd", "rd", "th", "®", "™", "*") or text[0] in "[("
            return text if plain else f"^({text})" if " " in text.strip() else f"^{text}"
        case "rt":
            return f"({node.text()})"
        case "math":
            source = node.css_first('annotation[encoding="application/x-tex"]')
            return source.text() if source else node.attributes.get("alttext") or node.text()
        case "input":
            attributes = node.attributes
            kind = (attributes.get("type") or "text").lower()
            if kind in ("checkbox", "radio"):
                return "[x] " if "checked" in attributes else "[ ] "
            unseen = kind in ("hidden", "password", "submit", "reset", "button", "image")
            return "" if unseen else f" {attributes.get('value') or ''} "
        case "button" if (
            node.parent and node.parent.tag == "pre" and "copy" in str(node.html).lower()
        ):
            return ""
        case "button" | "label" | "text":  # boxes of their own; `text` is SVG's
            node.insert_before(" ")
            node.insert_after(" ")
    return None


def tidy(text: str) -> str:
    """Collapse white space as a browser does."""
    if "\xad" in text or "\u200b" in text:  # places where a line may break
        text = text.replace("\xad", "").replace("\u200b", "")
    if BREAK not in text:
        return " ".join(text.split())
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split(BREAK))))


def plain_text(node: LexborNode) -> str:
    """All the text in an element, with a line for each block."""
    for inner in [inner for inner in node.traverse() if inner.tag in BLOCKS or inner.tag == "img"]:
        if inner.tag == "img":
            inner.insert_before(f" {inner.attributes.get('alt') or ''} ")
            inner.decompose()
        elif inner.mem_id != node.mem_id:
            inner.insert_before(BREAK)
            inner.insert_after(BREAK)
    return tidy(node.text())


def code_text(node: LexborNode) -> str:
    """The text of a preformatted element, with its white space."""
    for line in node.css("div, p, li, tr, code + code"):
        if line.tag == "code":
            line.insert_before("" if line.prev and line.prev.is_text_node else "\n")
        elif not line.text().endswith(("\n", BREAK)):
            line.insert_after("\n")
    return node.text().replace(BREAK, "\n").replace("\xa0", " ").rstrip().lstrip("\n")

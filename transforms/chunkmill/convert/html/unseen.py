"""Remove what a browser does not show: scripts, fallbacks and hidden elements."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chunkmill.convert.html.parse import names

TAGS = names(
    "audio canvas datalist desc iframe noembed noframes rp script style template title video"
)
CLASSES = names("katex-html mw-editsection screen-reader-text sr-only visually-hidden")
HIDING = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
CANDIDATES = ", ".join(
    [
        *sorted(TAGS),
        'noscript, dialog:not([open]), [hidden], [style*="none" i], [style*="hidden" i]',
        f"[class]:is({', '.join(f'.{name}' for name in sorted(CLASSES))})",
    ]
)
NAME = re.compile(r"[.#][a-zA-Z_][\w-]*", re.ASCII)
NOTICE = 300  # characters up to which <noscript> is a plea to turn scripts on


def drop_unseen(page: LexborHTMLParser, body: LexborNode) -> int:
    """Returns how many characters were in hidden elements."""
    styled = _hidden_by_style_sheets(page)
    by_sheet = {node.mem_id for node in body.css(styled)} if styled else set()
    hidden = 0
    for node in inner_first(body, f"{CANDIDATES}, {styled}".removesuffix(", ")):
        if node.tag in TAGS or (node.tag == "noscript" and len(node.text(strip=True)) < NOTICE):
            node.decompose(recursive=False)
        elif node.tag != "body" and _is_hidden(node, node.mem_id in by_sheet):
            hidden += len(node.text(strip=True))
            node.decompose(recursive=False)
    return hidden


def inner_first(root: LexborNode, selector: str) -> list[LexborNode]:
    """Each match once, and before the elements around it."""
    return list({node.mem_id: node for node in root.css(selector)}.values())[::-1]


def _is_hidden(node: LexborNode, by_sheet: bool) -> bool:
    attributes = node.attributes
    if attributes.get("role") == "tabpanel":  # one click away
        return False
    style = attributes.get("style") or ""
    return bool(
        (by_sheet and "display" not in style)
        or HIDING.search(style)
        or attributes.get("hidden", "until-found") != "until-found"
        or (node.tag == "dialog" and "open" not in attributes)
        or not CLASSES.isdisjoint((attributes.get("class") or "").split())
    )


def _hidden_by_style_sheets(page: LexborHTMLParser) -> str:
    """The classes and ids that the page's own rules hide always, and that no other rule names."""
    sheets = (node.text() for node in page.tags("style") if "media" not in node.attributes)
    css = re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", "".join(sheets))
    hidden: list[str] = []
    depth = 0
    for chunk in css.split("}"):
        *selectors, declarations = chunk.split("{")
        if depth == 0 and len(selectors) == 1 and HIDING.search(declarations):
            hidden += filter(NAME.fullmatch, map(str.strip, selectors[0].split(",")))
        depth = max(depth + len(selectors) - 1, 0)
    uses = Counter(NAME.findall(css)) if hidden else Counter()
    return ", ".join(name for name in hidden if uses[name] == 1)

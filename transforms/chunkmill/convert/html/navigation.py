"""Leave out a site's navigation. Where in doubt, text stays."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborNode

MAIN = 'main, [role="main"]'
# What an element's tag, role, id or class must be for it to be considered at all.
NAVIGATION = re.compile(
    r"(?:^| )(?:(?:site|main|top|side|global|page|mobile)[-_]?)?"
    r"(?:nav(?:igation|bar|header|footer|box)?|breadcrumbs?|pagination|skip[-_]?link)(?: |$)"
)
FRAME = re.compile(r"(?:^|[ _-])(?:header|footer|banner|contentinfo|masthead)(?: |$)")
SIDE = re.compile(r"(?:^| )(?:aside|complementary|search)(?: |$)|sidebar|menu|nav\b")
WIDGET = re.compile(r"(?:dropdown|picker|catlinks)(?: |$)")
SEARCH = 'input:is([type="search"], [name="q"])'
TRAIL = re.compile(r"\s[>»›|]\s")  # between the links of a bar, or of the path to the page
BOXES = "nav, header, footer, aside, :is(div, p, ul, ol, table, section):is([class], [id], [role])"
MENU = 5  # links from which a box without a telling name may be a menu
LABELS = 400  # characters outside links that navigation may have


def drop_navigation(body: LexborNode) -> None:
    mains = [main for main in body.css(MAIN) if main.text().strip()]
    content = {node.mem_id for node in mains or body.css("article")}
    title = next(filter(None, (main.css_first("h1") for main in mains)), body.css_first("h1"))
    suspects = [(node, SIDE) for node in _links_above(next(iter(mains), title))]
    suspects += [(node, kind) for node in body.css(BOXES) if (kind := _kind(node))]
    suspects += [(form, NAVIGATION) for form in body.css("form") if form.css_first(SEARCH)]
    needed = {parent for node in (*mains, title) if node for parent in _lineage(node)}
    doomed: dict[int, LexborNode] = {}
    for node, kind in suspects:
        lineage = _lineage(node)
        if node.mem_id in needed or not doomed.keys().isdisjoint(lineage):
            continue
        inside = not content.isdisjoint(lineage)
        if (kind in (NAVIGATION, WIDGET) or not inside) and _is_navigation(node, kind, bool(mains)):
            doomed[node.mem_id] = node
    # A page of nothing but links, such as a table of contents, is its own content.
    outer = [node for node in doomed.values() if doomed.keys().isdisjoint(_lineage(node.parent))]
    if outer and sum(map(_length, outer)) < _length(body):
        for node in outer:
            node.decompose(recursive=False)


def _links_above(start: LexborNode | None) -> Iterator[LexborNode]:
    """The lists of links, whatever their names, and skip links that come before the content."""
    while start and start.tag != "body":
        node = start.prev
        while node:
            skips = node.tag == "a" and (node.attributes.get("href") or "").startswith("#")
            links = len(node.css('a[href]:not([href^="#"])')) if node.is_element_node else 0
            if skips or links >= MENU or (links > 1 and TRAIL.search(node.text())):
                yield node
            node = node.prev
        start = start.parent


def _length(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _kind(node: LexborNode) -> re.Pattern[str] | None:
    get = node.attributes.get
    # A section's id is made from its heading, and may be any word.
    name = "" if node.tag == "section" or "sect" in (get("class") or "") else get("id")
    return _kind_of(f"{node.tag} {get('role') or ''} {get('class') or ''} {name or ''}".lower())


@lru_cache(maxsize=4096)
def _kind_of(words: str) -> re.Pattern[str] | None:
    return next((kind for kind in (NAVIGATION, WIDGET, FRAME, SIDE) if kind.search(words)), None)


def _is_navigation(node: LexborNode, kind: re.Pattern[str], page_has_main: bool) -> bool:
    linked = sum(map(_length, node.css("a[href]")))
    unlinked = _length(node) - linked
    if kind is NAVIGATION:
        declared = node.tag in ("nav", "form") or node.attributes.get("role") == "navigation"
        return unlinked < linked or (unlinked < LABELS and (declared or bool(node.css_first("a"))))
    return 2 * unlinked < linked or (kind is FRAME and page_has_main and unlinked < LABELS)


def _lineage(node: LexborNode | None) -> list[int]:
    """An element and its ancestors."""
    ids = []
    while node:
        ids.append(node.mem_id)
        node = node.parent
    return ids

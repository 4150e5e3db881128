"""Web pages, parsed as a browser parses them."""

from chunkmill.convert.builder import Builder
from chunkmill.convert.decoding import to_text
from chunkmill.convert.html.blocks import BlockWriter
from chunkmill.convert.html.inline import spell_out, tidy
from chunkmill.convert.html.navigation import drop_navigation
from chunkmill.convert.html.parse import parse
from chunkmill.convert.html.unseen import drop_unseen

MUCH_TEXT = 1000  # characters


def read(data: bytes, out: Builder) -> None:
    add_page(to_text(data, out), out)


def add_page(markup: str, out: Builder, part: str | None = None) -> None:
    """Add a page's main content, under the title from its head if the content has none.

    `part` names a page that is part of a book or message, which has a title of its own.
    """
    page = parse(markup, out)
    if not (body := page.body):
        return
    title = tidy(node.text()) if (node := page.css_first("title:not(svg title)")) else ""
    hidden = drop_unseen(page, body)
    drop_navigation(body)
    spell_out(body)
    if hidden > MUCH_TEXT and hidden > 2 * len(body.text(strip=True)):
        out.warnings.append(
            "Most of the page's text is hidden and was left out. If scripts show it, save the page"
            " from a browser."
        )
    tops = body.css("h1")
    if part is not None or any(
        tidy(h.text()) == title for h in body.css("h1, h2, h3, h4, h5, h6")[:3]
    ):
        title = ""
    if title and not tops and body.text().strip():
        out.heading(title, 0)
    # Where <h1> marks sections, the title may stand above them as plain text.
    BlockWriter(out, part or "", title if len(tops) > 1 else "").write(body)

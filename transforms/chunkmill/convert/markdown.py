"""Markdown: rendered to HTML as GitHub does, then read as HTML."""

import re
from collections import Counter

import pyromark
from pyromark import Options
from selectolax.lexbor import LexborNode

from chunkmill.convert.builder import Builder
from chunkmill.convert.decoding import to_text
from chunkmill.convert.html.blocks import BlockWriter
from chunkmill.convert.html.inline import spell_out
from chunkmill.convert.html.parse import END_OPTIONAL, VOID, parse
from chunkmill.convert.html.unseen import drop_unseen

SYNTAX = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
)
# YAML or TOML. Text between two rules is front matter only if it starts with a key.
FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n"
    r"((?:#.*\n|\n)*+[\w\"'-]+ ?[:=].*\n(?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
)
FIELD_LINE = re.compile(r"[\w\"'. -]+[:=].*|[\s#\[\]{}-].*|")
# The fields that a rendered page shows. A value runs on over indented lines.
SHOWN_FIELD = re.compile(
    r"^(title|subtitle|abstract) ?[:=] *(?:[>|][+-]?$)?(.*(?:\n(?:[ \t].*)?$)*)", re.M | re.I
)
QUOTED = re.compile(r"([\"'])(.*)\1", re.DOTALL)
NOT_TEXT = ("null", "~", "true", "false")
START_TAG = re.compile(r"<([a-zA-Z][\w-]*+)(?![^<>]*/>)")
END_TAG = re.compile(r"</([\w-]+)")
MAY_STAY_OPEN = VOID | END_OPTIONAL | {"a", "b", "i", "center", "details", "div", "font", "span"}
FOOTNOTE = re.compile(r'<sup class="footnote-definition-label">(\d+)</sup>\s*<p>')
PIPE = re.compile(rb"(?<!\\)\|")
PRODUCT = re.compile(r"<(?<=[0-9A-Za-z]<)(em|strong)>([^<]*)</\1>(?=[0-9A-Za-z])")
EXPLICIT_ID = re.compile(r"\{#([\w:.-]+)\}\s*$")


def read(data: bytes, out: Builder) -> None:
    text, title = _split_front_matter(to_text(data, out))
    markup = pyromark.html(text, options=SYNTAX)
    if "<table><thead>" in markup and (widened := _widen_tables(text)) != text:
        markup = pyromark.html(widened, options=SYNTAX)
    markup = _escape_lone_tags(PRODUCT.sub(_with_stars, markup))
    if "[^" in text:
        markup = FOOTNOTE.sub(r"<p>^\1 ", markup)
    page = parse(f"<!doctype html><body>{markup}", out)
    body = page.body
    assert body
    if "<" in text:
        drop_unseen(page, body)
    spell_out(body)
    _name_headings(body)
    for formula in body.css("span.math") if "$" in text else ():
        mark = "$$" if "display" in (formula.attributes["class"] or "") else "$"
        formula.insert_before(mark)
        formula.insert_after(mark)
    if title and not any(heading.text().strip() == title for heading in body.css("h1, h2")):
        out.heading(title, 0)
    BlockWriter(out).write(body)


def _with_stars(emphasis: re.Match[str]) -> str:
    """`2*3*4` is arithmetic, and without its stars another number."""
    stars = "*" if emphasis[1] == "em" else "**"
    return f"{stars}{emphasis[2]}{stars}"


def _split_front_matter(text: str) -> tuple[str, str]:
    """The text with only the subtitle and abstract of its front matter, and the title."""
    match = FRONT_MATTER.match(text)
    if not match or not all(map(FIELD_LINE.fullmatch, match[2].split("\n"))):
        return text, ""
    fields = {}
    for name, lines in SHOWN_FIELD.findall(match[2]):
        value = "\n".join(map(str.strip, lines.strip().split("\n")))
        if value.lower() not in NOT_TEXT:
            fields[name.lower()] = quoted[2] if (quoted := QUOTED.fullmatch(value)) else value
    title = " ".join(fields.pop("title", "").split())
    return "\n\n".join([*fields.values(), text[match.end() :]]), title


def _widen_tables(text: str) -> str:
    """Give each table as many columns as its longest row; GFM drops the cells past the header."""
    source, pieces, done = text.encode(), [], 0
    for event, span in pyromark.events_with_range(text, options=SYNTAX):
        match event:
            case {"Start": {"Table": columns}}:
                lines = source[span["start"] : span["end"]].split(b"\n")
                widest = max(len(PIPE.findall(line.strip(b"> \t")[1:-1])) + 1 for line in lines)
                if (more := widest - len(columns)) > 0:
                    for i, cell in enumerate((b" |", b"-|")):
                        lines[i] = lines[i].rstrip().removesuffix(b"|") + b"|" + cell * more
                    pieces += [source[done : span["start"]], b"\n".join(lines)]
                    done = span["end"]
    return b"".join([*pieces, source[done:]]).decode()


def _escape_lone_tags(markup: str) -> str:
    """`List<String>` and "the <title> element" are text: no end tag closes them."""
    markup_tags = MAY_STAY_OPEN | {name.lower() for name in set(END_TAG.findall(markup))}
    if all(name.lower() in markup_tags for name in set(START_TAG.findall(markup))):
        return markup
    return START_TAG.sub(
        lambda tag: tag[0] if tag[1].lower() in markup_tags else f"&lt;{tag[1]}", markup
    )


def _name_headings(body: LexborNode) -> None:
    """Give each heading the anchor that `{#id}` names, or else the one that GitHub gives it."""
    seen: Counter[str] = Counter()
    for heading in body.css("h1, h2, h3, h4, h5, h6"):
        last = heading.last_child
        if last and (match := EXPLICIT_ID.search(last.text_content or "")):
            last.replace_with(match.string[: match.start()])
            heading.attrs["id"] = match[1]
        elif not heading.id:
            slug = re.sub(r"[^\w -]", "", heading.text().strip().lower()).replace(" ", "-")
            heading.attrs["id"] = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1

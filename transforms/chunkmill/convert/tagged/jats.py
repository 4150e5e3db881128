"""Journal articles in JATS, or in the NLM formats before it."""

import re
from html import escape
from typing import Any

from chunkmill.convert.builder import Builder
from chunkmill.convert.rendered import add_rendered
from chunkmill.convert.tagged.markup import BLOCK, DROPPED, INLINE, Markup, each, heading, parse

# Sections, with the heading of one that has no title.
_SECTIONS = dict.fromkeys(("sec", "app", "app-group", "notes", "sub-article"), "")
_SECTIONS |= {"abstract": "Abstract", "trans-abstract": "Abstract", "ack": "Acknowledgments"}
_SECTIONS |= {"ref-list": "References", "glossary": "Glossary", "response": ""}
_SECTIONS |= {"floats-group": "Figures and tables", "fn-group": "Notes"}
_NOTES = ("aff", "fn", "table-fn", "corresp", "author-notes")
_NUMBERED = {"order": "1", "alpha-lower": "a", "alpha-upper": "A"}
_NUMBERED |= {"roman-lower": "i", "roman-upper": "I"}
_LEADING_MARK = re.compile(r"(^|<div>)\s*<sup>([^<]{1,4})</sup>")
_DATE = ("year", "month", "day")


def read(data: bytes, out: Builder) -> None:
    article = parse(data, out)
    for front in article.iter("front", "front-stub"):  # as printed: the title first, abstracts last
        front[:0] = front.xpath("title-group | */title-group")
        front.extend(front.xpath("abstract | */abstract | */trans-abstract"))
    add_rendered(_HTML.of(article), out)


def _level(element: Any) -> int:
    return sum(1 for _ in element.iterancestors(*_SECTIONS))


def _take(element: Any, *names: str) -> str:
    """The text of these children, which then give no more."""
    children = list(element.iterchildren(*names))
    text = " ".join(_HTML.inner(child) for child in children)
    for child in children:
        child.clear(keep_tail=True)
        child.tag = "taken"
    return text.strip()


def _block(element: Any, markup: str, tag: str = "div") -> str:
    return f'<{tag} id="{escape(element.get("id", ""))}">{markup}</{tag}>'


def _section(section: Any) -> str:
    title = _take(section, "label", "title")
    if not title and not _level(section):
        title = _SECTIONS[section.tag]
    return _block(section, (title and heading(title, _level(section) + 1)) + _HTML.inner(section))


def _body(body: Any) -> str:
    """Text before the first section is no part of the abstract."""
    untitled = body.xpath("boolean(*[1][not(self::sec[title])] and ../front/abstract)")
    return heading("Main text", _level(body) + 1) * untitled + _HTML.inner(body)


def _titles(group: Any) -> str:
    return heading(_take(group, "article-title"), _level(group)) + BLOCK.format(_HTML.inner(group))


def _figure(figure: Any) -> str:
    caption = _take(figure, "label", "caption")
    supplements = figure.xpath("p[fig or supplementary-material]")
    after = "".join(map(_HTML.of, supplements))
    for supplement in supplements:
        figure.remove(supplement)
    content = f"<figcaption>{caption}</figcaption>{_HTML.inner(figure)}"
    return _block(figure, content, "figure") + after


def _labelled(element: Any) -> str:
    """A note, affiliation or reference, with its mark on the line of its first paragraph."""
    label = _mark(_take(element, "label"))
    text = _HTML.inner(element, ", " if element.tag == "aff" else " ").strip()
    text = _LEADING_MARK.sub(lambda mark: f"{mark[1]}{_mark(mark[2])} ", text)
    at = len("<div>") * text.startswith("<div>")
    return _block(element, f"{text[:at]}{label} {text[at:]}")


def _mark(markup: str) -> str:
    text = re.sub(r"</?sup>", "", markup).strip()
    return text if not text or text[0] in "[(" else f"[{text.removesuffix('.')}]"


def _reference(link: Any) -> str:
    """A mark that would run into the word before it gets brackets."""
    markup, previous = _HTML.inner(link), link.getprevious()
    before = (link.getparent().text if previous is None else previous.tail) or ""
    glued = before[-1:].isalpha() and markup[:1].isdigit()
    raised = link.getparent().tag == "sup"
    return _mark(markup) if glued or (link.get("ref-type") in _NOTES and not raised) else markup


def _list(element: Any) -> str:
    title, kind = _take(element, "label", "title"), _NUMBERED.get(element.get("list-type"))
    tag = "ol" if kind else "ul"
    return f'{BLOCK.format(title)}<{tag} type="{kind}">{_HTML.inner(element)}</{tag}>'


def _item(item: Any) -> str:
    label = _take(item, "label")
    own = label if item.getparent().get("list-type") not in _NUMBERED and label.strip("•") else ""
    return f"<li>{_HTML.inner(item).replace('<div>', f'<div>{own} ', 1)}</li>"


def _formula(formula: Any) -> str:
    label = _take(formula, "label")
    return _block(formula, f"{_HTML.inner(formula)} {label}")


def _tex(element: Any) -> str:
    """Publishers wrap each formula in a whole LaTeX document."""
    source = "".join(element.itertext()).split(r"\begin{document}")[-1].split(r"\end{document}")[0]
    return f"${escape(source.strip().strip('$'))}$"


def _alternative(element: Any) -> str:
    forms = ("table", "tex-math", "math", "textual-form", "*")
    return next((_HTML.of(child) for form in forms for child in element.iterfind(form)), "")


def _name(name: Any) -> str:
    parts = ("prefix", "given-names", "surname", "suffix")
    if name.getparent().tag == "contrib":
        return " ".join(filter(None, (_take(name, part) for part in parts)))
    return _HTML.inner(name)


def _date(date: Any) -> str:
    parts = [part.zfill(2) for name in _DATE if (part := _take(date, name))]
    kind = date.get("date-type", "") if date.tag == "date" else "published"
    return BLOCK.format(f"{escape(kind.capitalize())} {'-'.join(parts)} {_HTML.inner(date)}")


def _identifier(element: Any) -> str:
    kind = element.get("pub-id-type", "")
    if element.tag == "article-id":
        return BLOCK.format(f"DOI: {_HTML.inner(element)}") if kind == "doi" else ""
    named = kind in ("doi", "pmid") and element.getparent().tag != "mixed-citation"
    return f" {kind.upper()}: " * named + f" {_HTML.inner(element)}"


def _listed(element: Any) -> str:
    return _HTML.inner(element, ", ").replace(", –", "–")


def _last_page(page: Any) -> str:
    first = page.getprevious()
    follows = first is not None and first.tag == "fpage" and not first.tail
    return "–" * follows + _HTML.inner(page)


def _keywords(group: Any) -> str:
    return BLOCK.format(f"{_take(group, 'title') or 'Keywords'}: {_listed(group)}")


_HTML: Markup = Markup(
    each("journal-id issn issn-l contrib-id institution-id object-id counts alt-title", DROPPED)
    | each("abbrev-journal-title license_ref processing-meta", DROPPED)
    | each("italic bold sub sc underline monospace roman named-content styled-content", INLINE)
    | each("p title attrib contrib journal-meta def-item verse-line copyright-statement", BLOCK)
    | each("license-p award-group funding-statement custom-meta term", BLOCK)
    | each(" ".join(_SECTIONS), _section)
    | each("fig fig-group table-wrap supplementary-material media chem-struct-wrap", _figure)
    | each("fn aff corresp ref table-wrap-foot", _labelled)
    | each("person-group element-citation nlm-citation citation institution-wrap", _listed)
    | each("subj-group", _listed)
    | each("graphic inline-graphic", "<img>{}")
    | each("preformat code", "<pre>{}</pre>")
    | each("date pub-date", _date)
    | each("article-id pub-id", _identifier)
    | each("alternatives name-alternatives", _alternative)
    | each("kwd-group", _keywords)
    | each("article-categories", lambda groups: BLOCK.format(_HTML.inner(groups, "; ")))
    | each("title-group", _titles)
    | each("name", _name)
    | each("body", _body)
    | each("xref", _reference)
    | each("list", _list)
    | each("list-item", _item)
    | each("disp-formula", _formula)
    | each("tex-math", _tex)
    | each("lpage", _last_page)
    | {"sup": "<sup>{}</sup>", "break": "<br>", "label": "{} "}
)

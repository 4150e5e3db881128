"""Headings made by hand, with large type, in a document that uses no heading style."""

from collections import Counter

from lxml import etree

from chunkmill.convert.office.package import Element, W, attribute
from chunkmill.convert.office.word_styles import VAL, Style, Styles

_LONGEST = 120  # characters
_LARGE = 1.25  # times the size of the body text, from which a heading need not be bold


def outline(body: Element, styles: Styles) -> None:
    """Give such paragraphs an outline level, by the rank of their size."""
    used = {styles.get(element.get(VAL)).level for element in body.iter(W + "pStyle")}
    if any(used) or any(level.get(VAL) != "9" for level in body.iter(W + "outlineLvl")):
        return
    paragraphs = [(p, _runs(p, styles)) for p in body.iterchildren(W + "p")]
    amounts: Counter[int] = Counter()
    for _, runs in paragraphs:
        for look, text in runs:
            amounts[look.size] += len(text)
    usual = max(amounts, key=amounts.__getitem__, default=0)
    found = [
        (p, min(look.size for look, _ in runs)) for p, runs in paragraphs if _heads(runs, usual)
    ]
    sizes = sorted({size for _, size in found}, reverse=True)
    for paragraph, size in found:
        if paragraph.find(W + "pPr") is None:
            paragraph.insert(0, etree.Element(W + "pPr"))
        level = str(min(sizes.index(size), 8))
        etree.SubElement(paragraph.find(W + "pPr"), W + "outlineLvl", {VAL: level})


def _runs(paragraph: Element, styles: Styles) -> list[tuple[Style, str]]:
    base = styles.get(attribute(paragraph, f"{W}pPr/{W}pStyle", VAL), styles.default)
    runs = []
    for run in paragraph.iterchildren(W + "r"):
        if (text := run.findtext(W + "t") or "").strip():
            runs.append((base.changed(run[0]) if run[0].tag == W + "rPr" else base, text))
    return runs


def _heads(runs: list[tuple[Style, str]], usual: int) -> bool:
    text = "".join(text for _, text in runs).strip()
    return (
        len(text) <= _LONGEST
        and any(map(str.isalpha, text))
        and not text.endswith((".", ",", ";", "。"))
        and all(
            not look.caption and look.size > usual and (look.bold or look.size >= _LARGE * usual)
            for look, _ in runs
        )
    )

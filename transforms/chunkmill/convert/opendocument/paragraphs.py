"""The paragraphs of OpenDocument text, with their numbers and what is anchored in them."""

from collections.abc import Iterator
from typing import NamedTuple

from chunkmill.convert.mathml import latex
from chunkmill.convert.office.characters import join_runs, numeral
from chunkmill.convert.office.package import Element, integer
from chunkmill.convert.office.word_styles import Style
from chunkmill.convert.opendocument.source import DRAW, PARAGRAPHS, STYLE, TABLE, TEXT, Source

_STYLE_NAME = TEXT + "style-name"
_SPACES = {TEXT + "s": " ", TEXT + "tab": "\t", TEXT + "line-break": "\n"}
_WHITE = str.maketrans("\n\t", "  ")
_NUMERALS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_NUMERALS[""] = "none"
_LONGEST_GAP = 200


class Paragraph(NamedTuple):
    text: str
    style: Style
    number: tuple[int, str] | None  # depth in a list, and the number shown
    anchored: list[Element]  # notes, comments and shapes

    def numbered(self) -> str:
        return f"{self.number[1] if self.number else ''} {self.text.strip()}".strip()


class Listing(NamedTuple):
    style: str | None
    counts: dict[int, int]  # by depth; shared with the lists that continue this one
    depth: int


class Paragraphs:
    """Reads in document order, since lists and headings are numbered on the way."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._counts: dict[str | None, dict[int, int]] = {}  # by a list's id, and by its style
        self._outline: dict[int, int] = {}

    def blocks(self, container: Element, outer: Listing | None = None) -> Iterator[Element]:
        """Each `Paragraph`, and the elements of tables, shapes and comments."""
        numbered = container.tag == TEXT + "list-item"
        for child in container:
            if child.tag in PARAGRAPHS:
                yield self._paragraph(child, outer if numbered else None)
            elif child.tag == TEXT + "list":
                listing = self._listing(child, outer)
                for item in child:
                    yield from self.blocks(item, listing)
            elif child.tag == TABLE + "table" or _is_anchored(child):
                yield child
            elif child.get(TEXT + "display") != "none":  # sections and indexes
                yield from self.blocks(child)
            numbered &= child.tag == TEXT + "soft-page-break"

    def _listing(self, element: Element, outer: Listing | None) -> Listing:
        if outer:
            return outer._replace(depth=outer.depth + 1)
        first = next(element.iter(*PARAGRAPHS), element)
        style = element.get(_STYLE_NAME) or self._source.style(first.get(_STYLE_NAME)).list_id
        goes_on = element.get(TEXT + "continue-numbering") == "true"
        before = element.get(TEXT + "continue-list", style if goes_on else "")
        counts = self._counts.get(before, {})
        self._counts[element.get("{http://www.w3.org/XML/1998/namespace}id")] = counts
        self._counts[style or None] = counts
        return Listing(style or "", counts, 0)

    def _paragraph(self, element: Element, listing: Listing | None) -> Paragraph:
        style = self._source.style(element.get(_STYLE_NAME))
        runs: list[str] = []
        raised: list[int] = []
        anchored: list[Element] = []
        self._read(element, style, runs, raised, anchored)
        if not runs and style.hidden:
            return Paragraph("", style, None, anchored)
        number = None
        if listing:
            number = listing.depth, self._advance(listing, element.getparent())
        if element.tag == TEXT + "h":
            level = max(integer(element.get(TEXT + "outline-level")), 1)
            if not listing and style.list_id != "" and not element.get(TEXT + "is-list-header"):
                number = 0, self._advance(Listing(None, self._outline, level - 1), element)
            style = style._replace(level=style.level if style.level == 0 else level)
        return Paragraph(join_runs(runs, raised), style, number, anchored)

    def _read(
        self, node: Element, look: Style, runs: list[str], raised: list[int], found: list[Element]
    ) -> None:
        def add(text: str | None) -> None:
            if text and not look.hidden:
                raised.extend([len(runs)] * look.raised)
                runs.append(text)

        add(node.text and node.text.translate(_WHITE))
        for child in node:
            if space := _SPACES.get(child.tag):
                add(space * min(integer(child.get(TEXT + "c"), 1), _LONGEST_GAP))
            elif child.tag == TEXT + "note":
                runs.append(note_mark(child))
                found.append(child)
            elif _is_anchored(child):
                if formula := self._formula(child):
                    add(f"${formula}$")
                else:
                    found.append(child)
            elif child.get(TEXT + "is-hidden") != "true":
                own = self._source.style(child.get(_STYLE_NAME))
                inner = look._replace(hidden=look.hidden or own.hidden, raised=own.raised)
                self._read(child, inner, runs, raised, found)
            add(child.tail and child.tail.translate(_WHITE))

    def _formula(self, frame: Element) -> str:
        objects = map(self._source.embedded, frame.iterchildren(DRAW + "object"))
        return "".join(latex(root) for root in objects if root.tag.endswith("math"))

    def _advance(self, listing: Listing, item: Element) -> str:
        """Count an item, and give the number that it shows; a bullet has none."""
        name, counts, depth = listing
        rules = self._source.list_styles.get(name, {})

        def start(level: int) -> int:
            return integer(rules[level].get(TEXT + "start-value"), 1) if level in rules else 1

        for level in range(depth):
            counts.setdefault(level, start(level))
        for level in [level for level in counts if level > depth]:
            del counts[level]
        following = counts.get(depth, start(depth) - 1) + 1
        counts[depth] = integer(item.get(TEXT + "start-value"), following)
        if (rule := rules.get(depth)) is None or not rule.get(STYLE + "num-format"):
            return ""
        first = depth + 1 - integer(rule.get(TEXT + "display-levels"), 1)
        numbers = (
            numeral(counts[n], _NUMERALS.get(rules[n].get(STYLE + "num-format", ""), "decimal"))
            for n in sorted(rules)
            if max(first, 0) <= n <= depth
        )
        prefix, suffix = (rule.get(f"{STYLE}num-{end}", "") for end in ("prefix", "suffix"))
        return f"{prefix}{'.'.join(filter(None, numbers))}{suffix}".strip()


def note_mark(note: Element) -> str:
    return f"[{note.findtext(TEXT + 'note-citation', '')}]"


def _is_anchored(element: Element) -> bool:
    return str(element.tag).startswith(DRAW) or str(element.tag).endswith("}annotation")

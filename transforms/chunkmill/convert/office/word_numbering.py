"""The numbers that Word shows before list items and headings. The file stores only the rules."""

import re
from typing import NamedTuple

from chunkmill.convert.office.characters import numeral
from chunkmill.convert.office.package import Element, Part, W, attribute, integer
from chunkmill.convert.office.word_styles import VAL, Style, Styles, is_on


class Level(NamedTuple):
    format: str
    pattern: str  # "%1.%2"
    start: int
    restart_after: int  # the count starts again after an item of a level below this one
    legal: bool  # shows the higher levels as decimals
    style: str | None


class Sequence(NamedTuple):
    levels: dict[int, Level]
    counts: dict[int, int]  # shared by the lists of one abstract definition
    restarts: dict[int, int]  # used up by the first item of each level


class Numbering:
    def __init__(self, document: Part, styles: Styles) -> None:
        self._styles = styles
        self._abstract: dict[str, Element] = {}
        self._concrete: dict[str | None, Element] = {}
        for element in document.find("numbering", W + "abstractNum", W + "num"):
            if element.tag == W + "num":
                self._concrete[element.get(W + "numId")] = element
            else:
                self._abstract[element.get(W + "abstractNumId")] = element
        self._sequences: dict[str, Sequence] = {}
        self._counts: dict[Element, dict[int, int]] = {}

    def advance(self, style: Style) -> tuple[int, str] | None:
        """Count a paragraph: its depth and number ("" for a bullet), or None outside lists."""
        if not style.list_id or style.list_id == "0":
            return None
        if style.list_id not in self._sequences:
            self._sequences[style.list_id] = self._sequence(style.list_id)
        levels, counts, restarts = self._sequences[style.list_id]
        depth = style.list_level
        if depth is None:
            depth = next((n for n, level in levels.items() if level.style == style.id), 0)
        if not (level := levels.get(depth)):
            return max(depth, 0), ""
        counts[depth] = restarts.pop(depth, counts.get(depth, level.start - 1) + 1)
        for other, rule in levels.items():
            if other < depth:
                counts.setdefault(other, rule.start)
            elif other > depth and depth < rule.restart_after:
                counts.pop(other, None)
        if level.format == "bullet":
            return depth, ""

        def number(match: re.Match[str]) -> str:
            shown = levels.get(index := int(match[1]) - 1, level)
            return numeral(
                counts.get(index, shown.start), "decimal" if level.legal else shown.format
            )

        text = re.sub(r"%([1-9])", number, level.pattern).strip()
        return (depth, text) if text else None

    def _sequence(self, identifier: str) -> Sequence:
        concrete = self._concrete.get(identifier)
        abstract = self._definition(identifier)
        if link := attribute(abstract, W + "numStyleLink", VAL):
            abstract = self._definition(self._styles.get(link).list_id)
        if concrete is None or abstract is None:
            return Sequence({}, {}, {})
        rules = [*abstract.iter(W + "lvl"), *concrete.iter(W + "lvl")]
        levels = {
            n: _level(rule, n) for rule in rules if 0 <= (n := integer(rule.get(W + "ilvl"))) < 9
        }
        restarts = {
            integer(start.getparent().get(W + "ilvl")): integer(start.get(VAL))
            for start in concrete.iter(W + "startOverride")
        }
        for depth in restarts.keys() & levels.keys():
            levels[depth] = levels[depth]._replace(start=restarts[depth])
        return Sequence(levels, self._counts.setdefault(abstract, {}), restarts)

    def _definition(self, identifier: str | None) -> Element:
        return self._abstract.get(
            attribute(self._concrete.get(identifier), W + "abstractNumId", VAL)
        )


def _level(rule: Element, depth: int) -> Level:
    values = {child.tag: child.get(VAL) for child in rule}
    return Level(
        values.get(W + "numFmt") or "decimal",
        (values.get(W + "lvlText") or "")[:255],
        integer(values.get(W + "start")),
        integer(values.get(W + "lvlRestart"), depth),
        W + "isLgl" in values and is_on(rule.find(W + "isLgl")),
        values.get(W + "pStyle"),
    )

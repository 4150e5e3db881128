"""Office files and tables, made from the text of web pages."""

import csv
import random
import re
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import docx
import lxml.html
import pptx
import xlsxwriter

Block = tuple[str, Any]  # an HTML tag with its element's text, or a table with its rows
HEADER = ["Id", "Topic", "Opened", "Hours", "Cost", "Summary"]
_BLOCKS = "(//h1|//h2|//h3|//h4|//p|//pre|//dt|//table[.//th])[not(ancestor::table or {})]"
_NAVIGATION = "ancestor::*[@role='navigation' or starts-with(@class, 'nav')]"
_STYLES = {"li": "List Bullet", "pre": "macro"} | {f"h{n}": f"Heading {n}" for n in range(1, 5)}
_TABLE_ROWS = 25


def blocks(page: Path) -> Iterator[Block]:
    for element in lxml.html.parse(page).xpath(_BLOCKS.format(_NAVIGATION)):
        if element.tag == "table":
            rows = [[_text(cell) for cell in row] for row in element.iter("tr")]
            yield "table", [row for row in rows if len(row) == len(rows[0])][:_TABLE_ROWS]
        elif text := element.text_content().strip() if element.tag == "pre" else _text(element):
            yield "li" if element.getparent().tag == "li" else element.tag, text


def _text(element: lxml.html.HtmlElement) -> str:
    return " ".join(element.text_content().replace("¶", "").split())


def write_docx(path: Path, source: list[Block], chance: random.Random) -> None:
    document = docx.Document()
    styles = {tag: document.styles[name].style_id for tag, name in _STYLES.items()}
    for tag, content in source:
        if tag == "table":
            _fill(document.add_table(len(content), len(content[0])), content)
            continue
        paragraph = document.add_paragraph()
        paragraph._p.style = styles.get(tag)  # by name, python-docx would search them each time
        for run in re.split(r"(?<=[,.] )", content) if tag == "p" else [content]:
            paragraph.add_run(run).bold = tag == "dt" or chance.random() < 0.05 or None
    document.save(str(path))


def write_pptx(path: Path, source: list[Block], chance: random.Random) -> None:
    """Each slide has a table, or bullets and notes. Code is left out."""
    deck, title, body = pptx.Presentation(), "Introduction", None
    for tag, content in source:
        if tag.startswith("h"):
            title, body = content, None
        elif tag == "table":
            slide = deck.slides.add_slide(deck.slide_layouts[5])
            slide.shapes.title.text, box = title, (400_000, 1_500_000, 8_000_000, 4_000_000)
            _fill(slide.shapes.add_table(len(content[:8]), len(content[0]), *box).table, content)
        elif tag != "pre":
            if body is None or len(body.paragraphs) >= chance.randint(4, 8):
                slide = deck.slides.add_slide(deck.slide_layouts[1])
                slide.shapes.title.text, body = title, slide.placeholders[1].text_frame
                slide.notes_slide.notes_text_frame.text = content
            bullet = body.add_paragraph() if body.text else body.paragraphs[0]
            bullet.text = content.partition(". ")[0]
    deck.save(str(path))


def _fill(table: Any, rows: list[list[str]]) -> None:
    for row, texts in zip(table.rows, rows, strict=False):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text


def records(words: list[str], count: int, chance: random.Random) -> list[list[Any]]:
    """Rows for `HEADER`: numbers, a date, and phrases out of `words`."""

    def phrase(most: int) -> str:
        start = chance.randrange(len(words))
        return " ".join(words[start : start + chance.randint(1, most)])

    def record(number: int) -> list[Any]:
        opened = date(2020, 1, 1) + timedelta(chance.randrange(2000))
        hours, cost = chance.randrange(1, 200), chance.randrange(10**6) / 100
        return [number + 1, phrase(3), opened, hours, cost, phrase(12)]

    return [record(number) for number in range(count)]


def write_table(path: Path, sheets: list[list[list[Any]]]) -> None:
    """A workbook, or a CSV file of the first sheet."""
    if path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([HEADER, *sheets[0]])
        return
    as_text = {"strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(path, as_text | {"default_date_format": "yyyy-mm-dd"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for at, row in enumerate([HEADER, *rows]):
                sheet.write_row(at, 0, row)

"""AsciiDoc: rendered to HTML block by block, then read as HTML."""

import re
import textwrap
from collections import deque
from html import escape

from chunkmill.convert.asciidoc.inline import Inline
from chunkmill.convert.asciidoc.tables import table
from chunkmill.convert.builder import Builder
from chunkmill.convert.decoding import to_text
from chunkmill.convert.rendered import add_rendered

# The attributes that conditions test come from the build, so the text of every branch stays.
CONDITION = re.compile(r"^(?:ifn?def::[^\[\n]*\[(.+)\]$|(?:ifn?def|ifeval|endif)::.*\]\n)", re.M)
INCLUDE = re.compile(r"^include::([^\[\n]+)\[.*\]$", re.MULTILINE)
FENCE = re.compile(r"([-.+/=*_])\1{3,}|--|[|,:!]={3,}|```\w*")
ATTRIBUTE = re.compile(r":(!?\w[\w-]*!?):(?:\s+(.*))?")
SETTINGS = re.compile(r"\[\[[^\]]+\]\]|\[(?:[\w.#%,\"'{][^\]]*)?\]")
ANCHOR = re.compile(r"\[\[([^\],]+)|\[\w*#([\w:-]+)")
TITLE = re.compile(r"\.(\.?[^\s.].*)")
HEADING = re.compile(r"(={1,6}|#{1,6})\s+(\S.*?)(?: \1)?")
UNDERLINES = "=-~^+"
RULE = re.compile(r"'{3,}|<{3,}|([-*_]) ?\1 ?\1")
ITEM = re.compile(r"\s*(\*{1,5}|-|•|\.{1,5}|\d{1,3}\.|[a-z]\.|<[\d.]+>)\s+(\S.*)")
TERM = re.compile(r"\s*(\S.{0,300}?)(?<!:)(:{2,4}|;;)(?:\s+(.*))?")
BLOCK_MACRO = re.compile(r"^(image|video|audio|toc)::")
TAGS = re.compile(r"<(script|style)\b[^<]*</\1>|</?[a-zA-Z][^<>]*>")
VERBATIM = ("source", "listing", "literal", "verse")
ADMONITIONS = ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION")


def read(data: bytes, out: Builder) -> None:
    text = CONDITION.sub(r"\1", to_text(data, out) + "\n")
    for name in dict.fromkeys(INCLUDE.findall(text)):
        out.warnings.append(f"The included file {name} is not read as part of it.")
    lines = [line.rstrip() for line in INCLUDE.sub("", text).split("\n")]
    add_rendered(Blocks(lines, Inline()).html(), out)


class Blocks:
    def __init__(self, lines: list[str], inline: Inline) -> None:
        self._lines, self._inline = deque(lines), inline
        self._parts: list[str] = []
        self._lists: list[tuple[str, str]] = []  # those that are open: mark and tag
        self._settings = self._title = self._anchor = ""  # of the next block
        self._attached = False  # whether the next block belongs to the last list item

    def html(self) -> str:
        while self._lines:
            if (line := self._lines.popleft()) and not self._prepares(line):
                self._block(line)
                self._parts.append(self._inline.notes())
                self._settings = self._title = self._anchor = ""
                self._attached = False
        self._close_lists(0)
        return "".join(self._parts) + self._title

    def _prepares(self, line: str) -> bool:
        """Take in a line that is not a block itself."""
        if line.startswith("//") and not FENCE.fullmatch(line):
            pass
        elif line == "+":
            self._attached = True
        elif match := ATTRIBUTE.fullmatch(line):
            value = [match[2] or ""]
            while value[-1].endswith(" \\") and self._lines:
                value[-1:] = value[-1][:-2], self._lines.popleft().strip()
            self._inline.define(match[1], " ".join(value))
        elif SETTINGS.fullmatch(line):
            if anchor := ANCHOR.match(line):
                self._anchor = anchor[1] or anchor[2]
            if not line.startswith("[["):
                self._settings += f"{line[1:-1]},"
        elif match := TITLE.fullmatch(line):
            self._title += f"<div>{self._inline.html(match[1])}</div>"
        else:
            return bool(RULE.fullmatch(line))
        return True

    def _block(self, line: str) -> None:
        style = re.split(r"[,#.%]", self._settings)[0]
        level, title = self._heading(line)
        item = None if level or style in VERBATIM else ITEM.fullmatch(line) or TERM.fullmatch(line)
        if item:
            self._item(item)
            return
        if level or not self._attached:
            self._close_lists(0)
        if level:
            markup = f"<h{level}>{self._inline.html(title)}</h{level}>"
        elif FENCE.fullmatch(line):
            markup = self._fenced(line, style)
        elif style in VERBATIM or line[0].isspace():
            markup = self._listing(self._paragraph(line))
        else:
            markup = self._inline.html(BLOCK_MACRO.sub(r"\1:", "\n".join(self._paragraph(line))))
        if style in ADMONITIONS:
            markup = f"{style}: {markup}"
        elif style in ("quote", "verse"):
            source = self._settings.partition(",")[2].replace('"', "").strip(" ,")
            markup += f"<div>— {self._inline.html(source)}</div>" * bool(source)
        if self._title and markup.startswith(("<table", "<img")):
            markup = f"<figure><figcaption>{self._title}</figcaption>{markup}</figure>"
        else:
            markup = self._title + markup
        self._parts.append(f'<div id="{escape(self._anchor)}">{markup}</div>')

    def _heading(self, line: str) -> tuple[int, str]:
        if match := HEADING.fullmatch(line):
            return len(match[1]), match[2]
        under = self._lines[0] if self._lines else ""
        fits = len(under) > 2 and abs(len(under) - len(line)) <= 2 and len(set(under)) == 1
        if fits and under[0] in UNDERLINES and not (line[0].isspace() or FENCE.fullmatch(line)):
            return UNDERLINES.index(self._lines.popleft()[0]) + 1, line
        return 0, ""

    def _paragraph(self, first: str) -> list[str]:
        lines = [first]
        while self._lines and (line := self._lines[0]) and line != "+":
            in_list = self._lists and (ITEM.fullmatch(line) or TERM.fullmatch(line))
            if in_list or FENCE.fullmatch(line) or SETTINGS.fullmatch(line):
                break
            if ATTRIBUTE.fullmatch(line) or BLOCK_MACRO.match(first):
                break
            self._lines.popleft()
            lines += [line] * (not line.startswith("//") or first[:1].isspace())
        return lines

    def _fenced(self, fence: str, style: str) -> str:
        end, lines = "```" if fence[0] == "`" else fence, []
        while self._lines and (line := self._lines.popleft()) != end:
            lines.append(line)
        if fence[0] == "/" or style == "comment":
            return ""
        if fence[0] == "+":
            return escape(TAGS.sub(" ", "\n".join(lines)))
        if fence[0] in "|,:!":
            return table(fence, lines, self._settings, self._cell)
        if style in VERBATIM or (fence[0] in "-.`" and fence != "--"):
            return self._listing(lines, fence[3:] * (fence[0] == "`"))
        return Blocks(lines, self._inline).html()

    def _listing(self, lines: list[str], language: str = "") -> str:
        if self._settings.startswith(("source,", ",")):
            language = self._settings.split(",")[1].strip()
        code = textwrap.dedent("\n".join(lines))
        return f'<pre class="language-{escape(language)}">{escape(code)}</pre>'

    def _cell(self, text: str, blocks: bool) -> str:
        if blocks:
            return Blocks(text.split("\n"), self._inline).html()
        return self._inline.html(text).replace("\n\n", "<br>")

    def _item(self, item: re.Match[str]) -> None:
        if item.re is TERM:
            mark, tag, start, text = item[2], "dl", f"<dt>{self._inline.html(item[1])}<dd>", item[3]
        else:
            mark, start, text = re.sub(r"\d+", "1", re.sub("[a-z]", "a", item[1])), "<li>", item[2]
            tag = "ul" if mark[0] in "*-•" else "ol"
            if item[1][:-1].isdecimal():
                start = f'<li value="{item[1][:-1]}">'
        marks = [open_mark for open_mark, _ in self._lists]
        self._close_lists(0 if self._title else marks.index(mark) + 1 if mark in marks else 99)
        self._parts.append(self._title)
        if not self._lists or self._lists[-1][0] != mark:
            first = re.search(r"start=(\d+)|$", self._settings)
            kind = "a" if mark in ("a.", "..") else "i" if mark == "..." else "1"
            self._parts.append(f'<{tag} type="{kind}" start="{first and first[1]}">')
            self._lists.append((mark, tag))
        if (
            not text
            and len(self._lines) > 1
            and not self._lines[0]
            and self._lines[1][:1].isspace()
        ):
            self._lines.popleft()  # a term's text may follow an empty line, indented
        self._parts.append(start + self._inline.html("\n".join(self._paragraph(text or ""))))

    def _close_lists(self, depth: int) -> None:
        self._parts += (f"</{tag}>" for _, tag in reversed(self._lists[depth:]))
        del self._lists[depth:]

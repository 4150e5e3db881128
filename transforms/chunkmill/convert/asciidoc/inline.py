"""A run of AsciiDoc text as HTML, without its marks."""

import re
from html import escape, unescape

# Spans have a limit, so that a mark that nothing closes costs little.
_SPAN = r"(?:\S|\S.{0,999}?\S)"
_TARGET = r"[^\s\[\]]{0,999}"
_MARKUP = re.compile(
    rf"""(?=[\\+`*_\#^~\[<("'&]|\b[a-z]{{3,11}}2?:)(?:
      \\(?P<escaped>\*\*|__|[*_`+\#^~\[{{]|<<|(?=https?:))
    | (?P<pass>\+{{2,3}})(?<!\w\+\+)(?P<literal>.{{1,999}}?)(?P=pass)
    | (?<![\w+])\+(?!\+)(?P<plain>{_SPAN})\+(?![\w+])
    | (?P<quote>["'])`(?P<quoted>[^`]{{1,999}})`(?P=quote)
    | (?P<ticks>``?)(?![`\s])(?P<code>[^`]{{1,999}})(?<!\s)(?P=ticks)
    | (?:\[[.\#\w][\w.\#-]*\])?(?:
        (?P<double>\*\*|__|\#\#)(?P<anywhere>{_SPAN})(?P=double)
      | (?<![\w*_\#;:/}}])(?P<single>[*_\#])(?!(?P=single))(?P<word>{_SPAN})(?P=single)(?!\w))
    | \^(?P<raised>[^\s^{{}}]{{1,30}})\^ | (?<=\w)~(?P<lowered>[^\W_]{{1,30}})~
    | \[\[\[(?P<cited>[\w:.-]+)(?:,[^\]]{{0,200}})?\]\]\]
    | \[\[[^\W\d][\w:.-]*(?:,[^\]]{{0,200}})?\]\] | \(\(\([^()]*\)\)\)
    | <<(?P<place>[\w\#/.:][^,<>]{{0,200}})(?:,\s*(?P<label>[^<>]{{1,999}}))?>>
    | (?P<macro>[a-z]+2?):(?P<target>{_TARGET})\[(?P<text>(?:\\\]|[^\]]){{0,4000}}+)\]
    | (?P<address>https?://[^\s\[\]<>`*]+)
    | (?P<entity>&\#?\w{{2,8}};))""",
    re.VERBOSE | re.DOTALL,
)
_REFERENCE = re.compile(r"(?<!\\)\{([\w-]+)\}")
_ADDRESSES = ("http", "https", "ftp", "irc", "mailto")
_CHARACTERS = {"empty": "", "sp": " ", "nbsp": " ", "zwsp": "", "plus": "+", "pp": "++"}
_CHARACTERS |= {"cpp": "C++", "vbar": "|", "amp": "&", "lt": "<", "gt": ">", "asterisk": "*"}
_CHARACTERS |= {"startsb": "[", "endsb": "]", "caret": "^", "tilde": "~", "backtick": "`"}
_LONGEST_VALUE = 1000  # of an attribute, since they may be defined by each other


class Inline:
    def __init__(self) -> None:
        self._attributes = dict(_CHARACTERS)
        self._notes: list[str] = []
        self._count = 0

    def define(self, name: str, value: str) -> None:
        if len(value := self._filled(value)) <= _LONGEST_VALUE:
            self._attributes[name.lower()] = value

    def html(self, text: str) -> str:
        return self._unmarked(self._filled(text)).replace(" +\n", "<br>")

    def notes(self) -> str:
        """The footnotes since the last call."""
        notes, self._notes = self._notes, []
        return "".join(f"<div>{note}</div>" for note in notes)

    def _filled(self, text: str) -> str:
        return _REFERENCE.sub(lambda name: self._attributes.get(name[1].lower(), name[0]), text)

    def _unmarked(self, text: str) -> str:
        parts: list[str] = []
        done = 0
        for match in _MARKUP.finditer(text):
            parts += escape(text[done : match.start()]), self._shown(match)
            done = match.end()
        return "".join(parts) + escape(text[done:])

    def _shown(self, match: re.Match[str]) -> str:
        kind = match.lastgroup
        text = match[kind] if kind else ""
        match kind:
            case "anywhere" | "word" | "label":
                return self._unmarked(text)
            case "quoted":
                return match["quote"] + self._unmarked(text) + match["quote"]
            case "code" if len(text) > 2 and text[0] == text[-1] == "+":
                return escape(text.strip("+"))
            case "raised":
                return f"<sup>{escape(text)}</sup>"
            case "cited":
                return f"[{text}]"
            case "entity":
                return escape(unescape(text))
            case "text":
                shown = self._macro(match["macro"], match["target"], text.replace("\\]", "]"))
                return escape(match[0]) if shown is None else shown
        return escape(text)

    def _macro(self, name: str, target: str, text: str) -> str | None:
        if name in ("link", "xref", *_ADDRESSES):
            label = re.split(r",\s*\w+=", text)[0].strip('"').removesuffix("^")
            return self._unmarked(label) or escape(f"{name}:" * target.startswith("//") + target)
        match name:
            case "footnote" | "footnoteref" if text:
                self._count += 1
                self._notes.append(f"[{self._count}] {self._unmarked(text)}")
                return f"[{self._count}]"
            case "image":
                alternative = text.split(",")[0].removeprefix("alt=").strip('"')
                return f'<img alt="{escape(alternative * ("=" not in alternative))}">'
            case "stem" | "latexmath" | "asciimath":
                return f"${escape(text)}$"
            case "menu":
                return escape(" > ".join(filter(None, (target, text))))
            case "pass" | "kbd" | "btn" | "indexterm2":
                return escape(text)
            case "anchor" | "icon" | "indexterm" | "footnote" | "toc" | "video" | "audio":
                return ""
        return None

"""What the wording of a line says about its role."""

import re

BULLETS = "•◦▪▫■□●○‣⁃∙·◆◇❖➢➤►▶✓✔❑❒☐⮚➔✦"
SENTENCE_END = tuple('.!?:。！？：؟”"')
_LEADER = re.compile(r"[.·…] ?[.·…] ?[.·…] ?[.·…][.·… ]*+([\divxlc, –-]*+)")

MARKER = re.compile(
    rf"([{BULLETS}])\s*|([-–—*o])\s+(?=\S)"
    r"|(?P<number>\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})[.)]|\[\d{1,3}\]|[①-⑳])(?:\s+|$)"
)
NUMBERED = re.compile(r"^(\d{1,2}|[A-Z](?=\.)|[IVX]+(?=\.))((?:\.\d{1,2})*)\.?\s+(?=[^\W\d])")
CAPTION = re.compile(
    r"[\[<]?(?i:(?P<table>table|tab\.|tabelle|tableau|tabla|tabella|tabela|таблица|表|표)"
    r"|figure|fig\.?|figura|abbildung|abb\.|chart|diagram|exhibit|graph|listing"
    r"|рис\.|рисунок|図|图|圖|그림)"
    r"(?:\s*(?>[A-Z]?[-.]?\d+(?:[-.–]\d+)*[a-z]?|[IVX]+)(?:$|[-–—.:：\]>]|\s[^a-z])|:\s)"
)
NUMERIC = re.compile(r"\W*+\d[\d\W]*+\w?")
HANGUL = re.compile("[\uac00-\ud7af]+")
UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uffef]")


def leader(text: str) -> re.Match[str] | None:
    """The dots that lead to a page number in a table of contents or an index, and that number."""
    if text[-1:] in "0123456789ivxlc.,·…":
        return next((dots for dots in _LEADER.finditer(text) if dots.end() == len(text)), None)
    return None

"""WebVTT and SubRip: one item a cue, with its speaker, located by its start time."""

import re
from html import unescape

from chunkmill.convert.builder import Builder
from chunkmill.convert.decoding import to_text
from chunkmill.document import Locator

# The times, then the lines up to an empty one or to the next times.
CUE = re.compile(r"^ *([\d:]+)[.,]?\d* *-->.*((?:\n(?!.*-->).+)+)", re.MULTILINE)
VOICE = re.compile(r"<v(?:\.\S+)?[ \t]+([^<>]+)>")
TAG = re.compile(r"</?(?:[biucv]|lang|ruby|rt|font|[\d:.]+)(?:[ .][^<>]*)?>|\{\\an\d\}")


def read(data: bytes, out: Builder) -> None:
    text = re.sub(r"(?m)^[ \t]+$", "", to_text(data))
    if title := re.match(r"WEBVTT[ \t-]+(\S.*)", text):
        out.heading(title[1].strip(), 0)
    for start, payload in CUE.findall(text):
        if words := unescape(TAG.sub("", VOICE.sub(r"\1: ", payload))).split():
            out.locator = Locator(start)
            out.text(" ".join(words))

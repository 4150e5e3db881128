"""WebVTT and SubRip: one item a cue, with its speaker, located by its start time."""

import re
from html import unescape

from chunkmill.convert.builder import Builder
from chunkmill.convert.decoding import to_text
from chunkmill.document import Locator

TIMES = re.compile(r"^ *(\d+(?::\d+)+)(?:[.,]\d*)? *-->.*", re.MULTILINE)
# What follows a cue's text: comments, styles, and the name or number of the next cue.
NOTES = re.compile(r"\n\n(?:NOTE|STYLE|REGION)(?!\S).*(?:\n.+)*")
NEXT_NAME = re.compile(r"\n[ \t]*\n.+\n\Z")
NEXT_NUMBER = re.compile(r"(?<=\S\n)\d+\n\Z")  # where the empty line is missing
VOICE = re.compile(r"<v(?:\.\S+)?[ \t]+([^<>]+)>")
TAG = re.compile(r"</?(?:[biucv]|lang|ruby|rt|font|[\d:.]+)(?:[ .][^<>]*)?>|\{\\an\d\}")


def read(data: bytes, out: Builder) -> None:
    head, *cues = TIMES.split(to_text(data, out))
    if title := re.match(r"WEBVTT[ \t-]+(\S.*)", head):
        out.heading(title[1].strip(), 0)
    for number in range(0, len(cues), 2):
        start, text = cues[number], NOTES.sub("", cues[number + 1])
        if number + 2 < len(cues):
            text = NEXT_NUMBER.sub("", NEXT_NAME.sub("", text))
        if words := unescape(TAG.sub("", VOICE.sub(r"\1: ", text))).split():
            out.locator = Locator(start)
            out.text(" ".join(words))

"""Presidio's recognizers, without its engine, which needs a spaCy model and logs what it reads."""

import logging
import os
from collections.abc import Iterator
from functools import cache
from typing import Any

import regex


@cache
def recognizer(name: str) -> Any:
    """Presidio takes seconds to import, so that waits for the first text that needs it."""
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")  # it imports transformers
    logging.getLogger("presidio-analyzer").disabled = True  # some messages quote the text
    from presidio_analyzer import predefined_recognizers

    return getattr(predefined_recognizers, f"{name}Recognizer")()


def is_valid(name: str, value: str) -> bool:
    """Whether a value passes the recognizer's checksum and other rules."""
    checks = recognizer(name)
    return checks.validate_result(value) is not False and not checks.invalidate_result(value)


def matches(name: str, text: str) -> Iterator[tuple[int, int]]:
    """Where the recognizer's patterns match a valid value."""
    for pattern in _patterns(name):
        for match in pattern.finditer(text):
            if is_valid(name, match[0]):
                yield match.span()


def accepts(name: str, value: str) -> bool:
    return (0, len(value)) in matches(name, value)


@cache
def _patterns(name: str) -> list[Any]:
    return [regex.compile(pattern.regex) for pattern in recognizer(name).patterns]

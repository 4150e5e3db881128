"""The two ways in which chunkmill says no."""

from typing import Literal

Reason = Literal[
    "unsupported",
    "empty",
    "encrypted",
    "corrupt",
    "too_large",
    "timeout",
    "crashed",
    "unreadable",
    "error",
]


class UsageError(ValueError):
    """A wrong call, refused before any work. The message is one line that says what to change."""


class DocumentError(Exception):
    """One document cannot be processed. The message gives the cause and what to do about it."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message

"""The text of a project's file, within its limits, and the lines in it."""

import re
from bisect import bisect_left

from policyengine.apps.dependency import not_understood
from policyengine.apps.project import document_of
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import error

MAX_SCRIPT = 2**19
"""Characters in a file that people write by hand."""


def script_of(file: Item) -> str:
    """A `Podfile`, a `Package.swift`, or a script or catalog of Gradle."""
    document = document_of(file)
    if len(document.text) > MAX_SCRIPT:
        message = f"larger than the limit of {MAX_SCRIPT >> 10} KB for a build script"
        raise document.failure(error("too-large", message, "split the file"))
    return document.text


def refuse_if_empty(file: Item, text: str) -> None:
    """For a file that its tool never leaves empty, and that would pass for an app with no dependencies."""
    if not text or text.isspace():
        raise not_understood(file, 1, "more, but the file is empty", "restore it, or have its tool write it again")


class Lines:
    """Finds lines without counting from the top each time."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._ends: list[int] | None = None
        self._quoted: dict[str, int] | None = None

    def at(self, offset: int) -> int:
        if self._ends is None:
            self._ends = [end.start() for end in re.finditer("\n", self._text)]
        return bisect_left(self._ends, offset) + 1

    def of_quoted(self, words: str | None) -> int:
        """Where they first stand in double quotes, or else 1."""
        if self._quoted is None:
            self._quoted = {}
            for found in re.finditer(r'(?<!\\)"((?:[^"\\\n]|\\.)*+)"', self._text):
                self._quoted.setdefault(found[1], found.start())
        return self.at(self._quoted.get(words, 0) if words else 0)

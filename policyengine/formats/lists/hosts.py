"""Hosts files that send names nowhere, and plain lists of names. As in ad blockers, a name covers those under it."""

import re
from collections.abc import Iterator

from policyengine.formats.lists.entries import DOMAIN, ListReading, TrackerList
from policyengine.inputs.document import Document
from policyengine.model.policy import Policy

ON_REQUEST = True

_NOWHERE = ("0.0.0.0", "127.0.0.1", "::", "::1", "0")
_OWN_NAME = re.compile(r"localhost(?:\.localdomain)?|local|broadcasthost|ip6-\w+|0\.0\.0\.0")
_LINES_TO_RECOGNISE = 200


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's words, without the names that every machine has for itself."""
    for number, line in enumerate(text.lower().split("\n"), 1):
        words = line.partition("#")[0].split()
        if words and not _OWN_NAME.fullmatch(words[-1]):
            yield number, words


def _names(words: list[str]) -> list[str]:
    """Empty unless the whole line is a block."""
    if len(words) > 1 and words[0] not in _NOWHERE:
        return []
    names = [word.removeprefix("*.").rstrip(".") for word in words[1:] or words]
    return names if all(map(DOMAIN.fullmatch, names)) else []


def recognises(document: Document) -> bool:
    if document.is_xml or document.is_json:
        return False
    start = "\n".join(document.head.split("\n", _LINES_TO_RECOGNISE)[:_LINES_TO_RECOGNISE])
    rows = [words for _, words in _rows(start)]
    # A number such as 1.2 has the shape of a name.
    blocks = [words for words in rows if _names(words) and (len(words) > 1 or words[0].rstrip(".")[-1].isalpha())]
    return len(blocks) > len(rows) / 2


def read(document: Document) -> Iterator[Policy]:
    return read_list(document).policies()


def read_list(document: Document) -> TrackerList:
    reading = ListReading(document, "hosts")
    filters = []
    for number, words in _rows(document.text):
        if names := _names(words):
            filters += [f"||{name}^" for name in names]
        else:
            reading.leave_out("lines that block no host, which are left out", " ".join(words), number)
    return reading.finished(reading.own_title(), filters=filters, has_own_title=True)

"""App Store privacy details, as fastlane keeps them in `app_privacy_details.json`."""

from collections.abc import Iterator, Sequence

from policyengine.formats.apple.terms import APPLE, TYPES, statements
from policyengine.formats.reading import UNREAD_DATA, UNREAD_USE, Enumeration, Reading, is_json_with
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import error, warning
from policyengine.model.knowledge import table
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement

_TABLE = table("formats/app-store")
_KEYS = ("category", "purposes", "data_protections")
_TELLING_KEYS = {"data_protections", "dataProtections"}

_SIGNS = (*_TELLING_KEYS, *_TABLE["purposes"].keys() - {"ANALYTICS"})
"""A file that is cut short may have lost its telling key."""
_USES = {name: APPLE["purposes"][same] for name, same in _TABLE["purposes"].items()}

DATA = Enumeration("data type", {name: TYPES[same] for name, same in _TABLE["data"].items()}, UNREAD_DATA)
PURPOSES = Enumeration("purpose", _USES, UNREAD_USE)
PROTECTIONS = Enumeration("protection", _TABLE["protections"], "")


def recognises(document: Document) -> bool:
    return document.file_name.lower().endswith("app_privacy_details.json") or is_json_with(document, _SIGNS, _fits)


def _fits(root: object) -> bool:
    entries = root if isinstance(root, list) else [root]
    return any(isinstance(entry, dict) and entry.keys() & _TELLING_KEYS for entry in entries)


def read(document: Document) -> Iterator[Policy]:
    if not isinstance(document.json, list):
        raise document.failure(error("bad-value", "App Store details are a JSON list", "export them with fastlane"), 1)
    reading = Reading(document.source)
    entries = reading.items({"the file": document.json}, "the file")
    declared: list[Statement] = []
    for entry, line in zip(entries, entry_lines(document, len(entries)), strict=True):
        reading.line = line
        declared += _entry(entry, reading)
    if any(statement.data for statement in declared) and not all(statement.data for statement in declared):
        reading.line = None
        message = "the list says that nothing is collected, yet names data; the data counts"
        reading.note(warning("contradiction", message, "remove the entry with DATA_NOT_COLLECTED"))
    if not declared:
        hint = 'for nothing, write [{"data_protections": ["DATA_NOT_COLLECTED"]}]'
        reading.note(error("no-statement", "the list does not say what is collected", hint))
    yield reading.policy(declared)


def entry_lines(document: Document, entries: int) -> Sequence[int | None]:
    """Where each entry starts. They hold no dictionary themselves, so each brace is one."""
    lines = [number for number, text in enumerate(document.text.split("\n"), 1) for _ in range(text.count("{"))]
    return lines if len(lines) == entries else [None] * entries


def _entry(entry: object, reading: Reading) -> list[Statement]:
    fields = reading.fields(entry, _KEYS, weighty="categ|purp|protec")
    protections = {reading.meaning(PROTECTIONS, name) for name in reading.items(fields, "data_protections")}
    if protections == {"nothing"} and not fields.get("category"):
        return [Statement.of([])]
    data = reading.meaning(DATA, fields.get("category", ""))
    uses = [reading.meaning(PURPOSES, name) for name in reading.items(fields, "purposes")]
    if not uses:
        reading.note(warning("no-purpose", "an entry gives no purpose; it may have any", "list them in `purposes`"))
    tracks: bool | None = "tracks" in protections or None
    if not protections - {"nothing"}:
        message = "an entry does not say whether its data is linked or tracks; it may do both"
        reading.note(warning("missing-key", message, "list that in `data_protections`"))
    elif "" not in protections:
        tracks = "tracks" in protections
    if {"linked", "unlinked"} <= protections:
        message = "an entry is both linked and not linked; it counts as linked"
        reading.note(warning("contradiction", message, "keep one of the two"))
    linked = "linked" in protections or "unlinked" not in protections
    return list(statements(data, uses, linked, tracks, reading.line))

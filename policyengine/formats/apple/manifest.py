"""Apple's privacy manifests, `PrivacyInfo.xcprivacy`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from policyengine.formats.apple.collector import collector
from policyengine.formats.apple.plist import BINARY, line_of, parse_plist
from policyengine.formats.apple.sdk_names import sdk_name
from policyengine.formats.apple.terms import APPLE, TYPES, statements
from policyengine.formats.reading import UNREAD_DATA, UNREAD_USE, Enumeration, Reading, is_json_with, shown
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import InputError, error, warning
from policyengine.model.elements import Broad, Name
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import ANYTHING, UNREADABLE

_TOP_KEYS = _TRACKING, _DOMAINS, _COLLECTED, _APIS = (
    "NSPrivacyTracking",
    "NSPrivacyTrackingDomains",
    "NSPrivacyCollectedDataTypes",
    "NSPrivacyAccessedAPITypes",
)
_ENTRY_KEYS = _TYPE, _LINKED, _TRACKS, _PURPOSES = (
    "NSPrivacyCollectedDataType",
    "NSPrivacyCollectedDataTypeLinked",
    "NSPrivacyCollectedDataTypeTracking",
    "NSPrivacyCollectedDataTypePurposes",
)
_API_KEYS = _API, _REASONS = ("NSPrivacyAccessedAPIType", "NSPrivacyAccessedAPITypeReasons")
_WORDS_FOR_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

DATA = Enumeration("data type", TYPES, UNREAD_DATA, APPLE["data_prefix"], APPLE["shown_as"])
PURPOSES = Enumeration("purpose", APPLE["purposes"], UNREAD_USE, APPLE["purpose_prefix"], APPLE["shown_as"])
APIS: Enumeration[Sequence[str]] = Enumeration("api", APPLE["apis"], (), APPLE["api_prefix"])
API_NAMES = {APPLE["api_prefix"] + api: re.sub("(?<=.)([A-Z])", r"_\1", api).lower() for api in APPLE["apis"]}
"""What rules call each kind of required-reason API."""


def recognises(document: Document) -> bool:
    if document.file_name.lower().endswith(".xcprivacy"):
        return True
    if not document.start.startswith(BINARY) and document.root_tag != "plist":
        return is_json_with(document, _TOP_KEYS, _fits)
    if "NSPrivacy" not in document.loose_text:
        return False
    try:
        return _fits(parse_plist(document))
    except InputError:
        return "CFBundle" not in document.loose_text


def _fits(root: object) -> bool:
    # Some apps repeat a key or two in their Info.plist.
    keys = [str(key) for key in root] if isinstance(root, dict) else []
    return any(key.startswith("NSPrivacy") for key in keys) and not any(key.startswith("CFBundle") for key in keys)


def read(document: Document) -> Iterator[Policy]:
    reading = Reading(document.source)
    root = _root(document, reading)
    reading.line = line_of(root)
    fields = reading.fields(root, _TOP_KEYS, weighty="track|collect")

    def items(key: str) -> list[Any]:
        reading.line = line_of(root, key)
        return reading.items(fields, key)

    whose = [collector(document.file_name)]
    declared = [statement for entry in items(_COLLECTED) for statement in _entry(entry, whose, reading)]
    used = [_api(entry, reading) for entry in items(_APIS)]
    if fields.get(_APIS) == []:
        message = f"{_APIS} is empty, which Apple counts as invalid (TN3181)"
        reading.note(warning("empty-list", message, "remove the key, or list the APIs that are used"))
    hosts = [reading.host(domain) for domain in items(_DOMAINS)]
    reading.line = line_of(root, _TRACKING)
    declared += _tracking(fields, bool(hosts), declared, reading)
    if not declared and fields.get(_COLLECTED) is None:
        hint = f"for nothing, add {_COLLECTED} with an empty array"
        reading.note(warning("no-statement", "the manifest does not say what is collected", hint))
    elif not declared:
        declared = [Statement.of([], line=line_of(root, _COLLECTED))]
    name = sdk_name(document.file_name)
    apis = dict.fromkeys(api for api, _ in used)
    reasons = dict.fromkeys(reason for _, given in used for reason in given)
    yield reading.policy(declared, name, hosts, format="apple", sdk=name, apis=apis, api_reasons=reasons)


def _root(document: Document, reading: Reading) -> Any:
    if document.is_json or document.head.startswith("{"):
        hint = "convert it with `plutil -convert xml1`"
        reading.note(error("not-a-plist", "this is JSON, and Apple reads only a property list", hint))
        return document.json
    if not document.is_xml and not document.data.startswith(BINARY):
        message = "not a property list" if document.head else "the file is empty"
        raise document.failure(error("syntax", message, "a manifest is an XML or binary property list"), 1)
    return parse_plist(document)


def _flag(fields: Mapping[str, Any], key: str, reading: Reading) -> bool | None:
    """None if it is missing or unclear."""
    if isinstance(value := fields.get(key), bool):
        return value
    meant = _WORDS_FOR_FLAGS.get(str(value).strip().lower()) if isinstance(value, str | int) else None
    code, problem = ("missing-key", "is missing") if value is None else ("bad-value", f"is {shown(value)}")
    outcome = "it may be true" if meant is None else f"it counts as {str(meant).lower()}"
    reading.note(warning(code, f"{key} {problem}; {outcome}", "give <true/> or <false/>"))
    return meant


def _entry(entry: object, whose: Sequence[Name], reading: Reading) -> Iterator[Statement]:
    reading.line = line = line_of(entry) or reading.line
    fields = reading.fields(entry, _ENTRY_KEYS, weighty="track")
    linked, tracks = _flag(fields, _LINKED, reading) is not False, _flag(fields, _TRACKS, reading)
    reading.line = line_of(entry, _TYPE)
    data = reading.meaning(DATA, fields.get(_TYPE, ""))
    reading.line = line_of(entry, _PURPOSES)
    uses = [reading.meaning(PURPOSES, purpose) for purpose in reading.items(fields, _PURPOSES)]
    if not uses:
        reading.note(warning("no-purpose", "an entry gives no purpose; it may have any", f"list them in {_PURPOSES}"))
    return statements(data, uses, linked, tracks, line, whose)


def _tracking(fields: Mapping[str, Any], domains: bool, declared: list[Statement], reading: Reading) -> list[Statement]:
    """Notes where the flag, the domains and the entries disagree, and gives the tracking that no entry owns up to."""
    flag = _TRACKING in fields and _flag(fields, _TRACKING, reading) is not False
    entry_tracks = any(term.named == ("tracking",) for statement in declared for term in statement.purposes)
    if flag and not domains:
        message = f"{_TRACKING} is true, but no tracking domain is listed"
        reading.note(warning("tracking-without-domains", message, f"list them in {_DOMAINS}"))
    if domains and not flag:
        message = f"tracking domains are listed, but {_TRACKING} is not true"
        reading.note(warning("domains-without-tracking", message, "set it to true, or remove the domains"))
    if entry_tracks and not flag:
        message = f"an entry tracks, but {_TRACKING} is not true; it counts as tracking"
        reading.note(warning("tracking-flag", message, "set it to true"))
    if entry_tracks or not (flag or domains):
        return []
    message = "it tracks, but no entry says with which data"
    reading.note(warning("tracking-without-data", message, f"set {_TRACKS} on the data that is used"))
    # Tracking needs some identifier, but not one whose entry says that it does not track.
    listed = {name for statement in declared for term in statement.data for name in term.names}
    unlisted = tuple(unit for unit in APPLE["tracking"]["data"] if unit not in listed)
    data = Broad("data that it does not name", unlisted, "device_id" if listed else ANYTHING)
    return [Statement.of([data], APPLE["tracking"]["purposes"], APPLE["tracking"]["recipients"], line=reading.line)]


def _api(entry: object, reading: Reading) -> tuple[str, list[str]]:
    """The kind of API, and the reasons for it."""
    reading.line = line_of(entry) or reading.line
    fields = reading.fields(entry, _API_KEYS, weighty="collect")
    if not (allowed := reading.meaning(APIS, fields.get(_API, ""))):
        return UNREADABLE, [UNREADABLE]
    reasons = reading.items(fields, _REASONS) or [""]
    for reason in reasons:
        if reason not in allowed:
            message = f"{shown(reason)} is not a reason for {fields[_API].strip()}"
            reading.note(warning("unknown-reason", message, "use one of: " + ", ".join(allowed)))
    api = next(name for key, name in API_NAMES.items() if APIS.meanings[key] is allowed)
    return api, [reason if reason in allowed else UNREADABLE for reason in reasons]

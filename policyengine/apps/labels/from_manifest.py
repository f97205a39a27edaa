"""A privacy manifest as ticks, with the entries that cannot be put that way."""

from collections.abc import Mapping
from typing import Any

from policyengine.apps.answers import COLLECTED, LINKED, TRACKING, Claim, known_term, terms_of
from policyengine.apps.labels.entries import fields_of, gap, listed, read_term, read_terms
from policyengine.apps.labels.label import Label, UnreadEntry
from policyengine.formats.apple.plist import line_of
from policyengine.formats.reading import Reading
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import quote, warning
from policyengine.model.knowledge import table
from policyengine.support.text import listing

_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MARKS = {"typelinked": (LINKED, "linked to the user"), "typetracking": (TRACKING, "used for tracking")}


def read_manifest(file: Item, root: object) -> Label:
    label = Label("apple-manifest", file)
    fields = fields_of(root)
    for entry in listed(fields.get("nsprivacycollecteddatatypes")):
        _add_entry(label, file, entry)
    label.says_none = fields.get("nsprivacycollecteddatatypes") == []
    allowed: Mapping[str, list[str]] = table("formats/apple")["apis"]
    for entry in listed(fields.get("nsprivacyaccessedapitypes")):
        said = fields_of(entry)
        if api := read_term(label, said.get("nsprivacyaccessedapitype"), list(allowed), line_of(entry)):
            reasons = listed(said.get("nsprivacyaccessedapitypereasons")) or [""]
            label.api_reasons[api] += read_terms(label, reasons, allowed[api], line_of(entry))
    label.tracks = _flag(fields.get("nsprivacytracking", False)) is not False
    for domain in listed(fields.get("nsprivacytrackingdomains")):
        if host := Reading(file.source).host(domain):
            label.domains.append(host)
        elif domain:
            fault = warning("unread", f"{quote(domain)} is not a domain", "write it like ads.example.com")
            label.unread.append(fault.at(file.source, line_of(root, "NSPrivacyTrackingDomains")))
    return label


def _add_entry(label: Label, file: Item, entry: object) -> None:
    said = {key.removeprefix("nsprivacycollecteddata"): value for key, value in fields_of(entry).items()}
    line, given = line_of(entry), listed(said.get("typepurposes"))
    type = known_term(str(said.get("type") or ""), terms_of("apple", "data"))
    uses = {str(word): known_term(str(word or ""), terms_of("apple", "purposes")) for word in given}
    has_unknown_words = not (type and all(uses.values()))
    if has_unknown_words or not uses:
        may_track = _flag(said.get("typetracking")) is not False
        says = _in_words(said, type, uses)
        label.unread_data.append(UnreadEntry(says, may_track, has_unknown_words, file.source, line))
    if not type:
        return
    label.claims[type].update([COLLECTED], (Claim("collected", use) for use in uses.values() if use))
    for key, (claim, words) in _MARKS.items():
        if (flag := _flag(said.get(key))) is None:
            label.not_ruled_out[type].add(claim)
            label.gaps.append(gap(file, line, f"your manifest does not say whether {type} is {words}"))
        elif flag:
            label.claims[type].add(claim)


def _flag(value: object) -> bool | None:
    """None if it is missing or unclear."""
    return _FLAGS.get(str(value).strip().lower())


def _in_words(said: Mapping[str, Any], type: str | None, uses: Mapping[str, str | None]) -> str:
    """All that an entry says, so that a waiver of it lapses when any of that changes."""

    def unknown(noun: str, word: object) -> str:
        return f"the unknown {noun} {quote(word)}" if str(word or "").strip() else f"a blank {noun}"

    named = sorted(use or unknown("purpose", word) for word, use in uses.items())
    phrases = [type or unknown("type", said.get("type"))]
    phrases.append(f"for {listing(named, len(named))}" if named else "with no purpose given")
    for key, (_, words) in _MARKS.items():
        if (flag := _flag(said.get(key))) is not False:
            phrases.append(words if flag else f"perhaps {words}")
    return ", ".join(phrases)

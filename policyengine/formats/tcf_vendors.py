"""The TCF's Global Vendor List, versions 2 and 3: a declaration for each vendor that is not deleted."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from policyengine.formats import tcf_terms as tcf
from policyengine.formats.reading import Reading, covered, is_json_with, shown, word_for
from policyengine.formats.tcf_terms import Use
from policyengine.inputs.document import Document
from policyengine.model.basis import GROUNDS, Basis, Ground
from policyengine.model.diagnostics import error, warning
from policyengine.model.elements import CHOICES, Broad, Choice, Name
from policyengine.model.policy import Policy, Vendor
from policyengine.model.statement import Statement

_KEYS = dict.fromkeys(
    [
        *("id", "name", "deletedDate", "overflow", "policyUrl", "urls", "deviceStorageDisclosureUrl"),
        *("purposes", "legIntPurposes", "flexiblePurposes", "specialPurposes", "features", "specialFeatures"),
        *("usesCookies", "cookieMaxAgeSeconds", "cookieRefresh", "usesNonCookieAccess"),
        *("dataDeclaration", "dataRetention"),
    ]
)
_TELLING_KEYS = ("gvlSpecificationVersion", "legIntPurposes")
_DEVICE_STORAGE = "1"
_CONSENT, _SPECIAL = Basis("consent"), Basis("special_purpose")
_GEOLOCATION = tcf.SPECIAL_FEATURES.meanings["1"]


def recognises(document: Document) -> bool:
    if re.search(r"(?i)(?:^|[/\\])vendor-list(?:-v\d+)?\.json$", document.file_name):
        return True
    return is_json_with(document, _TELLING_KEYS, lambda root: isinstance(root, dict) and "vendors" in root)


class Entry(NamedTuple):
    """A vendor, as the list has it."""

    key: str | int
    fields: object
    source: str

    @property
    def number(self) -> int | str:
        given = word_for(_mapping(self.fields).get("id", self.key)).strip()[:18]
        return int(given) if given.isdecimal() else given

    @property
    def name(self) -> str:
        return _name(_mapping(self.fields), self.number)

    @property
    def is_deleted(self) -> bool:
        return _is_past(_mapping(self.fields).get("deletedDate"))

    @property
    def flexible_purposes(self) -> list[int]:
        """Those whose legal basis a publisher may set."""
        listed = _mapping(self.fields).get("flexiblePurposes")
        words = {word_for(it).strip() for it in (listed if isinstance(listed, list) else [listed])}
        return sorted(int(word) for word in words if word in tcf.PURPOSES.meanings)

    def policy(self, on_consent: Collection[int] = ()) -> Policy:
        """Its declaration, where the publisher requires consent for some flexible purposes."""
        return _vendor(self, {str(purpose) for purpose in on_consent})


def read(document: Document) -> list[Policy]:
    return [entry.policy() for entry in entries(document)]


def deleted(document: Document) -> Iterator[Policy]:
    for entry in _listed(document):
        if entry.is_deleted:
            yield Policy([], name=entry.name, source=entry.source, vendor=Vendor(entry.number))


def _listed(document: Document) -> list[Entry]:
    vendors = document.json.get("vendors") if isinstance(document.json, dict) else None
    listed = vendors.items() if isinstance(vendors, dict) else enumerate(vendors if isinstance(vendors, list) else ())
    return [Entry(key, vendor, document.source) for key, vendor in listed]


def entries(document: Document) -> list[Entry]:
    current = [entry for entry in _listed(document) if not entry.is_deleted]
    if not current:
        raise document.failure(error("no-declaration", "it lists no current vendor", "fetch the list again"), 1)
    return current


def _date(value: object) -> datetime | None:
    try:
        date = datetime.fromisoformat(_text(value))
    except ValueError:
        return None
    return date.replace(tzinfo=date.tzinfo or UTC)


def _is_past(value: object) -> bool:
    return (date := _date(value)) is not None and date <= datetime.now(UTC)


def _vendor(entry: Entry, restricted: Collection[str]) -> Policy:
    number = entry.number
    reading = Reading(entry.source, f"vendor {number}: ")
    fields = reading.fields(entry.fields, _KEYS, weighty="purp|feat|data")
    if (date := fields.get("deletedDate")) and _date(date) is None:
        message = f"deletedDate is {shown(date)}, not a date; the vendor counts as current"
        reading.note(warning("bad-value", message, "write it like 2025-01-31T00:00:00Z, or remove it"))
    return reading.policy(
        _statements(fields, restricted, reading) if fields else (),
        _name(fields, number),
        format="tcf-vendors",
        cookie_days=_cookie_days(fields),
        vendor=Vendor(number, _text(fields.get("deviceStorageDisclosureUrl")) or None),
    )


def _name(fields: Mapping[str, Any], number: int | str) -> str:
    return " ".join(_text(fields.get("name")).split()) or f"vendor {number}"


def _cookie_days(fields: Mapping[str, Any]) -> float:
    if (days := tcf.days_from(fields.get("cookieMaxAgeSeconds"))) is not None:
        return days
    return 0 if fields.get("usesCookies") is False else math.inf


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def _mapping(value: object) -> Mapping[str, Any]:
    # PHP writes an empty object as [].
    return value if isinstance(value, dict) else {}


def _bases(fields: Mapping[str, Any], restricted: Collection[str], reading: Reading) -> dict[str, Basis]:
    """For each purpose. One that is listed as flexible alone may be on legitimate interest."""

    def listed(key: str) -> list[str]:
        return [word_for(purpose).strip() for purpose in reading.items(fields, key)]

    flexible = listed("flexiblePurposes")
    grounds: dict[str, Ground] = dict.fromkeys(listed("purposes"), "consent")
    grounds.update(dict.fromkeys(listed("legIntPurposes"), "legitimate_interest"))
    for purpose in flexible:
        grounds.setdefault(purpose, "legitimate_interest")
    return {
        purpose: _CONSENT if purpose in restricted and purpose in flexible else Basis(ground, purpose in flexible)
        for purpose, ground in grounds.items()
    }


def _firmness(use: Use) -> tuple[int, int]:
    """Least for the use that is hardest to refuse."""
    return CHOICES.index(use.choice), GROUNDS.index(use.basis.ground) if use.basis else 0


def _purposes(fields: Mapping[str, Any], restricted: Collection[str], reading: Reading) -> Iterator[Use]:
    retention = _mapping(fields.get("dataRetention"))

    def days(kind: str, purpose: object) -> float | None:
        return tcf.amount(_mapping(retention.get(kind)).get(word_for(purpose), retention.get("stdRetention")))

    for purpose, basis in _bases(fields, restricted, reading).items():
        # A publisher may move a flexible purpose from consent to legitimate interest.
        choice: Choice = "opt-in" if basis == _CONSENT else "opt-out"
        kept = days("purposes", purpose)
        if purpose == _DEVICE_STORAGE and kept is not None:
            kept = max(kept, tcf.days_from(fields.get("cookieMaxAgeSeconds")) or 0)
        yield Use(reading.meaning(tcf.PURPOSES, purpose), choice, kept, basis)
    for purpose in reading.items(fields, "specialPurposes"):
        kept = days("specialPurposes", purpose)
        yield Use(reading.meaning(tcf.SPECIAL_PURPOSES, purpose), "always", kept, _SPECIAL)


def _statements(fields: Mapping[str, Any], restricted: Collection[str], reading: Reading) -> Iterator[Statement]:
    if not (uses := list(_purposes(fields, restricted, reading))):
        reading.note(warning("no-purpose", "it gives no purpose; it may have any", "list them in `purposes`"))
        uses = [Use(tcf.ANY_PURPOSE, "always", None)]
    # A feature is a means to the purposes, so it lasts as long as any of them does.
    firmest = min(uses, key=_firmness)
    longest = None if any(use.days is None for use in uses) else max(use.days or 0 for use in uses)
    features = [reading.meaning(tcf.FEATURES, it) for it in reading.items(fields, "features")]
    uses += [firmest._replace(meaning=meaning, days=longest) for meaning in features]
    special = [reading.meaning(tcf.SPECIAL_FEATURES, it) for it in reading.items(fields, "specialFeatures")]
    uses += [Use(meaning, "opt-in", longest, _CONSENT) for meaning in special]

    categories = [reading.meaning(tcf.DATA, it) for it in reading.items(fields, "dataDeclaration")]
    listed: list[Name] = [name for entry in categories for name in covered(entry.get("label"), entry["data"])]
    if not categories:
        every = (meaning["data"] for meaning in tcf.DATA.meanings.values() if meaning["data"] != _GEOLOCATION["data"])
        listed = [Broad("data that it does not list", tuple(unit for units in every for unit in units))]
    data = dict.fromkeys([*listed, *(unit for use in uses for unit in use.meaning.get("data", ()))])
    on_consent = _GEOLOCATION["data"] if _GEOLOCATION in special else []
    if rest := [unit for unit in data if unit not in on_consent]:
        yield from tcf.statements(rest, uses)
    if on_consent:
        yield from tcf.statements(on_consent, (Use(use.meaning, "opt-in", use.days, _CONSENT) for use in uses))

"""What the TCF's vendor list and storage disclosures have in common."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from policyengine.formats.reading import OURS, UNREAD_DATA, UNREAD_USE, Enumeration, unstated_purposes
from policyengine.model.basis import Basis
from policyengine.model.elements import Broad, Choice, Name
from policyengine.model.knowledge import table
from policyengine.model.statement import Statement

TCF = table("formats/tcf")

_SECONDS_A_DAY = 86400
_LONGEST = 10**15
UNKNOWN_USE: Mapping[str, Any] = {**UNREAD_USE, "recipients": UNREAD_DATA}
_UNKNOWN_DATA: Mapping[str, Any] = {"data": UNREAD_DATA}

DATA = Enumeration("data type", TCF["data"], _UNKNOWN_DATA)
STORAGE = Enumeration("storage type", TCF["storage"], _UNKNOWN_DATA)
PURPOSES = Enumeration("purpose", TCF["purposes"], UNKNOWN_USE)
SPECIAL_PURPOSES = Enumeration("special purpose", TCF["specialPurposes"], UNKNOWN_USE)
FEATURES = Enumeration("feature", TCF["features"], UNKNOWN_USE)
SPECIAL_FEATURES = Enumeration("special feature", TCF["specialFeatures"], UNKNOWN_USE)

ANY_PURPOSE: Mapping[str, Any] = {
    "purposes": [unstated_purposes(use["purposes"] for use in TCF["purposes"].values())],
    "recipients": [Broad("recipients that it does not state", ("ours", "other_recipient"))],
}


class Use(NamedTuple):
    """An entry of one of the tables above, with the user's say, its retention and its legal basis."""

    meaning: Mapping[str, Any]
    choice: Choice
    days: float | None
    basis: Basis | None = None


def amount(value: object) -> float | None:
    """A period as the file counts it. None for whatever is not one."""
    if isinstance(value, str) and value.strip().isdecimal():
        value = float(value)
    return value if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < _LONGEST else None


def days_from(seconds: object) -> float | None:
    return None if (count := amount(seconds)) is None else count / _SECONDS_A_DAY


def statements(data: Sequence[Name], uses: Iterable[Use]) -> Iterator[Statement]:
    """All of the data for each of the uses, in as few statements as say that."""
    groups: dict[tuple[tuple[Name, ...], float | None, Choice, Basis | None], list[Name]] = {}
    for meaning, choice, days, basis in uses:
        if "purposes" in meaning:
            recipients = tuple(meaning.get("recipients", OURS))
            groups.setdefault((recipients, days, choice, basis), []).extend(meaning["purposes"])
    for (recipients, days, choice, basis), purposes in groups.items():
        yield Statement.of(data, dict.fromkeys(purposes), recipients, days, choice, basis=basis)

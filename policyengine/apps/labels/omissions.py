"""What a filed label leaves out."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from policyengine.apps.answers import COLLECTED, LINKED, SHARED, TRACKING, Claim, purposes
from policyengine.apps.labels.label import Label, UnreadEntry
from policyengine.apps.labels.needs import Need, Needs
from policyengine.support.text import listing


@dataclass
class Omission(ABC):
    """Something that fails a label, unless it is waived."""

    label: Label
    is_per_sdk: ClassVar[bool] = False
    """Each SDK has its own omission of this name, and its own waiver."""

    @property
    @abstractmethod
    def name(self) -> str:
        """What reports and waivers call it."""

    @property
    @abstractmethod
    def sdks(self) -> list[str]: ...

    @property
    @abstractmethod
    def missing(self) -> list[str]:
        """In words that stay the same while the omission does, since waivers keep them."""

    @property
    @abstractmethod
    def state(self) -> str:
        """As it would follow the name."""

    @abstractmethod
    def details(self) -> Iterator[str]: ...

    def to_dict(self) -> dict[str, Any]:
        return {
            "type": self.name,
            "sdks": self.sdks,
            "store": self.label.store,
            "label": self.label.file.source if self.label.file else None,
            "missing": self.missing,
        }


@dataclass
class OmittedData(Omission):
    """All that a label lacks about one type of data."""

    type: str
    unmet: dict[Need, frozenset[Claim]]

    @property
    def name(self) -> str:
        return self.label.type_id(self.type)

    @property
    def claims(self) -> frozenset[Claim]:
        return frozenset().union(*self.unmet.values())

    @property
    def sdks(self) -> list[str]:
        return list(dict.fromkeys(need.sdk for need in self.unmet))

    @property
    def missing(self) -> list[str]:
        return sorted(map(str, self.claims))

    @property
    def is_whole(self) -> bool:
        """The type is not on the label at all."""
        return self.type not in self.label.claims

    @property
    def state(self) -> str:
        return "not on the label" if self.is_whole else "on the label, but incomplete"

    def details(self) -> Iterator[str]:
        return (f"{need}: {described(claims, self.label)}" for need, claims in self.unmet.items())

    @property
    def message(self) -> str:
        by = listing(map(str, self.unmet), most=len(self.unmet))
        if self.is_whole:
            return f"{self.name} is not on the label, but is {described(self.claims, self.label)}, by {by}"
        return f"The label does not say that {self.name} is {described(self.claims, self.label)}, by {by}"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "message": self.message,
            "on_label": not self.is_whole,
            "certainty": "sure" if any(need.certainty == "sure" for need in self.unmet) else "likely",
            "declared_by": {need.sdk: need.declared_by for need in self.unmet},
        }


@dataclass
class UnreadData(Omission):
    """What one SDK declares that is not in the store's terms. Only a person can tell whether the label has it."""

    sdk: str
    entries: list[UnreadEntry]
    is_per_sdk = True

    @property
    def name(self) -> str:
        return "UNREADABLE"

    @property
    def sdks(self) -> list[str]:
        return [self.sdk]

    @property
    def missing(self) -> list[str]:
        return sorted({entry.says for entry in self.entries})

    @property
    def state(self) -> str:
        return f"{self.sdk} declares data whose type or purpose is not known, so the label may lack it"

    def details(self) -> Iterator[str]:
        return map(str, self.entries)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "message": f"{self.state}: {'; '.join(self.missing)}",
            "on_label": False,
            "certainty": "likely",
            "declared_by": {self.sdk: "manifest"},
            "entries": [{"says": it.says, "source": it.source, "line": it.line} for it in self.entries],
        }


def omissions(label: Label, needs: Needs) -> list[Omission]:
    """Whole types come first. A label that is not filed omits no type."""
    by_type: dict[str, dict[Need, frozenset[Claim]]] = defaultdict(dict)
    for need in needs.firm if label.file else ():
        if missing := need.answer.firm_claims - label.claims.get(need.answer.type, set()):
            by_type[need.answer.type][need] = missing
    omitted = [OmittedData(label, type, unmet) for type, unmet in by_type.items()]
    omitted.sort(key=lambda omission: (not omission.is_whole, omission.name))
    return [*omitted, *(UnreadData(label, sdk, entries) for sdk, entries in needs.unread.items())]


def described(claims: Iterable[Claim], label: Label) -> str:
    """As it would follow `is`."""
    return ", ".join(_phrases(set(claims), label))


def _phrases(claims: set[Claim], label: Label) -> Iterator[str]:
    for claim in (COLLECTED, SHARED):
        if uses := purposes(claims, claim.aspect):
            names = uses if label.form == "apple-manifest" else map(label.purpose_id, uses)
            yield f"{claim.aspect} for {listing(names)}"
        elif claim in claims:
            yield claim.aspect
    if LINKED in claims:
        yield "linked to the user"
    if TRACKING in claims:
        yield "used for tracking"

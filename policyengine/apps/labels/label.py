"""A label or a privacy manifest, in the store's own terms."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from policyengine.apps.answers import Claim
from policyengine.apps.dependency import Store
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import Diagnostic
from policyengine.model.knowledge import table

Form = Literal["apple", "apple-manifest", "play"]

TITLES = {"apple": "App Store label", "apple-manifest": "privacy manifest", "play": "Data safety form"}


class UnreadEntry(NamedTuple):
    """Data that a manifest declares, in words that no label can be held against."""

    says: str
    may_track: bool
    has_unknown_words: bool
    """Otherwise it only gives no purpose."""
    source: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.says}" if self.line else f"{self.source}: {self.says}"


@dataclass
class Label:
    """`claims` has what is ticked for each type of data. Only a manifest has the three fields after it."""

    form: Form
    file: Item | None = None
    claims: dict[str, set[Claim]] = field(default_factory=lambda: defaultdict(set))
    tracks: bool = False
    domains: list[str] = field(default_factory=list)
    api_reasons: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    says_none: bool = False
    """It states that nothing is collected, which is more than naming no data."""
    ephemeral: set[str] = field(default_factory=set)
    """The types that a Play form says are never stored."""
    unread: list[Diagnostic] = field(default_factory=list)
    """Its entries that are not in the store's terms."""
    unread_data: list[UnreadEntry] = field(default_factory=list)
    """A manifest's entries whose type of data, or some purpose, is not known."""
    not_ruled_out: dict[str, set[Claim]] = field(default_factory=lambda: defaultdict(set))
    """What a manifest's missing or unclear flags may mean. It may be so, but the file does not say it."""
    gaps: list[Diagnostic] = field(default_factory=list)
    """The questions that it leaves open about data that it names."""
    contradictions: list[Diagnostic] = field(default_factory=list)
    """Where it denies what it says elsewhere. `claims` has the side that admits more."""
    extras: list[str] = field(default_factory=list)
    """What the file holds besides its answers, and a draft has no place for."""
    is_rewritable: bool = True
    """False for a workbook or Expo's configuration, since a draft is another kind of file."""

    def widest_claims(self) -> dict[str, set[Claim]]:
        return {type: claims | self.not_ruled_out[type] for type, claims in self.claims.items()}

    @property
    def store(self) -> Store:
        return "play" if self.form == "play" else "apple"

    def type_id(self, type: str) -> str:
        """A type of data as this form spells it."""
        return self._spelt(type, "data", "data_prefix")

    def purpose_id(self, purpose: str) -> str:
        return self._spelt(purpose, "purposes", "purpose_prefix")

    def _spelt(self, term: str, section: str, prefix: str) -> str:
        if self.form == "play":
            return f"PSL_{term}"
        if self.form == "apple-manifest":
            return f"{table('formats/apple')[prefix]}{term}"
        spellings: dict[str, str] = table("formats/app-store")[section]
        return next((spelt for spelt, same in spellings.items() if same == term), term)

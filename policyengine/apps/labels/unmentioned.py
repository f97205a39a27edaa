"""What an app's label or SDKs declare, and its privacy policy never mentions. Both stores demand that it does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from policyengine.apps.answers import TRACKING, Claim
from policyengine.apps.labels.label import Label
from policyengine.apps.labels.needs import Needs
from policyengine.model.knowledge import table
from policyengine.model.policy import Policy
from policyengine.model.vocabulary import ANYTHING, VOCABULARY, Axis
from policyengine.support.text import listing

_ADS = (TRACKING, Claim("collected", "ThirdPartyAdvertising"), Claim("shared", "ADVERTISING"))
_UNSPECIFIC = "other_data"
"""No policy can be searched for "data of some other kind"."""


class Unmentioned(NamedTuple):
    """One type of data, or its use for other companies' ads."""

    type: str
    what: str
    sdks: list[str]
    on_label: bool

    @property
    def message(self) -> str:
        sources = ["the label", *self.sdks] if self.on_label else self.sdks
        return f"No mention of {self.what} was found in the policy; it is declared by {listing(sources, len(sources))}"

    def to_dict(self) -> dict[str, Any]:
        return {"type": self.type, "sdks": self.sdks, "message": self.message, "on_label": self.on_label}


def unmentioned(label: Label, needs: Needs, policies: list[Policy]) -> Iterator[Unmentioned]:
    """Broad words count as a mention of all that they cover."""
    claims: dict[str, set[Claim]] = defaultdict(set, label.widest_claims())
    for need in needs.firm:
        claims[need.answer.type] |= need.answer.firm_claims
    data = _with_wider_words(_mentioned(policies, "data"))
    mentions_ads = not _mentioned(policies, "purpose").isdisjoint(
        VOCABULARY.expand("purpose", ["advertising", "tracking"])
    )
    for type in sorted(claims, key=label.type_id):
        units = [unit for unit in table(f"formats/{label.store}")["data"].get(type, ()) if unit != _UNSPECIFIC]
        behind = [need for need in needs.firm if need.answer.type == type]
        ticked = label.claims.get(type, set())
        if units and data.isdisjoint(VOCABULARY.expand("data", units)):
            what = " or ".join(map(VOCABULARY.label, units))
            yield Unmentioned(label.type_id(type), what, _names(need.sdk for need in behind), bool(ticked))
        elif not mentions_ads and not claims[type].isdisjoint(_ADS):
            sdks = _names(need.sdk for need in behind if not need.answer.firm_claims.isdisjoint(_ADS))
            yield Unmentioned(label.type_id(type), "advertising or tracking", sdks, not ticked.isdisjoint(_ADS))


def _names(sdks: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(sdks))


def _mentioned(policies: list[Policy], axis: Axis) -> frozenset[str]:
    """What is left unstated may be anything, but mentions nothing."""
    terms = (term for policy in policies for each in policy.statements for term in each.terms if term.axis == axis)
    names = [name for term in terms for name in term.names if name != ANYTHING and VOCABULARY.knows(axis, name)]
    return VOCABULARY.expand(axis, names)


def _with_wider_words(units: frozenset[str]) -> set[str]:
    also: dict[str, list[str]] = table("prose/lexicon")["also_mentions"]
    return set(units).union(*(others for unit, others in also.items() if unit in units))

"""What an app's label or SDKs declare, and its privacy policy denies or never mentions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from policyengine.apps.answers import TRACKING, Claim
from policyengine.apps.labels.label import Label
from policyengine.apps.labels.needs import Needs
from policyengine.model.elements import Term
from policyengine.model.knowledge import table
from policyengine.model.policy import Policy, Remark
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
    denial: str | None = None
    """The policy's words against it."""
    aside: str | None = None
    """Words that name it and leave open whether it is collected, such as "we do not store it"."""

    @property
    def message(self) -> str:
        sources = ["the label", *self.sdks] if self.on_label else self.sdks
        names = listing(sources, len(sources))
        if self.denial:
            verb = "declares" if len(sources) == 1 else "declare"
            return f'The policy says "{self.denial.removesuffix(".")}", yet {names} {verb} {self.what}'
        if self.aside:
            quote = self.aside.removesuffix(".")
            return f'The policy says "{quote}", but not that it collects {self.what}, which is declared by {names}'
        return f"No mention of {self.what} was found in the policy; it is declared by {names}"

    def to_dict(self) -> dict[str, Any]:
        fields = {"type": self.type, "sdks": self.sdks, "message": self.message, "on_label": self.on_label}
        return fields | {"denial": self.denial}


def unmentioned(label: Label, needs: Needs, policies: list[Policy]) -> Iterator[Unmentioned]:
    """Broad words count as a mention of all that they cover, less what the policy denies."""
    claims: dict[str, set[Claim]] = defaultdict(set, label.widest_claims())
    for need in needs.firm:
        claims[need.answer.type] |= need.answer.firm_claims
    denials = [remark for policy in policies for remark in policy.remarks if remark.kind == "denial"]
    unclear = [remark for policy in policies for remark in policy.remarks if remark.kind == "unclear"]
    data = _mentioned_data(policies, denials)
    ads = VOCABULARY.expand("purpose", ["advertising", "tracking"])
    mentions_ads = any(ads & _expanded(term.names, "purpose") for term in _terms(policies, "purpose"))
    for type in sorted(claims, key=label.type_id):
        units = [unit for unit in table(f"formats/{label.store}")["data"].get(type, ()) if unit != _UNSPECIFIC]
        behind = [need for need in needs.firm if need.answer.type == type]
        ticked = label.claims.get(type, set())
        if units and data.isdisjoint(VOCABULARY.expand("data", units)):
            what = " or ".join(map(VOCABULARY.label, units))
            denial = _quote_on(VOCABULARY.expand("data", units), "data", denials) or _denial_of_all(policies)
            aside = _quote_on(VOCABULARY.expand("data", units), "data", unclear)
            sdks = _names(need.sdk for need in behind)
            yield Unmentioned(label.type_id(type), what, sdks, bool(ticked), denial=denial, aside=aside)
        elif not mentions_ads and not claims[type].isdisjoint(_ADS):
            sdks = _names(need.sdk for need in behind if not need.answer.firm_claims.isdisjoint(_ADS))
            denial = _quote_on(ads, "purpose", denials)
            yield Unmentioned(label.type_id(type), "advertising or tracking", sdks, not ticked.isdisjoint(_ADS), denial)


def _names(sdks: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(sdks))


def _expanded(names: Iterable[str], axis: Axis) -> frozenset[str]:
    """What is left unstated may be anything, but mentions nothing."""
    return VOCABULARY.expand(axis, [name for name in names if name != ANYTHING and VOCABULARY.knows(axis, name)])


def _terms(policies: list[Policy], axis: Axis) -> list[Term]:
    return [term for policy in policies for each in policy.statements for term in each.terms if term.axis == axis]


def _mentioned_data(policies: list[Policy], denials: list[Remark]) -> set[str]:
    denied = _expanded((name for denial in denials for name in denial.about), "data")
    mentioned: set[str] = set()
    for term in _terms(policies, "data"):
        units = _with_wider_words(_expanded(term.names, "data"))
        meanings = _expanded([*term.named, *(name for words in term.broad for name in words.names)], "data")
        # Words that can only mean denied data admit to it all the same: the denial is for some cases.
        mentioned |= units if meanings <= denied else units - denied
    return mentioned


def _quote_on(names: frozenset[str], axis: Axis, remarks: list[Remark]) -> str | None:
    return next((remark.quote for remark in remarks if names & _expanded(remark.about, axis)), None)


def _denial_of_all(policies: list[Policy]) -> str | None:
    """The sentence of a policy that was read as collecting nothing."""
    quotes = (quote for policy in policies for statement in policy.statements for quote in statement.quotes)
    return None if _terms(policies, "data") else next(quotes, None)


def _with_wider_words(units: frozenset[str]) -> set[str]:
    also: dict[str, list[str]] = table("prose/lexicon")["also_mentions"]
    return set(units).union(*(others for unit, others in also.items() if unit in units))

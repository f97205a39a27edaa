"""Divides claims by recipient, and leaves out those that are too vague to add anything."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.claims import SALE, UNSPECIFIED, USES_WITHOUT_DATA, Claim
from policyengine.formats.prose.ties import tied
from policyengine.model.knowledge import table

OURS = "ours"
COMMERCIAL = frozenset(table("prose/lexicon")["unnamed"]["commercial"])

_IN_QUOTES = re.compile(r'["“](?:sale|sell|sold)', re.IGNORECASE)
_NEVER_BUYERS = (
    "named_elsewhere",
    "own_group",
    "service_providers",
    "delivery",
    "authorities",
    "protectors",
    "buyer",
    "public",
    "users",
)
_LAW = lexicon.small_words("law")
_LEGAL = ("legal_actions", "security")
_ERRANDS = ("current", "account_management", "admin", "service_messages")
"""Whoever is given data for these alone works for the service."""


class Flow(NamedTuple):
    """A claim for one recipient."""

    claim: Claim
    recipient: str
    purposes: tuple[str, ...]

    @property
    def is_for_others(self) -> bool:
        """Another company gets the data, and not only to work for the service or to answer the law."""
        return self.recipient != OURS and self.recipient not in _NEVER_BUYERS

    @property
    def is_commercial(self) -> bool:
        return self.recipient == "data_brokers" or not COMMERCIAL.isdisjoint(self.purposes)

    @property
    def is_outright_sale(self) -> bool:
        """As opposed to sharing for ads, which some laws call a sale."""
        if self.recipient == "data_brokers":
            return True
        if SALE not in self.purposes or "advertising" in self.purposes or "tracking" in self.purposes:
            return False
        return not any(each.has("deemed") or _IN_QUOTES.search(each.text) for each in self.claim.sentences)


def flows_in(claims: list[Claim]) -> list[Flow]:
    practices = (part for claim in claims for part in tied(claim) if _is_practice(part))
    return _without_the_vague([flow for claim in practices for flow in _flows(claim)])


def _is_practice(claim: Claim) -> bool:
    if claim.is_denied or not claim.sentences:
        return False
    if len(claim.sentences) == 1 and not claim.data and _is_title(claim.sentences[0].text):
        return False
    if claim.cues & {"anonymous", "aggregate"} and not claim.data:
        return False
    if "aggregate" in claim.cues and claim.is_given:
        return False
    # "We let advertising companies show ads" names no data, and is still what a reader wants to know.
    is_notable = claim.says_we and not set(claim.purposes).isdisjoint(USES_WITHOUT_DATA)
    is_notable = is_notable or ("ai_training" in claim.purposes and "your" in claim.sentences[-1].words)
    return claim.mentions_data or is_notable or (claim.is_passed_on and "advertisers" in claim.recipients)


def _is_title(text: str) -> bool:
    """As "Information We Share With Others" is, in a table of contents."""
    is_capitalised = text[-1].isalpha() and all(word[0].isupper() for word in text.split() if len(word) > 4)
    return is_capitalised and not text.isupper() and not text.startswith("We ")


def _flows(claim: Claim) -> Iterator[Flow]:
    # "With your consent, where the law requires it" names no purpose.
    is_on_consent = not claim.is_passed_on and (claim.choice == "opt-in" or "consent" in claim.sentences[-1].words)
    purposes = tuple(name for name in claim.purposes if name != "legal_actions" or not is_on_consent)
    if "regardless" in claim.cues and claim.sentences[-1].has("negation"):
        # "You will still get ads, but they are not tailored to you."
        untailored = ("contextual_advertising" if name == "advertising" else name for name in purposes)
        purposes = tuple(dict.fromkeys(name for name in untailored if name != "personalization"))
    if not claim.is_passed_on or claim.also_collects:
        yield Flow(claim, OURS, purposes)
    if not claim.is_passed_on:
        return
    recipients = claim.recipients or [UNSPECIFIED]
    if claim.act == "sell" and "buyer" not in recipients:
        buyers = [key for key in recipients if key not in _NEVER_BUYERS]
        for key in buyers or [UNSPECIFIED]:
            yield Flow(claim, key, (SALE, *(name for name in purposes if name not in _LEGAL)))
        return
    if UNSPECIFIED in recipients:
        recipients = list(dict.fromkeys(_likely_recipient(claim) if key == UNSPECIFIED else key for key in recipients))
    elif "legal_actions" in purposes and "authorities" not in recipients and len(purposes) == 1:
        recipients = [*recipients, "authorities"]
    for key in recipients:
        known = lexicon.recipient(key)
        stated = [name for name in purposes if name in (known.only_purposes or purposes)]
        if key != "authorities" and "authorities" in recipients:
            stated = [name for name in stated if name != "legal_actions"]
        if (
            not stated
            and "own_purposes" in claim.cues
            and "their_cookies" not in claim.cues
            and not known.only_purposes
            and key != "service_providers"
        ):
            stated = ["other_purpose"]
        if key == "affiliates" and not claim.data and {*stated}.isdisjoint([*COMMERCIAL, "other_purpose"]):
            key = "own_group"
        if key == "credit_bureaus" and stated == ["security"]:
            key = "protectors"
        if key == "advertisers":
            stated = list(dict.fromkeys([*known.usual_purposes, *stated]))
        # Nobody is asked before a court is answered.
        asked = claim.but(choice="always") if key == "authorities" else claim
        yield Flow(asked, key, tuple(stated) or known.usual_purposes)


def _likely_recipient(claim: Claim) -> str:
    """A sentence such as "we disclose it where the law requires" names no recipient, and means no stranger."""
    purposes = set(claim.purposes)
    if any(sentence.has("business_purpose") for sentence in claim.sentences):
        return "service_providers"
    has_grounds = "lawful_grounds" in claim.cues or any(each.has("lawful_grounds") for each in claim.sentences[:-1])
    if has_grounds and not purposes and "own_purposes" not in claim.cues:
        return "protectors"
    if "own_purposes" in claim.cues or not purposes:
        return UNSPECIFIED
    if purposes <= set(_LEGAL):
        speaks_of_law = any(not _LAW.isdisjoint(sentence.words) for sentence in claim.sentences)
        return "authorities" if "legal_actions" in purposes and speaks_of_law else "protectors"
    if purposes <= {*_ERRANDS, *_LEGAL} and (claim.is_given or claim.says_we):
        return "service_providers"
    return UNSPECIFIED


def _without_the_vague(flows: list[Flow]) -> list[Flow]:
    """To "share information as described here" adds nothing to a policy that goes on to describe it."""

    def is_vague(flow: Flow) -> bool:
        if flow.recipient == OURS:
            return not flow.purposes and not flow.claim.data
        if flow.recipient not in (UNSPECIFIED, "partners") or flow.purposes:
            return False
        is_pointer = bool(flow.claim.cues & {"introduces", "as_described"})
        if flow.claim.data:
            return "as_described" in flow.claim.cues or not (flow.claim.recipients or flow.claim.is_given)
        return not flow.claim.recipients or is_pointer or not flow.claim.is_given

    exact = {flow.recipient == OURS for flow in flows if not is_vague(flow)}
    return [flow for flow in flows if not is_vague(flow) or (flow.recipient == OURS) not in exact]

"""To offer a way out of a use is to admit the use, even if no other sentence states it."""

from collections.abc import Iterator

from policyengine.formats.prose.claims import AI_TRAINING, SALE, Claim
from policyengine.formats.prose.flows import Flow
from policyengine.formats.prose.lexicon import Sentence, find
from policyengine.formats.prose.offers import OptOut


def admitted_by(offers: list[OptOut], flows: list[Flow], denials: list[Claim]) -> Iterator[Claim]:
    """A claim for each purpose that can be refused, where no flow has that purpose or the data that is named for it."""
    stated: dict[str, set[str]] = {}
    for flow in flows:
        for purpose in flow.purposes:
            stated.setdefault(purpose, set()).update(flow.claim.data)
    if "advertising" in stated:
        stated.setdefault("tracking", set())
    for offer in sorted(offers, key=_vagueness):
        for purpose in offer.purposes:
            claim = _claim(offer, purpose)
            is_new = purpose not in stated or (purpose == AI_TRAINING and not stated[purpose].issuperset(claim.data))
            if is_new and _admits(offer, purpose, denials):
                stated.setdefault(purpose, set()).update(claim.data)
                yield claim


def _vagueness(offer: OptOut) -> tuple[bool, ...]:
    return not offer.is_for_all, not offer.is_instruction, "data" not in offer.sentence.by_family


def _admits(offer: OptOut, purpose: str, denials: list[Claim]) -> bool:
    sentence = offer.sentence
    if sentence.is_question or _is_supposed(sentence):
        return False
    if purpose == AI_TRAINING:
        # Policies recite the law's rights against ads and sales whatever they do. No such formula speaks of training.
        return offer.is_instruction or not sentence.has("negation")
    if not offer.is_for_all or not offer.is_instruction or sentence.has("right"):
        return False
    if purpose == SALE:
        is_denied = any(denial.act == "sell" for denial in denials)
        return sentence.does("sell") and not is_denied
    is_denied = any(purpose in denial.purposes and not denial.data for denial in denials)
    return purpose in sentence.names("purpose") and not is_denied


def _is_supposed(offer: Sentence) -> bool:
    return bool(find("supposing", offer.words))


def _claim(offer: OptOut, purpose: str) -> Claim:
    sentence = offer.sentence
    # In an offer about ads or mail, a cookie or an address is as often the means to opt out.
    data = sentence.names("data") if purpose in (AI_TRAINING, SALE) else []
    return Claim(
        [sentence],
        act="sell" if purpose == SALE else "use",
        data=data,
        purposes=[] if purpose == SALE else [purpose],
        choice="opt-out" if offer.is_for_all else "always",
        cues=frozenset(["personal"]),
    )

"""Which of a policy's offers to opt out reaches a practice that stands elsewhere in it."""

from policyengine.formats.prose.claims import NOTABLE_PURPOSES, SALE
from policyengine.formats.prose.flows import OURS, Flow
from policyengine.formats.prose.lexicon import Sentence, find, small_words
from policyengine.formats.prose.offers import OptOut

_MAIL = "marketing_messages"
_ADS = small_words("ads")
_WITH_ADS = ("ad_measurement", "analytics", "personalization", "profiling", "tracking", _MAIL)
_ADDRESSES = frozenset(["name", "email", "address", "phone", "contact_details"])


class Choices:
    """The offers that hold for everyone. One to opt out of a sale is, as a rule, the law's, so it is not used."""

    def __init__(self, offers: list[OptOut]) -> None:
        self._by_purpose: dict[str, dict[tuple[object, ...], OptOut]] = {}
        # Of several with the same reach, the first that tells the user what to do is quoted.
        for offer in sorted(offers, key=lambda each: (not each.is_instruction, not each.names_a_way)):
            reach = offer.companies, offer.stops_sharing
            for purpose in offer.purposes if offer.is_for_all else ():
                self._by_purpose.setdefault(purpose, {}).setdefault(reach, offer)
        if "advertising" in self._by_purpose:
            self._by_purpose["tracking"] = self._by_purpose["advertising"] | self._by_purpose.get("tracking", {})

    @property
    def purposes(self) -> set[str]:
        """Those that some offer is about."""
        return set(self._by_purpose)

    def refusable(self, flow: Flow) -> tuple[list[str], list[Sentence]]:
        """The purposes of a flow that can be refused, and the sentences that say so."""
        if flow.claim.choice != "always" or "regardless" in flow.claim.cues:
            return [], []
        offers = {purpose: offer for purpose in flow.purposes if (offer := self._offer_for(purpose, flow))}
        # Measuring and tailoring the ads goes with them.
        along = _WITH_ADS if flow.is_for_others and "advertising" in offers else ()
        purposes = [name for name in flow.purposes if name in offers or name in along]
        return purposes, [offer.sentence for offer in offers.values()]

    def _offer_for(self, purpose: str, flow: Flow) -> OptOut | None:
        if purpose == SALE or purpose not in self._by_purpose:
            return None
        return next((offer for offer in self._by_purpose[purpose].values() if _reaches(offer, purpose, flow)), None)


def _reaches(offer: OptOut, purpose: str, flow: Flow) -> bool:
    if offer.companies and not _is_about_its_company(offer, flow):
        return False
    if purpose != _MAIL:
        return offer.stops_sharing or not _is_a_referral(flow)
    if flow.is_for_others or offer.stops_sharing:
        # To unsubscribe from the service's own mail stops nobody else's, and the other way round.
        return flow.is_for_others and offer.stops_sharing
    # Nor does it stop what providers are given, beyond what the mail is sent to.
    return flow.recipient == OURS or not flow.claim.data or not _ADDRESSES.isdisjoint(flow.claim.data)


def _is_a_referral(flow: Flow) -> bool:
    """Data is handed to marketing partners with no word of ads or cookies, so no setting for ads will stop it."""
    claim = flow.claim
    speaks_of_ads = any(not _ADS.isdisjoint(sentence.words) for sentence in claim.sentences)
    is_for_tracking = speaks_of_ads or "cookie" in claim.data or not {*claim.purposes}.isdisjoint(NOTABLE_PURPOSES)
    return flow.is_for_others and claim.is_given and not is_for_tracking


def _is_about_its_company(offer: OptOut, flow: Flow) -> bool:
    """Google's settings stop nobody else's ads."""
    sentences = flow.claim.sentences
    named = {mark.name for sentence in sentences for mark in find("company", sentence.words)}
    return sentences[-1] in offer.nearby or not offer.companies.isdisjoint(named)

"""What a policy's broad words cover. The gravest data is covered only where the policy itself ties it in."""

from collections.abc import Iterable, Iterator, Mapping

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.categories import Category
from policyengine.formats.prose.claims import GUARDED, SALE, SENSITIVE, UNREAD, Claim
from policyengine.formats.prose.flows import OURS, Flow
from policyengine.model.elements import Broad, Choice, Name
from policyengine.model.knowledge import table
from policyengine.model.vocabulary import VOCABULARY

_POSTED = table("prose/lexicon")["unnamed"]["posted"]
_IDENTIFYING = frozenset(table("prose/lexicon")["unnamed"]["identifying"])
_CONTACT_DETAILS = frozenset(VOCABULARY.expand("data", ["contact_details"]))
_PEOPLE = ("public", "users")
_LOCATION, _PRECISE, _COARSE = "location", "precise_location", "coarse_location"


class Coverage:
    """Knows what one policy collects, and what it says is or is not passed on."""

    def __init__(self, flows: list[Flow], claims: list[Claim], categories: Mapping[str, Category]) -> None:
        denials = [claim for claim in claims if claim.is_denied]
        self._categories = categories
        keys = {key for flow in flows for key in flow.claim.data}
        named = {member for key in keys for member in self._members(key)}
        denies_precise = any(_PRECISE in denial.data and not denial.is_passed_on for denial in denials)
        self._names_precise = _PRECISE in named
        self._is_location_coarse = not self._names_precise and (_COARSE in named or denies_precise)
        own = [flow.claim for flow in flows if flow.recipient == OURS]
        self._collected = self._units(keys) - {UNREAD}
        if self._collected and self._collected.isdisjoint(_CONTACT_DETAILS) and any(map(_leaves_data_unnamed, claims)):
            never_collected = self._units(key for each in denials if each.act == "collect" for key in each.data)
            self._collected |= _IDENTIFYING - never_collected
        asked_for = self._units({key for claim in own if claim.choice == "opt-in" for key in claim.data})
        self._optional = asked_for - self._units(
            {key for claim in own if claim.choice != "opt-in" for key in claim.data}
        )
        self._never_sold = self._denied(denials, ("sell", "share"))
        self._never_shared = self._denied([each for each in denials if "exception" not in each.cues], ("share",))
        lists = [flow.claim for flow in flows if SALE in flow.purposes and _lists_categories(flow.claim)]
        self._listed_as_sold = self._units(key for claim in lists for key in claim.data)

    def _members(self, key: str) -> list[str]:
        return self._categories[key].data if key in self._categories else [key]

    def _units(self, keys: Iterable[str]) -> set[str]:
        units: set[str] = set()
        for key in keys:
            for member in self._members(key):
                is_coarse = member == _LOCATION and self._is_location_coarse
                units |= lexicon.units_of(_COARSE if is_coarse else member)
        return units

    def _denied(self, denials: list[Claim], acts: tuple[str, ...]) -> set[str]:
        units: set[str] = set()
        for denial in denials:
            if denial.act in acts:
                units.update(self._units(denial.data))
                units.update(SENSITIVE if "sensitive" in denial.cues else ())
        return units

    def name_of(self, key: str, flow: Flow) -> Name:
        """For data that a claim names."""
        if category := self._categories.get(key):
            units = self._units([key]) - self._held_back(flow, is_spelt_out=True)
            return Broad(category.words, tuple(sorted(units)) or (UNREAD,))
        if key == _LOCATION and self._means_coarse(flow):
            return _COARSE
        return lexicon.datum(key)

    def _means_coarse(self, flow: Flow) -> bool:
        """Whether the policy shows that plain "location" is not the precise one here."""
        data = flow.claim.data
        if self._is_location_coarse or (_COARSE in data and _PRECISE not in data):
            return True
        denied = self._denied_to(flow)
        return _PRECISE in denied and _COARSE not in denied

    def _denied_to(self, flow: Flow) -> set[str]:
        if not flow.is_for_others:
            return set()
        return self._never_sold if SALE in flow.purposes else self._never_shared

    def unnamed(self, flow: Flow) -> Iterator[tuple[list[Name], Choice]]:
        """The words "personal information" are what this policy says that it collects, less what is held back."""
        if not flow.claim.mentions_data:
            yield [Broad("data that it does not name", (UNREAD,))], "always"
            return
        if flow.recipient in _PEOPLE:
            yield [Broad(_POSTED["words"], tuple(_POSTED["covers"]))], "opt-in"
            return
        if "sensitive" in flow.claim.cues and "personal" not in flow.claim.cues:
            words, units = "sensitive information", self._collected & SENSITIVE
            if not units and SALE in flow.purposes:
                # It has some, though it does not say which.
                yield [Broad(words, ("sensitive",))], "always"
                return
        else:
            words, units = "personal information", self._collected - self._held_back(flow, is_spelt_out=False)
            is_list_whole = UNREAD not in self._listed_as_sold and not units.isdisjoint(self._listed_as_sold)
            if SALE in flow.purposes and is_list_whole and not flow.is_outright_sale:
                units &= self._listed_as_sold
        always, optional = tuple(sorted(units - self._optional)), tuple(sorted(units & self._optional))
        if always or not units:
            yield [Broad(words, always or (UNREAD,))], "always"
        if optional and (flow.is_for_others or not always):
            yield [Broad(f"{words} that you agree to give", optional)], "opt-in"

    def _is_listed(self, flow: Flow) -> bool:
        """Whether the sale is one whose categories the policy lists."""
        return SALE in flow.purposes and (bool(self._listed_as_sold) or _lists_categories(flow.claim))

    def _held_back(self, flow: Flow, is_spelt_out: bool) -> set[str]:
        if not flow.is_for_others:
            is_guarded = flow.is_commercial and "ai_training" not in flow.purposes
            return {*GUARDED, *SENSITIVE} if is_guarded else set()
        units = {*GUARDED, *self._denied_to(flow)}
        if not (flow.is_commercial if is_spelt_out else flow.is_outright_sale and not self._is_listed(flow)):
            return units | SENSITIVE
        return units if self._names_precise else units | {_PRECISE}


def is_posted(flow: Flow) -> bool:
    """Whether it is the user who shows the data to other people."""
    if flow.recipient not in _PEOPLE:
        return False
    is_content = not {*_POSTED["covers"], *_POSTED["also"]}.isdisjoint(flow.claim.data)
    return is_content or flow.claim.sentences[-1].has("posting")


def _leaves_data_unnamed(claim: Claim) -> bool:
    """As in "we collect personal information when you register", with no list to follow."""
    if claim.act != "collect" or claim.is_denied or claim.data:
        return False
    return "personal" in claim.cues and claim.cues.isdisjoint(["introduces", "anonymous", "aggregate"])


def _lists_categories(sale: Claim) -> bool:
    return any(sentence.has("categories") for sentence in sale.sentences)

"""Which recipients a clause names, as opposed to the sources of its data."""

from itertools import pairwise

from policyengine.formats.prose.claims import (
    JOINING,
    NEAR,
    NOTABLE_PURPOSES,
    RELATIVES,
    UNSPECIFIED,
    Clause,
)
from policyengine.formats.prose.handing_over import is_company
from policyengine.formats.prose.lexicon import small_words
from policyengine.formats.prose.phrases import Mark, stem

_SOURCE = stem("source")
_PUBLICLY = stem("publicly")
_SUPPLIED = small_words("supplied")
_SITES = small_words("sites")
_SUPPLYING = small_words("supplying")
_NOT_A_COMPANY = small_words("not_a_company")
_AFTER_COMPANY = small_words("after_company")


def not_sources(clause: Clause) -> list[Mark]:
    """The recipients, without those that data comes "from", is "provided by", or that "provide" it."""
    recipients = [mark for mark in clause.of("recipient") if not _supplies_data(mark, clause)]
    recipients = [mark for mark in recipients if mark.name != "public" or not _is_public_already(mark, clause)]
    words = clause.words(clause.start, clause.end) if recipients else []
    if "from" not in words and "by" not in words:
        return recipients
    starts = {mark.start for mark in recipients}
    sharing = {mark.start for mark in clause.of("act", "share", "sell")}
    sources, is_in_source = set(), False
    for index, word in enumerate(words, start=clause.start):
        is_from = word == "from" or (word == "by" and not _SUPPLIED.isdisjoint(clause.words(index - 1, index)))
        # "From the sites and apps of our partners"
        reach = 9 if is_from and "of" in clause.words(index + 2, index + 7) and _is_their_site(index, clause) else 5
        names_sources = is_from and _SOURCE in clause.words(index + 1, index + 4)
        names_company = is_from and not starts.isdisjoint(range(index + 1, index + reach))
        if names_sources or (names_company and _is_of_data(index, clause)):
            is_in_source = True
        elif index in sharing or (sharing and word in ("to", "with") and clause.words(index - 1, index) == [_SOURCE]):
            # "We disclose what we get from other sources to advertisers."
            is_in_source = False
        if is_in_source:
            sources.add(index)
    return [mark for mark in recipients if mark.start not in sources]


def _is_public_already(public: Mark, clause: Clause) -> bool:
    """As in "we use publicly available information", where nothing is published."""
    follows = any(mark.start == public.end for mark in clause.mentions_of_data())
    return follows and clause.words(public.start, public.start + 1) == [_PUBLICLY] and not clause.of("act", "share")


def _is_their_site(place: int, clause: Clause) -> bool:
    return not _SITES.isdisjoint(clause.words(place + 1, place + 3)) and "our" not in clause.words(place + 1, place + 2)


def _is_of_data(place: int, clause: Clause) -> bool:
    """Whether it is data that comes "from" someone here. In "ads from networks, which use your age", it is not."""
    if not clause.sentence.has("supplied_thing"):
        return True
    return not any(0 <= place - thing.end <= 2 for thing in clause.of("cue", "supplied_thing"))


def _supplies_data(recipient: Mark, clause: Clause) -> bool:
    """As in "we work with firms that provide information about you"."""
    if any(act.start < recipient.start for act in clause.of("act", "share", "sell")):
        return False
    verb = next((mark for mark in clause.of("act", "hand_over") if 0 <= mark.start - recipient.end <= 2), None)
    if verb is None or clause.words(verb.start, verb.start + 1)[0] not in _SUPPLYING:
        return False
    after = clause.part(verb.end, clause.end)
    is_about_you = any(mark.start == verb.end for mark in after.of("cue", "personal"))
    return is_about_you and not after.of("recipient") and verb is clause.of("act", "hand_over")[0]


def as_hired(recipients: list[Mark], clause: Clause) -> list[Mark]:
    """The third party in "we hire a third party to run our shop" is a service provider."""
    hirings = clause.of("cue", "hired")
    if not hirings or clause.of("cue", "own_purposes", "their_cookies"):
        return recipients
    if clause.of("purpose", *NOTABLE_PURPOSES) or clause.of("recipient", "advertisers"):
        return recipients
    hired = {at for mark in hirings for at in range(mark.start, mark.end)}
    return [
        mark._replace(name="service_providers") if mark.name == UNSPECIFIED and mark.end - 1 in hired else mark
        for mark in recipients
    ]


def with_others(recipients: list[Mark], clause: Clause) -> list[Mark]:
    """In "we disclose it to our affiliates and others", those others may be anyone."""
    last = recipients[-1]
    at = last.end + 1 if clause.words(last.end, last.end + 1) == [","] else last.end
    if clause.words(at, at + 2) not in (["and", "other"], ["or", "other"]) or not is_company(last):
        return recipients
    is_given = any(verb.end <= last.start for verb in clause.of("act", "share"))
    is_owner = "of" in clause.words(recipients[0].start - 4, last.start)
    if not is_given or is_owner or clause.words(at + 2, at + 3) not in ([], ["for"]):
        return recipients
    return [*recipients, last._replace(start=at + 1, end=at + 2, name=UNSPECIFIED)]


def unknown_companies(clause: Clause) -> list[Mark]:
    """Recipients that the lexicon has no words for, as in "we pass it to fraud prevention agencies"."""
    if clause.sentence.cues.isdisjoint(["company", "clients", "provider"]) or not clause.mentions_of_data():
        return []
    if ours := [noun for noun in clause.of("cue", "provider") if "our" in clause.words(noun.start - 3, noun.start)]:
        # "Our map provider"
        return [noun._replace(family="recipient", name="service_providers") for noun in ours]
    nouns = [noun for noun in clause.of("cue", "company") if _is_collector(noun, clause)]
    for verb in clause.of("act", "share", "sell", "hand_over")[:1]:
        nouns += [noun for noun in clause.of("cue", "company") if _is_addressee(noun, verb, clause)]
        nouns += [noun for noun in clause.of("cue", "clients") if _is_supplied_with_data(noun, verb, clause)]
    return [noun._replace(family="recipient", name=UNSPECIFIED) for noun in nouns]


def _is_collector(noun: Mark, clause: Clause) -> bool:
    """As in "it is stored by Google". In a policy, "by Company" is the service."""
    is_agent = clause.words(noun.start - 1, noun.end)[0] == "by" and clause.words(noun.start, noun.end) != [
        stem("company")
    ]
    return is_agent and any(act.end == noun.start - 1 for act in clause.of("act", "collect", "use"))


def _is_supplied_with_data(clients: Mark, verb: Mark, clause: Clause) -> bool:
    """As in "we provide postal addresses to our clients". Whatever else they are sent, they are the users."""
    verb_words = clause.words(verb.start, verb.end)
    if _SUPPLYING.isdisjoint(verb_words) and stem("available") not in verb_words:
        return False
    given = clause.part(verb.start + 1, clients.start)
    is_data_first = any(mark.start <= verb.start + 3 for mark in given.mentions_of_data())
    return is_data_first and bool(given.of("data") or given.of("cue", "personal")) and not given.of("data", "cookie")


def _is_addressee(noun: Mark, verb: Mark, clause: Clause) -> bool:
    if noun.start == verb.end:
        # "We give publishers a report on your visit", but not "we send company news".
        return clause.words(verb.start, verb.end) == [stem("give")]
    if noun.start - verb.end == 1 and clause.words(noun.end, noun.end + 1) == ["with"]:
        # "We provide the seller with your address."
        return not _SUPPLYING.isdisjoint(clause.words(verb.start, verb.end)) and "we" in clause.words(0, verb.start)
    before = clause.words(max(verb.end, noun.start - 5), noun.start)
    places = [place for place, word in enumerate(before) if word in ("to", "with")]
    if not places or not _AFTER_COMPANY.issuperset(clause.words(noun.end, noun.end + 1)):
        return False
    described = before[places[-1] + 1 :]
    if described == ["the"]:
        # "The company" is the service, but "the company that sponsors it" is not.
        return not RELATIVES.isdisjoint(clause.words(noun.end, noun.end + 1))
    opens_with_verb = any(mark.start == noun.start - len(described) for mark in clause.of("act"))
    return not opens_with_verb and _NOT_A_COMPANY.isdisjoint(described)


def not_errands(recipients: list[Mark], clause: Clause) -> list[Mark]:
    """In "vendors that perform advertising services", those services are no second recipient."""
    providers = next((mark for mark in recipients if mark.name == "service_providers"), None)
    if providers is None:
        return recipients
    return [
        mark
        for mark in recipients
        if mark.start <= providers.start or clause.words(mark.end - 1, mark.end) != [stem("service")]
    ]


def recipients_among(marks: list[Mark], words: list[str]) -> list[str]:
    """A general word gives way to a more exact one that explains it, but not to one that stands beside it."""
    names = list({mark.name: None for mark in marks})
    if len(names) < 2:
        return names
    if "buyer" in names:
        # "Partners or others, in a merger" are not partners in the usual sense.
        explained = {UNSPECIFIED, "partners", "affiliates"}
    elif "authorities" in names:
        explained = {UNSPECIFIED, "partners"}
    else:
        explained = set()
        if "partners" in names and _are_partners_explained(marks, words):
            explained.add("partners")
        are_added = any(mark.name == UNSPECIFIED and _are_yet_others(mark, marks, words) for mark in marks)
        if not are_added or "partners" in {*names} - explained:
            explained.add(UNSPECIFIED)
    return [name for name in names if name not in explained]


def _are_yet_others(third_parties: Mark, marks: list[Mark], words: list[str]) -> bool:
    """As in "our vendors and other third parties", unless "that work for us" follows."""
    opening = words[max(0, third_parties.start - 2) : third_parties.start + 1]
    is_added = any(word in JOINING and following == "other" for word, following in pairwise(opening))
    later = [mark for mark in marks if mark.end >= third_parties.end and mark.name != UNSPECIFIED]
    return is_added and not later and _AFTER_COMPANY.issuperset(words[third_parties.end : third_parties.end + 1])


def _are_partners_explained(marks: list[Mark], words: list[str]) -> bool:
    """The words "partners who work on our behalf" and "partners, such as advertisers" are one recipient, not two."""
    partners = [mark for mark in marks if mark.name == "partners"][-1]
    after = words[partners.end : partners.end + 3]
    if any(word == "and" and following in ("with", "to") for word, following in pairwise(after)):
        # "With partners, and with firms that work for us"
        return False
    exact = (mark for mark in marks if mark.name in ("service_providers", "advertisers"))
    if any(_sums_up(mark, partners, words) for mark in marks if mark.name == "service_providers"):
        return True
    following = next((mark for mark in exact if 0 <= mark.start - partners.start <= 6), None)
    between = words[partners.end : following.start] if following else []
    is_next_in_list = between == [","] or (",", "and") in pairwise(between)
    return following is not None and not is_next_in_list


def _sums_up(providers: Mark, partners: Mark, words: list[str]) -> bool:
    """In "partners, suppliers or other service providers", all of them are providers."""
    between = words[partners.end : providers.start]
    is_one_list = len(between) <= 2 * NEAR and {"with", "to", ";"}.isdisjoint(between)
    return is_one_list and any(word in JOINING and following == "other" for word, following in pairwise(between[-4:]))

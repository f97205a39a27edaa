"""Who gets the data in a clause, as opposed to who is merely named in it."""

from policyengine.formats.prose.claims import BEFORE_OBJECT, BEFORE_RECIPIENT, NEAR, RELATIVES, UNSPECIFIED, Clause
from policyengine.formats.prose.lexicon import small_words
from policyengine.formats.prose.phrases import Mark, stem

_SUPPLIED = small_words("supplied")
_AT_PROVIDER = small_words("at_provider")
_NOT_A_COMPANY = small_words("not_a_company")
_AFTER_COMPANY = small_words("after_company")
_RECEIVING = small_words("receiving")


def not_sources(clause: Clause) -> list[Mark]:
    """The recipients, without those that data comes "from", or is "provided by"."""
    recipients = clause.of("recipient")
    words = clause.words(clause.start, clause.end) if recipients else []
    if "from" not in words and "by" not in words:
        return recipients
    starts = {mark.start for mark in recipients}
    sharing = {mark.start for mark in clause.of("act", "share", "sell")}
    sources, is_in_source = set(), False
    for index, word in enumerate(words, start=clause.start):
        is_from = word == "from" or (word == "by" and not _SUPPLIED.isdisjoint(clause.words(index - 1, index)))
        if is_from and not starts.isdisjoint(range(index + 1, index + 5)):
            is_in_source = True
        elif index in sharing:
            is_in_source = False
        if is_in_source:
            sources.add(index)
    return [mark for mark in recipients if mark.start not in sources]


def unknown_companies(clause: Clause) -> list[Mark]:
    """Recipients that the lexicon has no words for, as in "we pass it to fraud prevention agencies"."""
    verbs = clause.of("act", "share", "sell", "hand_over")
    if not verbs or not clause.sentence.has("company") or not clause.mentions_of_data():
        return []
    nouns = [noun for noun in clause.of("cue", "company") if _is_addressee(noun, verbs[0], clause)]
    return [noun._replace(family="recipient", name=UNSPECIFIED) for noun in nouns]


def _is_addressee(noun: Mark, verb: Mark, clause: Clause) -> bool:
    before = clause.words(max(verb.end, noun.start - 5), noun.start)
    places = [place for place, word in enumerate(before) if word in ("to", "with")]
    if not places or not _AFTER_COMPANY.issuperset(clause.words(noun.end, noun.end + 1)):
        return False
    described = before[places[-1] + 1 :]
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


def recipients_among(marks: list[Mark]) -> list[str]:
    names = list({mark.name: None for mark in marks})
    if len(names) < 2:
        return names
    if "buyer" in names or "authorities" in names:
        # "Partners or others, in a merger" are not partners in the usual sense.
        names = [
            name for name in names if name not in (("partners", "affiliates") if "buyer" in names else ("partners",))
        ]
    elif "partners" in names:
        # "Partners who work on our behalf" and "partners, such as advertisers" are one recipient, not two.
        exact = [mark for mark in marks if mark.name in ("service_providers", "advertisers")]
        partners = [mark for mark in marks if mark.name == "partners"]
        if any(0 <= mark.start - partners[-1].start <= 6 for mark in exact):
            names.remove("partners")
    return [name for name in names if name != UNSPECIFIED] or names


def is_handed_over(clause: Clause, recipients: list[Mark]) -> bool:
    """As in "we send it to our partners"."""
    for verb in clause.of("act", "hand_over")[:NEAR]:
        for mark in recipients:
            if _provides_a_service(clause.part(verb.start, mark.start)):
                continue
            is_addressed = not BEFORE_RECIPIENT.isdisjoint(clause.words(max(verb.end, mark.start - 4), mark.start + 1))
            if mark.name in ("public", "buyer"):
                return True
            # "Advertisers can see it", and "sponsors may be given it".
            is_subject = (
                mark.start < verb.start <= mark.end + 4 and clause.words(verb.end - 1, verb.end)[0] in _RECEIVING
            )
            if is_subject and "your" in clause.words(verb.end, verb.end + 3):
                return True
            if 0 <= mark.start - verb.end <= 1 or (is_addressed and 0 <= mark.start - verb.end <= 2 * NEAR):
                return True
    return False


def _provides_a_service(words: Clause) -> bool:
    """Of the words from a verb up to a recipient, as in "provide our services to other users"."""
    services = [mark for mark in words.of("purpose", "current") if mark.start == words.start and mark.end <= words.end]
    return bool(services) and not words.mentions_of_data()


def is_company(recipient: Mark) -> bool:
    """Whether it is one that might collect data by itself."""
    return recipient.name not in ("authorities", "buyer", "public", "users")


def is_collected_by(clause: Clause, recipients: list[Mark]) -> bool:
    """Whether a recipient takes the data itself, or is engaged to."""
    acts = clause.of("act", "collect", "use", "engage")
    for recipient in filter(is_company, recipients):
        gives_to_us = _gives_to_us(recipient, acts, clause)
        for act in acts:
            # A company that the service itself engages to report to it has gathered the data first.
            if gives_to_us and act.name == "engage" and "we" not in clause.words(act.start - 4, act.start):
                continue
            is_first = act.start >= recipient.end - 1 and act.start > recipient.start
            if _is_subject(recipient, act, clause) if is_first else _is_agent(recipient, act, clause):
                return True
    return False


def _gives_to_us(recipient: Mark, acts: list[Mark], clause: Clause) -> bool:
    """As in "if you allow a social network to make it available to us"."""
    following = next((act for act in acts if act.start >= recipient.end), None)
    if following is None or following.name != "collect" or following.start > recipient.end + 2:
        return False
    return clause.words(following.end - 1, following.end) == ["us"]


def _is_subject(recipient: Mark, act: Mark, clause: Clause) -> bool:
    """As in "advertisers may collect", and "with advertisers who collect"."""
    is_object = not BEFORE_OBJECT.isdisjoint(clause.words(recipient.start - 3, recipient.start))
    if is_object and RELATIVES.isdisjoint(clause.words(recipient.end, recipient.end + 2)):
        return False
    if act.name == "engage" or not {"we", "us"}.isdisjoint(clause.words(act.start, act.end)):
        return False
    between = clause.words(recipient.end, act.start)
    return len(between) <= NEAR and {"we", "us", "you"}.isdisjoint(between)


def _is_agent(recipient: Mark, act: Mark, clause: Clause) -> bool:
    """As in "we use Google Analytics", "cookies are set by our partners" and "it is stored with our host"."""
    if not -1 <= recipient.start - act.end <= NEAR:
        return False
    between = clause.words(act.end, recipient.start)
    if "by" in between[-4:] and "you" not in between:
        return True
    if recipient.name == "service_providers" and not _AT_PROVIDER.isdisjoint(between[-4:]) and "from" not in between:
        return act.name == "collect"
    return len(between) <= 4 and act.name != "collect" and BEFORE_OBJECT.isdisjoint(between)


def is_done_by_them(clause: Clause) -> bool:
    """Whether the first act is that of "they" or "these companies", who must have been named before."""
    act = next(iter(clause.of("act", "collect", "use", "share")), None)
    if act is None:
        return False
    before = clause.words(act.start - 5, act.start + 1)
    is_ours = "we" in before or "you" in before or "us" in clause.words(act.start, act.end)
    if is_ours or any(mark.end <= act.start for mark in clause.of("data")):
        return False
    return stem("they") in before or any(0 <= act.start - mark.end <= NEAR for mark in clause.of("cue", "those"))

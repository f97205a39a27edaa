"""Who gets the data in a clause, as opposed to who is merely named in it."""

from policyengine.formats.prose.claims import BEFORE_OBJECT, BEFORE_RECIPIENT, NEAR, RELATIVES, UNSPECIFIED, Clause
from policyengine.formats.prose.lexicon import small_words
from policyengine.formats.prose.phrases import Mark, stem

NEVER_COLLECT_THEMSELVES = ("authorities", "buyer", "public", "users")
_SUPPLIED = small_words("supplied")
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


def is_collected_by(clause: Clause, recipients: list[Mark]) -> bool:
    """As in "advertisers may collect", "we use Google Analytics" and "cookies are set by our partners"."""
    collectors = [mark for mark in recipients if mark.name not in NEVER_COLLECT_THEMSELVES]
    for mark in collectors:
        before = clause.words(mark.start - 3, mark.start)
        is_subject = BEFORE_OBJECT.isdisjoint(before) or not RELATIVES.isdisjoint(clause.words(mark.end, mark.end + 2))
        for act in clause.of("act", "collect", "use", "engage"):
            if act.start >= mark.end - 1 and act.start > mark.start:
                between = clause.words(mark.end, act.start)
                is_to_us = "us" in clause.words(act.start, act.end)
                if (
                    is_subject
                    and act.name != "engage"
                    and not is_to_us
                    and len(between) <= NEAR
                    and not {"we", "you"} & {*between}
                ):
                    return True
            elif -1 <= mark.start - act.end <= 4:
                between = clause.words(act.end, mark.start)
                if "by" in between or (act.name != "collect" and BEFORE_OBJECT.isdisjoint(between)):
                    return True
    return False

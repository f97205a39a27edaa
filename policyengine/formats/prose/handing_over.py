"""Whether data reaches a recipient that a clause names: it is given the data, or takes it."""

from policyengine.formats.prose.claims import (
    BEFORE_OBJECT,
    BEFORE_RECIPIENT,
    NEAR,
    RELATIVES,
    Clause,
)
from policyengine.formats.prose.lexicon import small_words
from policyengine.formats.prose.phrases import Mark, stem

_THEY = stem("they")
_SUBJECT_TO_OBJECT = 6
_MAIN_VERBS = small_words("main_verbs")
_AT_PROVIDER = small_words("at_provider")
_RECEIVING = small_words("receiving")


def is_handed_over(clause: Clause, recipients: list[Mark]) -> bool:
    """As in "we send it to our partners"."""
    for verb in clause.of("act", "hand_over")[:NEAR]:
        if clause.words(verb.end, verb.end + 1) == ["you"]:
            continue
        # After "we provide your personal data", its description may run on before the "to".
        is_of_data = any(mark.start <= verb.end + 1 for mark in clause.part(verb.end, clause.end).of("cue", "personal"))
        reach = 3 * NEAR if is_of_data and "we" in clause.words(verb.start - 3, verb.start) else 2 * NEAR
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
            if 0 <= mark.start - verb.end <= 1 or (is_addressed and 0 <= mark.start - verb.end <= reach):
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
    if "you" not in clause.words(act.start, act.end):
        between = _outside_brackets(between)
    if between[:3] == ["we", "work", "with"]:
        between = between[3:]
    return len(between) <= NEAR and {"we", "us", "you"}.isdisjoint(between)


def _outside_brackets(words: list[str]) -> list[str]:
    """Examples in brackets may part a subject from its verb by any number of words."""
    if "(" not in words or words.count("(") != words.count(")") or "we" in words:
        return words
    outside, depth = [], 0
    for word in words:
        depth += word == "("
        if not depth:
            outside.append(word)
        depth -= word == ")"
    return outside


def _is_agent(recipient: Mark, act: Mark, clause: Clause) -> bool:
    """As in "we use Google Analytics", "cookies are set by our partners" and "it is stored with our host"."""
    if not -1 <= recipient.start - act.end <= NEAR:
        return False
    if act.name == "engage" and clause.words(act.start - 1, act.start + 1) == [",", "contract"]:
        # A noun, in "we collect your name, address, contracts with agents".
        return False
    between = clause.words(act.end, recipient.start)
    if ("by" in between[-4:] or between[:3] == ["by", "both", "us"]) and "you" not in between:
        return True
    if recipient.name == "service_providers" and not _AT_PROVIDER.isdisjoint(between[-4:]) and "from" not in between:
        return act.name == "collect" and stem("connection") not in between
    if clause.part(act.end, recipient.start).of("cue", "supplied_thing"):
        return between[-1:] in (["from"], ["by"])
    return len(between) <= 4 and act.name != "collect" and BEFORE_OBJECT.isdisjoint(between)


def gets_it_whatever_the_verb(clause: Clause, recipients: list[Mark]) -> bool:
    """As in "we match your address with social networks" and "advertisers can associate your visits"."""
    if clause.of("cue", "negation"):
        return False
    for datum in clause.of("data"):
        if "your" not in clause.words(datum.start - 1, datum.start + 1):
            continue
        for recipient in filter(is_company, recipients):
            if _is_matched_with(recipient, datum, clause) or _does_something_with(recipient, datum, clause):
                return True
    return False


def _is_matched_with(recipient: Mark, datum: Mark, clause: Clause) -> bool:
    is_beside = 0 < recipient.start - datum.end <= 2 and clause.words(datum.end, datum.end + 1)[0] in ("with", "to")
    is_ours = "we" in clause.words(datum.start - 4, datum.start)
    return is_beside and is_ours and not clause.part(clause.start, datum.start).of("act", "collect", "use", "keep")


def _does_something_with(recipient: Mark, datum: Mark, clause: Clause) -> bool:
    between = clause.words(recipient.end, datum.start)
    if not 0 < len(between) <= _SUBJECT_TO_OBJECT or "us" in clause.words(recipient.end, clause.end):
        return False
    is_described = not RELATIVES.isdisjoint(between[:2])
    is_subject = is_described or BEFORE_OBJECT.isdisjoint(clause.words(recipient.start - 3, recipient.start))
    has_verb = not _MAIN_VERBS.isdisjoint(between[:3]) and {"we", "you"}.isdisjoint(between)
    return is_subject and has_verb and not clause.part(recipient.end, datum.start).of("act", "hand_over", "share")


def is_done_by_them(clause: Clause) -> bool:
    """Whether the first act is that of "they" or "these companies", who must have been named before."""
    words = clause.sentence.words
    if not (_THEY in words or words[:1] == ["it"] or clause.sentence.has("those")):
        return False
    act = next(iter(clause.of("act", "collect", "use", "share")), None)
    if act is None:
        return False
    before = clause.words(act.start - 5, act.start + 1)
    is_ours = "we" in before or "you" in before or "us" in clause.words(act.start, act.end)
    if is_ours or any(mark.end <= act.start for mark in clause.of("data")):
        return False
    if act.start <= 3 and clause.words(0, 1) == ["it"] and not {"is", "be"} & {*before}:
        # "We use a firm to count visits. It sets a cookie."
        return True
    return _THEY in before or any(0 <= act.start - mark.end <= NEAR for mark in clause.of("cue", "those"))

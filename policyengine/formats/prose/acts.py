"""Whether a clause tells of collecting, using, sharing or selling."""

from itertools import pairwise

from policyengine.formats.prose.claims import (
    BEFORE_RECIPIENT,
    CONDITIONS,
    JOINING,
    NEAR,
    NOTABLE_PURPOSES,
    RELATIVES,
    UNREAD,
    USES_WITHOUT_DATA,
    Act,
    Claim,
    Clause,
)
from policyengine.formats.prose.handing_over import gets_it_whatever_the_verb, is_collected_by, is_handed_over
from policyengine.formats.prose.lexicon import small_words
from policyengine.formats.prose.phrases import Mark, stem

_VERBS_APART = 4
_SUBJECT_TO_OBJECT = 7
_BEFORE_VERB = small_words("before_verb")
_BEFORE_PASSIVE = small_words("before_passive")
_BEFORE_TOPIC = small_words("before_topic")
_MODALS = small_words("main_verbs")
_FORMS_OF_BE = small_words("forms_of_be")
_EMBEDDING = small_words("embedding")
_AFTER_OTHER_GOODS = small_words("after_other_goods")


def act_in(clause: Clause, recipients: list[Mark], claim: Claim) -> Act | None:
    acts = {mark.name for mark in clause.of("act")}
    has_their_cookies = "their_cookies" in claim.cues and bool(acts or claim.purposes or clause.words(0, 1) == ["our"])
    is_reached = has_their_cookies or (bool(recipients) and gets_it_whatever_the_verb(clause, recipients))
    if not acts and not claim.purposes and not is_reached:
        return "use" if claim.data and _implies_a_use(clause, claim) else None
    if "sell" in acts and "buyer" not in claim.recipients and (claim.data == [UNREAD] or _sells_data(clause)):
        return "sell"
    if "paid" in claim.cues and claim.mentions_data and _is_passed_for_pay(clause, recipients, claim):
        return "sell"
    is_passed = recipients and (claim.mentions_data or "referring" in claim.cues) and is_handed_over(clause, recipients)
    # "We collect, use and disclose it to…" names no recipient for any of the purposes that follow.
    is_formula = (
        "share" in acts and not recipients and _uses_and_shares(clause) and "legal_actions" not in claim.purposes
    )
    is_shared = "share" in acts and not is_formula and bool(recipients or _has_sharing_verb(clause))
    has_sources = claim.says_we and len(recipients) < len(clause.of("recipient"))
    if "sell" in acts and "buyer" in claim.recipients:
        return "share"
    if "share" in acts and not recipients and _is_shared_with_us(clause):
        return "collect"
    if "share" in acts and not recipients and "staff" in claim.cues:
        return "use"
    if is_shared or is_passed or is_reached or (recipients and not has_sources and is_collected_by(clause, recipients)):
        return "share"
    if "collect" in acts:
        return "collect"
    if "use" in acts or ("keep" in acts and claim.says_we):
        return "use"
    if claim.data and _implies_a_use(clause, claim):
        return "use"
    # "We show you ads."
    notable = clause.of("purpose", *USES_WITHOUT_DATA)
    return "use" if any("we" in clause.words(mark.start - 4, mark.start) for mark in notable) else None


def _has_sharing_verb(clause: Clause) -> bool:
    """As opposed to "a shared password" or "the release of records", from which no recipient can be inferred."""
    return any(
        verb.start <= clause.start + 2 or not _BEFORE_VERB.isdisjoint(clause.words(verb.start - 3, verb.start + 1))
        for verb in clause.of("act", "share")
        if not _is_only_supposed(verb, clause) and not _is_said_of_data(verb, clause)
    )


def _is_said_of_data(verb: Mark, clause: Clause) -> bool:
    """As in "your IP address, which may disclose where you are"."""
    before = [word for word in clause.words(verb.start - 4, verb.start) if word not in _MODALS]
    if not before or before[-1] not in RELATIVES:
        return False
    return any(0 <= verb.start - datum.end <= _VERBS_APART for datum in clause.of("data"))


def _is_only_supposed(verb: Mark, clause: Clause) -> bool:
    """As in "choose what information is shared", but not in "the data that is shared includes…"."""
    before = clause.words(verb.start - 5, verb.start)
    is_passive = not _FORMS_OF_BE.isdisjoint(before[-2:]) and "we" not in before
    is_spelt_out = clause.part(verb.end, clause.end).of("cue", "example", "introduces")
    is_relative = any(word in RELATIVES and following in _FORMS_OF_BE for word, following in pairwise(before))
    is_embedded = is_relative or not _EMBEDDING.isdisjoint(before)
    return is_passive and is_embedded and "," not in before and not is_spelt_out


def _uses_and_shares(clause: Clause) -> bool:
    """Whether sharing is only one verb in a row of them, or has no data after it."""
    verbs = clause.of("act", "use", "share")
    neighbours = [(one, other) for one, other in pairwise(verbs) if one.name != other.name]
    if not neighbours or any(other.start - one.end <= _VERBS_APART for one, other in neighbours):
        return bool(neighbours) or _collects_and_shares(clause)
    objects = (clause.part(verb.end, verb.end + _VERBS_APART) for verb in clause.of("act", "share"))
    return not any(part.mentions_of_data() for part in objects)


def _collects_and_shares(clause: Clause) -> bool:
    """As in "the purposes for which we collect or disclose it", which does not say for which of them it is which."""
    pairs = pairwise(clause.of("act", "collect", "share"))
    is_row = any(one.name != other.name and other.start - one.end == 1 for one, other in pairs)
    return is_row and bool(clause.of("cue", "ways")) and not clause.of("data")


def _is_passed_for_pay(clause: Clause, recipients: list[Mark], claim: Claim) -> bool:
    """Not so in "we provide a copy of your data for a fee", where the user gets it."""
    is_passed = clause.of("act", "share") or (clause.of("act", "hand_over") and clause.of("recipient"))
    return (claim.says_we and bool(is_passed)) or is_handed_over(clause, recipients)


def _implies_a_use(clause: Clause, claim: Claim) -> bool:
    """With no verb that the grammar knows, there is no telling what a "not" would deny."""
    if "negation" in claim.cues:
        return False
    if claim.purposes and ("based_on" in claim.cues or _is_about_cookies(clause)):
        return True
    return _does_something_to_your_data(clause) or _serves_a_purpose(clause)


def _does_something_to_your_data(clause: Clause) -> bool:
    """As in "we check your IP address". Whatever the verb means, the service has the data."""
    for datum in clause.of("data")[:1]:
        before = clause.words(datum.start - _SUBJECT_TO_OBJECT, datum.start + 1)
        if "we" in before and "your" in before[-2:] and "you" not in before and CONDITIONS.isdisjoint(before):
            return True
    return False


def _serves_a_purpose(clause: Clause) -> bool:
    """As in "your address is needed to ship the order" and "reviewers read your chats to improve the app"."""
    data, purposes = clause.of("data"), clause.of("purpose")
    if not data or not purposes or "you" in clause.words(clause.start, data[0].start):
        return False
    is_yours = "your" in clause.words(data[0].start - 1, data[0].start + 1)
    is_aim = any(mark.start >= data[0].end and clause.words(mark.start - 1, mark.start) == ["to"] for mark in purposes)
    # A sentence that opens with its verb tells the user what to do.
    is_advice = clause.words(clause.start + 1, clause.start + 2) == ["your"] or stem("please") in clause.sentence.words
    return is_yours and is_aim and not is_advice


def _is_about_cookies(clause: Clause) -> bool:
    """As in "these cookies remember your language"."""
    opening = clause.part(clause.start, clause.start + 3)
    return bool(opening.of("data", "cookie")) and "you" not in opening.words(opening.start, opening.end)


def _is_shared_with_us(clause: Clause) -> bool:
    after = clause.words(clause.of("act", "share")[0].end, clause.end)
    return any(word == "us" and before in BEFORE_RECIPIENT for before, word in pairwise(after))


def _sells_data(clause: Clause) -> bool:
    """Data must follow the verb, or come before it in the passive; much else is sold too."""
    mentions = clause.mentions_of_data()
    if _is_only_a_title(clause):
        return False
    for verb in clause.of("act", "sell"):
        before = clause.words(verb.start - 4, verb.start)
        if not CONDITIONS.isdisjoint(before) or _is_in_doubt(verb, clause) or _is_sold_by_others(verb, clause):
            continue
        if clause.words(verb.start, verb.start + 1) == [stem("sale")] and not _BEFORE_TOPIC.isdisjoint(before):
            # "A request to stop the sale of your data" admits to none.
            continue
        if clause.words(verb.end - 1, verb.end) == [stem("sale")] or _is_called_selling(verb, clause):
            # "This may be considered a sale."
            return bool(mentions or clause.of("act", "share") or clause.of("purpose", *NOTABLE_PURPOSES))
        if "we" in before and clause.words(verb.end, verb.end + 2) == ["or", stem("share")]:
            # California's pair of words, which is never said of goods.
            return bool(mentions)
        after = next((mark for mark in mentions if verb.start <= mark.start <= verb.end + 2 * NEAR), None)
        if after and not _are_other_goods(clause.part(verb.end, after.start)):
            return True
        if _is_object_first(verb, mentions, before + clause.words(verb.start, verb.start + 1)):
            return True
    return False


def _is_called_selling(verb: Mark, clause: Clause) -> bool:
    """As in "some laws treat our cookies as selling" and "this may amount to selling"."""
    ends_in_selling = clause.words(verb.end - 1, verb.end) == ["sell"]
    return ends_in_selling and any(mark.end == verb.end for mark in clause.of("cue", "deemed"))


def _is_in_doubt(verb: Mark, clause: Clause) -> bool:
    """As in "it is not settled whether our cookies are a sale"."""
    before = clause.words(clause.start, verb.start)
    return "whether" in before and "," not in before[before.index("whether") :]


def _is_only_a_title(clause: Clause) -> bool:
    """As "Sale of personal information" is, in a table of contents."""
    words = clause.sentence.words
    return len(words) <= NEAR and stem("sale") in words[:3] and "we" not in words and ":" not in words


def _is_object_first(verb: Mark, mentions: list[Mark], before: list[str]) -> bool:
    """As in "your data may be sold" and "the data that we sell"."""
    earlier = [mark for mark in mentions if mark.start < verb.start]
    if not earlier or "you" in before:
        return False
    is_relative = "we" in before and verb.start - earlier[-1].end <= _VERBS_APART
    return is_relative or not _BEFORE_PASSIVE.isdisjoint(before)


def _is_sold_by_others(verb: Mark, clause: Clause) -> bool:
    """As in "we buy from brokers who sell data". Where the service gave it to them, their sale still counts."""
    before = clause.words(verb.start - 6, verb.start)
    described = [mark for mark in clause.of("recipient") if clause.words(mark.end, mark.end + 1) == ["that"]]
    is_theirs = "who" in before or any(0 < verb.start - mark.end <= 6 for mark in described)
    giving = [act for act in clause.of("act", "share", "hand_over") if act.start < verb.start]
    is_given_to_them = any("we" in clause.words(act.start - 4, act.start) for act in giving)
    return is_theirs and "we" not in before and not is_given_to_them


def _are_other_goods(between: Clause) -> bool:
    """Of the words between "sell" and data, as in "we sell shoes and collect your address"."""
    words = between.words(between.start, between.end)
    if not _AFTER_OTHER_GOODS.isdisjoint(words):
        return True
    return bool(between.of("act", "collect", "use")) and "and" in words and words[0] not in JOINING


def sells_unnamed_data(clause: Clause) -> bool:
    """As in "ads based on your clicks may be a sale of personal data"."""
    verbs = clause.of("act", "sell")
    if not verbs:
        return False
    after = clause.part(verbs[0].start, clause.end)
    return bool(after.of("cue", "personal", "information")) and not after.of("data")

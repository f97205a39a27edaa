"""A verdict follows the worst statement, so the gravest data goes to others only where the words tie it to the act."""

from functools import cache

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.claims import GUARDED, NEAR, RELATIVES, SENSITIVE, UNSPECIFIED, Claim
from policyengine.formats.prose.lexicon import Sentence, small_words
from policyengine.formats.prose.phrases import Mark

_ELSEWHERE = "named_elsewhere"
_FORMS_OF_BE = small_words("forms_of_be")
_MODALS = small_words("main_verbs")
_OUTCOMES = small_words("outcomes")
_OF_DATA = ("personal", "information", "sensitive", "referring")
_LONGEST_CLAUSE = 100
_MOST_SENTENCES = 2
_BEFORE_EXAMPLE = 5


@cache
def _is_grave(key: str) -> bool:
    return not lexicon.units_of(key).isdisjoint(GUARDED | SENSITIVE)


def tied(claim: Claim) -> list[Claim]:
    """The claim without grave data that its sentences only mention. That counts as data that the service has."""
    goes_to_others = claim.is_passed_on and not claim.is_denied and claim.recipients != ["service_providers"]
    if not goes_to_others or not any(map(_is_grave, claim.data)):
        return [claim]
    grave = list(filter(_is_grave, claim.data))
    loose = [key for key in grave if not _is_tied(key, claim)]
    unaddressed = [key for key in grave if key not in loose] if _is_inventory(claim) else []
    rest = [key for key in claim.data if key not in loose and key not in unaddressed]
    parts = []
    if loose:
        parts.append(claim.but(act="collect", data=loose, purposes=[], recipients=[]))
    if unaddressed:
        parts.append(claim.but(data=unaddressed, purposes=[], recipients=[_ELSEWHERE]))
    if rest or not unaddressed:
        parts.append(claim.but(data=rest, also_collects=claim.also_collects and bool(rest)))
    return parts


def _is_inventory(claim: Claim) -> bool:
    """A list of all the categories that are disclosed, which says neither to whom nor why."""
    if claim.act == "share" and _is_run_together(claim.sentences[-1]):
        return True
    if claim.act != "share" or claim.purposes or claim.recipients not in ([], [UNSPECIFIED]):
        return False
    if len(claim.sentences) == 1 or any("recipient" in sentence.by_family for sentence in claim.sentences):
        return False
    return claim.sentences[-1].answer == "yes" or any(each.has("categories") for each in claim.sentences[:-1])


def _is_run_together(sentence: Sentence) -> bool:
    """A table that has lost its grid, in which there is no telling which recipient goes with which data."""
    is_long = len(sentence.words) > _LONGEST_CLAUSE and "we" not in sentence.words[:NEAR]
    return is_long and len(sentence.names("recipient")) > 1


def _is_tied(key: str, claim: Claim) -> bool:
    naming = [sentence for sentence in claim.sentences if key in sentence.names("data")]
    for sentence in naming:
        if sentence.has("statute"):
            continue
        if sentence is not claim.sentences[-1]:
            is_aimed = claim.is_given or claim.purposes or claim.recipients != [UNSPECIFIED]
            if is_aimed and (_is_listed(sentence) or not _is_gathered(claim)):
                return True
        elif _is_fragment(sentence) or any(
            _is_object(mark, sentence) for mark in sentence.by_family["data"] if mark.name == key
        ):
            return True
    return not naming


def _is_gathered(claim: Claim) -> bool:
    """Its data comes from many sentences that each tell of something else, as in a table's long cell."""
    telling = [each for each in claim.sentences if "data" in each.by_family and not _is_listed(each)]
    return claim.act != "sell" and len(telling) > _MOST_SENTENCES


def _is_fragment(sentence: Sentence) -> bool:
    """An item or a cell, all of which is the object of the words above it."""
    return "recipient" not in sentence.by_family and not sentence.does("share") and _MODALS.isdisjoint(sentence.words)


def _is_object(datum: Mark, sentence: Sentence) -> bool:
    """Whether a verb of the sentence acts on the datum, or on a list that it is in."""
    if _is_left_to_user(datum, sentence) or _is_far_from_the_public(datum, sentence) or _is_a_check(datum, sentence):
        return False
    return _follows_verb(datum, sentence) or _is_taken_up(datum, sentence)


def _is_a_check(datum: Mark, sentence: Sentence) -> bool:
    """In a credit check, the service is told your score. It has that to pass on only as the check's result."""
    around = sentence.words[max(0, datum.start - 4) : datum.end + 1]
    return sentence.words[datum.end - 1] == "check" and _OUTCOMES.isdisjoint(around)


def _is_far_from_the_public(datum: Mark, sentence: Sentence) -> bool:
    """A long sentence may end on something else that is made public, such as a product."""
    if sentence.names("recipient") != ["public"]:
        return False
    public = sentence.by_family["recipient"][0]
    ends_list = max((mark.end for mark in sentence.by_family["data"] if mark.end <= public.start), default=public.start)
    return datum.start < public.start and public.start - ends_list > 2 * NEAR


def _is_left_to_user(datum: Mark, sentence: Sentence) -> bool:
    """As in "features that let you send photos"."""
    starts = (mark.end for mark in sentence.marks if mark.name == "left_to_others")
    return any(0 <= datum.start - at <= NEAR and "we" not in sentence.words[at : datum.end + NEAR] for at in starts)


def _follows_verb(datum: Mark, sentence: Sentence) -> bool:
    reached = datum.start
    for mark in reversed(sentence.marks):
        if mark.start > datum.start or mark is datum:
            continue
        if reached - mark.end > NEAR:
            continue
        if mark.family == "act" and mark.name != "engage":
            return True
        if mark.family == "recipient" and not RELATIVES.isdisjoint(sentence.words[mark.end : mark.end + 1]):
            # It tells what kind of company that is, unless it is the user's own.
            return "your" in sentence.words[mark.end : datum.end]
        if mark.name == "example" and _spells_out_data(mark, sentence):
            return True
        if mark.family == "data" or mark.name in _OF_DATA:
            reached = mark.start
    opens_item = reached <= 2 or ":" in sentence.words[max(0, reached - NEAR) : reached]
    return opens_item or _is_plainly_addressed(datum, sentence)


def _is_plainly_addressed(datum: Mark, sentence: Sentence) -> bool:
    """As in "we match your location with advertisers", whose verb the grammar lacks."""
    is_yours = "your" in sentence.words[max(0, datum.start - 1) : datum.start + 1]
    recipients = sentence.by_family.get("recipient", ())
    return is_yours and any(
        min(abs(each.start - datum.end), abs(datum.start - each.end)) <= NEAR for each in recipients
    )


def _spells_out_data(example: Mark, sentence: Sentence) -> bool:
    """As "such as" does in "information about you, such as", and not in "other sites, such as"."""
    if sentence.does("share") and any(mark.name in _OF_DATA and mark.start < example.start for mark in sentence.marks):
        return True
    mentions = (mark for mark in sentence.marks if mark.family == "data" or mark.name in _OF_DATA)
    return example.start <= 2 or any(0 <= example.start - mark.end <= _BEFORE_EXAMPLE for mark in mentions)


def _is_taken_up(datum: Mark, sentence: Sentence) -> bool:
    """As in "your location may be shared" and "if you give us your location, we share it"."""
    reached = datum.end
    for mark in sentence.marks:
        if mark.start < datum.start:
            continue
        if mark.name == "referring":
            return True
        if mark.start - reached > NEAR:
            continue
        if mark.family == "data" or mark.name in _OF_DATA:
            reached = max(reached, mark.end)
        elif mark.family in ("act", "recipient"):
            before = sentence.words[max(reached, mark.start - 4) : mark.start + 1]
            if not _FORMS_OF_BE.isdisjoint(before) or not RELATIVES.isdisjoint(before):
                return True
    return False


def within_reach(earlier: Claim, is_next: bool) -> Claim:
    """What "this information" hands to others: of grave data, only that in the sentence or list just before."""
    if not any(map(_is_grave, earlier.data)):
        return earlier
    near = [each for each in earlier.sentences if each is earlier.sentences[-1] or _is_listed(each)]
    named = {key for sentence in near for key in sentence.names("data")} if is_next else set()
    data = [key for key in earlier.data if key in named or not _is_grave(key)]
    return earlier.but(data=data or earlier.data)


def _is_listed(sentence: Sentence) -> bool:
    """As opposed to a whole sentence, with a subject of its own."""
    verbs = sentence.by_family.get("act", ())
    return "we" not in sentence.words and not (
        sentence.text.endswith(".") and any(0 < verb.start <= 3 for verb in verbs)
    )

"""Whether an English text is a privacy policy. Terms of use, manuals and licences speak of data too, but seldom."""

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.claims import UNREAD, Claim
from policyengine.formats.prose.lexicon import Text
from policyengine.formats.prose.passages import UNMARKED_HEADING, Passage
from policyengine.model.statement import Statement

# The least share of its sentences in which a policy says what is done with data.
_WITH_TITLE = 0.05
_WITHOUT_TITLE = 0.13
_THE_SERVICE = lexicon.small_words("the_service")


def why_no_policy(text: Text, claims: list[Claim], found: list[Statement]) -> str | None:
    if not found and not any(claim.is_denied for claim in claims):
        return "no sentence in it says what is done with personal data"
    headings = [passage for number, passage in enumerate(text) if passage.heading or not number]
    if any(lexicon.is_title(text[passage]) for passage in headings):
        share, telling = _WITH_TITLE, [claim for claim in claims if claim.mentions_data or claim.is_denied]
    elif _is_another_document(text, headings[0]):
        return "its title is that of another kind of document"
    else:
        share, telling = _WITHOUT_TITLE, list(filter(_is_about_you, claims))
        if not any(map(_is_told_by_the_service, telling)):
            if not any(sentence.has("this_policy") for part in text.values() for sentence in part):
                return "nobody in it says what they themselves do with personal data"
            share *= 2
    whole_sentences = [each for part in text.values() for each in part if len(each.words) > 7 and each.text[-1] == "."]
    practices = {claim.sentences[-1] for claim in telling if claim.sentences}
    if not practices or len(practices) < len(whole_sentences) * share:
        return "it says little of what a service does with personal data"
    return None


def _is_another_document(text: Text, first: Passage) -> bool:
    words = [word for sentence in text[first] for word in sentence.words]
    return 0 < first.heading < UNMARKED_HEADING and any(
        mark.name == "other_document" for mark in lexicon.find("topic", words)
    )


def _is_told_by_the_service(claim: Claim) -> bool:
    """A "we" that opens a quotation is someone else's."""
    return any(
        not _THE_SERVICE.isdisjoint(sentence.words) and '"We ' not in sentence.text and "“We " not in sentence.text
        for sentence in claim.sentences
    )


def _is_about_you(claim: Claim) -> bool:
    words = {word for sentence in claim.sentences for word in sentence.words}
    if claim.is_denied and claim.mentions_data and "we" in words:
        return True
    is_personal = bool(claim.data and claim.data != [UNREAD]) or "personal" in claim.cues
    return is_personal and not words.isdisjoint(["we", "our", "us", "your"])

"""What a policy says on how long data is kept."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from policyengine.formats.prose.claims import CONDITIONS, JOINING, Clause
from policyengine.formats.prose.lexicon import Sentence, find, small_words
from policyengine.formats.prose.phrases import stem
from policyengine.model.knowledge import table
from policyengine.model.vocabulary import VOCABULARY
from policyengine.support.periods import DAYS_IN

_NUMBERS = {stem(word): number for word, number in table("prose/grammar")["numbers"].items()}
_GRACE_DAYS = 180
_LONGEST_PLAIN_PERIOD = 40
_SUBJECT_WITHIN = 6
_BEFORE_PERIOD = small_words("before_period")
_POINTING = small_words("pointing")
_NOT_A_PERIOD = small_words("not_a_period")


class Retention(NamedTuple):
    """How long some data is kept: a term or a number of days. With no data, it is about all."""

    sentence: Sentence
    data: list[str]
    period: str | float
    refers_to: Sentence | None = None
    """The sentence before, if it is only about the data of that."""

    @property
    def is_general_rule(self) -> bool:
        """As "we keep it as long as we need it" is. A period in days is more often that of a special case."""
        terms = [mark for mark in self.sentence.marks if mark.family == "retention"]
        is_about_all = not self.data and not self.refers_to
        return is_about_all and any(self.sentence.words[term.start] != "no" for term in terms)

    @property
    def rank(self) -> tuple[int, float]:
        """Longer ranks higher."""
        terms = list(VOCABULARY.terms["retention"])
        if isinstance(self.period, str):
            return terms.index(self.period), math.inf
        return terms.index(VOCABULARY.retention_of(self.period)), self.period


def retentions_in(sentences: list[Sentence]) -> Iterator[Retention]:
    for earlier, sentence in pairwise(sentences):
        if _denies_keeping_that(sentence):
            yield Retention(sentence, [], "no_retention", refers_to=earlier)
    for sentence in sentences:
        if _denies_keeping_what_it_names(sentence):
            yield Retention(sentence, sentence.names("data"), "no_retention")
            continue
        if not ("keeping" in sentence.cues or sentence.does("keep")) or sentence.has("right"):
            continue
        if _is_of_one_cookie(sentence) or _is_of_nobodys_data(sentence):
            continue
        data = sentence.names("data")
        periods: list[str | float] = [*_days_kept(sentence)] or [*sentence.names("retention")]
        if sentence.has("aggregate") and "indefinitely" in periods:
            continue
        is_denied = sentence.has("negation") and "indefinitely" in periods
        if sentence.has("after_leaving"):
            # The period only begins when the purpose ends.
            periods = [each if isinstance(each, str) or each > _GRACE_DAYS else "stated_purpose" for each in periods]
        if periods and not is_denied and (data or _is_about_all_data(sentence)):
            yield max((Retention(sentence, data, period) for period in periods), key=lambda each: each.rank)


def _denies_keeping_that(sentence: Sentence) -> bool:
    """As "we do not store this data" does, with no condition before it and nothing after it."""
    if not sentence.has("negation") or sentence.is_question:
        return False
    denials = (mark for mark in find("not_kept", sentence.words) if mark.name == "that")
    return any(mark.start <= 2 and mark.end == len(sentence.words) for mark in denials)


def _denies_keeping_what_it_names(sentence: Sentence) -> bool:
    """As "we do not store your name or IP address" does, with no other word to narrow it."""
    if not sentence.has("negation") or "data" not in sentence.by_family or sentence.is_question:
        return False
    denials = [mark for mark in find("not_kept", sentence.words) if mark.name == "named" and mark.start == 0]
    told = {at for mark in denials + sentence.by_family["data"] for at in range(mark.start, mark.end)}
    rest = {word for at, word in enumerate(sentence.words) if at not in told}
    return bool(denials) and rest <= {*JOINING, "your"}


def _is_of_nobodys_data(sentence: Sentence) -> bool:
    """As "we keep anonymous data for a year" is, but not "we keep your data for a year, then anonymize it"."""
    whole = Clause(sentence, 0, len(sentence.words), sentence.marks)
    impersonal = whole.of("cue", "anonymous", "aggregate")
    if not impersonal:
        return False
    first = impersonal[0]
    mentions = whole.mentions_of_data()
    if any(mark.end <= first.start for mark in mentions):
        return False
    between = whole.words(first.end, mentions[0].start if mentions else first.end)
    is_one_of_two = "and" in between and any(mark.name == "personal" and mark.start > first.end for mark in mentions)
    return len(between) <= 2 and "your" not in whole.words(first.end, first.end + 1) and not is_one_of_two


def says_how_long(sentence: Sentence) -> bool:
    """Whether a sentence on keeping data tells for how long, even in words that give no period to go by."""
    if not (sentence.has("how_long") or "retention" in sentence.by_family or any(_days(sentence.words))):
        return False
    names_data = "data" in sentence.by_family or not sentence.cues.isdisjoint(["personal", "information", "referring"])
    is_told = (names_data or "we" in sentence.words) and sentence.text.endswith((".", ":"))
    return is_told and sentence.cues.isdisjoint(["right", "one_cookie", "aggregate", "children"])


def _is_about_all_data(sentence: Sentence) -> bool:
    """As "we keep your data" is, and neither "we keep this data" nor "we keep some data in backups"."""
    has_term = bool(sentence.names("retention"))
    if sentence.has("personal") and has_term:
        return True
    is_ours = sentence.has("information") and "we" in sentence.words[:_SUBJECT_WITHIN]
    if not (is_ours or sentence.has("personal")) or sentence.words[0] in CONDITIONS:
        return False
    first = next(mark for mark in sentence.marks if mark.name in ("personal", "information", "referring"))
    refers = any(mark.name == "referring" and mark.start <= first.start for mark in sentence.marks)
    # "These diagnostic data"
    refers = refers or not _POINTING.isdisjoint(sentence.words[max(0, first.start - 2) : first.start])
    return not refers and not find("period", sentence.words[: first.end] if has_term else sentence.words)


def _is_of_one_cookie(sentence: Sentence) -> bool:
    """Such as a row of a table of cookies that was saved as text. Its period holds for nothing else."""
    if sentence.has("one_cookie"):
        return True
    opens_with_data = any(mark.family == "data" and mark.start <= 2 for mark in sentence.marks[:3])
    is_plain = opens_with_data and len(sentence.words) <= _LONGEST_PLAIN_PERIOD
    return not (is_plain or sentence.has("personal") or {"we", "our", "your"} & {*sentence.words})


def _days_kept(sentence: Sentence) -> Iterator[float]:
    """A period that comes after words on the time within which to sue is the law's."""
    end = next((mark.start for mark in sentence.marks if mark.name == "time_bar"), len(sentence.words))
    return _days(sentence.words[:end])


def _days(words: list[str]) -> Iterator[float]:
    for index, word in enumerate(words):
        if word not in DAYS_IN:
            continue
        before = words[max(0, index - 7) : index]
        count = _count(before[-2:])
        if (
            count
            and not _BEFORE_PERIOD.isdisjoint(before + words[index + 1 : index + 2])
            and _NOT_A_PERIOD.isdisjoint(before + words[index : index + 3])
        ):
            yield count * DAYS_IN[word]


def _count(words: list[str]) -> int:
    """The number in "30", "30 calendar" or "twenty-four", and 0 if there is none."""
    figures = [int(word) for word in words if word.isdecimal() and len(word) < 5]
    return figures[-1] if figures else sum(_NUMBERS.get(word, 0) for word in words)

"""What a policy says once, for all of its practices: where to opt out, and how long data is kept."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from policyengine.formats.prose.claims import CONDITIONS
from policyengine.formats.prose.lexicon import Sentence, Text, find, small_words
from policyengine.formats.prose.phrases import stem
from policyengine.model.knowledge import table
from policyengine.model.vocabulary import VOCABULARY
from policyengine.support.periods import DAYS_IN

_NUMBERS = {stem(word): number for word, number in table("prose/grammar")["numbers"].items()}
_GRACE_DAYS = 180
_LONGEST_PLAIN_PERIOD = 40
_BEFORE_PERIOD = small_words("before_period")
_INSTRUCTING = small_words("instructing")
_NOT_A_PERIOD = small_words("not_a_period")
_REFUSABLE = frozenset(
    ["advertising", "tracking", "marketing_messages", "telemarketing", "ai_training", "profiling", "company_revenue"]
)


class OptOut(NamedTuple):
    """A sentence that tells how to refuse something."""

    sentence: Sentence
    purposes: list[str]
    link: str | None
    is_for_all: bool
    """It is not put as a legal right, or as for the residents of some place."""

    @property
    def is_instruction(self) -> bool:
        return not _INSTRUCTING.isdisjoint(self.sentence.words) and not self.sentence.has("negation")


class Retention(NamedTuple):
    """How long some data is kept: a term or a number of days. With no data, it is about all."""

    sentence: Sentence
    data: list[str]
    period: str | float

    @property
    def rank(self) -> tuple[int, float]:
        """Longer ranks higher."""
        terms = list(VOCABULARY.terms["retention"])
        if isinstance(self.period, str):
            return terms.index(self.period), math.inf
        return terms.index(VOCABULARY.retention_of(self.period)), self.period


def opt_outs(text: Text) -> Iterator[OptOut]:
    for passage, sentences in text.items():
        offers = [sentence for sentence in sentences if sentence.has("opt_out") and not sentence.has("no_opt_out")]
        if not offers or passage.heading:
            continue
        links = [link for link in passage.all_links()[:20] if not link.address.startswith("#")]
        for sentence in offers:
            purposes = [name for name in sentence.names("purpose") if name in _REFUSABLE]
            if "sell" in sentence.names("act") or sentence.has("sale"):
                purposes.append("company_revenue")
            if "unsubscrib" in sentence.words and not purposes:
                purposes.append("marketing_messages")
            link = next((link.address for link in links if link.words and link.words in sentence.text), None)
            yield OptOut(sentence, purposes, link, not sentence.has("right") and not sentence.has("regional"))


def retentions(sentences: Iterable[Sentence]) -> Iterator[Retention]:
    for sentence in sentences:
        if not (sentence.has("keeping") or "keep" in sentence.names("act")) or sentence.has("right"):
            continue
        if sentence.has("time_bar") or _is_of_one_cookie(sentence):
            continue
        data = sentence.names("data")
        periods: list[str | float] = [*_days(sentence.words)] or [*sentence.names("retention")]
        if sentence.has("aggregate") and "indefinitely" in periods:
            continue
        is_denied = sentence.has("negation") and "indefinitely" in periods
        is_general = sentence.has("personal") or (sentence.has("information") and sentence.words[0] == "we")
        is_about_some = sentence.has("referring") and not (sentence.has("personal") and sentence.names("retention"))
        if periods and not sentence.names("retention"):
            is_about_some = is_about_some or sentence.words[0] in CONDITIONS or bool(find("period", sentence.words))
        if sentence.has("after_leaving"):
            # The period only begins when the purpose ends.
            periods = [each if isinstance(each, str) or each > _GRACE_DAYS else "stated_purpose" for each in periods]
        if periods and not is_denied and (data or (is_general and not is_about_some)):
            yield max((Retention(sentence, data, period) for period in periods), key=lambda each: each.rank)


def _is_of_one_cookie(sentence: Sentence) -> bool:
    """Such as a row of a table of cookies that was saved as text. Its period holds for nothing else."""
    if sentence.has("one_cookie"):
        return True
    opens_with_data = any(mark.family == "data" and mark.start <= 2 for mark in sentence.marks[:3])
    is_plain = opens_with_data and len(sentence.words) <= _LONGEST_PLAIN_PERIOD
    return not (is_plain or sentence.has("personal") or {"we", "our", "your"} & {*sentence.words})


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

"""Where a policy offers a way to opt out, of what, and whether that holds for everyone."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from policyengine.formats.prose.claims import AI_TRAINING, CONDITIONS, SALE
from policyengine.formats.prose.lexicon import Sentence, Text, find, small_words
from policyengine.formats.prose.passages import Link, Passage

_INSTRUCTING = small_words("instructing")
_ADS = small_words("ads")
_MOST_LINKS = 20
_NEARBY_SENTENCES = 8
_REFUSABLE = frozenset(
    ["advertising", "tracking", "marketing_messages", "telemarketing", "ai_training", "profiling", SALE]
)
_ABOUT_CHOICE = re.compile(r"opt|choice|setting|preference|unsub|sell|\bhere\b|\blink\b", re.IGNORECASE)


class OptOut(NamedTuple):
    """A sentence that tells how to refuse something."""

    sentence: Sentence
    purposes: list[str]
    link: str | None
    is_for_all: bool
    """It is not put as a legal right, as for the residents of some place, or as for only some of what is done."""
    nearby: tuple[Sentence, ...]
    """The few sentences that lead up to it, and itself."""

    @property
    def companies(self) -> frozenset[str]:
        """Those whose own settings it points to, if it names no way that holds for others too."""
        if self.sentence.has("ad_industry"):
            return frozenset()
        return frozenset(mark.name for mark in find("company", self.sentence.words))

    @property
    def stops_sharing(self) -> bool:
        return self.sentence.does("share") and "recipient" in self.sentence.by_family

    @property
    def is_instruction(self) -> bool:
        sentence = self.sentence
        is_denied = sentence.has("negation") and sentence.words[0] not in CONDITIONS
        return not _INSTRUCTING.isdisjoint(sentence.words) and not is_denied and not sentence.has("see_section")

    @property
    def names_a_way(self) -> bool:
        """It says where to go or what to press, and not only that one may."""
        return bool(self.link) or self.sentence.has("control") or self.sentence.text.endswith(":")


def opt_outs(text: Text) -> Iterator[OptOut]:
    regional_level = 0  # That of a heading such as "California residents", for as long as it holds.
    is_under_rights = False
    nearby: deque[Sentence] = deque(maxlen=_NEARBY_SENTENCES)
    for passage, sentences in text.items():
        if passage.heading and (not regional_level or passage.heading <= regional_level):
            regional_level = passage.heading if any(sentence.has("regional") for sentence in sentences) else 0
        if not passage.depth:
            is_under_rights = passage.text.endswith(":") and _is_for_some(sentences[-1])
        for sentence in sentences:
            nearby.append(sentence)
            if _is_an_offer(sentence) and not passage.heading and not sentence.text.isupper():
                is_among_rights = bool(regional_level) or (is_under_rights and passage.depth > 0)
                is_for_all = _is_for_all(sentence, is_among_rights)
                purposes = _purposes_meant(sentence, sentences)
                yield OptOut(sentence, purposes, _link_in(sentence, passage), is_for_all, tuple(nearby))


def _is_an_offer(sentence: Sentence) -> bool:
    if "opt_out" in sentence.cues:
        return not sentence.has("no_opt_out")
    return "right" in sentence.cues and "object" in sentence.words and AI_TRAINING in sentence.names("purpose")


def _purposes_meant(offer: Sentence, paragraph: list[Sentence]) -> list[str]:
    """Its own, or for "you can refuse its use for that purpose" those of the sentence before."""
    named = offer.names("purpose")
    if offer.has("that_purpose") and not named and offer is not paragraph[0]:
        named = paragraph[paragraph.index(offer) - 1].names("purpose")
    purposes = [name for name in named if name in _REFUSABLE]
    if offer.does("sell") or offer.has("sale"):
        purposes.append(SALE)
    if purposes:
        return purposes
    if offer.has("mail"):
        return ["marketing_messages"]
    # "You can opt out of Google Analytics under Ads Settings" is not about ads.
    speaks_of_ads = "analytics" not in named and not _ADS.isdisjoint(offer.words)
    return ["advertising"] if speaks_of_ads or offer.has("ad_industry") else []


def _is_for_some(sentence: Sentence) -> bool:
    """A setting is there for everyone, even where a policy calls it a right."""
    return sentence.has("regional") or (sentence.has("right") and not sentence.has("control"))


def _is_for_all(offer: Sentence, is_among_rights: bool) -> bool:
    if _is_for_some(offer) or find("partly", offer.words):
        return False
    # A link to unsubscribe is in everyone's mail, wherever the policy mentions it.
    return offer.has("mail") or not is_among_rights


def _link_in(offer: Sentence, passage: Passage) -> str | None:
    links = [link for link in passage.all_links()[:_MOST_LINKS] if not link.address.startswith("#")]
    own = [link for link in links if link.words and link.words in offer.text]
    return max(own, key=_usefulness).address if own else None


def _usefulness(link: Link) -> tuple[bool, bool]:
    """A sentence may also link to a home page, or to a definition."""
    has_path = "/" in link.address.partition("://")[2].rstrip("/")
    return bool(_ABOUT_CHOICE.search(f"{link.words} {link.address}")), has_path

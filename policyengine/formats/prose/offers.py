"""Where a policy offers a way to opt out, of what, and whether that holds for everyone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from policyengine.formats.prose.claims import AI_TRAINING, CONDITIONS, SALE
from policyengine.formats.prose.lexicon import Sentence, Text, small_words
from policyengine.formats.prose.passages import Link

_INSTRUCTING = small_words("instructing")
_ADS = small_words("ads")
_MOST_LINKS = 20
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
    """It is not put as a legal right, or as for the residents of some place."""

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
    for passage, sentences in text.items():
        if passage.heading and (not regional_level or passage.heading <= regional_level):
            regional_level = passage.heading if any(sentence.has("regional") for sentence in sentences) else 0
        if not passage.depth:
            is_under_rights = passage.text.endswith(":") and _is_for_some(sentences[-1])
        offers = [sentence for sentence in sentences if _is_an_offer(sentence)]
        if offers and not passage.heading:
            is_for_some = bool(regional_level) or (is_under_rights and passage.depth > 0)
            links = [link for link in passage.all_links()[:_MOST_LINKS] if not link.address.startswith("#")]
            for offer in offers:
                if not offer.text.isupper():
                    yield _opt_out(offer, _purposes_meant(offer, sentences), links, is_for_some)


def _is_an_offer(sentence: Sentence) -> bool:
    if "opt_out" in sentence.cues:
        return not sentence.has("no_opt_out")
    return "right" in sentence.cues and "object" in sentence.words and AI_TRAINING in sentence.names("purpose")


def _purposes_meant(offer: Sentence, paragraph: list[Sentence]) -> list[str]:
    """Its own, or for "you can refuse its use for that purpose" those of the sentence before."""
    if offer.has("that_purpose") and not offer.names("purpose") and offer is not paragraph[0]:
        offer = paragraph[paragraph.index(offer) - 1]
    return [name for name in offer.names("purpose") if name in _REFUSABLE]


def _is_for_some(sentence: Sentence) -> bool:
    """A setting is there for everyone, even where a policy calls it a right."""
    return sentence.has("regional") or (sentence.has("right") and not sentence.has("control"))


def _opt_out(offer: Sentence, purposes: list[str], links: list[Link], is_among_rights: bool) -> OptOut:
    if offer.does("sell") or offer.has("sale"):
        purposes.append(SALE)
    is_unsubscribing = offer.has("mail")
    if is_unsubscribing and not purposes:
        purposes.append("marketing_messages")
    if not purposes and (offer.has("ad_industry") or not _ADS.isdisjoint(offer.words)):
        purposes.append("advertising")
    own = [link for link in links if link.words and link.words in offer.text]
    link = max(own, key=_usefulness).address if own else None
    # A link to unsubscribe is in everyone's mail, wherever the policy mentions it.
    return OptOut(offer, purposes, link, not _is_for_some(offer) and (is_unsubscribing or not is_among_rights))


def _usefulness(link: Link) -> tuple[bool, bool]:
    """A sentence may also link to a home page, or to a definition."""
    has_path = "/" in link.address.partition("://")[2].rstrip("/")
    return bool(_ABOUT_CHOICE.search(f"{link.words} {link.address}")), has_path

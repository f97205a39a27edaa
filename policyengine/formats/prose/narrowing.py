"""Sharing with "third parties" or "partners", where the next words tell more exactly who they are."""

from policyengine.formats.prose.claims import UNSPECIFIED, Claim
from policyengine.formats.prose.context import LONGEST_LABEL
from policyengine.formats.prose.flows import COMMERCIAL
from policyengine.formats.prose.lexicon import Sentence, Text, find

_LOOSE = frozenset([UNSPECIFIED, "partners"])
_PROVIDERS = "service_providers"
_REACH = 4
"""How many sentences back "these parties" may have been named."""


def narrowed(claims: list[Claim], text: Text) -> list[Claim]:
    claims = [claim for claim in claims if claim.sentences]
    passed_on = {claim.sentences[-1] for claim in claims if claim.is_passed_on and not claim.is_denied}
    restrictions = _restrictions(text, passed_on)
    introductions = _introductions(text)
    kept = []
    for claim in claims:
        sentence = claim.sentences[-1]
        if sentence in restrictions and _is_loose(claim):
            kept.append(_as_providers(claim, restrictions[sentence]))
        elif sentence in introductions and _is_loose(claim):
            kept.append(claim.but(cues=claim.cues | {"introduces"}))
        else:
            kept.append(claim)
    return kept


def _is_loose(claim: Claim) -> bool:
    """It names nobody in particular, and no gain of theirs."""
    is_gainful = "own_purposes" in claim.cues or not COMMERCIAL.isdisjoint(claim.purposes)
    is_named = not {*_LOOSE, _PROVIDERS}.issuperset(claim.recipients)
    return claim.act == "share" and not (claim.is_denied or is_gainful or is_named)


def _as_providers(claim: Claim, restriction: Sentence) -> Claim:
    return claim.but(recipients=[_PROVIDERS], sentences=[*dict.fromkeys([*claim.sentences, restriction])])


def _restrictions(text: Text, passed_on: set[Sentence]) -> dict[Sentence, Sentence]:
    """For a sentence on sharing, a later one such as "they may use it only to perform these services for us"."""
    found = {}
    label: Sentence | None = None
    for passage, sentences in text.items():
        for number, sentence in enumerate(sentences):
            sharing = [each for each in sentences[max(0, number - _REACH) : number] if each in passed_on]
            if sharing and _is_a_restriction(sentence):
                found.update({each: sentence for each in (label, sharing[-1], sentence) if each})
        label = sentences[0] if passage.depth and _is_label_for_providers(sentences) else None
    return found


def _is_a_restriction(sentence: Sentence) -> bool:
    """One that names providers says nothing of whoever else was named before."""
    return _PROVIDERS not in sentence.names("recipient") and bool(find("restriction", sentence.words))


def _is_label_for_providers(item: list[Sentence]) -> bool:
    """As "With our service providers and partners." is, above the words that explain it."""
    is_fragment = len(item) == 1 and "act" not in item[0].by_family and len(item[0].words) <= LONGEST_LABEL
    return is_fragment and _PROVIDERS in item[0].names("recipient")


def _introductions(text: Text) -> set[Sentence]:
    """Those such as "we sometimes share it", in a paragraph that ends in "these cases include:"."""
    found: set[Sentence] = set()
    for sentences in text.values():
        if len(sentences) > 1 and sentences[-1].text.endswith(":") and find("cases", sentences[-1].words[:_REACH]):
            found.update(sentences[-_REACH:-1])
    return found

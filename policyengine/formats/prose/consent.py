"""How far a consent reaches: to which people, and to which of a paragraph's other sentences."""

from collections.abc import Iterator

from policyengine.formats.prose.claims import USES_WITHOUT_DATA, Claim
from policyengine.formats.prose.lexicon import Sentence, small_words
from policyengine.formats.prose.phrases import stem

_EUROPE = small_words("europe")


def for_everyone(claims: list[Claim], section: Claim) -> Iterator[Claim]:
    """Consent that is asked only in some places is no choice for whoever lives elsewhere."""
    for claim in claims:
        if claim.choice != "opt-in" or claim.is_denied or not _is_local(claim, section):
            yield claim
        elif not claim.sentences[-1].has("negation"):
            # "We do not sell it in Europe without consent" says nothing of other places, and is left out.
            yield claim.but(choice="always")


def _is_local(claim: Claim, section: Claim) -> bool:
    if any(map(_is_for_europe, claim.sentences)):
        return True
    # A section for Europe also repeats what everyone is asked, such as leave to use the camera.
    is_commercial = not {*claim.purposes}.isdisjoint(USES_WITHOUT_DATA)
    return is_commercial and any(map(_is_for_europe, section.sentences))


def _is_for_europe(sentence: Sentence) -> bool:
    """It is about the people there, and not about where servers or partners are."""
    opens_with_it = sentence.words[:1] == ["in"] and not _EUROPE.isdisjoint(sentence.words[1:3])
    return opens_with_it or sentence.has("in_europe")


def with_consent_to_cookies(claims: list[Claim]) -> list[Claim]:
    """As in "Advertising cookies follow your visits. They are set only with your consent"."""
    asked = next((claim for claim in claims if _asks_for_cookies(claim)), None)
    if asked is None:
        return claims
    return [
        claim.but(choice="opt-in", sentences=[*dict.fromkeys(claim.sentences + asked.sentences)])
        if "cookie" in claim.data and not claim.is_denied and not {*claim.purposes}.isdisjoint(asked.purposes)
        else claim
        for claim in claims
    ]


def _asks_for_cookies(claim: Claim) -> bool:
    return claim.choice == "opt-in" and "cookie" in claim.data and stem("only") in claim.sentences[-1].words

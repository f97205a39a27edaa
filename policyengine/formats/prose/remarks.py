"""The sentences that a person would want to see, though they state no practice that was read."""

from collections.abc import Iterator
from urllib.parse import urljoin

from policyengine.formats.native.drafts import LINK_SCHEMES
from policyengine.formats.prose.claims import NEAR, NOTABLE_PURPOSES, UNREAD, Claim, Clause
from policyengine.formats.prose.conditions import OptOut, Retention
from policyengine.formats.prose.lexicon import Sentence, Text
from policyengine.formats.prose.stance import DIGRESSIONS
from policyengine.formats.prose.statements import SALE
from policyengine.model.policy import Remark

_NO_SALE = (*DIGRESSIONS, "negation", "others", "aggregate", "categories", "children")
"""With one of these cues, a sentence that speaks of selling admits to none."""


def remarks_on(
    text: Text, claims: list[Claim], opt_outs: list[OptOut], retentions: list[Retention], source: str
) -> Iterator[Remark]:
    """Of each kind, the one most worth showing comes first."""
    yield from _denials(sorted((claim for claim in claims if claim.is_denied), key=_narrowness))
    for offer in sorted(opt_outs, key=lambda each: (not each.is_instruction, not each.is_for_all)):
        yield Remark("opt-out", offer.sentence.text, tuple(offer.purposes), _address(offer.link, source))
    for retention in sorted(retentions, key=lambda each: (not each.is_general_rule, bool(each.data))):
        yield Remark("retention", retention.sentence.text)
    yield from _unclear_sales(text, claims)
    yield from _unread(claims)


def _narrowness(denial: Claim) -> tuple[bool, bool, int]:
    """The service's own denial for all data and all people tells most, and a short one has the fewest conditions."""
    cues = {cue for sentence in denial.sentences for cue in sentence.cues}
    is_narrow = bool(denial.data) or not cues.isdisjoint(["regional", "sensitive", "turn"])
    return not denial.says_we, is_narrow, sum(len(sentence.text) for sentence in denial.sentences)


def _denials(claims: list[Claim]) -> Iterator[Remark]:
    for claim in claims:
        about = [name for name in claim.purposes if name in NOTABLE_PURPOSES]
        if claim.act == "sell":
            about.append(SALE)
        if about:
            yield Remark("denial", _as_one_quote(claim), tuple(about))


def _as_one_quote(claim: Claim) -> str:
    """A heading has no full stop to part it from its item."""
    *earlier, last = (sentence.text for sentence in claim.sentences)
    return " ".join([*(each if each.endswith((".", ":", "?")) else f"{each} …" for each in earlier), last])


def _unclear_sales(text: Text, claims: list[Claim]) -> Iterator[Remark]:
    """A sale matters most, so a sentence on one that was read as neither yes nor no is shown to the user."""
    explained = {sentence for claim in claims if claim.act == "sell" or claim.is_denied for sentence in claim.sentences}
    for passage, sentences in text.items():
        for sentence in () if passage.heading else sentences:
            if sentence.does("sell") and sentence not in explained and _speaks_of_selling_data(sentence):
                yield Remark("unclear", sentence.text, (SALE,))


def _speaks_of_selling_data(sentence: Sentence) -> bool:
    is_asserted = sentence.text.endswith((".", ":")) and "if" not in sentence.words[:2]
    if not is_asserted or "buyer" in sentence.names("recipient") or not sentence.cues.isdisjoint(_NO_SALE):
        return False
    whole = Clause(sentence, 0, len(sentence.words), sentence.marks)
    around = (whole.part(verb.start - NEAR // 2, verb.end + NEAR) for verb in whole.of("act", "sell"))
    return any(part.mentions_of_data() or part.of("purpose", *NOTABLE_PURPOSES) for part in around)


def _unread(claims: list[Claim]) -> Iterator[Remark]:
    for claim in claims:
        if claim.data == [UNREAD] and not claim.is_denied:
            # Under "we share your shoe size with:", the items are the recipients.
            sentence = claim.sentences[0 if claim.is_passed_on else -1]
            yield Remark("unread", sentence.text, line=sentence.line)


def _address(link: str | None, source: str) -> str | None:
    """Only a web or mail address is ever shown as a link."""
    try:
        address = urljoin(source, link) if link and "://" in source else link
    except ValueError:
        return None
    return address if address and address.lower().startswith(LINK_SCHEMES) else None

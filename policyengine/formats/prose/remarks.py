"""The sentences that a person would want to see, though they state no practice that was read."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from urllib.parse import urljoin

from policyengine.formats.native.drafts import LINK_SCHEMES
from policyengine.formats.prose.claims import (
    AI_TRAINING,
    CONDITIONS,
    NEAR,
    NOTABLE_PURPOSES,
    SALE,
    UNREAD,
    Claim,
    Clause,
)
from policyengine.formats.prose.lexicon import Sentence, Text, small_words, units_of
from policyengine.formats.prose.offers import OptOut
from policyengine.formats.prose.retentions import Retention, says_how_long
from policyengine.formats.prose.stance import DIGRESSIONS
from policyengine.model.knowledge import table
from policyengine.model.policy import Remark

_BEFORE_PROMISE = small_words("before_promise")
_GETTING = small_words("getting")
_TRAINING = small_words("training")
_MODELS = small_words("models")
_MOST_STEPS = 2
_NO_SALE = (*DIGRESSIONS, "negation", "others", "aggregate", "children")
"""With one of these cues, a sentence that speaks of selling admits to none."""
_NARROWING = ("children", "exception", "without_consent", "regional", "others", "aggregate", "anonymous")
"""With one of these cues, a denial leaves room to collect the data."""


def remarks_on(
    text: Text, claims: list[Claim], opt_outs: list[OptOut], retentions: list[Retention], source: str
) -> Iterator[Remark]:
    """Of each kind, the one most worth showing comes first."""
    denials = list(_denials(sorted((claim for claim in claims if claim.is_denied), key=_narrowness)))
    yield from denials
    lists = _lists_in(text)
    sales = [claim for claim in claims if claim.act == "sell"]
    if sales and all(claim.is_denied for claim in sales):
        # A recital of the right to stop a sale is no use where there is none, and no way is named.
        opt_outs = [offer for offer in opt_outs if offer.purposes != [SALE] or offer.names_a_way]
    for offer in sorted(opt_outs, key=_obscurity):
        quote = _with_its_list(offer.sentence, lists)
        yield Remark("opt-out", quote, tuple(offer.purposes), _address(offer.link, source))
    ranked = sorted(retentions, key=_particularity)
    yield from (Remark("retention", each.sentence.text) for each in ranked)
    on_keeping = [each for sentences in text.values() for each in sentences if "retaining" in each.cues]
    yield from (Remark("retention", each.text) for each in on_keeping if says_how_long(each))
    yield from _unclear_sales(text, claims)
    yield from _unclear_ads(claims)
    yield from _unclear_training(text, claims, is_denied=any(AI_TRAINING in each.about for each in denials))
    yield from _only_in_denials(claims)
    yield from _unread(claims)


def _particularity(retention: Retention) -> tuple[bool, ...]:
    return retention.sentence.has("applicants"), not retention.is_general_rule, bool(retention.data)


def _obscurity(offer: OptOut) -> tuple[bool, ...]:
    """Best is the service's own way, open to everyone, in a sentence that tells where to find it."""
    is_usable = offer.is_instruction and offer.names_a_way
    return (
        not is_usable,
        not offer.is_for_all,
        offer.sentence.has("ad_industry"),
        not offer.link,
        not offer.is_instruction,
    )


def _lists_in(text: Text) -> dict[Sentence, list[str]]:
    """The first items under each offer to opt out that ends in a colon."""
    passages = list(text)
    lists = {}
    for number, passage in enumerate(passages):
        if passage.text.endswith(":") and text[passage][-1].has("opt_out"):
            following = passages[number + 1 : number + 1 + _MOST_STEPS]
            steps = takewhile(lambda each: each.depth > 0, following)
            lists[text[passage][-1]] = [text[each][0].text for each in steps if text[each]]
    return lists


def _with_its_list(sentence: Sentence, lists: dict[Sentence, list[str]]) -> str:
    return " … ".join([sentence.text, *lists.get(sentence, ())])


def _narrowness(denial: Claim) -> tuple[bool, bool, int]:
    """The service's own denial for all data and all people tells most, and a short one has the fewest conditions."""
    cues = {cue for sentence in denial.sentences for cue in sentence.cues}
    is_narrow = bool(denial.data) or not cues.isdisjoint(["regional", "sensitive", "turn", "referring"])
    return not denial.says_we, is_narrow, sum(len(sentence.text) for sentence in denial.sentences)


def _denials(claims: list[Claim]) -> Iterator[Remark]:
    for claim in claims:
        about = [name for name in claim.purposes if name in NOTABLE_PURPOSES and _is_a_promise(claim)]
        if claim.act == "sell" and "exception" in claim.cues and _leaves_room_to_sell(claim.sentences[-1]):
            yield Remark("unclear", _as_one_quote(claim), (SALE,))
        elif claim.act == "sell":
            about.append(SALE)
        about += _never_collected(claim)
        if about:
            yield Remark("denial", _as_one_quote(claim), tuple(about))


def _leaves_room_to_sell(denial: Sentence) -> bool:
    """In "we do not sell or share it, except as described here", the exception may be for the sharing alone."""
    return denial.has("any_ground") or (denial.has("as_described") and not denial.does("share"))


def _never_collected(denial: Claim) -> list[str]:
    """The units that it denies outright. What is only not stored, or not used for some purpose, may be collected."""
    if denial.act != "collect" or denial.purposes or denial.recipients or not _is_a_promise(denial):
        return []
    if any(map(_leaves_room, denial.sentences)) or not any(map(_denies_getting, denial.sentences)):
        return []
    return _units(denial.data)


def _units(keys: Iterable[str]) -> list[str]:
    return sorted({unit for key in keys if key in table("prose/lexicon")["data"] for unit in units_of(key)})


def _leaves_room(sentence: Sentence) -> bool:
    return not sentence.cues.isdisjoint(_NARROWING) or not {*CONDITIONS, "unless"}.isdisjoint(sentence.words)


def _denies_getting(sentence: Sentence) -> bool:
    whole = Clause(sentence, 0, len(sentence.words), sentence.marks)
    # A question is denied by its answer.
    denied = [whole] if sentence.text.endswith("?") else []
    denied += [whole.part(mark.start - 1, mark.end + NEAR) for mark in whole.of("cue", "negation")]
    for part in denied:
        words = part.words(part.start, part.end)
        if "track" in words and "location" in words:
            return True
        if not _GETTING.isdisjoint(words):
            data = whole.of("data")
            return not data or data[0].start <= part.end
    return False


def _is_a_promise(denial: Claim) -> bool:
    """As opposed to a sentence that only has a "not" in it, such as one on what browsers or opting out will do."""
    sentence = denial.sentences[-1]
    if not sentence.has("negation"):
        return True  # Its lead-in or its answer denies it.
    if sentence.words[0] in CONDITIONS or not sentence.cues.isdisjoint(["disclaiming", "regardless"]):
        return False
    whole = Clause(sentence, 0, len(sentence.words), sentence.marks)
    around = [whole.words(mark.start - 3, mark.end) for mark in whole.of("cue", "negation")]
    is_declared = any(not _BEFORE_PROMISE.isdisjoint(words) for words in around)
    return (is_declared and not denial.says_they) or sentence.words[0] == "no"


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
    if not is_asserted or "buyer" in sentence.names("recipient"):
        return False
    if not sentence.cues.isdisjoint(_NO_SALE):
        return False
    if sentence.has("categories"):
        # "We have sold the following categories:", where the list was not found.
        return sentence.has("introduces") and "we" in sentence.words
    whole = Clause(sentence, 0, len(sentence.words), sentence.marks)
    around = (whole.part(verb.start - NEAR // 2, verb.end + NEAR) for verb in whole.of("act", "sell"))
    return any(part.mentions_of_data() or part.of("purpose", *NOTABLE_PURPOSES) for part in around)


def _unclear_ads(claims: list[Claim]) -> Iterator[Remark]:
    """Data that is called anonymous makes no statement, yet to pass it on for ads is not to be silent on them."""
    for claim in claims:
        is_for_ads = claim.is_passed_on and not claim.is_denied and "advertising" in claim.purposes
        if is_for_ads and claim.cues & {"anonymous", "aggregate"} and not claim.data:
            yield Remark("unclear", claim.sentences[-1].text, ("advertising",))


def _unclear_training(text: Text, claims: list[Claim], is_denied: bool) -> Iterator[Remark]:
    """A text that speaks of training models is not silent on it, though no practice was read there."""
    read = (claim for claim in claims if claim.is_denied and is_denied)
    explained = {sentence for claim in read for sentence in claim.sentences}
    found = []
    for passage, sentences in text.items():
        for sentence in filter(_speaks_of_training, sentences):
            is_assertion = not (passage.heading or sentence.is_question or sentence.has("negation"))
            if sentence not in explained and (is_assertion or not is_denied):
                found.append((not is_assertion, sentence))
    for _, sentence in sorted(found, key=lambda pair: pair[0])[:1]:
        yield Remark("unclear", sentence.text, (AI_TRAINING,))


def _speaks_of_training(sentence: Sentence) -> bool:
    if AI_TRAINING in sentence.names("purpose"):
        return True
    return not _TRAINING.isdisjoint(sentence.words) and not _MODELS.isdisjoint(sentence.words)


def _only_in_denials(claims: list[Claim]) -> Iterator[Remark]:
    """Of data that is named only as in "we do not store it", there is no telling whether it is collected."""
    affirmed = {key for claim in claims if not claim.is_denied for key in claim.data}
    for claim in claims:
        units = _units(key for key in claim.data if key not in affirmed) if claim.is_denied else []
        if units and not _never_collected(claim):
            yield Remark("unclear", _as_one_quote(claim), tuple(units))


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

"""Data that an app uses, and of which the same paragraph says that it never reaches the service."""

from collections.abc import Iterator

from policyengine.formats.prose.claims import CONDITIONS, NEAR, Claim, Clause
from policyengine.formats.prose.lexicon import Sentence, find, small_words
from policyengine.formats.prose.phrases import Mark
from policyengine.model.knowledge import table

_MOST_PROMISES = 4
_POINTING = small_words("pointing")
_PRONOUNS = small_words("pronouns")
_TAKING = small_words("taking")
_LIMITING = small_words("limiting")
_LEAVING_ROOM = ("exception", "without_consent", "consent", "opt_out", "children", "regional")


def without_the_withheld(claims: list[Claim], sentences: list[Sentence]) -> list[Claim]:
    """Of one paragraph. What the service says outright that it collects, or passes on, stands."""
    withheld = {key for number in range(len(sentences)) for key in _withheld_in(sentences, number)}
    # A cookie stays on the device, and is sent back all the same.
    withheld.discard("cookie")
    if not withheld:
        return claims
    broad = table("prose/lexicon")["broad"]
    withheld |= {name for key in withheld & broad.keys() for name in broad[key]["covers"]}
    kept = []
    for claim in claims:
        if claim.is_denied or claim.is_passed_on or withheld.isdisjoint(claim.data) or _says_we_take(claim):
            kept.append(claim)
        elif rest := [key for key in claim.data if key not in withheld]:
            kept.append(claim.but(data=rest))
    return kept


def _says_we_take(claim: Claim) -> bool:
    sentence = claim.sentences[-1]
    for verb in sentence.by_family.get("act", ()):
        words = sentence.words[max(0, verb.start - 3) : verb.end]
        if "we" in words and not _TAKING.isdisjoint(words) and {"not", "never"}.isdisjoint(words):
            return True
    return False


def _withheld_in(sentences: list[Sentence], number: int) -> Iterator[str]:
    sentence = sentences[number]
    if not (sentence.has("negation") or sentence.has("on_device")) or sentence.is_question:
        return
    if "cookie" in sentence.names("data"):
        return
    if not sentence.cues.isdisjoint(_LEAVING_ROOM) or not {*CONDITIONS, *_LIMITING}.isdisjoint(sentence.words):
        return
    whole = Clause(sentence, 0, len(sentence.words), sentence.marks)
    for promise in find("withheld", sentence.words)[:_MOST_PROMISES]:
        thing = _subject(promise, whole) if promise.name == "of_subject" else _object(promise, whole)
        earlier = [(each, each.by_family.get("data", [])) for each in sentences[max(0, number - 2) : number]]
        earlier.append((sentence, whole.part(0, thing.start).of("data")))
        yield from _meant_by(thing, earlier)


def _subject(promise: Mark, whole: Clause) -> Clause:
    """The words before the promise, as far back as its clause goes."""
    before = whole.part(0, promise.start)
    start = max([promise.start - NEAR, 0, *(mark.end for mark in before.of("cue", "turn"))])
    if before.part(start, promise.start).of("act") and "and" in before.words(start, promise.start):
        start = max(at for at in range(start, promise.start) if whole.sentence.words[at] == "and") + 1
    return whole.part(start, promise.start)


def _object(promise: Mark, whole: Clause) -> Clause:
    after = whole.part(promise.end, whole.end)
    ends = [mark.start for mark in after.of("cue", "turn") + after.of("act")]
    return whole.part(promise.end, min([promise.end + NEAR // 2, whole.end, *ends]))


def _meant_by(thing: Clause, earlier: list[tuple[Sentence, list[Mark]]]) -> list[str]:
    """The data that it names, that "this position" repeats a word of, or that "it" stands for."""
    if named := thing.of("data"):
        return [mark.name for mark in named]
    words = thing.words(thing.start, thing.end)
    nouns = {words[at + 1] for at in range(len(words) - 1) if words[at] in _POINTING}
    repeated = [mark.name for each, marks in earlier for mark in marks if each.words[mark.end - 1] in nouns]
    if repeated or (_PRONOUNS.isdisjoint(words) and not thing.of("cue", "referring")):
        return repeated
    nearest = next((marks for _, marks in reversed(earlier[-2:]) if marks), [])
    return [mark.name for mark in nearest]

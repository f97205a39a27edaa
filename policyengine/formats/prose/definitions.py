"""Names that only the policy itself explains: that of its parent company, and its own terms for a purpose."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from policyengine.formats.prose.claims import NOTABLE_PURPOSES
from policyengine.formats.prose.lexicon import Sentence, small_words
from policyengine.formats.prose.phrases import Phrases, words_of
from policyengine.model.knowledge import table

MAX_NAMES = 20

_WORDS = table("prose/grammar")["relatives"]
_LEGAL_FORM = rf"(?:{'|'.join(_WORDS['legal_forms'].split())})\b"
_NAME_WORD = rf"(?!{_LEGAL_FORM})[A-Z][\w&-]{{0,30}}(?:\.[a-z]{{2,3}}\b)?"
_RELATIVE = re.compile(
    rf"(?:{'|'.join(_WORDS['before_name'])}),? (?:the )?(?P<name>{_NAME_WORD}(?: {_NAME_WORD}){{0,3}})"
    rf"(?:,? {_LEGAL_FORM}\.?)?(?: \((?P<brackets>[^()]{{1,80}})\))?"
)
_QUOTED = re.compile(r'["“]([A-Z][\w -]{1,40})[,.]?["”]')
_TERM = re.compile(rf"{_QUOTED.pattern}(?:\)| (?:means|refers to|includes)\b)")
_ENDS_A_PURPOSE = small_words("purpose_ends_in")
_THE_SERVICE = small_words("the_service")


class _Name(NamedTuple):
    written: str
    family: str
    meaning: str
    defined_in: Sentence


def mark_defined_names(sentences: list[Sentence]) -> None:
    """Marks each use of such a name as what it stands for."""
    names = [*islice(_relatives(sentences), MAX_NAMES), *islice(_purposes(sentences), MAX_NAMES)]
    for name in names:
        phrases = Phrases()
        phrases.add_stems(words_of(name.written), name.family, name.meaning)
        # "Acme Cloud" and "Acme's rules" are not Acme.
        uses = re.compile(rf"\b{re.escape(name.written)}\b(?P<goes_on> [A-Z]|['’.]\w)?")
        for sentence in sentences:
            if name.written in sentence.text and sentence is not name.defined_in:
                pairs = zip(phrases.find(sentence.words), uses.finditer(sentence.text), strict=False)
                found = [mark for mark, use in pairs if not use["goes_on"] and mark not in sentence.marks]
                sentence.mark(sorted([*sentence.marks, *found], key=lambda mark: mark.start))


def _relatives(sentences: list[Sentence]) -> Iterator[_Name]:
    """As in "we are a subsidiary of Acme Holdings Ltd (“Acme”)"."""
    for sentence in sentences:
        if "affiliates" not in sentence.names("recipient") and "own" not in sentence.words:
            continue
        if not (found := _RELATIVE.search(sentence.text)):
            continue
        brackets, before = found["brackets"] or "", sentence.text[: found.start()]
        if not _THE_SERVICE.isdisjoint(words_of(brackets)) or not _is_of_the_service(before, sentences[0]):
            continue
        for name in dict.fromkeys([found["name"], *_QUOTED.findall(brackets)]):
            # A parent that the service is named after cannot be told from the service.
            if name not in before and name not in sentences[0].text:
                yield _Name(name, "recipient", "affiliates", sentence)


def _is_of_the_service(before: str, title: Sentence) -> bool:
    """Not so in "we use Chartly, a subsidiary of Acme"."""
    words = words_of(before)
    is_opening = len(words) <= _WORDS["longest_subject"] and _THE_SERVICE.isdisjoint(words)
    says_we = not _THE_SERVICE.isdisjoint(words[-4:]) and "," not in words[-3:]
    return is_opening or says_we or (bool(words) and words[0] in title.words)


def _purposes(sentences: list[Sentence]) -> Iterator[_Name]:
    """As in "we train language models (“Product Research”)"."""
    for sentence in sentences:
        if "purpose" not in sentence.by_family or sentence.has("negation"):
            continue
        purposes = [name for name in sentence.names("purpose") if name in NOTABLE_PURPOSES]
        terms = _TERM.findall(sentence.text) if purposes else []
        if len(terms) == 1 and " " in terms[0] and words_of(terms[0])[-1] in _ENDS_A_PURPOSE:
            yield from (_Name(terms[0], "purpose", purpose, sentence) for purpose in purposes)

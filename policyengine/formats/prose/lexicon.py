"""The phrases under `rules/prose/`, and sentences marked with them."""

import re
from collections.abc import Container, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from policyengine.formats.prose.own_name import OwnName, own_name_in
from policyengine.formats.prose.passages import Passage, sentences_in
from policyengine.formats.prose.phrases import Mark, Phrases, by_family, stem, words_of
from policyengine.model.elements import Broad, Name
from policyengine.model.knowledge import table
from policyengine.model.vocabulary import VOCABULARY

NOTHING = "nothing"
"""The name of the phrases that are there only to hide shorter ones."""

_LONGEST_LABEL = 5
_LONGEST_BARE_LIST = 12
_CONTACTS = ("address", "phone")
_NO_CUES = frozenset[str]()
_WORD_LIST = re.compile(r"\$(\w+)")


def small_words(key: str) -> frozenset[str]:
    """The stems of one of the grammar's lists of single words."""
    return frozenset(map(stem, table("prose/grammar")["small_words"][key].split()))


_BEFORE_LISTED = small_words("before_listed")
_AFTER_LISTED = small_words("after_listed")
_BEFORE_PLACE = small_words("before_place")
_CHANNEL_LISTS = small_words("before_channels")
_BEFORE_CHANNEL = small_words("before_channel")


class Recipient(NamedTuple):
    """Someone whom policies speak of as getting data."""

    name: Name
    usual_purposes: tuple[str, ...]
    only_purposes: tuple[str, ...]


class Sentence:
    """A sentence with the phrases that were found in it."""

    __slots__ = ("by_family", "cues", "line", "marks", "text", "words")

    def __init__(self, text: str, line: int | None, words: list[str], marks: list[Mark]) -> None:
        self.text = text
        self.line = line
        self.words = words
        self.mark(marks)

    def mark(self, marks: list[Mark]) -> None:
        self.marks = marks
        self.by_family = by_family(marks)
        self.cues = frozenset([mark.name for mark in self.by_family["cue"]]) if "cue" in self.by_family else _NO_CUES

    @property
    def is_question(self) -> bool:
        return self.text.endswith("?")

    @property
    def answer(self) -> str | None:
        """Whether it begins with yes or no."""
        return next((mark.name for mark in find("answer", self.words[:4]) if mark.start == 0), None)

    def names(self, family: str) -> list[str]:
        return list({mark.name: None for mark in self.by_family[family]}) if family in self.by_family else []

    def does(self, act: str) -> bool:
        return "act" in self.by_family and act in [mark.name for mark in self.by_family["act"]]

    def has(self, cue: str) -> bool:
        return cue in self.cues


Text = Mapping[Passage, list[Sentence]]
"""The sentences of each passage, in the order of the policy."""


def _phrases(families: Mapping[str, Mapping[str, list[str]]]) -> Phrases:
    word_lists = table("prose/lexicon")["words"]
    phrases = Phrases()
    for family, entries in families.items():
        for name, spellings in entries.items():
            for phrase in spellings:
                phrases.add(_WORD_LIST.sub(lambda found: word_lists[found[1]], phrase), family, name)
    return phrases


@cache
def _sentence_phrases() -> Phrases:
    lexicon, grammar = table("prose/lexicon"), table("prose/grammar")
    families = {family: lexicon[family] for family in ("data", "listed", "purpose", "retention")}
    families["recipient"] = {key: entry["phrases"] for key, entry in lexicon["recipient"].items()}
    return _phrases(families | {"act": grammar["act"], "cue": grammar["cue"]})


@cache
def _label_phrases() -> Phrases:
    return _phrases(table("prose/lexicon")["alone"])


@cache
def _grammar_phrases(family: str) -> Phrases:
    return _phrases({family: table("prose/grammar")[family]})


def find(family: str, words: list[str]) -> list[Mark]:
    """The phrases of one of the grammar's tables that sentences are not marked with, such as `column`."""
    return _grammar_phrases(family).find(words)


def marked_text(passages: Sequence[Passage]) -> Text:
    """A page often has the same sentence in each row of a table, or once for each size of screen."""
    own_name = own_name_in([passage.text for passage in passages])
    seen: dict[str, Sentence] = {}
    text: dict[Passage, list[Sentence]] = {passage: [] for passage in passages}
    for passage, sentences in text.items():
        for written in sentences_in(passage.text):
            if same := seen.get(written):
                sentences.append(Sentence(written, passage.line, same.words, same.marks))
            else:
                seen[written] = _marked(written, passage.line, own_name)
                sentences.append(seen[written])
    return text


def without_marks(text: Text, read: Container[Sentence]) -> Text:
    """The text, in which the sentences that have been read already say nothing more."""
    return {
        passage: [Sentence(each.text, each.line, each.words, []) if each in read else each for each in sentences]
        for passage, sentences in text.items()
    }


def _marked(text: str, line: int | None, own_name: OwnName | None) -> Sentence:
    words = words_of(own_name.as_pronoun(text) if own_name else text)
    marks = _meant(_sentence_phrases().find(words), words)
    if label := _as_label(words, marks):
        marks.insert(0, label)
    return Sentence(text, line, words, marks)


def _as_label(words: list[str], marks: list[Mark]) -> Mark | None:
    """What a word such as "Advertising" means where it fills a cell or an item, or stands before a colon."""
    opening = words[: _LONGEST_LABEL + 1]
    length = opening.index(":") if ":" in opening else len(words)
    if length > _LONGEST_LABEL or any(mark.start < length and mark.family != "cue" for mark in marks):
        return None
    label = [word for word in words[:length] if word not in (",", ";")]
    return next((mark for mark in _label_phrases().find(label) if (mark.start, mark.end) == (0, len(label))), None)


def _meant(marks: list[Mark], words: list[str]) -> list[Mark]:
    false_friends = [mark for mark in marks if mark.name == NOTHING and mark.family in ("data", "purpose")]
    if false_friends:
        marks = [mark for mark in marks if not any(_ends_within(mark, each) for each in false_friends)]
    marks = [mark for mark in marks if not (mark.family == "purpose" and _is_a_list_of_data(mark, marks, words))]
    meant = []
    data_ends_at = 0
    for mark in marks:
        if mark.family == "data" and not mark.has_gap:
            data_ends_at = max(data_ends_at, mark.end)
        if mark.family == "listed":
            if mark.start >= data_ends_at and _is_in_list(mark, words) and _is_among_data(mark, marks, words):
                meant.append(mark._replace(family="data"))
        elif mark.name in _CONTACTS and _is_filled_in(mark, words):
            continue
        elif mark.name != NOTHING and not (mark.name == "advertising_data" and _ends_a_purpose(mark, marks)):
            meant.append(mark)
    return meant


def _is_filled_in(label: Mark, words: list[str]) -> bool:
    """An address or a number that the policy spells out, as in "Office address: 12 Mill Lane", is the service's."""
    after = words[label.end : label.end + 2]
    return len(after) == 2 and after[0] == ":" and after[1].isdecimal()


def _ends_within(mark: Mark, false_friend: Mark) -> bool:
    """As "provide … ads" does in "provide it to ad agencies"."""
    return mark.family == false_friend.family and mark.start < false_friend.start < mark.end <= false_friend.end


def _is_a_list_of_data(purpose: Mark, marks: list[Mark], words: list[str]) -> bool:
    """As "shows … ads" is in "shows that you watch, ads that you view", where the verb is a noun."""
    if not purpose.has_gap or "," not in words[purpose.start : purpose.end]:
        return False
    return any(mark.family == "data" and mark.start == purpose.start for mark in marks)


def _ends_a_purpose(datum: Mark, marks: list[Mark]) -> bool:
    """In "to tailor the ads that you see", the ads are no data."""
    return any(mark.name == "advertising" and mark.start < datum.start < mark.end for mark in marks)


def _is_among_data(listed: Mark, marks: list[Mark], words: list[str]) -> bool:
    """Not so in "links to sites, locations and apps that others run"."""
    if len(words) <= _LONGEST_BARE_LIST or "your" in words or "their" in words:
        return True
    others = (mark for mark in marks if mark is not listed)
    return any(mark.family in ("data", "listed") or mark.name in ("personal", "information") for mark in others)


def _is_in_list(mark: Mark, words: list[str]) -> bool:
    """True of "your name, email and age", and not of "by email or phone"."""
    before = words[max(0, mark.start - 7) : mark.start]
    if len(before) > 1 and before[-1] == "your" and before[-2] in _BEFORE_PLACE:
        return False
    opens = not before or before[-1] in _BEFORE_LISTED
    closes = mark.end == len(words) or words[mark.end] in _AFTER_LISTED
    if mark.name in ("email", "phone") and not _CHANNEL_LISTS.isdisjoint(
        earlier := words[max(0, mark.start - 14) : mark.start]
    ):
        return opens and closes and ("your" in earlier or "name" in earlier)
    return opens and closes and ("your" in before or _BEFORE_CHANNEL.isdisjoint(before))


@cache
def datum(key: str) -> Name:
    entry = table("prose/lexicon")["broad"].get(key)
    return Broad(entry["words"], tuple(entry["covers"])) if entry else key


@cache
def units_of(key: str) -> frozenset[str]:
    name = datum(key)
    return frozenset(VOCABULARY.expand("data", name.names if isinstance(name, Broad) else [name]))


@cache
def recipient(key: str) -> Recipient:
    entry = table("prose/lexicon")["recipient"][key]
    name = Broad(entry["words"], tuple(entry["covers"])) if "words" in entry else key
    only = tuple(entry.get("only", ()))
    return Recipient(name, tuple(entry.get("for", only[:1])), only)


def is_title(sentences: list[Sentence]) -> bool:
    """Whether these are a few words such as "Acme Privacy Policy"."""
    words = [word for sentence in sentences for word in sentence.words]
    if len(words) > 8:
        return False
    topics = {mark.name for mark in find("topic", words)}
    is_also_terms = "and" in words and "term" in words
    return "title" in topics and ("other_document" not in topics or is_also_terms)

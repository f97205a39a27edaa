"""The names that a policy gives to its own kinds of data, such as "Usage Data", and what it puts under each."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from policyengine.formats.prose.clauses import claims_in
from policyengine.formats.prose.lexicon import Sentence, Text, small_words
from policyengine.formats.prose.passages import Block, Passage, Table
from policyengine.formats.prose.phrases import Mark, Phrases, words_of

MAX_CATEGORIES = 100

_LAST_WORDS = small_words("category_ends_in")
_TOO_GENERAL = small_words("category_lacks")
_LONGEST_NAME = 5


class Category(NamedTuple):
    """A name as the policy writes it, and the keys of the data that it lists under it."""

    words: str
    data: list[str]


def mark_categories(blocks: Iterable[Block], text: Text) -> dict[str, Category]:
    """Finds the categories, and marks each later use of one as data. Their keys are not the lexicon's."""
    categories: dict[str, Category] = {}
    defining: set[Sentence] = set()
    phrases = Phrases()
    for name, sentences in _definitions(blocks, text):
        if name.count(" ") > _LONGEST_NAME:
            continue
        words = words_of(name)
        key = " ".join(words)
        is_name = 1 < len(words) <= _LONGEST_NAME and words[-1] in _LAST_WORDS and _TOO_GENERAL.isdisjoint(words)
        if not is_name or key in categories or len(categories) == MAX_CATEGORIES:
            continue
        claims = [claim for sentence in sentences for claim in claims_in(sentence) if not claim.is_denied]
        data = list(dict.fromkeys(datum for claim in claims for datum in claim.data))
        if len(data) > 1:
            categories[key] = Category(name, data)
            defining.update(sentences)
            phrases.add_stems(words, "data", key)
    first_words = {key.partition(" ")[0] for key in categories}
    last_words = {key.rpartition(" ")[2] for key in categories}
    if categories:
        for sentences in text.values():
            for sentence in sentences:
                may_name_one = not (first_words.isdisjoint(sentence.words) or last_words.isdisjoint(sentence.words))
                if may_name_one and sentence not in defining and (found := phrases.find(sentence.words)):
                    # "Precise location data" is not meant by "non-precise location data".
                    inside = {
                        at for mark in sentence.marks if mark.family == "data" for at in range(mark.start + 1, mark.end)
                    }
                    found = [mark for mark in found if mark.start not in inside]
                    # "Security and Login Data" is what the policy lists under that name, and need not be passwords.
                    parts = {at for name in found for at in range(name.start + 1, name.end)}
                    kept = [mark for mark in sentence.marks if mark.family != "data" or mark.start not in parts]
                    sentence.mark(sorted(kept + found, key=_place))
    return categories


def _place(mark: Mark) -> int:
    return mark.start


def _definitions(blocks: Iterable[Block], text: Text) -> Iterator[tuple[str, list[Sentence]]]:
    """Each first cell with the one beside it, and each paragraph that opens with a label."""
    for block in blocks:
        if isinstance(block, Table):
            for row in block.rows:
                if len(row) > 1 and row[0]:
                    yield _label(row[0][0]), [sentence for cell in row[:2] for each in cell for sentence in text[each]]
        else:
            yield _label(block), text[block]


def _label(passage: Passage) -> str:
    opening = passage.bold or passage.text[:80]
    return opening.partition(":")[0].partition(".")[0].strip(' "“”')

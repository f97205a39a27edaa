"""The table of the notice that American banks give. It is found by its words, since a PDF has no grid to go by."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from policyengine.formats.prose.claims import Claim
from policyengine.formats.prose.lexicon import Sentence
from policyengine.formats.prose.phrases import Phrases, stem
from policyengine.model.knowledge import table

_LONGEST_ROW = 45
"""In words, with its answers."""
_LONGEST_FORM = 60
"""In sentences, of which each cell is one."""


class Form(NamedTuple):
    """What the rows that were answered say, and the sentences that need no other reading."""

    claims: list[Claim]
    sentences: set[Sentence]


class _Word(NamedTuple):
    stem: str
    sentence: Sentence


@cache
def _phrases() -> Phrases:
    phrases = Phrases()
    for name, row in table("prose/bank_form")["row"].items():
        for phrase in row["phrases"]:
            phrases.add(phrase, "row", name)
    return phrases


def bank_form_in(sentences: list[Sentence]) -> Form:
    form = Form([], set())
    read_up_to = 0
    for number, title in enumerate(sentences):
        if number >= read_up_to and title.has("bank_form"):
            read_up_to = number + _LONGEST_FORM
            for row, words in _rows(sentences[number:read_up_to]):
                _add_row(form, title, row, words)
    return form


def _rows(sentences: list[Sentence]) -> Iterator[tuple[str, list[_Word]]]:
    words = [_Word(word, sentence) for sentence in sentences for word in sentence.words]
    rows = _phrases().find([word.stem for word in words])
    for row, end in zip(rows, [*(following.start for following in rows[1:]), len(words)], strict=False):
        yield row.name, words[row.start : min(end, row.start + _LONGEST_ROW)]


def _add_row(form: Form, title: Sentence, name: str, words: list[_Word]) -> None:
    places = [place for place, word in enumerate(words) if word.stem in ("yes", "no")]
    if not places:
        return
    is_shared = words[places[0]].stem == "yes"
    # The second answer, if there is one, follows at once.
    is_limited = places[1:2] == [places[0] + 1] and words[places[1]].stem == "yes"
    sentences = list(dict.fromkeys(word.sentence for word in words[: places[0] + 2]))
    form.sentences.update([title, *sentences])
    if is_shared:
        row = table("prose/bank_form")["row"][name]
        is_about_credit = any(word.stem == stem("creditworthiness") for word in words[: places[0]])
        claim = Claim(
            list(dict.fromkeys([title, *sentences])),
            act="share",
            data=["credit_score"] if is_about_credit else [],
            purposes=list(row["purposes"]),
            recipients=list(row["recipients"]),
            choice="opt-out" if is_limited else "always",
            cues=frozenset(["personal"]),
            is_given=True,
        )
        form.claims.append(claim)
        named = {key for sentence in sentences for key in sentence.names("recipient")}
        form.claims.extend(claim.but(recipients=[key]) for key in row.get("where_named", ()) if key in named)

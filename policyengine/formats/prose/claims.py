"""A practice as far as some words tell it, and the clause that those words make."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, Literal

from policyengine.formats.prose.lexicon import Sentence, small_words
from policyengine.formats.prose.phrases import Mark, by_family
from policyengine.model.elements import Choice
from policyengine.model.knowledge import table
from policyengine.model.vocabulary import VOCABULARY

Act = Literal["collect", "use", "share", "sell"]
UNSPECIFIED = "third_parties"
"""The recipient that any more exact one replaces."""
UNREAD = "other_data"
"""What stands for data that the lexicon has no words for."""
SALE = "company_revenue"
AI_TRAINING = "ai_training"
GUARDED = frozenset(table("prose/lexicon")["unnamed"]["guarded"])
SENSITIVE = frozenset(VOCABULARY.expand("data", table("prose/lexicon")["unnamed"]["sensitive"]))
NOTABLE_PURPOSES = ("advertising", "tracking", AI_TRAINING)
"""A reader wants to know of these even from a sentence that names no data, such as "we show targeted ads"."""
USES_WITHOUT_DATA = (*NOTABLE_PURPOSES, "marketing_messages")
"""To say "we send you offers" is to say that some data is used for it."""
NEAR = 8
"""How many words may lie between a negation and its verb, or a verb and its object."""
CONDITIONS = small_words("conditions")
RELATIVES = small_words("relatives")
BEFORE_OBJECT = small_words("before_object")
BEFORE_RECIPIENT = small_words("before_recipient")
JOINING = small_words("joining")


@dataclass
class Claim:
    """A practice, as far as some words tell it. The names are keys of the lexicon."""

    sentences: list[Sentence]
    act: Act | None = None
    data: list[str] = field(default_factory=list)
    purposes: list[str] = field(default_factory=list)
    recipients: list[str] = field(default_factory=list)
    choice: Choice = "always"
    cues: frozenset[str] = frozenset()
    is_denied: bool = False
    says_we: bool = False
    says_they: bool = False
    """Its subject is "they" or "these companies"."""
    is_given: bool = False
    """The service hands the data over, as opposed to others collecting it."""
    is_incidental: bool = False
    """Its data is named in passing, within a purpose, so it is not what the next sentence refers to."""
    also_collects: bool = False
    """The service collects what it is said to share."""

    def but(self, **changes: Any) -> "Claim":
        """A copy with these changes, in a third of the time that `dataclasses.replace` takes."""
        return Claim(**vars(self) | changes)

    @property
    def is_passed_on(self) -> bool:
        return self.act in ("share", "sell")

    @property
    def mentions_data(self) -> bool:
        return bool(self.data or self.cues & {"personal", "information", "sensitive"})


class Clause:
    """The words of a sentence from `start` up to `end`, with the phrases among them."""

    __slots__ = ("_by_family", "end", "marks", "sentence", "start")

    def __init__(self, sentence: Sentence, start: int, end: int, marks: list[Mark]) -> None:
        self.sentence = sentence
        self.start = start
        self.end = end
        self.marks = marks
        self._by_family = sentence.by_family if marks is sentence.marks else by_family(marks)

    def of(self, family: str, *names: str) -> list[Mark]:
        if family not in self._by_family or (family == "cue" and names and self.sentence.cues.isdisjoint(names)):
            return []
        marks = self._by_family[family]
        return [mark for mark in marks if mark.name in names] if names else marks

    def mentions_of_data(self) -> list[Mark]:
        cues = ("personal", "information", "sensitive", "referring")
        return [mark for mark in self.marks if mark.family == "data" or (mark.family == "cue" and mark.name in cues)]

    def part(self, start: int, end: int) -> "Clause":
        return Clause(self.sentence, start, end, [mark for mark in self.marks if start <= mark.start < end])

    def without(self, left_out: Container[Mark]) -> "Clause":
        return Clause(self.sentence, self.start, self.end, [mark for mark in self.marks if mark not in left_out])

    def words(self, start: int, end: int) -> list[str]:
        return self.sentence.words[max(start, self.start) : end]

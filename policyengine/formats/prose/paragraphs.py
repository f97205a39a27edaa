"""Goes through a paragraph's sentences, each of which may lean on those before it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.claims import CONDITIONS, NOTABLE_PURPOSES, UNREAD, UNSPECIFIED, Claim, Clause
from policyengine.formats.prose.clauses import claims_in, exceptions_to
from policyengine.formats.prose.consent import for_everyone, with_consent_to_cookies
from policyengine.formats.prose.context import (
    LONGEST_LABEL,
    after,
    answered,
    by_them,
    in_that_case,
    taking,
    together,
    under_heading,
    under_lead,
    with_opt_out,
)
from policyengine.formats.prose.handing_over import is_company
from policyengine.formats.prose.lexicon import Sentence
from policyengine.formats.prose.recipients import as_hired, recipients_among
from policyengine.formats.prose.withheld import without_the_withheld

_LONGEST_MEMORY = 2
"""How many sentences back "this information" may reach."""
_WORDS_PER_ITEM = 6
_SHORTEST_LIST = 3
_OF_DEFINITIONS = ("personal", "regional", "sensitive", "aggregate")
"""A list with one of these cues may only say what the law, or the policy, means by a word."""
_TELLING_CUES = ("personal", "information", "sensitive", "referring", "introduces", "their_cookies", "refraining")
_GOES_ON = lexicon.small_words("goes_on")
_OPENS_NO_THING = lexicon.small_words("opens_no_thing")


class Place(NamedTuple):
    """Where a paragraph stands."""

    section: Claim
    lead: Claim | None
    """The sentence that opens its list."""
    is_item: bool
    is_off_topic: bool


@dataclass(slots=True)
class Memory:
    """What one paragraph leaves to the next."""

    recent: Claim | None = None
    """What "this information" would mean."""
    question: list[Claim] = field(default_factory=list)
    """What the last sentence asked, if it was a question."""
    denial: Claim | None = None
    """What the last sentence denied, if it did no more than that."""


def claims_in_paragraph(sentences: list[Sentence], place: Place, memory: Memory) -> Iterator[Claim]:
    """Brings `memory` up to the paragraph's end."""
    if place.lead and "right" in place.lead.cues:
        if not _opens_its_own_list(sentences[-1]):
            return _sales_among_rights(sentences)
        place = place._replace(lead=None)
    paragraph = _Paragraph(sentences, place, memory)
    claims = [claim for number, sentence in enumerate(sentences) for claim in paragraph.claims(number, sentence)]
    recent = paragraph.previous if paragraph.since <= _LONGEST_MEMORY else None
    # Within an item, "this information" is the item's. After the list, it is that of all its items.
    memory.recent = together(memory.recent, recent) if recent and place.lead and paragraph.own else recent
    if any(claim.choice == "opt-in" for claim in claims):
        claims = with_consent_to_cookies(list(for_everyone(claims, place.section)))
    return with_opt_out(without_the_withheld(claims, sentences), sentences) if claims else iter(())


def _opens_its_own_list(sentence: Sentence) -> bool:
    """As "last year we sold the following categories:" does, even as an item under words on the law."""
    return sentence.text.endswith(":") and sentence.has("introduces") and _says_we(sentence, "collect", "share", "sell")


def _sales_among_rights(sentences: list[Sentence]) -> Iterator[Claim]:
    """A list of rights states no practice, but it is where many policies say whether they sell."""
    for number, sentence in enumerate(sentences):
        # The item's first words go on from its lead-in, unless they are a label.
        if (number or ":" in sentence.words) and _says_we(sentence, "sell") and not sentence.has("categories"):
            yield from (claim for claim in claims_in(sentence) if claim.act == "sell")


def _says_we(sentence: Sentence, *acts: str) -> bool:
    verbs = [mark for mark in sentence.by_family.get("act", ()) if mark.name in acts]
    is_ours = any("we" in sentence.words[max(0, verb.start - 4) : verb.end] for verb in verbs)
    return is_ours and sentence.words[0] not in CONDITIONS


class _Paragraph:
    """A paragraph that is being read."""

    def __init__(self, sentences: list[Sentence], place: Place, memory: Memory) -> None:
        self.place = place
        self.memory = memory
        self.section = place.section
        self.has_label = len(sentences) > 1 and _is_label(sentences[0])
        is_after_sibling = place.lead is not None and place.is_item and place.lead.is_passed_on
        self.previous = None if is_after_sibling else memory.recent
        self.own: Claim | None = None
        """What this paragraph itself has spoken of."""
        self.since = 1
        """How many sentences back `previous` lies."""
        self.others: Claim | None = None
        """Whom "they" would mean."""
        self.sentences = sentences

    def claims(self, number: int, sentence: Sentence) -> list[Claim]:
        lead, memory = self.place.lead, self.memory
        answers = answered(memory.question, sentence) if memory.question else []
        stands_alone = not (lead or self.place.is_item or memory.denial or (self.has_label and number <= 1))
        if stands_alone and _is_idle(sentence):
            self.since += 1
            memory.question = []
            return answers
        if memory.denial and sentence.has("exception") and (allowed := exceptions_to(memory.denial, sentence)):
            memory.denial = None
            return allowed
        claims = []
        for bare in _item_claims(sentence, lead) if lead and number == 0 else claims_in(sentence):
            claim = self._following(self._placed(bare, number), number)
            if claim.act and not (self.place.is_off_topic and _is_beside_the_point(claim)):
                section = self.section.but(data=[]) if lead and self.section.data else self.section
                claims.append(under_heading(claim, section))
                if _is_referable(claims[-1]):
                    self.previous = together(self.own if number else None, claims[-1])
                    self.own = self.previous
                    self.since = 0
        self.since += 1
        self.others = _others_named(sentence, claims, self.others)
        is_question = sentence.is_question
        memory.question = claims if is_question else []
        memory.denial = claims[-1] if claims and all(claim.is_denied for claim in claims) else None
        is_bare_label = self.has_label and number == 0 and not any(map(self._tells_as_a_label, claims))
        return answers if is_bare_label or is_question else answers + claims

    def _tells_as_a_label(self, claim: Claim) -> bool:
        """In "Usage data. We share only totals with advertisers", the label's data goes to no one else."""
        is_unaddressed = claim.act == "share" and not claim.is_denied and claim.recipients in ([], [UNSPECIFIED])
        label, *rest = ("recipient" in sentence.by_family for sentence in self.sentences)
        is_told_below = any(rest) and not label and not self.sentences[0].has("their_cookies")
        return bool(claim.data) and not (is_unaddressed and is_told_below)

    def _placed(self, claim: Claim, number: int) -> Claim:
        """With what it takes from the lead-in or the heading above it."""
        lead = self.place.lead
        is_fragment = number == 0 or (self.has_label and number == 1)
        if self.has_label and number == 0:
            self.section = _within(claim, self.section)
        if self.memory.denial and _goes_on(claim):
            # "We collect no sensitive data. This includes your religion."
            return taking(claim, self.memory.denial, act=True).but(is_denied=True)
        if lead and (is_fragment or claim.act):
            return under_lead(claim, lead, is_fragment)
        if is_fragment and _leans_on(self.section, claim, self.place.is_item, self.has_label):
            return under_lead(claim, self.section, is_fragment)
        return claim

    def _following(self, claim: Claim, number: int) -> Claim:
        """With what it takes from the sentences before it."""
        if self.others and claim.says_they and not claim.is_denied:
            claim = by_them(claim, self.others)
        if self.previous and self.since <= _LONGEST_MEMORY and (number or _refers_back(claim)):
            claim = after(claim, self.previous, is_next=self.since <= 1)
        elif self.own and self.own.is_passed_on and claim.act == "sell" and {"deemed", "referring"} <= claim.cues:
            # "This sharing may be a sale" is about the paragraph's sharing, however far back that stands.
            claim = after(claim, self.own, is_next=False)
        if number and "in_that_case" in claim.cues:
            claim = in_that_case(claim, self.sentences[number - 1])
        if self.has_label and self.section.choice == "opt-in" and claim.is_passed_on and not claim.is_denied:
            # "With your consent. We share it with…"
            sentences = list(dict.fromkeys(self.section.sentences + claim.sentences))
            claim = claim.but(choice="opt-in", sentences=sentences)
        if not claim.act and not claim.is_denied and _spells_out(claim):
            claim = _as_listed(claim, self.place.lead or self.section, self.place.is_off_topic)
        return claim


def _is_idle(sentence: Sentence) -> bool:
    """Whether it has no word that a practice, or the lead-in to one, could rest on."""
    if not sentence.by_family.keys() <= {"cue", "act"}:
        return False
    if "act" not in sentence.by_family:
        return True
    is_quiet = sentence.cues.isdisjoint(_TELLING_CUES) and sentence.text.endswith(".") and "your" not in sentence.words
    return is_quiet and {"share", "sell"}.isdisjoint(sentence.names("act"))


def _goes_on(claim: Claim) -> bool:
    sentence = claim.sentences[-1]
    opens_with_example = any(mark.name == "example" and mark.start <= 2 for mark in sentence.marks)
    return opens_with_example and sentence.words[0] in _GOES_ON and not claim.says_we


def _as_listed(claim: Claim, around: Claim, is_off_topic: bool) -> Claim:
    """A list of data with no verb. Where nothing around it says why it is there, it is taken as collected."""
    if around.act:
        return under_lead(claim, around, is_fragment=True)
    is_plain_list = len(claim.data) >= _SHORTEST_LIST and claim.cues.isdisjoint(_OF_DEFINITIONS)
    return claim.but(act="collect") if is_plain_list and not (is_off_topic or around.is_denied) else claim


def _is_beside_the_point(claim: Claim) -> bool:
    """In a section on rights, security or the like."""
    opens_list = claim.act == "collect" and "introduces" in claim.cues
    names_recipient = claim.is_passed_on and bool(claim.recipients or claim.data or claim.act == "sell")
    return not (claim.says_we or names_recipient or claim.is_denied or opens_list)


def _others_named(sentence: Sentence, claims: list[Claim], earlier: Claim | None) -> Claim | None:
    """Whom "they" would mean in the next sentence."""
    passed_on = [claim for claim in claims if claim.is_passed_on and claim.recipients and not claim.is_denied]
    if passed_on:
        return passed_on[-1]
    if any(claim.says_we for claim in claims) or "data" in sentence.by_family:
        return None
    companies = [mark for mark in sentence.by_family.get("recipient", ()) if is_company(mark)]
    if not companies:
        return earlier
    whole = Clause(sentence, 0, len(sentence.words), sentence.marks)
    named = recipients_among(as_hired(companies, whole), sentence.words)
    purposes = [name for name in sentence.names("purpose") if name in NOTABLE_PURPOSES]
    return Claim([sentence], recipients=named, purposes=purposes)


def _item_claims(sentence: Sentence, lead: Claim) -> list[Claim]:
    """An item in words that the lexicon lacks still gets what its lead-in says."""
    if sentence.marks and not all(mark.name in ("information", "example") for mark in sentence.marks):
        return claims_in(sentence)
    opening = lead.sentences[-1]
    lists_data = lead.act == "collect" and not lead.data and opening.text.endswith(":") and not _asks_why(opening)
    lists_data = lists_data and (lead.mentions_data or opening.has("introduces") or len(opening.words) <= LONGEST_LABEL)
    if lead.act == "sell" and not lead.data and _lists_what_is_sold(opening):
        categories = [mark.name for mark in lexicon.find("category", sentence.words)]
        return [Claim([sentence], data=categories or [UNREAD])]
    is_a_thing = not sentence.text.endswith(":") and _OPENS_NO_THING.isdisjoint(sentence.words[:1])
    return [Claim([sentence], data=[UNREAD] if lists_data and is_a_thing else [])]


def _asks_why(opening: Sentence) -> bool:
    return opening.has("ways") or opening.words[-3:] == ["order", "to", ":"]


def _lists_what_is_sold(opening: Sentence) -> bool:
    return opening.has("categories") and opening.has("introduces") and "recipient" not in opening.by_family


def _leans_on(section: Claim, claim: Claim, is_item: bool, has_label: bool) -> bool:
    if not section.act:
        # "What we never do"
        return is_item and section.is_denied
    return not claim.act and (is_item or has_label or _spells_out(claim))


def _refers_back(claim: Claim) -> bool:
    """Whether the first words of a paragraph lean on the one before. Under a label of its own, they do not."""
    return not claim.cues.isdisjoint(["referring", "those"]) and ":" not in claim.sentences[-1].words[:LONGEST_LABEL]


def _is_referable(claim: Claim) -> bool:
    return not claim.is_denied and not claim.is_incidental and (claim.mentions_data or claim.is_passed_on)


def _is_label(sentence: Sentence) -> bool:
    """Such as "Service providers." at the start of a paragraph."""
    return sum(map(str.isalnum, sentence.words)) <= LONGEST_LABEL and "we" not in sentence.words[:2]


def _within(label: Claim, section: Claim) -> Claim:
    act = label.act if label.act != "sell" else "share"
    return label.but(act=act or section.act, is_denied=label.is_denied or section.is_denied)


def _spells_out(claim: Claim) -> bool:
    sentence = claim.sentences[-1]
    items = sum(mark.family == "data" for mark in sentence.marks)
    if len(claim.data) >= _SHORTEST_LIST and len(sentence.words) <= items * _WORDS_PER_ITEM:
        # Nothing but a list: "Your name, email address and age."
        return True
    return bool(claim.data) and ("example" in claim.cues or ":" in sentence.words[:LONGEST_LABEL])

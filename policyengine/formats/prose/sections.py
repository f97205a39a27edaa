"""Goes through a policy's headings, lists and tables, and gives each claim its surroundings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.claims import Claim
from policyengine.formats.prose.clauses import claims_in
from policyengine.formats.prose.context import (
    LONGEST_LABEL,
    taking,
)
from policyengine.formats.prose.lexicon import Sentence, Text
from policyengine.formats.prose.paragraphs import Memory, Place, claims_in_paragraph
from policyengine.formats.prose.passages import UNMARKED_HEADING, Block, Passage, Table
from policyengine.formats.prose.rows import Cells, claims_in_row, columns_of

_BEFORE_LIST = lexicon.small_words("before_list")
_OPENS_EXCEPTION = lexicon.small_words("opens_exception")
_MOST_LEAD_INS = 12
_REACH_OF_SUBJECT = 3
"""For how many paragraphs a heading's purpose and data hold. Further on, a new heading has often gone unnoticed."""


@dataclass(slots=True)
class _Heading:
    level: int
    claim: Claim
    is_off_topic: bool
    """The section is on rights, security or the like, so only "we collect…" and its kind count in it."""
    paragraphs: int = 0


@dataclass(slots=True)
class _Lead:
    """A sentence that opens a list, or an item with items under it."""

    depth: int
    claim: Claim
    is_numbered_by_hand: bool = False
    has_marked_items: bool = False
    has_items: bool = False


def claims_of(blocks: Iterable[Block], text: Text) -> Iterator[Claim]:
    """Every practice and denial in a policy, each with an act."""
    reader = _Reader(text)
    for block in blocks:
        yield from reader.table(block) if isinstance(block, Table) else reader.passage(block)


class _Reader:
    """Goes through a policy from top to bottom, and remembers what the next passage may lean on."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.cells = Cells(text)
        self.headings: list[_Heading] = []
        self.leads: list[_Lead] = []
        self.memory = Memory()
        self.last_passage: list[Sentence] = []

    def passage(self, passage: Passage) -> Iterator[Claim]:
        sentences = self.last_passage = self.text[passage]
        lead = self._lead_for(passage, sentences)
        if passage.heading and lead is None:
            yield from self._open_section(passage, sentences)
        elif sentences:
            yield from self._paragraph(passage, sentences, lead)

    def table(self, table: Table) -> Iterator[Claim]:
        around = self.leads[-1].claim if self.leads else self._section()
        columns, rows = columns_of(table, self.text, self.last_passage)
        for row in rows:
            if columns:
                yield from claims_in_row(columns, row, self.cells, around)
                continue
            # Without names for its columns, a row is read as one item of a list.
            sentences = [sentence for cell in row for passage in cell for sentence in self.text[passage]]
            if sentences:
                yield from self._sentences(sentences, around if around.act else None)
        self.leads = []
        if self.headings:
            self.headings[-1].paragraphs += _REACH_OF_SUBJECT

    def _lead_for(self, passage: Passage, sentences: list[Sentence]) -> Claim | None:
        while self.leads and not self._is_under(self.leads[-1], passage, sentences):
            self.leads.pop()
        if not self.leads:
            return None
        lead = self.leads[-1]
        lead.has_items = True
        lead.has_marked_items = lead.has_marked_items or passage.depth > lead.depth
        return lead.claim

    def _is_under(self, lead: _Lead, passage: Passage, sentences: list[Sentence]) -> bool:
        if 0 < passage.heading < UNMARKED_HEADING or not sentences:
            return False
        if passage.depth > lead.depth:
            return True
        last = lead.claim.sentences[-1]
        if _has_lost_its_indent(passage, last, lead):
            return True
        opens_list = last.text.endswith(":") or (last.has("introduces") and len(sentences[0].words) <= LONGEST_LABEL)
        if passage.depth < lead.depth or lead.depth or lead.has_marked_items or not opens_list:
            return False
        # A list may be mere lines, which end where whole sentences begin again.
        if passage.heading:
            claim = _heading_of(passage, sentences).claim
            return not passage.bold and not passage.text.isupper() and (not claim.act or bool(claim.data))
        first = sentences[0]
        return not lead.has_items or "we" not in first.words[:6] or ":" in first.words[:LONGEST_LABEL]

    def _open_section(self, passage: Passage, sentences: list[Sentence]) -> Iterator[Claim]:
        heading = _heading_of(passage, sentences)
        self.leads = []
        self.memory = Memory(question=claims_in(sentences[-1]) if sentences and sentences[-1].is_question else [])
        # An unmarked heading that names no act, such as "Service providers", lies within the one before that does.
        is_major = heading.level < UNMARKED_HEADING or heading.claim.act or heading.is_off_topic
        if not is_major:
            heading.level += 1
        while self.headings and self.headings[-1].level >= heading.level:
            self.headings.pop()
        section = self._section()
        if heading.claim.data and not heading.claim.act and section.act == "collect" and not section.is_denied:
            # "Location information", under "What we collect".
            yield taking(heading.claim, section, act=True)
        self.headings.append(heading)
        if passage.text.endswith(":") and heading.claim.act:
            self.leads = [_Lead(0, heading.claim)]
        is_sentence = bool(sentences) and sentences[0].words[:1] == ["we"]
        if is_sentence and not passage.text.endswith(":"):
            yield from self._sentences(sentences, None)

    def _section(self) -> Claim:
        """What the headings say: the act of the nearest that has one, and the subject of the last."""
        if not self.headings:
            return Claim([])
        last = self.headings[-1].claim
        if self.headings[-1].paragraphs > _REACH_OF_SUBJECT and (last.purposes or last.data):
            last = last.but(purposes=[], data=[])
        for heading in reversed(self.headings):
            if heading.is_off_topic:
                return Claim([])
            if heading.claim.act or heading.claim.is_denied:
                sentences = list(dict.fromkeys(heading.claim.sentences + last.sentences))
                told = last.but(sentences=sentences, act=heading.claim.act, is_denied=heading.claim.is_denied)
                return told.but(recipients=last.recipients or heading.claim.recipients)
        return last

    def _paragraph(self, passage: Passage, sentences: list[Sentence], lead: Claim | None) -> Iterator[Claim]:
        last = sentences[-1]
        if self.headings and not passage.depth and lead is None:
            self.headings[-1].paragraphs += 1
        is_item = passage.depth > 0 or (lead is not None and passage.text[:1].islower())
        claims = list(self._sentences(sentences, lead, is_item))
        points_below = last.has("introduces") and not last.has("aside")
        is_unfinished = _breaks_off(last) or (last.text[-1:].isalpha() and last.has("right"))
        opens_list = last.text.endswith(":") or is_unfinished or (points_below and not passage.depth)
        if opens_list or passage.depth:
            ending = [claim for claim in claims if claim.sentences[-1] is last]
            if ending:
                self.leads.append(_Lead(passage.depth, _as_lead(ending), passage.is_numbered_by_hand))
            elif opens_list:
                self.leads.append(_Lead(passage.depth, self._bare_lead(last, lead), passage.is_numbered_by_hand))
            if last.text.endswith(":"):
                # Its items say what it would say, and more exactly.
                claims = [claim for claim in claims if claim.sentences[-1] is not last or _stands_alone(claim)]
        yield from claims

    def _bare_lead(self, sentence: Sentence, outer: Claim | None) -> Claim:
        """For "Examples:", and for a lead-in such as "You have the right to:", whose items are no practices."""
        if any(map(sentence.has, ("right", "definition", "opt_out", "users_duty", "contents"))):
            return Claim([sentence], cues=frozenset(["right"]))
        if sentence.has("refraining"):
            return Claim([sentence], is_denied=True)
        around = outer or (self.memory.recent if sentence.has("example") else None) or self._section()
        return around.but(sentences=[*around.sentences[-_MOST_LEAD_INS:], sentence])

    def _sentences(self, sentences: list[Sentence], lead: Claim | None, is_item: bool = False) -> Iterator[Claim]:
        is_off_topic = lead is None and bool(self.headings) and self.headings[-1].is_off_topic
        return claims_in_paragraph(sentences, Place(self._section(), lead, is_item, is_off_topic), self.memory)


def _has_lost_its_indent(item: Passage, opening: Sentence, lead: _Lead) -> bool:
    """Whether an item belongs to a list within a list, though it stands no deeper than its lead-in."""
    goes_on, is_level = item.text[:1].islower(), item.depth == lead.depth
    if _breaks_off(opening):
        return goes_on and is_level
    if not lead.depth or lead.has_marked_items or not opening.text.endswith(":"):
        return False
    if not opening.has("exception"):
        return is_level and lead.is_numbered_by_hand and not item.is_numbered_by_hand
    is_fragment = not item.text.endswith((".", ":")) or item.text.partition(" ")[0].lower() in _OPENS_EXCEPTION
    return goes_on or (is_level and (is_fragment or not lead.has_items))


def _breaks_off(sentence: Sentence) -> bool:
    """As "we share it with our partners to" does."""
    return sentence.text[-1:].isalpha() and not _BEFORE_LIST.isdisjoint(sentence.words[-1:])


def _heading_of(passage: Passage, sentences: list[Sentence]) -> _Heading:
    claims = [claim for sentence in sentences[-1:] for claim in claims_in(sentence)]
    claim = claims[0] if claims else Claim(sentences[-1:])
    topics = {mark.name for sentence in sentences for mark in lexicon.find("topic", sentence.words)}
    if not (claim.mentions_data or claim.says_we or "practice" in topics):
        # "Track your order", in a menu.
        claim.act = None
    if not claim.act:
        claim.is_denied = any(sentence.has("refraining") for sentence in sentences)
    if not claim.act and "inventory" in topics and "other" not in topics and not claim.is_denied:
        claim.act = "collect"
    if not claim.act and "purposes" in topics:
        claim.act = "use"
    if claim.act == "sell":
        # "Sale of personal information" stands as often above a denial.
        claim.act = "share"
    is_off_topic = "other" in topics and not claim.act
    return _Heading(passage.heading, claim, is_off_topic or any(sentence.has("right") for sentence in sentences))


def _stands_alone(claim: Claim) -> bool:
    if claim.act == "sell" and not claim.is_denied:
        return claim.sentences[-1].cues.isdisjoint(["categories", "ways"])
    return claim.is_denied or bool(claim.data and not claim.is_passed_on)


def _as_lead(claims: list[Claim]) -> Claim:
    """The items under "we do not share it, except:" are what is shared."""
    last = claims[-1]
    if last.is_denied and not last.mentions_data and not claims[0].is_denied:
        # "We collect the following, and do not use it to contact you:"
        return claims[0]
    if last.act == "sell" and not last.is_denied and last.cues & {"ways", "categories"} == {"ways"}:
        # Under "we may use, sell or disclose it in these cases:", an item does not say which of them it is.
        return last if last.sentences[-1].names("act") == ["sell"] else last.but(act="share")
    if last.is_denied and "exception" in last.cues:
        act = "share" if last.is_passed_on else last.act
        return last.but(act=act, is_denied=False, purposes=[], choice="always")
    return last

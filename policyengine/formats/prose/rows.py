"""Tables, whose columns say what is collected, why, and who gets it. A row links its cells, and nothing else."""

from collections.abc import Iterator
from typing import NamedTuple

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.claims import UNSPECIFIED, Act, Claim
from policyengine.formats.prose.clauses import claims_in
from policyengine.formats.prose.lexicon import Sentence, Text
from policyengine.formats.prose.passages import Block, Cell, Passage, Table

MAX_COLUMNS = 20

_MOST_LINES_IN_ROW = 4
_LONGEST_LINE_OF_TITLES = 6
_LONGEST_LINE = 120
_LONGEST_TITLE = 30
_LONGEST_CAPTION = 12
_NAMES_DATA = lexicon.small_words("opens_title_of_data")
_WHO = lexicon.small_words("title_of_recipients")
_IN_HOUSE = lexicon.small_words("in_house")
_KINDS = ("ignored", "retention", "shared_for", "sold", "recipients", "purposes", "collected", "data")
_LONGEST_PROVIDER_TITLE = 3


class Column(NamedTuple):
    """What a column holds, as a key under `column` in the grammar, and the words above it."""

    kind: str
    title: list[Sentence]


class _Entry(NamedTuple):
    """A cell under its column."""

    column: Column
    sentences: list[Sentence]
    claims: list[tuple[Sentence, Claim]]
    """What each of its sentences affirms."""

    @property
    def answer(self) -> str | None:
        """Whether it begins with yes or no."""
        return self.sentences[0].answer if self.sentences and self.sentences[0].words else "no"


class Cells:
    """Reads the cells of one policy's tables, many of which say the same."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._affirmed: dict[tuple[str, int], list[Claim]] = {}

    def entry(self, column: Column, cell: Cell) -> _Entry:
        sentences = _sentences(cell, self._text)
        told = [] if column.kind in ("ignored", "retention") else sentences
        return _Entry(column, sentences, [(each, claim) for each in told for claim in self._claims(each)])

    def _claims(self, sentence: Sentence) -> list[Claim]:
        # A sentence that defines a category lacks the mark that its later uses have.
        key = (sentence.text, len(sentence.marks))
        if key not in self._affirmed:
            self._affirmed[key] = [claim for claim in claims_in(sentence) if not claim.is_denied]
        return self._affirmed[key]


def _sentences(cell: Cell, text: Text) -> list[Sentence]:
    return [sentence for passage in cell for sentence in text[passage]]


def without_rows_that_say_no(blocks: list[Block], text: Text) -> list[Block]:
    """A table that was saved as text has each "collected" cell on a line of its own, after the rest of its row."""
    kept: list[Block] = []
    row_starts: int | None = None
    for block in blocks:
        line = text[block] if isinstance(block, Passage) and len(block.text) <= _LONGEST_LINE else []
        words = [word for sentence in line for word in sentence.words]
        answer = line[0].answer if 0 < len(words) <= 2 else None
        if answer == "no" and row_starts is not None and len(kept) - row_starts <= _MOST_LINES_IN_ROW:
            del kept[row_starts:]
        elif answer is None or row_starts is None:
            kept.append(block)
        is_title = 0 < len(words) <= _LONGEST_LINE_OF_TITLES and "collect" in words[-3:] and "we" not in words
        if isinstance(block, Passage) and block.text.endswith("?") and not is_title:
            row_starts = None  # The "No" that follows answers this question.
        elif is_title or (answer and row_starts is not None):
            row_starts = len(kept)
    return kept


def columns_of(table: Table, text: Text, passage_above: list[Sentence]) -> tuple[list[Column], list[list[Cell]]]:
    """The columns, if one of the first rows names them, and the rows below it."""
    for number, row in enumerate(table.rows[:3]):
        titles = [_sentences(cell, text) for cell in row]
        if sum(map(bool, titles)) < 2:
            continue
        if len(titles) > MAX_COLUMNS:
            break
        columns = [Column(_kind(title), title) for title in titles]
        captions = [_sentences(cell, text) for above in table.rows[:number] for cell in above]
        if len(passage_above) == 1 and _is_a_caption(passage_above[0]):
            captions.append(passage_above)
        if columns[0].kind == "recipients" and any(_kind(caption) == "ignored" for caption in captions if caption):
            # Under "Where we get your data", third parties are sources.
            columns[0] = columns[0]._replace(kind="ignored")
        is_short = all(sum(len(sentence.words) for sentence in title) <= _LONGEST_TITLE for title in titles)
        names_data = any(len(sentence.names("data")) > 1 for title in titles for sentence in title)
        if is_short and not names_data and any(column.kind != "other" for column in columns):
            return columns, table.rows[number + 1 :]
        break
    return [], table.rows


def _is_a_caption(sentence: Sentence) -> bool:
    return len(sentence.words) <= _LONGEST_CAPTION and not sentence.does("share") and not sentence.does("sell")


def _kind(title: list[Sentence]) -> str:
    marks = [mark.name for sentence in title for mark in lexicon.find("column", sentence.words)]
    found = set(marks)
    if "provider" in found and found <= {"provider", "data"} and len(title[0].words) <= _LONGEST_PROVIDER_TITLE:
        return "provider" if marks[-1] == "provider" else "data"
    if marks[:2] == ["data", "data"] and found <= {"data", "purposes", "provider"}:
        # "Categories of data used for this purpose"
        return "data"
    if "purposes" in found and found & {"ignored"} and "purpos" in title[0].words[:3]:
        # "Purpose and legal basis"
        return "purposes"
    if {"recipients", "data"} <= found and title[0].has("consent"):
        # "Data that you can choose to share"
        return "data"
    return next((kind for kind in _KINDS if kind in found), "other")


def claims_in_row(columns: list[Column], row: list[Cell], cells: Cells, around: Claim) -> Iterator[Claim]:
    entries = [cells.entry(column, cell) for column, cell in zip(columns, row, strict=False)]
    if any(column.kind == "ignored" for column in columns[:1]) and not any(column.kind == "data" for column in columns):
        return
    if any(entry.column.kind == "collected" and entry.sentences and entry.answer == "no" for entry in entries):
        return
    # A column such as "Categories of data sold" holds data, not recipients.
    holding_data = [entry for entry in entries if entry.column.kind in ("data", "collected", "other")]
    subject = _gathered(holding_data or entries[:1], "data")
    purposes = _gathered(list(filter(_gives_purposes, entries)), "purposes")
    shared_for = _gathered([entry for entry in entries if entry.column.kind == "shared_for"], "purposes")
    if not subject.data and (title := _title_on_cookies(columns)):
        subject = Claim(title, data=["cookie"])
        if not purposes.purposes:
            purposes = _gathered(holding_data, "purposes")
    subject.cues |= {"personal"} if purposes.purposes else set()
    for entry in filter(_is_consent_alone, entries):
        subject.choice = "opt-in"
        subject.sentences += entry.sentences if subject.sentences else []
    outlets = [entry for entry in entries if entry.column.kind in ("sold", "recipients")]
    is_list_of_recipients = columns[0].kind == "recipients" and _gathered(entries[:1], "recipients").recipients
    naming = [entry for entry in entries if entry.column.kind == "provider"]
    named = _gathered(naming or (entries[:1] if around.is_passed_on else []), "recipients")
    if not outlets and named.recipients:
        yield _joined("share", subject, purposes, named)
        return
    if not outlets and around.act == "sell" and not around.is_denied and subject.data:
        # "We have sold these categories:"
        yield _joined("sell", subject, purposes, around)
    if not is_list_of_recipients:
        # The column's title is what says that the cell's data is collected.
        title = holding_data[0].column.title[:1] if holding_data and subject.sentences else []
        collected = _joined("collect", subject, purposes)
        yield collected.but(sentences=title + collected.sentences)
    elif not shared_for.purposes:
        shared_for = purposes
    if pair := _who_and_what(outlets):
        who, what = pair
        yield _joined("share", _gathered([what], "data"), _gathered([who], "purposes"), _gathered([who], "recipients"))
        return
    for entry in outlets:
        if entry.answer != "no":
            yield from _passed_on(entry, columns, subject, shared_for)


def _title_on_cookies(columns: list[Column]) -> list[Sentence]:
    """The title that shows each row to be a cookie, which its name, such as "_ga", does not."""
    return [sentence for column in columns for sentence in column.title if sentence.has("cookie_column")][:1]


def _who_and_what(outlets: list[_Entry]) -> tuple[_Entry, _Entry] | None:
    """The cells under "Who we share with" and "What we share", which make one practice together."""
    if [entry.column.kind for entry in outlets] != ["recipients", "recipients"]:
        return None
    for who, what in (outlets, outlets[::-1]):
        is_about_data = any(_NAMES_DATA.intersection(sentence.words[:1]) for sentence in what.column.title)
        if is_about_data and _gathered([who], "recipients").recipients and _gathered([what], "data").data:
            return who, what
    return None


def _gives_purposes(entry: _Entry) -> bool:
    """A purpose in a long description is that of one of its data, not of the whole row."""
    kind = entry.column.kind
    return kind == "purposes" or (kind == "other" and len(entry.sentences) <= _MOST_LINES_IN_ROW)


def _is_consent_alone(entry: _Entry) -> bool:
    """Whether the cell gives consent as the only legal basis."""
    words = [word for sentence in entry.sentences for word in sentence.words]
    return entry.column.kind == "ignored" and words in (["consent"], ["your", "consent"])


def _passed_on(entry: _Entry, columns: list[Column], subject: Claim, purposes: Claim) -> Iterator[Claim]:
    act: Act = "sell" if entry.column.kind == "sold" else "share"
    recipients = _gathered([entry], "recipients")
    own_data = _gathered([entry], "data")
    affirms = any(claim.is_passed_on for _, claim in entry.claims)
    is_filled = affirms or entry.answer == "yes" or (bool(subject.data) and _names_someone(entry))
    if not (recipients.recipients or own_data.data or is_filled):
        return
    title = Claim(entry.column.title + (recipients.sentences or entry.sentences[:1]))
    if any(sentence.has("consent") for column in columns for sentence in column.title):
        title.choice = "opt-in"
    title.recipients = recipients.recipients or [UNSPECIFIED]
    title.purposes = [name for sentence in entry.column.title for name in sentence.names("purpose")]
    if act == "sell" and not any(map(_speaks_only_of_sale, entry.column.title)):
        # Under "Disclosed or sold to", a service provider is not a buyer.
        act = "share"
    # One datum among recipients is more likely part of a name, as in "email providers".
    has_own_data = len(own_data.data) > 2 or (own_data.data and not recipients.recipients)
    yield _joined(act, own_data if has_own_data else subject, purposes, title)


def _names_someone(entry: _Entry) -> bool:
    """Under "Recipients", words that the lexicon lacks, or "all of the above", still stand for somebody."""
    words = [word for sentence in entry.sentences for word in sentence.words]
    is_in_house = not _IN_HOUSE.isdisjoint(words) or any(sentence.has("negation") for sentence in entry.sentences)
    asks_who = any(not _WHO.isdisjoint(sentence.words) for sentence in entry.column.title)
    return asks_who and any(map(str.isalpha, words)) and not is_in_house


def _speaks_only_of_sale(title: Sentence) -> bool:
    return "disclos" not in title.words


def _gathered(entries: list[_Entry], part: str) -> Claim:
    """All the data, purposes or recipients that some cells affirm, with the sentences that name them."""
    gathered = Claim([])
    names: dict[str, None] = {}
    for entry in entries:
        for sentence, claim in entry.claims:
            gathered.cues |= claim.cues & {"personal", "information", "sensitive", "own_purposes"}
            if new := [name for name in getattr(claim, part) if name not in names]:
                names.update(dict.fromkeys(new))
                gathered.sentences.append(sentence)
                if claim.choice == "opt-in" and len(entry.sentences) <= 2:
                    gathered.choice = "opt-in"
    if len(names) > 1:
        names.pop(UNSPECIFIED, None)
    setattr(gathered, part, list(names))
    return gathered


def _joined(act: Act, *parts: Claim) -> Claim:
    claim = parts[0].but(act=act, sentences=list(dict.fromkeys(each for part in parts for each in part.sentences)))
    claim.purposes = list(dict.fromkeys(name for part in parts for name in part.purposes))
    claim.recipients = parts[-1].recipients
    claim.is_given = True
    claim.cues = claim.cues.union(*(part.cues & {"own_purposes"} for part in parts))
    if any(part.choice == "opt-in" for part in parts):
        claim.choice = "opt-in"
    return claim

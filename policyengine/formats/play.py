"""Google Play's Data safety form, as the Play Console exports it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from policyengine.formats.play_answers import Answers
from policyengine.formats.reading import (
    MAX_ITEMS,
    OURS,
    UNREAD_DATA,
    UNREAD_USE,
    Enumeration,
    Reading,
    covered,
    unstated_purposes,
)
from policyengine.inputs.document import Document
from policyengine.inputs.tables import WORKBOOK, Row, Table, read_table
from policyengine.model.diagnostics import Diagnostic, error, quote, suggest, warning
from policyengine.model.elements import Broad, Choice, Name
from policyengine.model.knowledge import table
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement

_TABLE = table("formats/play")
_COLUMNS = ("question_id", "response_id", "response_value")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": None}
_ANSWER = re.compile(r'(?im)^\ufeff?"?PSL_DATA[\w:]+"?[,;\t]"?\w*"?[,;\t]')
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")

_COLLECTS = "PSL_DATA_COLLECTION_COLLECTS_PERSONAL_DATA"
_DELETION, _AUTO_DELETED = "PSL_SUPPORT_DATA_DELETION_BY_USER", "DATA_DELETION_NO_AUTO_DELETED"
_AUTO_DELETED_DAYS = 90
_USAGE_QUESTIONS = _HANDLING, _EPHEMERAL, _CONTROL, _COLLECTED_FOR, _SHARED_FOR = (
    "PSL_DATA_USAGE_COLLECTION_AND_SHARING",
    "PSL_DATA_USAGE_EPHEMERAL",
    "DATA_USAGE_USER_CONTROL",
    "DATA_USAGE_COLLECTION_PURPOSE",
    "DATA_USAGE_SHARING_PURPOSE",
)
_OPTIONAL = "PSL_DATA_USAGE_USER_CONTROL_OPTIONAL"
_BOTH = (_COLLECTED_FOR, _SHARED_FOR)
_PARTNERS = "other_recipient"
_PERHAPS_PARTNERS = Broad("other companies, which it does not rule out", (*OURS, _PARTNERS))
_PERHAPS_ADVERTISERS = Broad("advertising companies, which it does not rule out", ("advertisers",))

_Purposes = dict[tuple[Name, ...], list[Name]]
"""For each set of recipients."""

_TYPES = {name: covered(_TABLE["words"].get(name), units) for name, units in _TABLE["data"].items()}
_ANY_PURPOSE = unstated_purposes(use["purposes"] for use in _TABLE["purposes"].values())

DATA = Enumeration("data type", _TYPES, UNREAD_DATA, _TABLE["prefix"])
PURPOSES = Enumeration("purpose", _TABLE["purposes"], UNREAD_USE, _TABLE["prefix"])
HANDLINGS: Enumeration[Sequence[str]] = Enumeration(
    "answer",
    {"ONLY_COLLECTED": [_COLLECTED_FOR], "ONLY_SHARED": [_SHARED_FOR], "COLLECTED_AND_SHARED": _BOTH},
    _BOTH,
    "PSL_DATA_USAGE_",
)


def table_in(document: Document) -> Table | None:
    def is_header(cells: list[str]) -> bool:
        return len(cells) > 2 and any(cell.startswith("question_id") for cell in cells)

    # Only the ids matter, and they are ASCII. A spreadsheet may save the translated labels in any code page.
    return read_table(document, is_header, any_code_page=True)


def _has_answers(document: Document) -> bool:
    """Rows of answers tell a form even without its header, unless they are an example in some other kind of file."""
    is_table = "." not in document.file_name or document.file_name.lower().endswith(_TABLE_SUFFIXES)
    return bool(_ANSWER.search(document.head) if is_table else _ANSWER.match(document.head))


def recognises(document: Document) -> bool:
    if document.start.startswith(WORKBOOK):
        may_be_table = b"xl/" in document.start
    elif _has_answers(document):
        return True
    else:
        may_be_table = "question" in document.head[:2048].lower()
    if not may_be_table or (found := table_in(document)) is None:
        return False
    # Surveys have a "question id" too.
    is_export = re.search("machine_readable|answer_requirement", " ".join(found.columns))
    if is_export or any("PSL_" in str(row.cells).upper() for row in islice(found.rows, 50)):
        return True
    _columns(found, document)
    return False


def read(document: Document) -> Iterator[Policy]:
    reading = Reading(document.source)
    general, usages = _answers(document, reading)
    kept = _AUTO_DELETED_DAYS if list(general.given[_DELETION]) == [_AUTO_DELETED] else None
    declared = [statement for kind, usage in usages.items() for statement in _statements(kind, usage, kept, reading)]
    collects = {"true": True, "false": False}.get(next(iter(general.given[_COLLECTS]), ""))
    if declared and collects is None:
        message = "the form does not answer whether data is collected or shared"
        _note(
            [warning("unanswered", message, f"set {_COLLECTS} to true").at(None, general.rows.get(_COLLECTS))], reading
        )
    else:
        _note(general.faults("general"), reading)
    reading.line = None
    if declared and collects is False:
        message = "the form says that nothing is collected, yet names data; the data counts"
        reading.note(warning("contradiction", message, f"set {_COLLECTS} to true"))
    elif collects is False:
        declared = [Statement.of([])]
    elif not declared:
        hint = f"choose the data types, or set {_COLLECTS} to false"
        reading.note(error("no-statement", "the form does not say what is collected", hint))
    yield reading.policy(declared, cautions=_cautions(general) if usages else ())


def _cautions(general: Answers) -> Iterator[str]:
    for question, sentences in _TABLE["cautions"].items():
        yield from (sentences[answer] for answer in general.given[question] if answer in sentences)


def _answers(document: Document, reading: Reading) -> tuple[Answers, dict[str, Answers]]:
    """The general answers, and those about each type of data that is chosen or described."""
    general, chosen = Answers(), {}
    details: dict[str, Answers] = defaultdict(Answers)
    for row in _rows(document):
        question, response = row.cells["question_id"].upper(), row.cells["response_id"].upper()
        if question.startswith("PSL_DATA_TYPES"):
            if _chosen(row):
                chosen[response] = row.line
            continue
        part = general
        if question.startswith("PSL_DATA_USAGE"):
            kind, _, question = question.partition(":")[2].partition(":")
            part = details[kind]
        part.rows.setdefault(question, row.line)
        if answer := _answer(row, response, is_text=part is general and question != _COLLECTS):
            part.given[question][answer] = row.line
    usages = {kind: details[kind] for kind in chosen}
    for kind, usage in details.items():
        usage.line = chosen.get(kind) or min((min(lines.values()) for lines in usage.given.values()), default=None)
        if usage.given and kind not in chosen:
            fault = warning("not-asked", f"{quote(kind)} has answers, but is not chosen", "choose it, or clear them")
            _note([fault.at(None, usage.line)], reading)
            if any(answers.keys() != {"false"} for answers in usage.given.values()):
                usages[kind] = usage
    return general, usages


def _answer(row: Row, response: str, is_text: bool) -> str:
    """The response that is ticked; `true` or `false`; text, where that may stand; or nothing."""
    value = row.cells["response_value"]
    if is_text and value.lower() not in _BOOLEANS:
        return response or value
    if (chosen := _chosen(row)) is None:
        return ""
    if response:
        return response if chosen else ""
    return "true" if chosen else "false"


def _note(faults: Iterable[Diagnostic], reading: Reading) -> None:
    for fault in faults:
        reading.line = fault.line
        reading.note(fault)


def _rows(document: Document) -> Iterator[Row]:
    if (found := table_in(document)) is None and _has_answers(document):
        hint = "begin it with the row: Question ID,Response ID,Response value,Answer requirement,Label"
        raise document.failure(error("bad-table", "this Data safety form has no header row", hint), 1)
    found = found or Table([], iter(()))
    columns = _columns(found, document)
    for number, row in enumerate(found.rows, 1):
        if number > MAX_ITEMS:
            message = f"the form has more than the limit of {MAX_ITEMS:,} rows"
            raise document.failure(error("too-large", message, "export it again from the Play Console"), row.line)
        yield row._replace(cells={name: row.cells[column] for name, column in columns.items()})


def _columns(found: Table, document: Document) -> dict[str, str]:
    """The full heading of each column that we read. Raises `InputError` if one is missing."""
    columns = {name: next((column for column in found.columns if column.startswith(name)), "") for name in _COLUMNS}
    if missing := [name.replace("_", " ") for name, column in columns.items() if not column]:
        message = f"not a Data safety export: it has no column {' or '.join(map(quote, missing))}"
        raise document.failure(error("bad-table", message, "export the form again from the Play Console"), 1)
    return columns


def _chosen(row: Row) -> bool | None:
    if (value := row.cells["response_value"].lower()) not in _BOOLEANS:
        raise row.failure("response_value", "is neither true nor false", "write true or false, in English")
    return _BOOLEANS[value]


def _statements(kind: str, usage: Answers, kept: int | None, reading: Reading) -> Iterator[Statement]:
    """`kept` is the number of days after which the app deletes all its data, if it says so."""
    reading.line, answers = usage.line, usage.given
    data = reading.meaning(DATA, kind)
    for asked in [asked for asked in answers if asked not in _USAGE_QUESTIONS]:
        reading.note(error("unknown-key", f"unknown question {quote(asked)}", suggest(asked, _USAGE_QUESTIONS)))
    handlings = {handling for answer in answers[_HANDLING] for handling in reading.meaning(HANDLINGS, answer)}
    if not handlings:
        message = f"{quote(kind)} is not said to be collected or shared; it may be both"
        reading.note(warning("no-usage", message, f"answer {_HANDLING} for it"))
    else:
        _note(usage.faults("usage", f"{quote(kind)}: "), reading)
    # Play asks about choice only for collected data, so for any other an answer promises nothing.
    is_optional = _COLLECTED_FOR in handlings and list(answers[_CONTROL]) == [_OPTIONAL]
    choice: Choice = "opt-out" if is_optional else "always"
    for handling in _BOTH:
        if handlings and handling not in handlings and not answers[handling]:
            continue
        uses = []
        for purpose, line in answers[handling].items():
            reading.line = line
            uses.append(reading.meaning(PURPOSES, purpose))
        reading.line = usage.line
        if handlings and not uses:
            message = f"{quote(kind)} has no purpose; it may have any"
            reading.note(warning("no-purpose", message, f"answer {handling} for it"))
        if handling == _COLLECTED_FOR:
            by_recipients: _Purposes = {OURS: _purposes(uses) if uses else [_ANY_PURPOSE]}
        else:
            by_recipients = _sharing(uses, is_declared=bool(handlings or uses))
        # Being ephemeral or deleted is a promise about the app's own copy only.
        own_retention = "no_retention" if list(answers[_EPHEMERAL]) == ["true"] else kept
        retention = own_retention if handling == _COLLECTED_FOR else None
        for recipients, purposes in by_recipients.items():
            yield Statement.of(data, purposes, recipients, retention, choice=choice, line=usage.line)


def _purposes(uses: Iterable[Mapping[str, Any]]) -> list[Name]:
    return [name for use in uses for name in covered(use.get("words"), use["purposes"])]


def _sharing(uses: Sequence[Mapping[str, Any]], is_declared: bool) -> _Purposes:
    """With no purpose given it may have any, and so may go to advertisers, but it is not said to."""
    if not uses:
        return {
            (_PARTNERS if is_declared else _PERHAPS_PARTNERS,): [_ANY_PURPOSE],
            (_PERHAPS_ADVERTISERS,): _not_ruled_out(PURPOSES.meanings.values()),
        }
    by_recipients: _Purposes = defaultdict(list)
    for use in uses:
        by_recipients[tuple(use.get("shared_with", [_PARTNERS]))] += [*_purposes([use]), *_not_ruled_out([use])]
    return by_recipients


def _not_ruled_out(uses: Iterable[Mapping[str, Any]]) -> list[Name]:
    names = (name for use in uses for name in use.get("not_ruled_out", ()))
    return [Broad(f"{name}, which it does not rule out", (name,)) for name in names]

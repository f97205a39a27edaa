"""The rows of Play's Data safety form, and filling them in."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from policyengine.apps.answers import COLLECTED, SHARED, Claim
from policyengine.apps.labels.play_rows import Row, rivals, settle
from policyengine.apps.project import document_of
from policyengine.formats.play import table_in
from policyengine.inputs.items import Item
from policyengine.inputs.tables import filled_rows
from policyengine.model.diagnostics import InputError, error, quote, suggest
from policyengine.model.knowledge import table
from policyengine.support.text import listing

USAGE = "PSL_DATA_USAGE_RESPONSES:"
HANDLING = "PSL_DATA_USAGE_COLLECTION_AND_SHARING"
PURPOSES = {"DATA_USAGE_COLLECTION_PURPOSE": COLLECTED, "DATA_USAGE_SHARING_PURPOSE": SHARED}
COLLECTS = "PSL_DATA_COLLECTION_COLLECTS_PERSONAL_DATA"
EPHEMERAL = "PSL_DATA_USAGE_EPHEMERAL"

_CONTROL = "DATA_USAGE_USER_CONTROL"
_HANDLINGS = {COLLECTED: "PSL_DATA_USAGE_ONLY_COLLECTED", SHARED: "PSL_DATA_USAGE_ONLY_SHARED"}
_HEADER = {
    "question_id": "Question ID (machine readable)",
    "response_id": "Response ID (machine readable)",
    "response_value": "Response value",
    "answer_requirement": "Answer requirement",
    "human": "Human-friendly question label",
}
_FLAGS = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false"}


class Export(NamedTuple):
    """A team's form, with the headings of the columns that it has added."""

    rows: list[Row]
    added_columns: list[str]
    lost: list[str]
    """What cannot be written out again."""

    @classmethod
    def read(cls, file: Item) -> "Export":
        found = table_in(document_of(file))
        assert found and found.header, "the format's reader has read it"
        header = found.header
        ours = [next((n for n, it in enumerate(header.names) if it.startswith(name)), None) for name in _HEADER]
        lines = list(filled_rows(header.below, header.names, file.source))
        added = [
            column
            for column, heading in enumerate(header.headings)
            if column not in ours and (heading.strip() or any(cells[column].strip() for _, cells in lines))
        ]
        rows = []
        for line, cells in lines:
            question, response, value, requirement, wording = ("" if n is None else cells[n].strip() for n in ours)
            row = Row(_as_id(question), _as_id(response), _FLAGS.get(value.lower(), value), requirement, wording, line)
            row.notes = [cells[column] for column in added]
            rows.append(row)
        lost = [f"the title {quote(cell)}" for cell in header.above if not cell.startswith("sep=")]
        if any("\ufffd" in note for row in rows for note in row.notes):
            lost.append("the letters in your own columns that are not in UTF-8")
        return cls(rows, [header.headings[column] for column in added], lost)


def _as_id(cell: str) -> str:
    """A remark in a row of its own stays as it is written."""
    return cell if " " in cell else cell.upper()


def blank_rows() -> Iterator[Row]:
    form = table("apps/play-form")

    def asked(section: str, prefix: str = "") -> Iterator[Row]:
        for question, details in form[section].items():
            for response in details.get("responses", [""]):
                yield Row(prefix + question, response, requirement=details["requirement"])

    yield from asked("general")
    for question, types in form["types"].items():
        yield from (Row(question, f"PSL_{type}", requirement="MULTIPLE_CHOICE") for type in types)
    for types in form["types"].values():
        for type in types:
            yield from asked("usage", f"{USAGE}PSL_{type}:")


class PlayForm:
    """A team's export, or else the blank form. Filling it in takes away only answers that others rule out."""

    def __init__(self, file: Item | None) -> None:
        # The Console ends lines as Windows does. A redraft that changed that would differ on every line.
        self._line_end = "\r\n" if file and b"\r\n" in document_of(file).start else "\n"
        self._blank = {(row.question, row.response): row for row in blank_rows()}
        export = Export.read(file) if file else Export(list(self._blank.values()), [], [])
        self.added_columns = export.added_columns
        self.assumed: dict[str, list[str]] = {"required": [], "not ephemeral": []}
        """The types for which the draft gives that answer, since the team has given none."""
        self.cleared: list[str] = []
        """The team's answers that others ruled out."""
        self.is_first_answer_given = False
        """One of the `answers` says whether any data is collected."""
        self._rows = export.rows

    def fill_in(self, claims: Mapping[str, set[Claim]], answers: Iterable[str] = ()) -> None:
        if claims or not self._is_answered(COLLECTS):
            self._set(COLLECTS, value="true" if claims else "false")
        given = [self._answer(answer) for answer in answers]
        self.is_first_answer_given = any(row.question == COLLECTS for row in given)
        for choices in rivals(given):
            message = f"{listing(row.response for row in choices)} rule each other out"
            raise InputError(error("contradiction", message, "give one of them").at("--answer"))
        self.cleared = settle(self._rows, preferred={row.response for row in given if row.is_ticked})
        if claims and not self.says_data_is_collected:
            message = f"{COLLECTS} must be true, since the form names data"
            raise InputError(error("contradiction", message, "leave this answer out").at("--answer"))
        groups = {type: question for question, types in table("apps/play-form")["types"].items() for type in types}
        for type, ticked in claims.items():
            self._set(groups[type], f"PSL_{type}")
            prefix = f"{USAGE}PSL_{type}:"
            for question, aspect in PURPOSES.items():
                for claim in sorted(claim for claim in ticked if claim.aspect == aspect.aspect):
                    if claim.purpose:
                        self._set(prefix + question, f"PSL_{claim.purpose}")
                    else:
                        self._set(prefix + HANDLING, _HANDLINGS[aspect])
            # Where the team has not answered, the draft promises the user nothing.
            if COLLECTED in ticked and not self._is_answered(prefix + EPHEMERAL):
                self._set(prefix + EPHEMERAL, value="false")
                self.assumed["not ephemeral"].append(f"PSL_{type}")
            if COLLECTED in ticked and not self._is_answered(prefix + _CONTROL):
                self._set(prefix + _CONTROL, "PSL_DATA_USAGE_USER_CONTROL_REQUIRED")
                self.assumed["required"].append(f"PSL_{type}")

    @property
    def says_data_is_collected(self) -> bool:
        return any(row.is_ticked for row in self._rows if row.question == COLLECTS)

    def _answer(self, answer: str) -> Row:
        """The id of a general question's choice, or `QUESTION=VALUE`."""
        name, _, value = (part.strip() for part in answer.partition("="))
        general = table("apps/play-form")["general"]
        ids = {response or question: (question, response) for question, response in self._blank if question in general}
        if name.upper() not in ids:
            fault = error(
                "bad-value", f"{quote(name)} is not a general question, or a choice of one", suggest(name, ids)
            )
            raise InputError(fault.at("--answer"))
        row = Row(*ids[name.upper()], value=_FLAGS.get(value.lower(), value) or "true")
        self._set(row.question, row.response, row.value)
        return row

    def text(self) -> str:
        stream = io.StringIO()
        writer = csv.writer(stream, lineterminator=self._line_end)
        writer.writerow([*_HEADER.values(), *self.added_columns])
        for row in self._rows:
            notes = row.notes or [""] * len(self.added_columns)
            writer.writerow([row.question, row.response, row.value, row.requirement, row.wording, *notes])
        return stream.getvalue()

    def _is_answered(self, question: str) -> bool:
        rows = (row for row in self._rows if row.question == question)
        return any(row.is_ticked if row.response else row.value for row in rows)

    def _set(self, question: str, response: str = "", value: str = "true") -> None:
        if not (rows := [row for row in self._rows if row.question == question and row.response == response]):
            rows = [self._blank[question, response]]
            self._rows += rows
        for row in rows:
            row.value = value

"""The rows of Play's Data safety form, and those among them that answer one question in two ways."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from policyengine.model.diagnostics import quote
from policyengine.model.knowledge import table


@dataclass
class Row:
    """One question, or one of its choices."""

    question: str
    response: str = ""
    value: str = ""
    requirement: str = ""
    wording: str = ""
    line: int | None = None
    notes: list[str] = field(default_factory=list)
    """Its cells in the columns that the team has added."""

    @property
    def is_ticked(self) -> bool:
        return self.value == "true"

    @property
    def says(self) -> str:
        """Its value, or nothing if that is blank or false."""
        return "" if self.value == "false" else self.value

    @property
    def asked(self) -> str:
        """Its question, without the type of data that it is about."""
        return self.question.rpartition(":")[2]

    @property
    def name(self) -> str:
        """As messages call it."""
        name = self.response or self.asked
        return f"{name} for {self.question.split(':')[1]}" if ":" in self.question else name


def repeats(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """The copies of each row that stands more than once, if they disagree."""
    copies: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        # Words with a space are the team's own remark.
        if row.question and " " not in row.question:
            copies[row.question, row.response].append(row)
    return (same for same in copies.values() if len({row.says for row in same}) > 1)


def rivals(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """The ticked choices of each question, if they rule each other out."""
    form = table("formats/stores")["play"]
    rules = {**form["general"], **form["usage"]}
    ticked: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        if row.response and row.says and row.asked in rules:
            ticked[row.question].setdefault(row.response, row)
    for by_response in ticked.values():
        choices = list(by_response.values())
        rule = rules[choices[0].asked]
        if len(choices) > 1 and (rule.get("single") or rule.get("alone") in by_response):
            yield choices


def settle(rows: Sequence[Row], preferred: Container[str]) -> list[str]:
    """Leaves each question with the `preferred` choices, or else the side that admits more. Gives what it drops."""
    dropped = []
    for copies in repeats(rows):
        value = _most_admitted(copies)
        for row in copies:
            if row.value not in ("", value):
                dropped.append(f"{quote(row.value)} for {row.name}")
            row.value = value
    while choices := next(rivals(rows), None):
        loser = min((row for row in choices if row.response not in preferred), key=_rank)
        dropped.append(loser.name)
        for row in rows:
            if row.question == loser.question and row.response == loser.response:
                row.value = ""
    return dropped


def _most_admitted(copies: list[Row]) -> str:
    """Of two texts, neither admits more, and the first stays."""
    first = copies[0]
    if (first.response or first.asked) in table("apps/play-form")["promises"]:
        if first.response:
            return ""
        if any(row.value == "false" for row in copies):
            return "false"
    return next(row.value for row in copies if row.says)


def _rank(choice: Row) -> int:
    """The lowest is given up first."""
    promises: Sequence[str] = table("apps/play-form")["promises"]
    return promises.index(choice.response) if choice.response in promises else len(promises)

"""Tables whose cells are parted by tabs or by spaces, as when a page is copied from a browser or saved as text."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.passages import Block, Passage, Table, passages_in
from policyengine.formats.prose.phrases import words_of
from policyengine.formats.prose.rows import MAX_COLUMNS
from policyengine.model.diagnostics import Diagnostic, warning

_SPACES = re.compile(r" {2,}")
_LONGEST_TITLE = 120
_LINES_OF_A_BROKEN_ROW = 12
_FEWEST_LONE_TITLES = 4


class _Line(NamedTuple):
    number: int
    cells: list[str]


class TextTables:
    """A table is read if each row stands on one line. Otherwise nothing shows whose cell a line is."""

    def __init__(self, text: str) -> None:
        self._lines = text.splitlines()
        self._tables: dict[int, Table] = {}
        self._broken: list[int] = []
        """The lines on which the tables begin that are left as running text."""
        filled = [_Line(number, _cells(line)) for number, line in enumerate(self._lines, start=1) if line.strip()]
        self._broken += _titles_on_their_own_lines(filled)
        place = 0
        while place < len(filled):
            place = self._take(filled, place) if _names_columns(filled[place].cells) else place + 1

    @property
    def rest(self) -> str:
        """The text without the tables that were read. Its lines keep their numbers."""
        return "\n".join(self._lines)

    def among(self, blocks: list[Block]) -> Iterator[Block]:
        """The blocks of the rest, with each table in its place."""
        waiting = sorted(self._tables, reverse=True)
        for block in blocks:
            while waiting and waiting[-1] <= _first_line(block):
                yield self._tables[waiting.pop()]
            yield block
        yield from (self._tables[number] for number in reversed(waiting))

    def warnings(self, source: str) -> list[Diagnostic]:
        message = "a table that was saved as text could not be divided into rows, so what it says may be missed"
        fault = warning("broken-table", message, "read the table yourself, or save the page as HTML")
        return [fault.at(source, number) for number in sorted(self._broken)]

    def _take(self, lines: list[_Line], start: int) -> int:
        """Takes the table that begins here out of the text, and gives the place of the line after it."""
        titles, *below = lines[start : _end_of_table(lines, start)]
        end = start + 1 + len(below)
        if not below and len(titles.cells) > 2:
            self._broken.append(titles.number)
        if not below or _is_bank_form(titles):
            return end
        if len(below[0].cells) == len(titles.cells) + 1:
            # The corner above the rows' own names is empty.
            titles = titles._replace(cells=["", *titles.cells])
        if any(len(line.cells) != len(titles.cells) for line in below):
            self._broken.append(titles.number)
            return end
        self._tables[titles.number] = Table([_row(line) for line in [titles, *below]])
        for line in [titles, *below]:
            self._lines[line.number - 1] = ""
        return end


def _end_of_table(lines: list[_Line], start: int) -> int:
    """It goes on to its last line with several cells, or to the next table's titles."""
    end = start + 1
    for place in range(start + 1, len(lines)):
        is_after_text = place > end
        if place >= end + _LINES_OF_A_BROKEN_ROW or (is_after_text and _names_columns(lines[place].cells)):
            break
        if len(lines[place].cells) > 1:
            end = place + 1
    return end


def _titles_on_their_own_lines(lines: list[_Line]) -> Iterator[int]:
    """Where each cell was a paragraph, a copy has no tabs. It matters if a column says who gets the data."""
    reached = 0
    for place, line in enumerate(lines):
        if place >= reached and line.cells[0].lower().startswith("categor"):
            run = list(takewhile(_is_a_lone_title, lines[place : place + MAX_COLUMNS]))
            kinds = {kind for each in run for kind in _column_kinds(each.cells[0])}
            reached = place + len(run)
            if len(run) >= _FEWEST_LONE_TITLES and kinds & {"sold", "recipients"}:
                yield line.number


def _is_a_lone_title(line: _Line) -> bool:
    return len(line.cells) == 1 and _is_a_title(line.cells[0].strip()) and not line.cells[0].rstrip().endswith(":")


def _is_bank_form(titles: _Line) -> bool:
    """That has a reader of its own, which needs no cells."""
    return any(mark.name == "bank_form" for mark in lexicon.find("cue", words_of(titles.cells[0])))


def _cells(line: str) -> list[str]:
    if "\t" in line.strip():
        return [" ".join(cell.split()) for cell in line.split("\t")]
    if "  " not in line or "|" in line:
        return [line]
    cells = _SPACES.split(line.strip())
    # Some people type two spaces after a full stop.
    return cells if "   " in line.strip() or not any(cell.endswith(".") for cell in cells[:-1]) else [line]


def _names_columns(cells: list[str]) -> bool:
    if not 2 <= len(cells) <= MAX_COLUMNS or any(len(cell) > _LONGEST_TITLE or cell.endswith(".") for cell in cells):
        return False
    return sum(map(_is_a_title, cells)) >= 2


def _is_a_title(cell: str) -> bool:
    return cell[:1].isupper() and len(cell) <= _LONGEST_TITLE and not cell.endswith(".") and bool(_column_kinds(cell))


def _column_kinds(cell: str) -> list[str]:
    return [mark.name for mark in lexicon.find("column", words_of(cell))]


def _row(line: _Line) -> list[list[Passage]]:
    return [[Passage(cell, line.number)] if cell else [] for cell in line.cells]


def _first_line(block: Block) -> int:
    return next((passage.line or 0 for passage in passages_in([block])), 0)

"""Tables as spreadsheets save them: any common separator or xlsx, a title, empty rows, a repeated header."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from policyengine.inputs.document import Document
from policyengine.model.diagnostics import InputError, error, quote
from policyengine.model.vocabulary import canonical
from policyengine.support.text import listing

WORKBOOK = b"PK\x03\x04"

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 20
_WIDEST_KEY = 3
_DECIMAL_COMMA = re.compile(r"[-+]?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))")

Rows = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    """The stripped cells of one row, by the canonical name of their column."""

    cells: dict[str, str]
    source: str
    line: int

    def failure(self, column: str, problem: str, hint: str) -> InputError:
        message = f"column {quote(column)}: {quote(self.cells[column])} {problem}"
        return InputError(error("bad-value", message, hint).at(self.source, self.line))

    def number(self, column: str) -> float | None:
        """None for an empty cell. A decimal comma is read, unless it might separate thousands."""
        if not (cell := self.cells[column]):
            return None
        try:
            if math.isfinite(number := float(cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell)):
                return number
        except ValueError:
            pass
        raise self.failure(column, "is not a number", "write it like 1234.5")


class Table(NamedTuple):
    """The canonical names of the columns, and the rows below them."""

    columns: list[str]
    rows: Iterator[Row]
    header: "Header | None" = None


class Header(NamedTuple):
    """Where a table starts. `names` has an empty one for each column without a heading."""

    names: list[str]
    line: int
    separator: str
    below: Rows
    headings: list[str]
    """As they are written."""
    above: list[str]
    """The cells of a title, or whatever else comes first."""


def find_header(
    document: Document, is_header: Callable[[list[str]], bool], any_code_page: bool = False
) -> Header | None:
    if document.start.startswith(WORKBOOK):
        return _header_in_workbook(document, is_header)
    text = document.loose_text if any_code_page and document.data else document.text
    for separator in _SEPARATORS:
        if header := _header(csv_rows(io.StringIO(text), separator, document.source), is_header, document):
            return header._replace(separator=separator)
    return None


def _header(rows: Rows, is_header: Callable[[list[str]], bool], document: Document) -> Header | None:
    above: list[str] = []
    for line, cells in islice(rows, _ROWS_ABOVE_HEADER):
        if is_header(columns := [canonical(cell) for cell in cells]):
            if twice := [name for name in filter(None, columns) if columns.count(name) > 1]:
                fault = error("bad-table", f"two columns are called {quote(twice[0])}", "rename one")
                raise document.failure(fault, line)
            return Header(columns, line, "", rows, cells, above)
        above += filter(str.strip, cells)
    return None


def _header_in_workbook(document: Document, is_header: Callable[[list[str]], bool]) -> Header | None:
    """Other sheets may be a cover or a key. One with such rows may be more of them or an old copy, and is refused."""
    from openpyxl import load_workbook

    with _as_workbook(document):
        sheets = load_workbook(io.BytesIO(document.data), read_only=True, data_only=True).worksheets
    for sheet in sheets:
        if header := _header(_sheet_rows(sheet, document), is_header, document):
            rivals = [it for it in sheets if it is not sheet and _is_like(_sheet_rows(it, document), header.names)]
            if rivals:
                message = (
                    f"the sheets {listing((quote(it.title) for it in [sheet, *rivals]), 3)} each hold such a table"
                )
                raise document.failure(error("bad-table", message, "keep only the rows that you mean, on one sheet"))
            return header
    return None


def _is_like(rows: Rows, names: list[str]) -> bool:
    """Whether there are rows under most of the same headings, or rows of that width under none."""
    filled = [cells for _, cells in islice(rows, 2 * _ROWS_ABOVE_HEADER) if "".join(cells).strip()]
    wanted = set(filter(None, names))
    for at, cells in enumerate(filled):
        if 2 * len(wanted.intersection(map(canonical, cells))) > len(wanted):
            return bool(filled[at + 1 :])
    return len(names) > _WIDEST_KEY and any(len(cells) == len(names) for cells in filled)


def read_table(document: Document, is_header: Callable[[list[str]], bool], any_code_page: bool = False) -> Table | None:
    """The rows below the first that `is_header` accepts, given its cells as canonical names. None if none is."""
    if not (header := find_header(document, is_header, any_code_page)):
        return None
    rows = (
        Row(dict(zip(header.names, map(str.strip, cells), strict=True)), document.source, line)
        for line, cells in filled_rows(header.below, header.names, document.source)
    )
    return Table(list(filter(None, header.names)), rows, header)


def filled_rows(rows: Rows, names: list[str], source: str) -> Rows:
    """Each as wide as the header, without the empty ones and the repeats of the header where files were joined."""
    width = len(names)
    # Looking for a word of one name first spares comparing whole rows.
    word = max(names[0].split("_"), key=len)
    for line, cells in rows:
        if len(cells) != width:
            if "".join(cells[width:]).strip():
                message = f"the row has {len(cells)} cells, but the header has {width}"
                raise InputError(error("bad-table", message, "quote a cell that holds the separator").at(source, line))
            cells = (cells + [""] * width)[:width]
        if word in cells[0].lower() and _repeats_header(cells, names):
            continue
        if cells[0].strip() or "".join(cells).strip():
            yield line, cells


def _repeats_header(cells: list[str], names: list[str]) -> bool:
    """In a table of one column, it might be a value."""
    headings = (canonical(cell.strip().lstrip("\ufeff").strip('"')) for cell in cells)
    return len(names) > 1 and all(heading == name for heading, name in zip(headings, names, strict=True))


def csv_rows(lines: Iterable[str], separator: str, source: str) -> Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as failure:
        fault = error("bad-table", str(failure), "look for a quote left open")
        raise InputError(fault.at(source, reader.line_num)) from None


def _sheet_rows(sheet: Any, document: Document) -> Rows:
    with _as_workbook(document):
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield line, ["" if value is None else str(value) for value in values]


@contextmanager
def _as_workbook(document: Document) -> Iterator[None]:
    try:
        yield
    except Exception as failure:  # openpyxl has no error type of its own for a damaged file
        raise document.failure(
            error("bad-table", f"not a workbook: {failure}", "save it again as xlsx or CSV")
        ) from None

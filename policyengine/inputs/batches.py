"""A table of any size, CSV (plain or gzipped), xlsx or Parquet, as a stream of batches of columns.

Only Parquet needs pyarrow.
"""

import io
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count, dropwhile, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from policyengine.extras import needs_extra
from policyengine.inputs import gzipped
from policyengine.inputs.document import GZIP, Document, PathLike
from policyengine.inputs.tables import WORKBOOK, Header, Row, Rows, csv_rows, filled_rows, find_header
from policyengine.model.diagnostics import InputError, error
from policyengine.model.vocabulary import canonical

BATCH_ROWS = 2**16
_HEAD_BYTES = 2**18
_UNPACKS_TO = 20
"""About how many times its size a gzipped table holds, for the estimate of its rows."""
_ROWS_AT_ONCE = 128
"""Few enough for their cells to stay in the processor's cache."""

IsHeader = Callable[[list[str]], bool]
Value = TypeVar("Value")


class Column(NamedTuple):
    """Stripped cells, each stored once: cell `i` is `values[codes[i]]`."""

    values: list[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        growing = _GrowingColumn()
        growing.extend(cells)
        return growing.finished()

    def cells(self) -> list[str]:
        return [self.values[code] for code in self.codes.tolist()]


class _GrowingColumn:
    def __init__(self) -> None:
        self._code_of: defaultdict[str, int] = defaultdict(count().__next__)
        self._codes: list[int] = []

    def extend(self, cells: Iterable[str]) -> None:
        self._codes += map(self._code_of.__getitem__, cells)

    def finished(self) -> Column:
        stripped: dict[str, int] = {}
        merged = np.array([stripped.setdefault(cell.strip(), len(stripped)) for cell in self._code_of], np.int32)
        return Column(list(stripped), merged[np.fromiter(self._codes, np.intp, len(self._codes))])


class Batch(NamedTuple):
    """Some rows, by the canonical name of their column. In Parquet, a row's line is its number."""

    columns: dict[str, Column]
    lines: NDArray[np.int64]
    source: str

    @classmethod
    def of(cls, rows: list[Row], columns: Iterable[str], source: str) -> "Batch":
        cells = {name: Column.of(row.cells.get(name, "") for row in rows) for name in columns}
        return cls(cells, np.array([row.line for row in rows], np.int64), source)

    def rows(self) -> Iterator[Row]:
        cells = zip(*(column.cells() for column in self.columns.values()), strict=True)
        for line, row in zip(self.lines.tolist(), cells, strict=True):
            yield Row(dict(zip(self.columns, row, strict=True)), self.source, line)

    def parsed(self, name: str, parse: Callable[[Row, str], Value]) -> list[Value]:
        """Each of a column's `values`, parsed as a cell of the first row that holds it."""
        values, codes = self.columns[name]
        lines = np.zeros(len(values), np.int64)
        lines[codes[::-1]] = self.lines[::-1]
        rows = (Row({name: value}, self.source, line) for value, line in zip(values, lines.tolist(), strict=True))
        return [parse(row, name) for row in rows]


class Stream(NamedTuple):
    """A table whose rows are read as they are asked for."""

    columns: list[str]
    size: int
    """About how many rows there are."""
    batches: Iterator[Batch]


def stream_table(path: PathLike, is_header: IsHeader, batch_rows: int = BATCH_ROWS) -> Stream | None:
    """Like `read_table`, with no limit on size. A batch holds about `batch_rows` rows, and never none."""
    file, source = Path(path), os.fspath(path)
    head = b""
    if file.is_file() and os.access(file, os.R_OK):
        with file.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
    if head.startswith(b"PAR1"):
        return _parquet(source, is_header, batch_rows)
    growth = 1
    if head.startswith(GZIP):
        with gzipped.opened(source) as unpacked:
            head, growth = unpacked.read(_HEAD_BYTES), _UNPACKS_TO
    is_long = len(head) == _HEAD_BYTES and not head.startswith(WORKBOOK)
    document = Document(head, source) if is_long else _whole(path)
    if not (header := find_header(document, is_header, any_code_page=is_long)):
        return None
    rows, size = header.below, document.data.count(b"\n")
    if is_long:
        rows = _rows_on_disk(source, json.detect_encoding(head), header)
        size = size * growth * file.stat().st_size // len(head)
    batches = _batched(filled_rows(rows, header.names, source), header.names, source, batch_rows)
    return Stream(list(filter(None, header.names)), size, batches)


def _whole(path: PathLike) -> Document:
    document = Document.open(path)
    return gzipped.inside(document) if document.start.startswith(GZIP) else document


def _rows_on_disk(source: str, encoding: str, header: Header) -> Rows:
    with gzipped.opened(source) as stream, io.TextIOWrapper(stream, encoding) as text:
        try:
            yield from dropwhile(lambda row: row[0] <= header.line, csv_rows(text, header.separator, source))
        except UnicodeError:
            raise InputError(error("encoding", "this is not UTF-8 text", "save the file as UTF-8").at(source)) from None


def _batched(rows: Rows, names: list[str], source: str, batch_rows: int) -> Iterator[Batch]:
    while True:
        lines: list[int] = []
        growing = [_GrowingColumn() for _ in names]
        batch = islice(rows, batch_rows)
        while some := list(islice(batch, _ROWS_AT_ONCE)):
            numbers, cells = zip(*some, strict=True)
            lines += numbers
            for column, own in zip(growing, zip(*cells, strict=True), strict=True):
                column.extend(own)
        if not lines:
            return
        columns = {name: column.finished() for name, column in zip(names, growing, strict=True) if name}
        yield Batch(columns, np.array(lines, np.int64), source)


def _parquet(source: str, is_header: IsHeader, batch_rows: int) -> Stream | None:
    with needs_extra("parquet", "reading Parquet", source):
        import pyarrow as pa
        from pyarrow import parquet

    try:
        file = parquet.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
    except (pa.ArrowException, OSError) as failure:
        raise _damaged(source, failure) from None
    fields = {canonical(field.name): field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)}
    if not is_header(names := list(fields)):
        return None
    pieces = file.iter_batches(batch_rows, columns=list(fields.values()), use_threads=False)
    return Stream(names, file.metadata.num_rows, from_arrow(pieces, names, source))


def from_arrow(pieces: Iterator[Any], names: list[str], source: str) -> Iterator[Batch]:
    """Arrow's batches as ours, less their empty rows. `names` are for their columns."""
    import pyarrow as pa
    from pyarrow import compute

    first_line = 1
    try:
        for piece in pieces:
            texts = [compute.utf8_trim_whitespace(cells.cast(pa.string()).fill_null("")) for cells in piece.columns]
            filled = np.any([np.from_dlpack(compute.binary_length(cells)) > 0 for cells in texts], axis=0)
            columns = {}
            for name, cells in zip(names, texts, strict=True):
                if name:
                    coded = (cells if filled.all() else cells.filter(filled)).dictionary_encode()
                    columns[name] = Column(coded.dictionary.to_pylist(), np.from_dlpack(coded.indices).astype(np.int32))
            if filled.any():
                yield Batch(columns, first_line + np.flatnonzero(filled), source)
            first_line += len(piece)
    except (pa.ArrowException, UnicodeError) as failure:
        raise _damaged(source, failure) from None


def _damaged(source: str, failure: Exception) -> InputError:
    hint = "export it again, as Parquet or as CSV"
    return InputError(error("bad-table", str(failure)[:200], hint).at(source))

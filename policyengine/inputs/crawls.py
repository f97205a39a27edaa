"""A crawl: a declaration on each line of a JSON Lines file, or in each row of a Parquet one, streamed."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import IO, Any, cast

from policyengine.extras import needs_extra
from policyengine.inputs.document import MAX_BYTES, Document
from policyengine.inputs.items import Item
from policyengine.inputs.names import is_crawl
from policyengine.inputs.readers import READERS
from policyengine.model.diagnostics import InputError, error

MAX_SEARCHED = 100_000
"""The records of a file in a folder or archive that are searched for a declaration, before it is passed over."""

_OWN_COLUMNS = ("declaration", "statements")
_OTHER_COLUMNS = ("content", "text", "body", "policy")
_NAMES = ("source", "id")
_FILE_SUFFIXES = (".xcprivacy", ".json", ".yaml", ".yml", ".csv", ".md", ".html", ".txt")
_PARQUET_ROWS = 256

_NO_DECLARATION = error(
    "bad-record", "the record holds no declaration", "give it `declaration` with the text, or `statements`"
)
_ONE_LIST = error(
    "syntax", "this is one JSON list, and not JSON Lines", "write each record on a line, as jq -c '.[]' does"
)
_NOT_TEXT = error("bad-record", "a text cell of the record is not UTF-8", "store it as UTF-8, or in a binary column")


def records(crawl: Item) -> Iterator[Item]:
    """An item for each record. A bad one is an item with faults; damage to the file ends the stream with one."""
    rows = _parquet_rows if crawl.source.lower().endswith(".parquet") else _json_rows
    is_so_named = is_crawl(crawl.source)
    is_asked_for = is_so_named and crawl.within is None
    try:
        if is_asked_for or any(_is_ours(crawl, row) for _, row in islice(rows(crawl), MAX_SEARCHED)):
            for number, row in rows(crawl):
                yield from record_items(crawl, number, row)
        else:
            yield crawl.passed_over() if is_so_named else crawl
    except InputError as failure:
        yield crawl.failed(failure.diagnostics[0])
    except (OSError, EOFError, ValueError, zlib.error) as failure:
        cause = getattr(failure, "strerror", None) or str(failure)[:200]
        yield crawl.failed(error("unreadable", f"cannot read the crawl: {cause}", "check the path, or export it again"))


def record_items(crawl: Item, number: int, row: Any) -> Iterator[Item]:
    """The item of one record, and one for any further declaration in it."""
    yield _item(crawl, number, row)
    yield from _further_items(crawl, number, row)


class _BrokenLine(InputError):
    """A line that is not JSON, but has a key of ours."""


def _is_ours(crawl: Item, row: Any) -> bool:
    if not isinstance(row, Mapping):
        return isinstance(row, _BrokenLine)
    if any(key.lower() in _OWN_COLUMNS for key in row):
        return True
    return _holds_a_declaration(_item(crawl, 0, row)) or any(_further_items(crawl, 0, row))


def _holds_a_declaration(item: Item) -> bool:
    name = item.data and READERS.format_of(Document(item.data[:MAX_BYTES]))
    return bool(name and not READERS.is_on_request(name))


def _further_items(crawl: Item, number: int, row: Any) -> Iterator[Item]:
    """A record's other columns may hold the page's text, or else a second declaration."""
    if not isinstance(row, Mapping):
        return
    cells = {key.lower(): value for key, value in row.items() if value is not None}
    _, *further = [key for key in ("statements", "declaration", *_OTHER_COLUMNS) if key in cells] or [""]
    for key in further:
        name = " ".join([*(_text(cells[each]) for each in _NAMES if each in cells), key])
        item = _item(crawl, number, {"url": cells.get("url"), "id": name, "declaration": cells[key]})
        if _holds_a_declaration(item):
            yield item


def _item(crawl: Item, number: int, row: Any) -> Item:
    source = f"{crawl.source}:{number}"
    if not isinstance(row, Mapping):
        faults = row.diagnostics if isinstance(row, InputError) else [_NO_DECLARATION]
        placed = tuple(fault._replace(source=crawl.source, line=number) for fault in faults)
        return Item(source, crawl.path, faults=placed)
    fields = {key.lower(): value for key, value in row.items() if value is not None}
    url = _text(fields.pop("url", "")) or None
    if name := next((_text(fields.pop(key)) for key in _NAMES if key in fields), ""):
        source = f"{source} {name}"
    content = next((fields[key] for key in _OWN_COLUMNS + _OTHER_COLUMNS if key in fields), None)
    if content is None:
        return Item(source, crawl.path, url=url, faults=(_NO_DECLARATION.at(crawl.source, number),))
    if "statements" in fields:
        content = fields
    if not isinstance(content, bytes | str):
        content = json.dumps(content, default=str)
    data = content if isinstance(content, bytes) else _utf8(content)
    is_file_name = name.lower().endswith(_FILE_SUFFIXES) and "://" not in name
    return Item(source, crawl.path, url=url, data=data, file_name=name if is_file_name else "")


def _text(cell: object) -> str:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _utf8(text: str) -> bytes:
    """A crawler has decoded the text, so an encoding that its XML declaration still names is out of date."""
    if text.lstrip("\ufeff \t\r\n").startswith("<?xml "):
        declaration, _, text = text.partition("?>")
        text = "\n" * declaration.count("\n") + text
    return text.encode(errors="replace")


def _json_rows(crawl: Item) -> Iterator[tuple[int, Any]]:
    with crawl.open() as file:
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if crawl.source.lower().endswith(".gz") else file
        buffered = io.BufferedReader(cast(io.RawIOBase, stream))
        # A byte that is no text is kept, so that it costs only its own record.
        with io.TextIOWrapper(buffered, json.detect_encoding(buffered.peek(4)), "surrogateescape") as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_BYTES + 1), ""), 1):
                rest = line
                while rest and not rest.endswith("\n"):
                    rest = text.readline(MAX_BYTES)
                if number == 1 and line.strip() == "[":
                    raise InputError(_ONE_LIST)
                if not line.isspace():
                    yield number, json_row(line, crawl.source)


def json_row(line: str, source: str) -> Any:
    """The record on a line, or the error in its place."""
    try:
        return Document(line.encode(errors="surrogateescape"), source).json
    except InputError as failure:
        has_our_key = any(f'"{key}"' in line.lower() for key in _OWN_COLUMNS)
        return _BrokenLine(*failure.diagnostics) if has_our_key else failure


def _parquet_rows(crawl: Item) -> Iterator[tuple[int, Any]]:
    with needs_extra("parquet", "reading Parquet", crawl.source):
        import pyarrow
        from pyarrow import parquet

    try:
        source = crawl.source if crawl.data is None else pyarrow.BufferReader(crawl.data)
        file = parquet.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
    except pyarrow.ArrowException as failure:
        raise ValueError(failure) from None
    last = 0
    for group in range(file.num_row_groups):
        number, last = last, last + file.metadata.row_group(group).num_rows
        try:
            for batch in file.iter_batches(_PARQUET_ROWS, row_groups=[group], use_threads=False):
                yield from enumerate(arrow_rows(batch, crawl.source), number + 1)
                number += len(batch)
        except (pyarrow.ArrowException, OSError) as failure:
            message = f"records {number + 1:,} to {last:,} are damaged, and were not decided: {str(failure)[:200]}"
            yield number + 1, InputError(error("unreadable", message, "export the crawl again"))


def arrow_rows(batch: Any, source: str) -> list[Any]:
    """The rows of a batch, with an error in the place of each one whose text is broken."""
    try:
        return list(batch.to_pylist())
    except UnicodeDecodeError:
        if len(batch) == 1:
            return [InputError(_NOT_TEXT.at(source))]
        return [row for index in range(len(batch)) for row in arrow_rows(batch.slice(index, 1), source)]

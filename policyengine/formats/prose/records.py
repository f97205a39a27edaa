"""A row of a table may be written as lines: "Data: …", "Purpose: …", "Shared with: …". They are read as that row."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.passages import Block, Cell, Passage, Table
from policyengine.formats.prose.phrases import words_of

_LONGEST_LABEL = 70


class _Field(NamedTuple):
    """A line that opens with a label, and the items under it."""

    kind: str
    passages: list[Passage]


def with_records(blocks: Iterable[Block]) -> Iterator[Block]:
    fields: list[_Field] = []
    for block in blocks:
        kind = _kind_of(block) if isinstance(block, Passage) else None
        if isinstance(block, Passage) and fields and not kind and _is_under(fields[-1], block):
            fields[-1].passages.append(block)
            continue
        if fields and (not kind or any(field.kind == kind for field in fields)):
            yield from _as_row(fields)
            fields = []
        if kind and isinstance(block, Passage):
            fields.append(_Field(kind, [block]))
        else:
            yield block
    yield from _as_row(fields)


def _kind_of(passage: Passage) -> str | None:
    colon = passage.text.find(":", 0, _LONGEST_LABEL)
    if colon < 0:
        return None
    words = words_of(passage.text[:colon])
    return next((mark.name for mark in lexicon.find("field", words) if (mark.start, mark.end) == (0, len(words))), None)


def _is_under(field: _Field, passage: Passage) -> bool:
    first = field.passages[0]
    return first.text.endswith(":") and passage.depth > first.depth


def _as_row(fields: list[_Field]) -> Iterator[Block]:
    kinds = {field.kind for field in fields}
    if "data" not in kinds or kinds.isdisjoint(["purposes", "recipients", "sold"]):
        yield from (passage for field in fields for passage in field.passages)
        return
    titles: list[Cell] = []
    cells: list[Cell] = []
    for _, (first, *items) in fields:
        label, _, rest = first.text.partition(":")
        titles.append([Passage(f"{label}:", first.line)])
        cells.append([replace(first, text=rest.strip(), heading=0, bold=""), *items] if rest.strip() else items)
    yield Table([titles, cells])

"""What the readers of the three kinds of label share."""

from collections.abc import Iterable, Sequence
from typing import Any

from policyengine.apps.answers import known_term
from policyengine.apps.labels.label import Label
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import Diagnostic, error, quote, warning
from policyengine.support.text import listing


def fields_of(value: object) -> dict[str, Any]:
    return {str(key).strip().lower(): each for key, each in value.items()} if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def read_term(label: Label, word: object, known: Sequence[str], line: int | None = None) -> str | None:
    if (term := known_term(str(word or ""), known)) is None:
        assert label.file
        message = f"{quote(word)} is not one of the store's terms" if word else "an entry is blank"
        label.unread.append(warning("unread", message, "`policyengine validate` says more").at(label.file.source, line))
    return term


def read_terms(label: Label, words: Iterable[object], known: Sequence[str], line: int | None) -> list[str]:
    return [term for word in words if (term := read_term(label, word, known, line))]


def contradiction(file: Item, line: int | None, message: str, hint: str) -> Diagnostic:
    return error("contradiction", message, hint).at(file.source, line)


def gap(file: Item, line: int | None, message: str) -> Diagnostic:
    return warning("left-open", message, "answer that for what the app itself does").at(file.source, line)


def some_types(label: Label) -> str:
    return listing(map(label.type_id, label.claims), 3)

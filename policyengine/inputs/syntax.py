"""Parses our own languages, and keeps the built-in files' syntax trees on disk.

Importing pyparsing and parsing the catalogue would take longer than all the rest of a `check`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from policyengine.inputs.document import Document
from policyengine.model.diagnostics import error
from policyengine.model.knowledge import GRAMMARS, RULES
from policyengine.support.kept import kept

if TYPE_CHECKING:
    from grammars.continuations import Continuation

MAX_ITEMS = 10_000

EDITING = ContextVar("editing", default=False)


@contextmanager
def editing() -> Iterator[None]:
    """Within it, each item's tree is kept in memory, so that after an edit only what changed is parsed."""
    before = EDITING.set(True)
    try:
        yield
    finally:
        EDITING.reset(before)


def grammar(language: str) -> ModuleType:
    """The module of that name under `grammars/`."""
    return import_module(f"policyengine.grammars.{language}")


def continuations(language: str, beginning: str) -> "tuple[Continuation, ...]":
    """The tokens that may follow the beginning of an item."""
    found: tuple[Continuation, ...] = grammar("continuations").continuations(grammar(language).GRAMMAR, beginning)
    return found


def parse(language: str, document: Document) -> list[dict[str, Any]]:
    """The syntax trees of a file's items, from the module of that name under `grammars/`."""
    if EDITING.get() or RULES not in Path(document.source).parents:
        return _parse(language, document)
    grammars = b"".join((GRAMMARS / f"{name}.py").read_bytes() for name in ("common", "outlines", language))
    return kept(language, grammars + document.data, lambda: _parse(language, document))


def _parse(language: str, document: Document) -> list[dict[str, Any]]:
    module = grammar(language)
    if len(list(islice(module.ITEM.finditer(document.text), MAX_ITEMS + 1))) > MAX_ITEMS:
        message = f"more than the limit of {MAX_ITEMS:,} {language} and definitions in one file"
        raise document.failure(error("too-large", message, "join those that differ in one value, with a list"))
    return list(module.parse(document.text))

"""Spares the reader a visit to most elements, by cutting up the text that lxml writes for them.

Policies differ mostly in how they combine few parts, and in their own wording. So the reader is shown each distinct
part once, alone, and a part with wording once for each shape. Only what it finds no fault in is used again. All else,
and a bad cut too, is left to be read in its place.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from policyengine.inputs.markup import XmlElement, xml_of
from policyengine.model.elements import Element, Group

ReadAlone = Callable[[str, str], Element | None]
"""Given its parent's tag and its XML, a part. None if that is not one element, or has a fault or any other effect."""

_LARGEST_REMEMBERED = 1024
_REMEMBERED_PARTS = 4096

_WORDED = frozenset({"ENTITY", "DISPUTES-GROUP", "CONSEQUENCE", "EXTENSION"})
_TEXT = re.compile(r">[^<]+")
_VALUE = re.compile(r'"[^"]*"')

_DATUM = "<DATA "
_DATA_GROUP = rf"<DATA-GROUP(?: xmlns[^ >]*)*>{_DATUM}((?s:.*))</DATA-GROUP>"
_GROUP_NAME = r"(<EXTENSION[^>]*+><[^>]*+></EXTENSION>)?"
_USUAL_DATA_GROUP = re.compile(_DATA_GROUP)
_USUAL_STATEMENT = re.compile(
    rf"<STATEMENT(?: [^>]*+)?>{_GROUP_NAME}(<CONSEQUENCE>[^<]*+</CONSEQUENCE>)?{_GROUP_NAME}"
    r"(<PURPOSE>[^A-Z]*</PURPOSE>)(<RECIPIENT>[^A-Z]*</RECIPIENT>)(<RETENTION>[^A-Z]*</RETENTION>)"
    rf"{_DATA_GROUP}</STATEMENT>"
)


class _TooLongToRemember(Exception):
    """Raised, since `lru_cache` would keep the key of anything returned."""


class _Unopened(Element):
    """A part with wording and no fault. Few rules look inside one, so it is read only when something does."""

    __slots__ = ("_read",)

    def __init__(self, tag: str, read: Callable[[], Any]) -> None:
        self._thaw()
        self.tag = tag
        self.shared = False
        self._read = read
        self._freeze()

    def __getattr__(self, name: str) -> Any:
        if name not in ("children", "attributes"):
            raise AttributeError(name)
        opened = self._read()
        object.__setattr__(self, "children", opened.children)
        object.__setattr__(self, "attributes", opened.attributes)
        return getattr(opened, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Element, (self.tag, self.children, self.attributes)


def _shape(written: str) -> str:
    """Without its wording. The only value that can be a fault is that of `optional="no"`, so each becomes that."""
    return _VALUE.sub('"no"', _TEXT.sub(">text", written).replace(' optional="yes"', ""))


class Shortcuts:
    """Each gives what the reader would, or None. Threads may share them."""

    def __init__(self, read_alone: ReadAlone) -> None:
        self._read_alone = read_alone
        self._known = {parent: self._remembering(parent) for parent in ("POLICY", "STATEMENT", "DATA-GROUP")}
        self._known_datum = self._remembering("DATA-GROUP", start=_DATUM)

    def _remembering(self, parent: str, start: str = "") -> Callable[[str], Any]:
        @lru_cache(_REMEMBERED_PARTS)
        def known(written: str) -> Element | None:
            if len(written) > _LARGEST_REMEMBERED:
                raise _TooLongToRemember
            return self._read_alone(parent, start + written)

        return known

    def part(self, xml: XmlElement, tag: str, parent: str) -> Element | None:
        """A child of a policy, statement or data group, other than a statement."""
        written = xml_of(xml)
        try:
            if tag in _WORDED:
                return self._worded(written, tag, parent)
            if tag == "DATA-GROUP" and parent == "STATEMENT":
                found = _USUAL_DATA_GROUP.fullmatch(written)
                return self._data(found[1]) if found else None
            part: Element | None = self._known[parent](written)
        except _TooLongToRemember:
            return None
        return part

    def statement_parts(self, xml: XmlElement) -> list[Element] | None:
        """The children of a statement, if they are the usual ones."""
        if not (found := _USUAL_STATEMENT.fullmatch(xml_of(xml))):
            return None
        before, consequence, after, purposes, recipients, retention, data = found.groups()
        known = self._known["STATEMENT"]
        try:
            parts: list[Any] = [known(purposes), known(recipients), known(retention), self._data(data)]
            if before or consequence or after:
                worded = (before, "EXTENSION"), (consequence, "CONSEQUENCE"), (after, "EXTENSION")
                parts = [self._worded(text, tag, "STATEMENT") for text, tag in worded if text] + parts
        except _TooLongToRemember:
            return None
        return parts if all(parts) else None

    def _data(self, written: str) -> Group | None:
        terms = tuple(map(self._known_datum, written.split(_DATUM)))
        return Group("data", terms) if all(terms) else None

    def _worded(self, written: str, tag: str, parent: str) -> Element | None:
        if self._known[parent](_shape(written)) is None:
            return None
        return _Unopened(tag, partial(self._read_alone, parent, written))

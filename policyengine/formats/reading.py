"""What the readers of store and vendor formats share: checked look-ups that note a fault and carry on."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from policyengine.inputs.document import Document
from policyengine.model.diagnostics import Diagnostic, InputError, error, quote, suggest, unreadable, warning
from policyengine.model.elements import Broad, Name
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import ANYTHING, UNREADABLE

MAX_ITEMS = 2000
"""In any one list of a declaration."""

OURS = ("ours",)
UNREAD_DATA = (UNREADABLE,)
UNREAD_USE: Mapping[str, Any] = {"purposes": (UNREADABLE,)}

Meaning = TypeVar("Meaning")

_HOST = re.compile(r"(?:\*\.)?(?:[\w-]{1,63}\.)+[\w-]{2,63}")
_AROUND_HOST = re.compile(r"^(?:[a-z]+://)?\.?|\.?(?::\d+)?(?:[/?#].*)?$")


def is_json_with(document: Document, keys: Iterable[str], fits: Callable[[Any], bool]) -> bool:
    """Whether it is JSON that mentions one of these keys, and either `fits` or is broken."""
    if not document.is_json or not any(f'"{key}"' in document.loose_text for key in keys):
        return False
    try:
        return fits(document.json)
    except InputError:
        return True


def word_for(value: object) -> str:
    """A value as a key in a table. Some systems write the id 3 as 3.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if isinstance(value, list | dict) else str(value)


def shown(value: object) -> str:
    return "a list or dictionary" if isinstance(value, list | dict) else quote(value)


def covered(words: str | None, names: Sequence[str]) -> Sequence[Name]:
    """What one value of a format stands for. If that is several of our terms, it does not say which."""
    return [Broad(words, tuple(names))] if words and len(names) > 1 else names


def unstated_purposes(lists: Iterable[Iterable[str]]) -> Broad:
    """Where they are left out: any of a format's own."""
    names = dict.fromkeys(name for listed in lists for name in listed)
    return Broad("purposes that it does not state", tuple(names), ANYTHING)


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _may_be_weighty(key: str, known: Collection[str], weighty: str) -> bool:
    """The slip may be in the very word that tells what the key is about."""
    from difflib import get_close_matches

    meant = get_close_matches(key.lower(), [name.lower() for name in known], n=1, cutoff=0.85)
    return any(re.search(weighty, name, re.IGNORECASE) for name in [key, *meant])


class Enumeration(Generic[Meaning]):
    """A format's values of one kind, with what each means."""

    def __init__(
        self,
        noun: str,
        meanings: Mapping[str, Meaning],
        otherwise: Meaning,
        prefix: str = "",
        shown_as: Mapping[str, str] | None = None,
    ) -> None:
        """`shown_as` has the names that the format's editor shows, where they are not the values with spaces."""
        self.noun = noun
        self.meanings = {prefix + name: meaning for name, meaning in meanings.items()}
        self.otherwise = otherwise
        self.prefix = prefix
        spellings = [(spelt, name) for name in meanings for spelt in (prefix + name, name, (shown_as or {}).get(name))]
        self._spellings = {_squeezed(spelt): prefix + name for spelt, name in spellings if spelt}

    def meant_by(self, word: str) -> str | None:
        """The value that differs from a word only in letter case, spacing or the prefix. A number must be exact."""
        found = self._spellings.get(_squeezed(word))
        return None if found and found.isdecimal() and found != word.strip() else found

    def hint(self, word: str) -> str:
        """The prefix is left out of the comparison, or every name would look alike."""
        names = [name.removeprefix(self.prefix) for name in self.meanings]
        start = f"{self.prefix} and then " if self.prefix else ""
        hint = suggest(word.removeprefix(self.prefix), names, f"write {start}one of: {', '.join(names)}")
        return hint.replace("'", "'" + self.prefix, 1)


class Reading:
    """The faults found so far in one declaration. `line` is where the next one is."""

    def __init__(self, source: str, about: str = "") -> None:
        self.source = source
        self.line: int | None = None
        self._about = about
        self._faults: dict[Diagnostic, None] = {}

    def note(self, fault: Diagnostic) -> None:
        self._faults[fault._replace(message=self._about + fault.message).at(self.source, self.line)] = None

    def meaning(self, enumeration: Enumeration[Meaning], value: object) -> Meaning:
        """What a value means. One that is not known is unreadable, and never one of our own names."""
        word = word_for(value)
        if word in enumeration.meanings:
            return enumeration.meanings[word]
        if name := enumeration.meant_by(word):
            self.note(warning("spelling", f"{quote(word)} is read as {name}", "spell it that way"))
            return enumeration.meanings[name]
        is_blank = value is None or (isinstance(value, str) and not value.strip())
        message = f"the {enumeration.noun} is blank" if is_blank else f"unknown {enumeration.noun} {shown(value)}"
        fault = unreadable if enumeration.otherwise else warning
        found = fault(f"unknown-{enumeration.noun.replace(' ', '-')}", message, enumeration.hint(word))
        self.note(found._replace(subject=None if is_blank else word))
        return enumeration.otherwise

    def fields(self, value: object, known: Collection[str], weighty: str) -> dict[str, Any]:
        """A dictionary's entries under known keys. Another is an error if it has a value and may be a `weighty` one."""
        if not isinstance(value, dict):
            self.note(error("bad-value", f"expected a dictionary, not {shown(value)}", "keys: " + ", ".join(known)))
            return {}
        fields = {key: entry for key, entry in value.items() if key in known}
        for key in [key for key in value if key not in known]:
            name = next((name for name in known if name.lower() == str(key).strip().lower()), None)
            if name and name not in fields:
                self.note(warning("spelling", f"the key {quote(key)} is read as {name}", "spell it that way"))
                fields[name] = value[key]
            else:
                fault = error if value[key] and _may_be_weighty(str(key), known, weighty) else warning
                found = fault("unknown-key", f"unknown key {quote(key)}", suggest(str(key), known, "remove it"))
                self.note(found._replace(subject=str(key)))
        return fields

    def items(self, fields: Mapping[str, Any], key: str) -> list[Any]:
        """The list under a key. A lone value counts as a list of one."""
        if (value := fields.get(key)) is None:
            return []
        if not isinstance(value, list):
            self.note(warning("bad-value", f"{key} is not a list", "make it a list of one"))
            return [value]
        if len(value) > MAX_ITEMS:
            fault = error("too-large", f"{key} has more than the limit of {MAX_ITEMS:,} items", "remove the repeats")
            raise InputError(fault.at(self.source, self.line))
        return value

    def host(self, value: object) -> str | None:
        """A host, or a pattern such as `*.example.com`. Never a bare `*`."""
        text = value if isinstance(value, str) and len(value) < 2048 else ""
        host = _AROUND_HOST.sub("", text.strip().lower())
        if not _HOST.fullmatch(host):
            self.note(warning("bad-domain", f"{shown(value)} is not a domain", "write it like ads.example.com"))
            return None
        if host != text.lower():
            self.note(warning("bad-domain", f"{quote(text)} is not a bare domain", f"write {host}"))
        return host

    def policy(
        self,
        statements: Iterable[Statement],
        name: str | None = None,
        hosts: Iterable[str | None] = (),
        **fields: Any,
    ) -> Policy:
        """What stands under a weighty key that is not known is unreadable, so no rule misses it by a slip."""
        declared = list(statements)
        unread = [fault for fault in self._faults if (fault.code, fault.severity) == ("unknown-key", "error")]
        return Policy(
            declared + [Statement.of(UNREAD_DATA, UNREAD_DATA, UNREAD_DATA, line=fault.line) for fault in unread[:1]],
            name=name,
            source=self.source,
            hosts=dict.fromkeys(filter(None, hosts)),
            diagnostics=self._faults,
            **fields,
        )

"""What a tracker list holds, whatever its format, and the policies that it amounts to."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from policyengine.inputs.addresses import host_name
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import Diagnostic, error, quote, warning
from policyengine.model.knowledge import table
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement
from policyengine.support.text import plain

TABLE = table("formats/lists")

_LONGEST_NAME = 80

DOMAIN = re.compile(r"(?:[a-z0-9_-]{1,63}\.)+[a-z0-9-]{1,63}")
WHOLE_HOST = re.compile(r"\|\|([a-z0-9_.-]+)\^(?:\$(?:third-party|3p|important|,)+)?")
"""A filter on everything that a third party is asked for."""


class Kind(NamedTuple):
    """What a list may call something."""

    label: str
    is_tracker: bool
    statement: Statement


class Service(NamedTuple):
    """A directory's entry. Each of its `hosts` is a name, or `*.` and a domain for that and all under it."""

    name: str
    owner: str
    kind: str
    hosts: tuple[str, ...]


class ListedCookie(NamedTuple):
    """A cookie's name, or the start of one and `*`. Without `domains`, scripts set it in the visited site's name."""

    name: str
    owner: str
    kind: str
    domains: tuple[str, ...]
    lifetime: str


class Parameters(NamedTuple):
    """Query parameters that follow a person, at the addresses that match a pattern such as `*://*.x.example/*`."""

    names: frozenset[str]
    include: tuple[str, ...] = ("*://*/*",)
    exclude: tuple[str, ...] = ()


class TrackerList(NamedTuple):
    """One list, as read."""

    title: str
    format: str
    source: str
    services: Sequence[Service] = ()
    filters: Sequence[str] = ()
    """In Adblock's syntax, exceptions included."""
    filter_kind: str = "unwanted"
    cookies: Sequence[ListedCookie] = ()
    parameters: Sequence[Parameters] = ()
    diagnostics: Sequence[Diagnostic] = ()
    has_own_title: bool = False
    """Otherwise its title is that of the list whose format it has."""

    def counts(self) -> dict[str, int]:
        return {
            "hosts": sum(len(service.hosts) for service in self.services),
            "filters": len(self.filters),
            "cookies": len(self.cookies),
            "parameters": sum(len(group.names) for group in self.parameters),
        }

    def policy(self, kind: str, name: str = "", hosts: Iterable[str] = ()) -> Policy:
        meaning = kind_named(kind)
        listed = f"listed by {self.title} as {meaning.label}"
        return Policy(
            [meaning.statement],
            name=f"{name}, {listed}" if name else f"What is {listed}",
            source=self.source,
            format=self.format,
            origin="listed",
            hosts=hosts,
        )

    def policies(self) -> Iterator[Policy]:
        """One for each service, and for each owner's cookies of a kind; one for the filters, one for the parameters."""
        found = [self.policy(service.kind, service.name, service.hosts) for service in self.services]
        if self.filters:
            whole = filter(None, map(WHOLE_HOST.fullmatch, self.filters))
            found.append(self.policy(self.filter_kind, hosts=dict.fromkeys(match[1] for match in whole)))
        for owner, kind in dict.fromkeys((cookie.owner, cookie.kind) for cookie in self.cookies):
            found.append(self.policy(kind, f"Cookies of {owner}"))
        if self.parameters:
            found.append(self.policy("parameter"))
        yield found[0].replace(diagnostics=self.diagnostics)
        yield from found[1:]


@cache
def kind_named(name: str) -> Kind:
    own = TABLE["kinds"][name]
    meaning = TABLE["kinds"][own.get("like", name)]
    statement = Statement.of(meaning["data"], meaning["purposes"], meaning["recipients"], meaning["retention"])
    return Kind(own["label"], meaning["tracker"], statement)


class ListReading:
    """Counts what had to be left out of a list, so that each cause is reported once."""

    def __init__(self, document: Document, format: str) -> None:
        self._document = document
        self._format = format
        self._left_out: dict[str, list[tuple[object, int | None]]] = {}

    def leave_out(self, cause: str, entry: object, line: int | None = None) -> None:
        self._left_out.setdefault(cause, []).append((entry, line))

    def kind(self, category: object) -> str:
        if isinstance(category, str) and category.lower() in TABLE[self._format]:
            return str(TABLE[self._format][category.lower()])
        self.leave_out("categories that are not known, and count as no tracker's", category)
        return "other"

    def hosts(self, names: Iterable[object]) -> tuple[str, ...]:
        found = []
        for name in names:
            if isinstance(name, str) and DOMAIN.fullmatch(host := host_name(name.strip().removeprefix("*."))):
                found.append(f"*.{host}" if "*" in name else host)
            else:
                self.leave_out("entries that are not a host's name, and are left out", name)
        return tuple(found)

    def objects(self, values: object) -> Iterator[Mapping[str, Any]]:
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, dict):
                yield value
            else:
                self.leave_out("entries of the wrong shape, which are left out", value)

    def own_title(self) -> str:
        """The title in a comment at the top, or else the file's name."""
        if found := re.search(r"(?im)^[!#] *title: *(\S.*)", self._document.head[:4096]):
            return as_name(found[1])
        return as_name(file_name(self._document.source).removesuffix(".gz").removesuffix(".txt"), "A list")

    def finished(self, title: str, **parts: Any) -> TrackerList:
        """Raises `InputError` if nothing in it can be used."""
        parts.setdefault("filter_kind", TABLE["titles"].get(title, "unwanted"))
        found = TrackerList(title, self._format, self._document.source, diagnostics=list(self._warnings()), **parts)
        if not any(found.counts().values()):
            fault = error("empty-list", "the list has no entry that can be used", "check that it is the whole file")
            raise self._document.failure(fault)
        return found

    def _warnings(self) -> Iterator[Diagnostic]:
        for cause, entries in self._left_out.items():
            first, line = entries[0]
            message = f"{cause}: {len(entries):,}, such as {quote(str(first))}"
            yield warning("left-out", message, "the rest of the list applies").at(self._document.source, line)


def file_name(address: str) -> str:
    """Of a path or a URL."""
    return PurePosixPath(address.partition("?")[0].replace("\\", "/")).name


def as_name(*values: object) -> str:
    """The first that is given, fit to stand in a reason."""
    return plain(" ".join(str(next(filter(None, values), "")).split())[:_LONGEST_NAME])


def as_list(value: object) -> list[Any]:
    """A JSON value that should be a list. A lone value counts as a list of one."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def as_object(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}

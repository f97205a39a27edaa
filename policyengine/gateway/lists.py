"""What the tracker lists say of a request, a cookie or a parameter.

Filters know paths, and directories know owners and kinds. A filter always counts. A directory speaks of whole hosts,
so its word that one is a tracker gives way to any sign that this request is one that a page needs.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from policyengine.formats.lists.entries import TABLE, ListedCookie, Parameters, Service, TrackerList, kind_named
from policyengine.gateway.filters import Filters, domains_of
from policyengine.gateway.request import Request
from policyengine.inputs.addresses import has_one_owner
from policyengine.model.policy import Policy
from policyengine.preferences.matching.wildcards import matches

_REMEMBERED = 8192
_LONGEST_REMEMBERED_TARGET = 2048
_LONGEST_COOKIE_NAME = 128
_NEEDED = {domain: kind for kind, domains in TABLE["needed"].items() for domain in domains}
_VISITED = frozenset(TABLE["by_name"]["visited"])
_BUILT_IN = TrackerList(
    "policyengine", "built-in", "built in", parameters=[Parameters(frozenset(TABLE["parameters"]["built_in"]))]
)
_EXCEPTED = "a filter list says that pages need this request"
_MIXED = "a filter list blocks only some of its paths, and not this one"
_PARTLY_NEEDED = "a filter list says that pages need some of it"
_MAY_BE_VISITED = "no filter list agrees, and it may be a site that people visit"
_LOOKS = "a page needs its styles and fonts"


class Listing(NamedTuple):
    """What a list says of something."""

    list: str
    """The list's title."""
    kind: str
    """One of the kinds in `rules/formats/lists.toml`."""
    owner: str
    """Empty if no list says."""
    policy: Policy
    """What that amounts to."""
    spared: str = ""
    """Why this request counts as a page's content, although its host is a tracker."""

    @property
    def label(self) -> str:
        return kind_named(self.kind).label

    @property
    def is_tracker(self) -> bool:
        return kind_named(self.kind).is_tracker

    def sentence(self) -> str:
        text = f"{self.list} lists it as {self.label}"
        if self.owner:
            text += f", run by {self.owner.rstrip('.')}"
        return f"{text}, but {self.spared}." if self.spared else f"{text}."

    def to_dict(self) -> dict[str, str]:
        return {"list": self.list, "kind": self.kind, "owner": self.owner}


class _Entry(NamedTuple):
    """A directory's word on a domain."""

    position: int
    service: Service
    domain: str


class _Host(NamedTuple):
    """What is known of a host before the path is. `listing` holds where no filter matches."""

    entry: _Entry | None = None
    owner: str = ""
    listing: Listing | None = None
    may_be_spared: bool = False


class Lists:
    """Some lists, indexed together. Threads may share it."""

    def __init__(self, lists: Sequence[TrackerList] = ()) -> None:
        self.lists = tuple(lists)
        self.has_cookies = any(each.cookies for each in lists)
        self.size = sum(len(each.filters) + sum(len(it.hosts) for it in each.services) for each in lists)
        """How many hosts and filters they have."""
        self._filters = Filters(lists) if any(each.filters for each in lists) else None
        self._entries: dict[str, _Entry] = {}
        for position, each in enumerate(lists):
            for service in each.services:
                for pattern in service.hosts:
                    self._add(pattern, _Entry(position, service, pattern.removeprefix("*.")))
        self._parameters = [group for each in (*lists, _BUILT_IN) for group in each.parameters]
        self._listing = lru_cache(_REMEMBERED)(self._listing_for)
        self._policy = lru_cache(_REMEMBERED)(lambda position, kind: self.lists[position].policy(kind))
        self._host = lru_cache(_REMEMBERED)(self._find_host)
        self._is_listed_whole = lru_cache(_REMEMBERED)(self._has_filter_on_all_of)
        self._remembered = lru_cache(_REMEMBERED)(self._on)
        self._cookies_named = lru_cache(_REMEMBERED)(self._find_cookies)

    def __bool__(self) -> bool:
        """Whether any host is known."""
        return bool(self._filters or self._entries)

    def _add(self, pattern: str, entry: _Entry) -> None:
        """Where directories differ, one that says that it is a tracker wins."""
        earlier = self._entries.get(pattern)
        if earlier is None or (_is_tracker(entry) and not _is_tracker(earlier)):
            self._entries[pattern] = entry

    def _listing_for(self, position: int, kind: str, owner: str, spared: str = "") -> Listing:
        policy = self._policy(position, "content" if spared else kind)
        return Listing(self.lists[position].title, kind, owner, policy, spared)

    # Requests

    def on(self, request: Request) -> Listing | None:
        """None if no list knows it. A page that the user navigates to is never listed."""
        if not self.lists or request.resource == "document":
            return None
        return self._remembered(request) if len(request.target) <= _LONGEST_REMEMBERED_TARGET else self._on(request)

    def _on(self, request: Request) -> Listing | None:
        if request.resource == "tunnel":
            return self._on_all_of(request.host)
        if request.party == "first":
            return self._on_first_party(request)
        host, excepted = self._host(request.host), False
        if self._filters:
            position, excepted = self._filters.match(request, host.may_be_spared)
            if position is not None:
                return self._listing(position, self.lists[position].filter_kind, host.owner)
        if not (host.may_be_spared and host.entry):
            return host.listing
        if excepted:
            return self._spared(host.entry, _EXCEPTED)
        if request.resource in ("style", "font"):
            return self._spared(host.entry, _LOOKS)
        # A site's other domains are no third party's trackers.
        around = self._host(request.page).entry
        return None if around and around.service is host.entry.service else host.listing

    def _on_first_party(self, request: Request) -> Listing | None:
        position = self._filters.match(request)[0] if self._filters else None
        # Whoever goes to a tracker's own site wants to see it.
        if position is None or self._is_listed_whole(request.page or request.host):
            return None
        return self._listing(position, self.lists[position].filter_kind, self.owner_of(request.host))

    def _on_all_of(self, name: str) -> Listing | None:
        host = self._host(name)
        position = self._filters.on_all_of(name) if self._filters else None
        if position is not None:
            spared = _PARTLY_NEEDED if self._has_exception(name) else ""
            return self._listing(position, self.lists[position].filter_kind, host.owner, spared)
        if host.entry and host.may_be_spared and not _VISITED.isdisjoint(domains_of(name)):
            return self._spared(host.entry, _MAY_BE_VISITED)
        if host.entry and host.may_be_spared and self._filters:
            if self._has_exception(name):
                return self._spared(host.entry, _PARTLY_NEEDED)
            if name.startswith("www.") or self.lists[host.entry.position].format in TABLE["by_name"]["too_wide"]:
                return self._spared(host.entry, _MAY_BE_VISITED)
        return host.listing

    def _spared(self, entry: _Entry, why: str) -> Listing:
        return self._listing(entry.position, entry.service.kind, entry.service.owner, why)

    # Hosts

    def _find_host(self, host: str) -> _Host:
        entry = self._entries.get(host)
        for domain in domains_of(host):
            if entry := entry or self._entries.get(f"*.{domain}"):
                break
        # Under a public suffix, such as net.pl, each site has its own owner.
        if entry is None or (_is_tracker(entry) and not has_one_owner(entry.domain)):
            return _Host()
        kind, owner = entry.service.kind, entry.service.owner
        if _is_tracker(entry):
            domains = [domain for domain in domains_of(host) if len(domain) >= len(entry.domain)]
            if needed := next(filter(None, map(_NEEDED.get, domains_of(host))), None):
                return _Host(entry, owner, self._listing(entry.position, kind, owner, _needed_as(needed)))
            if (
                self._filters
                and not self._filters.filtered_by_path.isdisjoint(domains)
                and not self._is_listed_whole(host)
            ):
                return _Host(entry, owner, self._spared(entry, _MIXED))
        return _Host(entry, owner, self._listing(entry.position, kind, owner), may_be_spared=_is_tracker(entry))

    def _has_filter_on_all_of(self, host: str) -> bool:
        return self._filters is not None and self._filters.on_all_of(host) is not None

    def _has_exception(self, host: str) -> bool:
        return self._filters is not None and not self._filters.excepted.isdisjoint(domains_of(host))

    def owner_of(self, host: str) -> str:
        """Empty if no directory knows the host."""
        return self._host(host).owner

    def serves_pages(self, host: str) -> bool:
        """Whether the lists say that some of the host is no tracker."""
        if listing := self._on_all_of(host):
            return bool(listing.spared) or not listing.is_tracker
        return self._filters is not None and not self._filters.filtered_by_path.isdisjoint(domains_of(host))

    def named_hosts(self) -> Iterator[str]:
        """Each host or domain that a list names whole, or makes an exception for. Some come twice."""
        yield from (entry.domain for entry in self._entries.values())
        if self._filters:
            yield from self._filters.whole_hosts()
            yield from self._filters.excepted

    # Cookies and parameters

    @cached_property
    def _cookies(self) -> dict[str, list[tuple[int, ListedCookie]]]:
        by_name: dict[str, list[tuple[int, ListedCookie]]] = {}
        for position, each in enumerate(self.lists):
            for cookie in each.cookies:
                by_name.setdefault(cookie.name, []).append((position, cookie))
        return by_name

    def _find_cookies(self, name: str) -> list[tuple[int, ListedCookie]]:
        """The whole name first, and then the longest start of it."""
        keys = [name, *(f"{name[:length]}*" for length in range(len(name), 0, -1))]
        return [found for key in keys for found in self._cookies.get(key, ())]

    def on_cookie(self, name: str, request: Request) -> Listing | None:
        """Most names count only on their owner's domain, and not as a first party's, which may hold a sign-in."""
        name = name[:_LONGEST_COOKIE_NAME]
        for position, cookie in self._cookies_named(name):
            if set(cookie.domains).isdisjoint(domains_of(request.host)):
                applies = name in TABLE["cookies"]["anywhere"] or (name.startswith("_") and not cookie.domains)
            else:
                applies = request.party == "third"
            if applies and not any(matches(pattern, name.lower()) for pattern in TABLE["cookies"]["never"]):
                return self._listing(position, cookie.kind, cookie.owner)
        return None

    @cached_property
    def parameter_policy(self) -> Policy:
        return _BUILT_IN.policy("parameter", "A link")

    def without_parameters(self, request: Request) -> str:
        """The request's target, less the parameters that follow a person. All else keeps its spelling."""
        path, _, query = request.target.partition("?")
        pairs = kept = query.split("&")
        names = {pair.partition("=")[0] for pair in pairs}
        for group in self._parameters:
            if (
                not group.names.isdisjoint(names)
                and _is_at(group.include, request)
                and not _is_at(group.exclude, request)
            ):
                kept = [pair for pair in kept if pair.partition("=")[0] not in group.names]
        if kept is pairs:
            return request.target
        return f"{path}?{'&'.join(kept)}" if kept else path


def _is_tracker(entry: _Entry) -> bool:
    return kind_named(entry.service.kind).is_tracker


def _needed_as(kind: str) -> str:
    return f"it is also {kind_named(kind).label}"


def _is_at(patterns: Sequence[str], request: Request) -> bool:
    """The host and the path are matched apart, lest a `*` reach from one into the other."""
    for pattern in patterns:
        host, _, path = pattern.partition("://")[2].partition("/")
        if matches(host, request.host) and matches(f"/{path}", request.target):
            return True
    return False

"""The Adblock filters of all lists, in Brave's engine. An exception in one list lifts a filter in another.

DuckDuckGo's filters have an engine of their own, since its exceptions count on its browser's other protections.

Nine filters in ten only name a host. Those are looked up by name, which spares most of the engine's loading and memory.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from types import ModuleType
from typing import Any

from policyengine.extras import needs_extra
from policyengine.formats.lists.entries import TABLE, WHOLE_HOST, TrackerList
from policyengine.gateway.request import Request, Resource
from policyengine.inputs.addresses import escaped

TYPES: Mapping[Resource, str] = {
    **{name: name for name in ("document", "script", "font", "image", "media", "ping", "websocket", "other")},
    "frame": "subdocument",
    "style": "stylesheet",
    "fetch": "xmlhttprequest",
    "tunnel": "other",
}
# With no page at all, the engine would take a filter that is meant for some sites to hold on every one.
_NO_PAGE = "page.invalid"
_REMEMBERED = 8192
_THIRD_PARTY = "$third-party"
# The engine reads a leading `www.` or a final dot in a way of its own.
_PLAIN = re.compile(r"\n\|\|(?!www\.|\.)[a-z0-9_.-]++(?<!\.)\^(?:\$third-party)?(?![^\n])")
_WITHDRAWN = re.compile(r"(?i)\n\|\|(?:www\.)*([a-z0-9_.-]+)\^\$.*badfilter")
_ON_EVERY_SITE = r"(?!.*[$,]domain=)"
_SOME_PATHS = re.compile(rf"\n\|\|([a-z0-9_.-]+)(?:/|\^[^$\n]){_ON_EVERY_SITE}")
_EXCEPTION = re.compile(rf"\n@@\|\|([a-z0-9_.-]+){_ON_EVERY_SITE}")


def engine_library(source: str | None = None) -> ModuleType:
    """Raises `InputError` without it: at 46 MB, it is no part of a plain install."""
    with needs_extra("lists", "a filter list or hosts file", source):
        import adblock
    return adblock


def domains_of(host: str) -> Iterator[str]:
    """The host, and then each domain above it."""
    while host:
        yield host
        host = host.partition(".")[2]


def _for_the_engine(lists: Iterable[TrackerList]) -> str:
    return _PLAIN.sub("", "".join("\n" + "\n".join(each.filters) for each in lists))


def _engine(filters: str) -> Any:
    # To name a filter's list, the engine has to keep each one's text, and must not merge any.
    adblock = engine_library()
    filter_set = adblock.FilterSet(debug=True)
    filter_set.add_filter_list(filters, rule_types="networkonly")
    return adblock.Engine(filter_set, optimize=False)


def _in_one_spelling(target: str) -> str:
    """A server takes `/%74rack` for `/track`, so a filter must too."""
    path, mark, query = target.partition("?")
    return escaped(path) + mark + query if "%" in path else target


class Filters:
    """Says which list, if any, has a filter on a request."""

    def __init__(self, lists: Sequence[TrackerList]) -> None:
        self._positions: dict[str, int] = {}
        for position, each in reversed(list(enumerate(lists))):
            self._positions.update(dict.fromkeys(each.filters, position))
        shared = _for_the_engine(each for each in lists if each.format not in TABLE["exceptions"]["own_only"])
        apart = _for_the_engine(each for each in lists if each.format in TABLE["exceptions"]["own_only"])
        # Only the engine knows which filter a `badfilter` withdraws.
        hosts = _WITHDRAWN.findall(shared)
        self._disputed = {f"||{host.lower()}^{options}" for host in hosts for options in ("", _THIRD_PARTY)}
        shared += "".join(f"\n{text}" for text in self._disputed if text in self._positions)
        self._text = shared + apart
        """The filters that the engines have."""
        self._by_name = lru_cache(_REMEMBERED)(self._find_by_name)
        self._engines = [_engine(shared), _engine(apart)] if apart else [_engine(shared)]

    def _find_by_name(self, host: str, third_party: bool) -> int | None:
        for domain in domains_of(host):
            for text in (f"||{domain}^", f"||{domain}^{_THIRD_PARTY}") if third_party else (f"||{domain}^",):
                if text in self._positions and text not in self._disputed and _PLAIN.match(f"\n{text}"):
                    return self._positions[text]
        return None

    def match(self, request: Request, seek_exception: bool = False) -> tuple[int | None, bool]:
        """The position of the list whose filter is on it, and whether an exception lifts it.

        Unless `seek_exception` is set, that is only found out where a filter matches.
        """
        third_party = request.party != "first"
        by_name = self._by_name(request.host, third_party)
        url = request.origin + _in_one_spelling(request.target)
        for engine in self._engines:
            found = engine.check_network_urls_with_hostnames_subset(
                url,
                request.host,
                request.page or _NO_PAGE,
                TYPES[request.resource],
                third_party,
                by_name is not None,
                seek_exception or engine is not self._engines[-1],
            )
            if found.matched:
                return (self._positions[found.filter or ""] if by_name is None else by_name), False
            if found.exception is not None:
                return None, seek_exception
        return None, False

    def on_all_of(self, host: str) -> int | None:
        """The position of a list that has a filter on whatever the host may be asked for."""
        position = None
        for resource in ("script", "image", "other"):
            position, _ = self.match(Request(f"https://{host}", host, "/any", resource=resource))
            if position is None:
                break
        return position

    @cached_property
    def filtered_by_path(self) -> frozenset[str]:
        """The domains of which a filter names only some paths."""
        return frozenset(_SOME_PATHS.findall(self._text))

    @cached_property
    def excepted(self) -> frozenset[str]:
        """The domains that have something that every site may load."""
        return frozenset(_EXCEPTION.findall(self._text))

    def whole_hosts(self) -> Iterator[str]:
        return (match[1] for match in map(WHOLE_HOST.fullmatch, self._positions) if match)

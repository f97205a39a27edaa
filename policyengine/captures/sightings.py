"""What each host of a capture was sent. The values stay in here: only their kinds and places come out."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple, get_args

from policyengine.audit.traffic import Place, Received, What
from policyengine.captures.clues import TABLE, clues_in, decoded, hashes_of, looks_random, tokens_in
from policyengine.captures.pages import Placed
from policyengine.formats.har import Exchange
from policyengine.gateway.request import Request
from policyengine.profile import service_of

MAX_SEARCHED = 2**20
"""Characters of one URL, body or cookie."""
MAX_TOKENS = 1_000_000
MAX_PARTNERS = 100
"""The domains that are named as having one ID."""

_LONGEST_NAME = 64
_LONGEST_COOKIE = 4096
_SHORTEST_SECRET = 8
_AFTER_ADDRESS = re.compile(r"/?(?![\w/.%~-])")
_HOLDS_A_CHOICE = re.compile("|".join(TABLE["identifiers"]["not_in_cookies"]), re.IGNORECASE)
_BROWSERS_OWN = tuple(TABLE["headers"]["browsers_own"])


class _Sighting(NamedTuple):
    host: str
    place: Place
    is_answered: bool
    is_third_party: bool


class Sightings:
    """Takes the exchanges of one capture. An ID may show in a cookie only later, so all wait for the end."""

    def __init__(self) -> None:
        self.cut_short = 0
        """The texts that were searched only in part."""
        self._found: dict[tuple[What, bool], set[_Sighting]] = defaultdict(set)
        """By what it is, and whether that is inferred."""
        self._tokens: dict[str, set[_Sighting]] = defaultdict(set)
        self._identifiers: set[str] = set()
        self._set_by: dict[str, set[str]] = defaultdict(set)
        self._public: set[str] = set()
        """The tokens in the path of a page or the name of a script, which name that and no person."""
        self._emails: set[str] = set()
        self._cookie_values: set[str] = set()
        self._searched: set[int] = set()

    def add(self, exchange: Exchange, placed: Placed) -> None:
        request, page, referrer = placed.request, placed.page, placed.referrer

        def at(place: Place) -> _Sighting:
            return _Sighting(request.host, place, exchange.is_answered, request.party == "third")

        pages = [page] if page else []
        if referrer and referrer.target != "/":
            if self._is_new(at("referrer"), referrer.target):
                self._search(referrer.target, at("referrer"))
            if placed.referrer_is_page:
                pages.append(referrer)
                if request.party == "third":
                    self._found["page_address", False].add(at("referrer"))
        texts = {at("url"): request.target, at("body"): exchange.body, at("header"): _added_headers(exchange)}
        for sighting, text in texts.items():
            text = self._search(text, sighting) if text else ""
            if sighting.is_third_party and any(_holds_address(text, each) for each in pages):
                self._found["page_address", False].add(sighting)
        in_cookie = at("cookie")
        for name, value in exchange.cookies:
            if self._is_new(in_cookie, name, value):
                self._search(f"{name}={value}", in_cookie)
                self._note_cookie(name, value)
        # After all that the request holds, in which a script's name may be an ID already.
        self._note_public_names(request)
        for cookie in exchange.set_cookies:
            for token in self._note_cookie(cookie.name, cookie.value):
                self._set_by[token].add(request.host)

    def _note_public_names(self, request: Request) -> None:
        path = request.target.partition("?")[0]
        if request.resource == "document":
            self._public |= tokens_in(path)
        elif path.endswith(".js"):
            self._public |= tokens_in(path.rpartition("/")[2]) - self._identifiers

    def _is_new(self, *parts: object) -> bool:
        key = hash(parts)
        is_new = key not in self._searched
        self._searched.add(key)
        return is_new

    def _search(self, text: str, sighting: _Sighting) -> str:
        """Gives the text, decoded."""
        is_too_long = len(text) > MAX_SEARCHED
        text = decoded(text[:MAX_SEARCHED])
        clues = clues_in(text)
        if clues.emails:
            self._emails |= clues.emails
            self._found["email", False].add(sighting)
        for what in clues.named:
            self._found[what, True].add(sighting)
        is_full = len(self._tokens) > MAX_TOKENS
        for token in clues.tokens & self._tokens.keys() if is_full else clues.tokens:
            self._tokens[token].add(sighting)
        self._identifiers |= clues.identifiers
        if is_too_long or is_full:
            self.cut_short += 1
        return text

    def _note_cookie(self, name: str, value: str) -> set[str]:
        """Gives the tokens in it that may be IDs."""
        value = decoded(value[:MAX_SEARCHED])
        if _SHORTEST_SECRET <= len(value) <= _LONGEST_COOKIE and not value.isalpha():
            self._cookie_values.add(value.lower())
        tokens = set() if _HOLDS_A_CHOICE.search(name) else tokens_in(value)
        self._identifiers |= tokens
        return tokens

    def received(self, owner_of: Callable[[str], str]) -> dict[str, list[Received]]:
        """By host, gravest first."""
        self._find_disguised_emails()
        partners = self._find_shared_ids(owner_of)
        by_host: dict[str, list[Received]] = defaultdict(list)
        for what in get_args(What):
            sightings: dict[str, list[_Sighting]] = defaultdict(list)
            for sighting in self._found[what, False] | self._found[what, True]:
                sightings[sighting.host].append(sighting)
            for host, own in sightings.items():
                # What did arrive is not mixed with what may not have.
                own = [each for each in own if each.is_answered] or own
                found = Received(
                    what=what,
                    places=tuple(place for place in get_args(Place) if any(each.place == place for each in own)),
                    inferred=self._found[what, False].isdisjoint(own),
                    answered=own[0].is_answered,
                    shared_with=tuple(sorted(partners[host])) if what == "shared_id" else (),
                )
                by_host[host].append(found)
        return by_host

    def _find_disguised_emails(self) -> None:
        """Where the capture has an address in the clear, its other forms are beyond doubt."""
        for email in self._emails:
            for digest in hashes_of(email):
                for token in (digest, digest.upper()):
                    self._found["email_hash", False].update(self._tokens.get(token, ()))
            in_base64 = b64encode(email.encode(errors="replace")).decode().rstrip("=")
            self._found["email", False].update(self._tokens.get(in_base64, ()))

    def _find_shared_ids(self, owner_of: Callable[[str], str]) -> dict[str, set[str]]:
        """Gives, for each host, the other companies' domains that have one of its IDs."""
        partners: dict[str, set[str]] = defaultdict(set)
        for token in filter(looks_random, self._identifiers - self._public):
            sightings = self._tokens.get(token, set())
            holders = {each.host for each in sightings} | self._set_by.get(token, set())
            owners = sorted({(service_of(host), owner_of(host)) for host in holders})
            for sighting in sightings if len(owners) > 1 else ():
                site, owner = service_of(sighting.host), owner_of(sighting.host)
                others = (domain for domain, its in owners if domain != site and not (owner and its == owner))
                if sighting.is_third_party and (named := set(islice(others, MAX_PARTNERS))):
                    self._found["shared_id", True].add(sighting)
                    partners[sighting.host] |= named
        return partners

    def masker(self) -> "Masker":
        secrets = {token.lower() for token in self._identifiers if looks_random(token)}
        secrets.update(digest for email in self._emails for digest in hashes_of(email))
        return Masker(frozenset(secrets), frozenset(self._cookie_values))


class Masker(NamedTuple):
    """Names go into reports, and some hosts and cookies have an ID or an email address in theirs."""

    identifiers: frozenset[str]
    cookie_values: frozenset[str]

    def host(self, host: str) -> str:
        """With `*` for a label that holds an ID, or is a cookie's value and has a digit."""
        site = service_of(host)
        labels = host.removesuffix(site).split(".")
        return ".".join("*" if self._is_secret(label) else label for label in labels) + site

    def _is_secret(self, label: str) -> bool:
        is_value = label in self.cookie_values and bool(re.search("[0-9]", label))
        return is_value or not self.identifiers.isdisjoint(tokens_in(label))

    def cookie_name(self, name: str) -> str:
        """With `*` for each long run with a digit in it. Where an email address starts cannot be told."""
        name = decoded(name[:_LONGEST_COOKIE])
        if "@" in name:
            return "*@*"
        if name.lower() in self.cookie_values:
            return "*"
        name = "".join(_unless_random(name))
        return name[:_LONGEST_NAME] or "(no name)"


def _added_headers(exchange: Exchange) -> str:
    """Written as parameters are, and less the `x-` that many begin with, so that the same names count."""
    added = (name for name in exchange.headers if name != "cookie" and not name.startswith(_BROWSERS_OWN))
    return "\n".join(f"{name.removeprefix('x-')}={exchange.headers[name]}" for name in added)


def _unless_random(name: str) -> Iterator[str]:
    for part in re.split(r"([0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[A-Za-z0-9]+)", name):
        is_word = len(part) < _SHORTEST_SECRET or (part.isalpha() and len(part) < 32)
        yield part if is_word else "*"


def _holds_address(text: str, page: Request) -> bool:
    address = f"//{page.origin.partition('//')[2]}{decoded(page.target.partition('?')[0])}".removesuffix("/")
    start = text.find(address)
    while start >= 0:
        if _AFTER_ADDRESS.match(text, start + len(address)):
            return True
        start = text.find(address, start + 1)
    return False

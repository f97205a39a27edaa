"""One look-up of a site's P3P policies: the well-known file, then a page's header, then its link."""

import asyncio
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import unescape
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from policyengine.formats.p3p import policies as p3p
from policyengine.formats.p3p.references import DEFAULT_LIFETIME, Reference, lifetime, read_references
from policyengine.gateway.causes import cause_of
from policyengine.gateway.fetching import Fetched, Fetcher, body_of
from policyengine.gateway.site import Declared, Hint, Site
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import Diagnostic, InputError, error, quote, warning
from policyengine.model.policy import Policy

WELL_KNOWN = "/w3c/p3p.xml"
SECONDS = 3.0
MOST_SECONDS = 60
LARGEST_FILE = 128 * 1024
LARGEST_SITE = 512 * 1024
PAGE_START = 32 * 1024
MOST_POLICY_FILES = 16
MOST_POLICIES = 32
MOST_HINTS = 4

_LIFETIMES = (1.0, 7 * DEFAULT_LIFETIME)
_POLICYREF = re.compile(r"""\bpolicyref\s*=\s*["']?([^\s"',]{1,1024})""", re.IGNORECASE)
_LINK = re.compile(rb"<link\s[^<>]{0,2048}>", re.IGNORECASE)
_REL = re.compile(rb"""\srel\s*=\s*["']?P3Pv1\b""", re.IGNORECASE)
_HREF = re.compile(rb"""\shref\s*=\s*["']?([^\s"'>]+)""", re.IGNORECASE)


def named_files(url: str, header: str, page: bytes = b"") -> Iterator[str]:
    """The reference files that the answer from a URL names, in its P3P header and then in its links."""
    names = _POLICYREF.findall(header)[:1]
    links = (_HREF.search(link) for link in _LINK.findall(page) if _REL.search(link))
    names += [unescape(href[1].decode("latin-1")) for href in links if href][:1]
    for name in names:
        with suppress(ValueError):
            yield urldefrag(urljoin(url, name)).url


class Discovery:
    """Whatever goes wrong ends among the site's `faults`. `page` is its answer from `probe`, if that was asked for."""

    def __init__(self, fetcher: Fetcher, origin: str, seconds: float = SECONDS) -> None:
        self._fetcher = fetcher
        self._origin = origin
        self._deadline = asyncio.get_running_loop().time() + seconds
        self._lifetimes: list[float] = []
        self._site = Site()
        self._policy_faults: list[Diagnostic] = []
        self.page: Fetched | None = None

    async def run(self, hints: Iterable[Hint] = (), probe: str = "/") -> Site:
        """`probe` is the page to look at, if the well-known file does not cover it."""
        site, well_known = self._site, self._origin + WELL_KNOWN
        site.hints = list(hints)
        await self._add(Hint(well_known, local=True), optional=True)
        if not site.covering(probe, "GET"):
            await self._probe(self._origin + probe)
        for hint in site.hints:
            if hint.url != well_known:
                await self._add(hint)
        site.reference_failure, site.policy_failure = cause_of(site.faults), cause_of(self._policy_faults)
        site.faults += self._policy_faults
        shortest, longest = _LIFETIMES
        site.expires = time.monotonic() + max(shortest, min([longest, *self._lifetimes]))
        return site

    async def _probe(self, url: str) -> None:
        try:
            page = await self._fetcher.get(url, local=True, most=PAGE_START, deadline=self._deadline, cut=True)
        except InputError as failure:
            self._site.faults += failure.diagnostics
            return
        if page.status >= 500:
            self._site.faults.append(error("http-status", f"the server answered {page.status}").at(url))
        # Another site's page speaks for that site.
        if urlsplit(page.url).hostname == urlsplit(url).hostname:
            self.page = page
            named = (Hint(name, page.local) for name in named_files(page.url, page.header("p3p"), page.body))
            self._site.hints = list(dict.fromkeys([*named, *self._site.hints]))[:MOST_HINTS]

    async def _fetch(self, url: str, local: bool) -> Fetched:
        return await self._fetcher.get(url, local=local, most=LARGEST_FILE, deadline=self._deadline)

    def _document(self, answer: Fetched) -> Document:
        document = Document(body_of(answer), answer.url)
        if self._site.size + len(answer.body) > LARGEST_SITE:
            raise document.failure(error("too-large", f"the site's files exceed {LARGEST_SITE >> 10} KB together"))
        self._site.size += len(answer.body)
        return document

    async def _add(self, hint: Hint, optional: bool = False) -> None:
        try:
            answer = await self._fetch(hint.url, hint.local)
            if optional and _is_absent(answer):
                return
            references = await asyncio.to_thread(self._references, self._document(answer))
        except InputError as failure:
            self._site.faults += failure.diagnostics
            return
        places = [_place(answer.url, reference.about) for reference in references]
        urls = list(dict.fromkeys(url for url, _ in places))[:MOST_POLICY_FILES]
        files = dict(zip(urls, await asyncio.gather(*(self._policies(url, answer) for url in urls)), strict=True))
        for reference, (url, name) in zip(references, places, strict=True):
            self._site.entries.append((reference, self._select(files.get(url, []), url, name)))

    def _references(self, document: Document) -> list[Reference]:
        references = read_references(document)
        self._lifetimes.append(lifetime(document))
        return references

    async def _policies(self, url: str, referrer: Fetched) -> list[Policy]:
        def read(document: Document) -> list[Policy]:
            self._lifetimes.append(lifetime(document))
            if len(policies := p3p.read(document)) > MOST_POLICIES:
                raise document.failure(error("too-large", f"more than {MOST_POLICIES} policies in one file"))
            return policies

        try:
            answer = referrer if url == referrer.url else await self._fetch(url, referrer.local)
            return await asyncio.to_thread(read, self._document(answer))
        except InputError as failure:
            self._policy_faults += failure.diagnostics
            return []

    def _select(self, policies: list[Policy], url: str, name: str) -> Declared:
        if named := tuple(policy for policy in policies if not name or policy.name == name):
            return named
        if policies:
            message = f"it has no policy named {quote(name)}, so any of its policies may apply, or none"
            self._policy_faults.append(warning("no-such-policy", message, "only the site can mend it").at(url))
        return (*policies, None)


def _place(base: str, about: str) -> tuple[str, str]:
    """A policy's file and name."""
    address, _, name = about.partition("#")
    with suppress(ValueError):
        address = urljoin(base, address)
    return address, unquote(name)


def _is_absent(answer: Fetched) -> bool:
    """Many servers answer any path with their front page."""
    if answer.status == 200:
        return b"POLICY-REF" not in answer.body.replace(b"\0", b"").upper() and "html" in answer.header("content-type")
    return answer.status < 500 and answer.status not in (408, 429)

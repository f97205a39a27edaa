"""Finds a site's privacy policy in prose: the page itself, its links, then the usual paths."""

import asyncio
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from policyengine.formats.prose import Kind, links, reader
from policyengine.formats.prose.reading import read_policy
from policyengine.gateway.fetching import Fetched, Fetcher, body_of
from policyengine.gateway.request import Request
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import Diagnostic, InputError, Severity, error, warning
from policyengine.model.policy import Policy
from policyengine.profile import service_of

SECONDS = 20.0
LARGEST_PAGE = 4 * 2**20
MOST_LINKS = 4
"""Followed from any one page."""
MOST_PAGES = 12

_FEWEST_STATEMENTS_UNTITLED = 5
_KINDS: dict[str, Kind] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
    "text/markdown": "markdown",
    "text/plain": "text",
}
_GONE = (404, 410)
_OUT_OF_REACH = {"http-status", "timeout", "unreachable", "bad-certificate", "too-large"}
_NOT_WORTH_TELLING = ("gone", "http-status", "unrecognised")


class _Place(NamedTuple):
    url: str
    local: bool
    """It may be at a private address, since the user or a private address named it."""
    hops: int


class _Page(NamedTuple):
    fetched: Fetched
    document: Document
    kind: Kind | None


async def find_policy(fetcher: Fetcher, request: Request, seconds: float = SECONDS) -> Policy:
    """The policy's `source` is the page that it was read from. Raises `InputError`, with each page's cause."""
    return await _Search(fetcher, request, asyncio.get_running_loop().time() + seconds).run()


class _Search:
    """For one site's policy."""

    def __init__(self, fetcher: Fetcher, request: Request, deadline: float) -> None:
        self._fetcher = fetcher
        self._request = request
        self._deadline = deadline
        self._tried: set[str] = set()

    async def _open(self, place: _Place) -> _Page:
        self._tried.add(place.url)
        page = await self._fetcher.get(place.url, local=place.local, most=LARGEST_PAGE, deadline=self._deadline)
        if page.status in _GONE:
            raise InputError(error("gone", f"the server answered {page.status}").at(place.url))
        self._tried.add(page.url)
        document = Document(body_of(page), page.url)
        media_type = page.header("content-type").partition(";")[0].strip().lower()
        return _Page(page, document, _KINDS.get(media_type) or reader.kind_of(document))

    async def run(self) -> Policy:
        request = self._request
        named = _Place(request.url, local=True, hops=0)
        waiting = [named, *(_Place(request.origin + path, local=True, hops=2) for path in links.usual_paths())]
        likeliest = None
        faults: list[Diagnostic] = []
        notes: list[Diagnostic] = []
        while waiting and len(self._tried) < MOST_PAGES:
            if (place := waiting.pop(0)).url in self._tried:
                continue
            try:
                page = await self._open(place)
                if page.kind == "html" and place.hops < 2:
                    # A privacy centre is a page of links, one of which leads to the policy.
                    own, elsewhere = _linked(page.document, page.fetched, place.hops + 1)
                    waiting = [*own, *waiting, *elsewhere]
                    if place is named and own:
                        likeliest = own[0]
                    elif place is named and elsewhere:
                        # With no link of its own, the site means this one, and not whatever is at a usual path.
                        waiting.insert(0, likeliest := elsewhere[0])
                if policy := await asyncio.to_thread(_policy_on, page, is_named=not place.hops):
                    return await self._completed(policy, page, notes)
            except InputError as failure:
                faults += failure.diagnostics
                codes = {fault.code for fault in failure.diagnostics}
                if place is likeliest and codes & _OUT_OF_REACH:
                    # Whatever else could be found may be an old policy, or another company's.
                    raise InputError(_link_failed(failure, "error").at(place.url)) from None
                if place is likeliest:
                    notes.append(_link_failed(failure, "warning").at(place.url))
                if "timeout" in codes:
                    break
        raise InputError(*_causes(faults, request))

    async def _completed(self, policy: Policy, first: _Page, notes: list[Diagnostic]) -> Policy:
        """With the pages of its site on which it goes on, and a warning about each."""
        if (site := _service(first.fetched.url)) != _service(self._request.url):
            message = f"this policy is on another site, {site}"
            notes.append(warning("other-site", message, "check that it is the right one").at(policy.source))
        waiting = _continuing(first)
        while waiting:
            if (place := waiting.pop(0)).url in self._tried:
                continue
            try:
                if len(self._tried) >= MOST_PAGES:
                    raise InputError(error("too-large", f"only {MOST_PAGES} pages are fetched"))
                if _service(place.url) != site and not links.looks_like_a_policy(place.url):
                    raise InputError(error("other-site", "it is on another site"))
                page = await self._open(place)
                more = await asyncio.to_thread(read_policy, page.document, page.kind or "text")
            except InputError as failure:
                message = f"the policy may go on here, and this was not read: {failure.diagnostics[0].message}"
                notes.append(warning("unread-part", message, "read it yourself").at(place.url))
                continue
            policy = _joined(policy, more)
            message = "the policy goes on here, and this was read with it"
            notes.append(warning("further-part", message, "its statements have the lines of this page").at(place.url))
            waiting += _continuing(page)
        return policy.replace(diagnostics=[*notes, *policy.diagnostics])


def _link_failed(failure: InputError, severity: Severity) -> Diagnostic:
    message = f"the site links to its policy here, but {failure.diagnostics[0].message}"
    return Diagnostic("policy-link", severity, message, "try again later, or save the policy from a browser")


def _continuing(page: _Page) -> list[_Place]:
    urls = links.continuations(page.document) if page.kind == "html" else []
    return [_Place(url, page.fetched.local, hops=2) for url in urls[:MOST_LINKS]]


def _joined(policy: Policy, more: Policy) -> Policy:
    return policy.replace(
        statements=policy.statements + more.statements,
        remarks=policy.remarks + more.remarks,
        text=policy.text + more.text,
        diagnostics=policy.diagnostics + more.diagnostics,
    )


def _policy_on(page: _Page, is_named: bool) -> Policy | None:
    """Many servers answer any path with their front page, on which a line about cookies is no policy."""
    document, kind = page.document, page.kind
    if kind is None:
        return None
    is_titled = kind != "html" or reader.is_titled(document)
    if not is_titled and is_named and "privacy" not in urlsplit(document.source).path.lower():
        return None
    policy = read_policy(document, kind)
    return policy if is_titled or len(policy.statements) >= _FEWEST_STATEMENTS_UNTITLED else None


def _linked(document: Document, page: Fetched, hops: int) -> tuple[list[_Place], list[_Place]]:
    """The links within the page's site, and those to others: many sites keep their policy at a parent company's."""
    site = _service(page.url)
    places = [_Place(url, page.local, hops) for url in links.policy_links(document)]
    own = [place for place in places if _service(place.url) == site]
    elsewhere = [place for place in places if _service(place.url) not in (site, *links.suppliers())]
    # From a page that was itself only linked to, another site's policy is most likely a partner's.
    return own[:MOST_LINKS], elsewhere[:1] if hops == 1 else []


def _service(url: str) -> str:
    return service_of(urlsplit(url).hostname or "")


def _causes(faults: list[Diagnostic], request: Request) -> Iterator[Diagnostic]:
    message = "the site declares nothing in P3P for this address, and no privacy policy was found on it"
    hint = "give the address of the policy itself; if scripts draw its page, save that from a browser"
    yield error("no-declaration", message, hint).at(request.url)
    yield from {fault.message: fault for fault in faults if fault.code not in _NOT_WORTH_TELLING}.values()

"""The one object that every proxy adapter, and the page, talks to."""

import asyncio
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from threading import Event, RLock, Thread
from typing import NamedTuple, Self

from policyengine.engine.engine import Engine
from policyengine.gateway import list_store, sources, updating
from policyengine.gateway.claims import Claims
from policyengine.gateway.discovery import SECONDS, named_files
from policyengine.gateway.embeddings import Embeddings
from policyengine.gateway.fetching import Fetcher, is_public
from policyengine.gateway.gate import Figures, Gate, ruling_on
from policyengine.gateway.journal import ProfileJournal
from policyengine.gateway.judge import Judge
from policyengine.gateway.lists import Lists
from policyengine.gateway.offline import load_claims
from policyengine.gateway.recent import RecentRequests
from policyengine.gateway.reloading import Watched
from policyengine.gateway.request import Request
from policyengine.gateway.ruling import Ruling
from policyengine.gateway.site import Hint, Site
from policyengine.gateway.site_cache import SiteCache
from policyengine.model.diagnostics import Diagnostic, InputError
from policyengine.model.rules import Verdict
from policyengine.personal import PersonalEngine
from policyengine.preferences import PRESETS
from policyengine.profile import LogEntry, Profile
from policyengine.profile.location import own_rules_path, saved_rules
from policyengine.support import memory

_POLL_SECONDS = 0.25
_POLLS_BETWEEN_FOLDER_SCANS = 8

_logger = logging.getLogger(__name__)


class Settings(NamedTuple):
    """What a gateway is started with. `rules`, `actions`, `network` and `tolerance` are as for `Engine.load`.

    Without `rules`, those that the page saved hold, if there are any.
    """

    rules: str | None = None
    actions: str | None = None
    network: str | None = None
    tolerance: float | None = None
    declarations: Sequence[str] = ()
    """Folders or files of declarations that name hosts."""
    report_only: bool = False
    discovery_seconds: float = SECONDS


class ProxySetup(NamedTuple):
    """What a browser must be told."""

    address: str
    certificate: Path


class VerdictChange(NamedTuple):
    """A recent host whose verdict another engine would change."""

    old: Ruling
    new: Ruling


class Gateway(Gate):
    """Decides requests. As a context manager it also follows changes to its files, and writes the log.

    For proxies, all on one event loop: `seen`, `decide`, `known`, `header_changes`, `cookies` and `learn`.
    `judge.offline` rules on a request without asking its site, and without logging it.

    For a page, from any thread (these may block for milliseconds, so not on the proxy's loop):

    - `engine` is the `PersonalEngine` in force, `profile` its `Profile`, `settings` what it was started with;
    - `rules_path` is the user's rule file, and `faults` say why an edit is not in force;
    - `logged` and `pending` read the log, where each entry has its `site`, and a `detail` as `Ruling.detail` describes;
    - `choose` sets or undoes the user's verdict on a host, and `choices` and `site_choices` hold them;
    - `lists` is false while no list knows a host, `update_lists` fetches them, and `owner_of` asks them;
    - `recent` holds the last requests, which `ruling_now` decides again, and `preview` under another engine;
    - `refresh` puts a saved rule file, or a change to the profile, in force at once;
    - `page_address` is set by whoever serves the page, without its secret; the block page links to it;
    - `proxy` is set by a proxy that a browser can use.
    """

    def __init__(
        self, settings: Settings | None = None, profile: Profile | None = None, fetcher: Fetcher | None = None
    ) -> None:
        """Raises `InputError` if a file is broken."""
        self.settings = settings or Settings()
        self.profile = profile or Profile()
        self.sites = SiteCache(fetcher or Fetcher(), self.settings.discovery_seconds)
        self.page_address = None
        self.proxy: ProxySetup | None = None
        self.counts: Counter[Verdict] = Counter()
        self._engine = Watched("rules", self._load_engine, self._engine_files)
        self._claims = Watched("declarations", self._load_claims, self._claim_files)
        self._lists = Watched("lists", list_store.load, lambda lists: list_store.watched_files())
        self.embeddings = Embeddings()
        self.journal: ProfileJournal = ProfileJournal(self.profile)
        self._announce: Callable[[], None] | None = None
        self.recent = RecentRequests()
        self._profile_faults: tuple[Diagnostic, ...] = ()
        self._changing = RLock()
        self._stopping = Event()
        self._follower = Thread(target=self._follow_changes, name="policyengine-gateway", daemon=True)
        self.engine = PersonalEngine(self._engine.value, self.profile)
        self.choices, self.site_choices = self.profile.choices(), self.profile.site_choices()
        self.judge = self._judge_with(self.engine)
        if (saved := saved_rules()) and self.settings.rules is None:
            _logger.info("Using your saved rules, %s. For others, give --rules.", saved)
        elif saved and self.settings.rules in PRESETS:
            _logger.info("Your saved rules, %s, are not in force, because --rules names a preset.", saved)

    def __enter__(self) -> Self:
        self._follower.start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._stopping.set()
        self._follower.join()
        self.sync()

    # Requests

    def seen(self, url: str, method: str, headers: Mapping[str, str]) -> Request:
        """As `Request.seen`, but knowing which frames and styles were loaded into which sites."""
        return self.embeddings.placed(Request.seen(url, method, headers), headers.get("referer"))

    async def placed(self, request: Request, referrer: str | None) -> Request:
        return self.embeddings.placed(request, referrer)

    async def figures(self) -> Figures:
        return Figures(
            decisions=self.counts,
            lookups=self.sites.lookups,
            lookup_failures=self.sites.failures,
            sites=len(self.sites),
            reload_faults=len(self.faults),
        )

    def count(self, verdict: Verdict) -> None:
        self.counts[verdict] += 1

    def learn(self, request: Request, peer: str | None, header: str, page: bytes = b"") -> bool:
        """Learns from a response's P3P header or links. Says whether the request is worth deciding again.

        `peer` is the address that the response came from.
        """
        local = peer is not None and not is_public(peer)
        names = named_files(request.url, header, page)
        news = [name for name in names if self.sites.add_hint(request.origin, Hint(name, local))]
        return bool(news)

    # The page

    @property
    def rules_path(self) -> Path | None:
        """None under a preset."""
        rules = self.settings.rules or saved_rules()
        return None if rules is None or rules in PRESETS else Path(rules).absolute()

    @property
    def lists(self) -> Lists:
        return self._lists.value

    @property
    def faults(self) -> tuple[Diagnostic, ...]:
        """Empty while the rules, actions, declarations, lists and profile on disk are those in force."""
        return self._engine.faults + self._claims.faults + self._lists.faults + self._profile_faults

    @property
    def warnings(self) -> list[Diagnostic]:
        found = [*self.engine.diagnostics, *self.engine.warnings(), *self._claims.value.diagnostics]
        return [*found, *list_store.shortfall(self.lists)]

    def logged(self, host: str = "", *, limit: int = 100, offset: int = 0) -> list[LogEntry]:
        """As `Profile.logged`, with what was still waiting to be written."""
        self.sync()
        return self.profile.logged(host, limit=limit, offset=offset)

    def pending(self, limit: int = 100) -> list[LogEntry]:
        """The newest entry of each host that waits for the user's choice."""
        self.sync()
        newest: dict[str, LogEntry] = {}
        for entry in self.profile.logged(pending=True, limit=10 * limit):
            newest.setdefault(entry.host, entry)
        return list(newest.values())[:limit]

    def choose(self, host: str, verdict: Verdict | None, site: str = "") -> None:
        """Stores the user's own verdict on exactly this host, or with None removes it. The next request obeys.

        With `site`, such as a log entry's, it holds on that site alone, and there outranks a choice for every site.
        """
        if verdict is None:
            self.profile.clear_choice(host, site)
        else:
            self.profile.set_choice(host, verdict, site)
        self.sync()

    def owner_of(self, host: str) -> str:
        """Empty if no list says who runs the host."""
        return self.lists.owner_of(host)

    def update_lists(self) -> list[Diagnostic]:
        """Fetches the public lists that may be used and those that were added, and puts them in force.

        This can take minutes. It gives a fault for each list that failed, whose last good copy is kept.
        """
        names = list(dict.fromkeys([*list_store.defaults(), *list_store.names()]))
        _, faults = asyncio.run(updating.update_lists(names, Fetcher()))
        with self._changing:
            if self._lists.reload():
                self._adopt()
        return faults

    def ruling_now(self, request: Request, judge: Judge | None = None) -> Ruling:
        """By what its site last declared. The site is not asked, and nothing is logged."""
        return ruling_on(judge or self.judge, request, self.sites.last_known(request.origin) or Site())

    def preview(self, engine: Engine) -> list[VerdictChange]:
        """The hosts seen lately by this process of which some request would change verdict, newest first."""
        self.sync()
        judge = self._judge_with(PersonalEngine(engine, self.profile))
        changes: dict[tuple[str, bool], VerdictChange] = {}
        for request in self.recent.newest_first():
            old, new = self.ruling_now(request), self.ruling_now(request, judge)
            if old.verdict != new.verdict:
                changes.setdefault((new.host, new.third_party), VerdictChange(old, new))
        not_erased = self.profile.logged_hosts() if changes else set()
        return [change for change in changes.values() if change.new.host in not_erased]

    def refresh(self, rules: Path | None = None) -> None:
        """Reads the rules (from now on these, if given), actions and profile again. A broken file ends in `faults`."""
        with self._changing:
            if rules:
                self.settings = self.settings._replace(rules=str(rules))
            if self._engine.reload():
                self._adopt()
            self.sync()

    # Following changes

    def _load_engine(self) -> Engine:
        settings = self.settings
        rules = settings.rules or saved_rules()
        engine = Engine.load(rules, settings.actions, settings.network, tolerance=settings.tolerance)
        engine.derivation  # noqa: B018 (grounded now, so that no request waits for it)
        return engine

    def _engine_files(self, engine: Engine) -> Iterator[str]:
        yield from engine.ruleset.sources
        yield from engine.catalogue.sources
        if self.settings.rules is None:
            yield str(own_rules_path())
        yield from map(str, filter(None, (self.rules_path, self.settings.actions, self.settings.network)))

    def _load_claims(self) -> Claims:
        return load_claims(self.settings.declarations)

    def _claim_files(self, claims: Claims) -> Iterator[str]:
        yield str(sources.copy_path())
        for root in self.settings.declarations:
            yield root
            for folder, _, names in os.walk(root):
                yield from (f"{folder}{os.sep}{name}" for name in names)

    def _judge_with(self, engine: Engine) -> Judge:
        return Judge(
            engine,
            choices=self.choices,
            site_choices=self.site_choices,
            claims=self._claims.value,
            lists=self.lists,
            enforcing=not self.settings.report_only,
        )

    def _adopt(self) -> None:
        self.engine = PersonalEngine(self._engine.value, self.profile, snapshot=self.engine.snapshot)
        self.judge = self._judge_with(self.engine)
        self.journal.start_afresh()
        if self._announce:
            self._announce()
        memory.free_what_was_replaced()

    def announce_changes(self, announce: Callable[[], None] | None) -> None:
        """It is called with each new judge in place, and whoever made the change waits for it."""
        with self._changing:
            self._announce = announce

    def sync(self) -> None:
        """Writes the log and reads the profile now. Unlike `refresh`, this compiles nothing."""
        with self._changing:
            try:
                # The log's first entry creates an empty profile, which changes nothing.
                before = self.engine.snapshot.revision or ""
                if (self.engine.refresh() and before != self.engine.snapshot.revision) or self._profile_faults:
                    self.choices, self.site_choices = self.profile.choices(), self.profile.site_choices()
                    self._adopt()
                self.journal.flush()
            except InputError as failure:
                if failure.diagnostics != self._profile_faults:
                    _logger.error("%s\nThe last good profile stays in force.", failure)
                self._profile_faults = failure.diagnostics
            else:
                self._profile_faults = ()

    def _follow_changes(self) -> None:
        polls = 0
        while not self._stopping.wait(_POLL_SECONDS):
            polls += 1
            try:
                with self._changing:
                    scans_folders = polls % _POLLS_BETWEEN_FOLDER_SCANS == 0
                    if self._engine.poll() or self._lists.poll() or (scans_folders and self._claims.poll()):
                        self._adopt()
                self.sync()
            except Exception:
                _logger.exception("could not reload or write the log")

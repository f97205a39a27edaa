"""What changed between two versions of an app's SDKs, a vendor list or one declaration."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from policyengine.audit.findings import Finding
from policyengine.audit.naming import CAPTURE, host_family, identity, label
from policyengine.audit.practices import (
    VERDICTS,
    Footprint,
    Growth,
    footprint,
    growth,
    new_domains,
    newly_seen,
    newly_unreadable,
)
from policyengine.audit.projects import is_only_counted
from policyengine.audit.sentences import ChangedSentences, changed_sentences
from policyengine.audit.traits import Traits
from policyengine.engine.engine import Engine
from policyengine.formats.apple.sdk_names import sdk_home
from policyengine.model.policy import SDK_TABLE, UNDECLARED, Origin, Policy
from policyengine.model.rules import Verdict
from policyengine.support.frozen import FrozenMap

_LINE = re.compile(r"line \d+")
_RECORD = re.compile(r":\d+(?: (?P<name>.*))?$")


class Version(NamedTuple):
    """One declaration on one side of a comparison."""

    name: str
    source: str | None
    identity: str
    vendor: int | str | None
    within: str | None
    """Where it is in its folder."""
    in_file: str | None
    """What tells it from the others in its file."""
    footprint: Footprint
    actions: frozenset[tuple[str, bool]]
    """Each executable action, and whether that takes misuse."""
    origin: Origin | None
    is_only_counted: bool
    """It is a dependency that nothing declares, and that no rule fails."""
    prose: Policy | None
    """The policy, if it has sentences to quote."""
    is_host: bool = False
    hosts: tuple[str, ...] = ()
    """The names in a family of hosts."""
    cautions: tuple[str, ...] = ()
    url: str | None = None
    """Where a crawl found it."""
    cookie_days: float | None = None
    """The stated age of its longest cookie."""
    broad_words: Mapping[str, str] = FrozenMap()
    """For each term that it does not name, the broad words that cover it."""

    @classmethod
    def of(cls, engine: Engine, policy: Policy, within: str | None = None, url: str | None = None) -> "Version":
        if policy.vendor or policy.format == CAPTURE:
            in_file: str | None = identity(policy)
        elif policy.format in (SDK_TABLE, *UNDECLARED):
            in_file = policy.sdk
        else:
            in_file = None if policy.sdk else policy.name
        decision = engine.decide(policy, url)
        return cls(
            name=label(policy) or policy.name or within or policy.source or "",
            source=policy.source,
            identity=identity(policy) if label(policy) else policy.name or "",
            vendor=policy.vendor.id if policy.vendor else None,
            within=within,
            in_file=in_file,
            footprint=footprint(policy, decision.verdict, engine.catalogue.vocabulary),
            actions=frozenset((clause.action, clause.misuse) for clause in engine.clauses(policy.statements)),
            origin=policy.origin,
            is_only_counted=is_only_counted(decision),
            prose=policy if policy.remarks or any(statement.quotes for statement in policy.statements) else None,
            cautions=policy.cautions,
            url=url,
            cookie_days=Traits.of(policy).cookie_days,
            broad_words=_broad_words(policy),
        )


def _broad_words(policy: Policy) -> dict[str, str]:
    terms = [term for statement in policy.statements for term in statement.terms]
    named = {name for term in terms for name in term.named}
    several = (broad for term in terms for broad in term.broad if len(broad.names) > 1 and not broad.recorded_as)
    return {name: broad.words for broad in several for name in broad.names if name not in named}


def host_versions(engine: Engine, hosts: Iterable[Finding], within: str | None = None) -> Iterator[Version]:
    """Of one capture: a version for each family of hosts, with all that any of them does."""
    families: dict[str, list[Finding]] = defaultdict(list)
    for host in hosts:
        families[host_family(host.label or "")].append(host)
    for family, members in families.items():
        worst = max(members, key=lambda host: VERDICTS.index(host.explanation.verdict)).explanation
        statements = [statement for host in members if host.policy for statement in host.policy.statements]
        policy = Policy(statements, name=family, source=worst.source, format=CAPTURE, origin=worst.origin)
        seen = {what for host in members for what in host.seen}
        whole = footprint(policy, worst.verdict, engine.catalogue.vocabulary, seen)
        names = tuple(host.label or "" for host in members)
        yield Version.of(engine, policy, within)._replace(footprint=whole, is_host=True, hosts=names)


Pair = tuple[Version | None, Version | None]


class DeclarationChange(NamedTuple):
    """How one declaration differs between the two sides."""

    name: str
    source: str | None
    old: Verdict | None
    """None if the declaration was added."""
    new: Verdict | None
    """None if it was removed."""
    gained: Growth
    lost: Growth
    actions: list[str]
    """Those that are newly executable, or no longer need misuse."""
    domains: list[str]
    """Those that data newly goes to."""
    dropped_domains: list[str]
    obscured: bool
    """It is not understood, and the old one was."""
    origin: Origin | None
    undeclared: bool
    """It is still there, and its manifest is not."""
    sentences: ChangedSentences
    seen: list[str]
    """What a capture newly shows a host to get or to set."""
    is_host: bool
    cautions: list[str]
    """What it newly admits, such as that data is not encrypted in transit."""
    unreadable: list[str]
    """The words that are new, and cannot be read."""
    is_only_counted: bool
    """`check` would give the new side no row."""
    old_words: Mapping[str, str]
    new_words: Mapping[str, str]
    """Each side's `broad_words`."""

    @property
    def worse(self) -> bool:
        stricter = VERDICTS.index(self.new or "accept") > VERDICTS.index(self.old or "accept")
        is_vaguer = self.obscured or self.undeclared or any(self.sentences) or bool(self.unreadable)
        does_more = any(self.gained) or bool(self.actions or self.domains or self.seen or self.cautions)
        return stricter or is_vaguer or does_more

    @property
    def status(self) -> str:
        if self.old is None:
            return "added"
        return "removed" if self.new is None else "changed"

    def to_dict(self) -> dict[str, Any]:
        keys = (
            "name",
            "source",
            "status",
            "worse",
            "old",
            "new",
            "actions",
            "domains",
            "obscured",
            "origin",
            "undeclared",
            "seen",
            "cautions",
            "unreadable",
        )
        lost = {"data": self.lost.data, "purposes": self.lost.purposes, "recipients": self.lost.recipients}
        lost["domains"] = self.dropped_domains
        parts = {"dropped": lost, "quotes": self.sentences.added, "withdrawn": self.sentences.withdrawn}
        return {key: getattr(self, key) for key in keys} | self.gained._asdict() | parts


def changes(engine: Engine, old: Sequence[Version], new: Sequence[Version]) -> Iterator[DeclarationChange]:
    """A change for each declaration that differs in meaning, in the order of the new side; the removed come last."""
    vocabulary = engine.catalogue.vocabulary
    for before, after in _with_lost_targets(list(_pairs(*_without_moved_lines(*_from_the_same_root(old, new))))):
        undeclared = bool(before and after and before.origin == "declared" and after.origin in ("listed", None))
        if after and after.is_host:
            undeclared = False
        if before and before.is_only_counted:
            before = None
        if after and after.is_only_counted and not undeclared:
            continue  # It is still a dependency, and is named among those that nothing declares.
        was, now = (version.footprint if version else Footprint() for version in (before, after))
        latest = after or before
        cautions = [it for it in after.cautions if not before or it not in before.cautions] if after else []
        longer_cookies = _longer_cookies(before, after) if before and after else []
        differs_otherwise = undeclared or cautions or longer_cookies or (after and after.prose)
        if latest is None or (before and after and was == now and not differs_otherwise):
            continue
        gained = growth(was.practices, now.practices, vocabulary)
        change = DeclarationChange(
            name=latest.name,
            source=latest.source,
            old=was.verdict if before else None,
            new=now.verdict if after else None,
            gained=gained._replace(retention=gained.retention + longer_cookies),
            # That an SDK no longer says what it collects does not show that it has stopped.
            lost=growth(now.practices, () if undeclared else was.practices, vocabulary),
            actions=_new_actions(before.actions if before else frozenset(), after.actions if after else ()),
            domains=new_domains(was, now),
            dropped_domains=[] if undeclared else new_domains(now, was),
            obscured=was.understood and not now.understood,
            origin=latest.origin,
            undeclared=undeclared,
            sentences=changed_sentences(before.prose if before else None, after.prose if after else None, vocabulary),
            seen=newly_seen(was, now),
            is_host=latest.is_host,
            cautions=cautions,
            old_words=before.broad_words if before else FrozenMap(),
            new_words=after.broad_words if after else FrozenMap(),
            is_only_counted=latest.is_only_counted,
            unreadable=newly_unreadable(was, now),
        )
        if change.worse or change.old != change.new or any(change.lost) or change.dropped_domains:
            yield change


def _longer_cookies(old: Version, new: Version) -> list[str]:
    worse = Traits(cookie_days=old.cookie_days).worsening(Traits(cookie_days=new.cookie_days))
    return [f"cookies: {change}" for changes in worse.values() for change in changes]


def newly_counted(old: Sequence[Version], new: Sequence[Version]) -> list[str]:
    """The dependencies that are new, and that nothing declares."""
    earlier = {name for version in old for name in (version.name, version.name.rpartition("/")[0])}
    return [version.name for version in new if version.is_only_counted and version.name not in earlier]


def renamed_hosts(old: Sequence[Version], new: Sequence[Version]) -> list[str]:
    """The hosts that are new, but are not told as added, since an old one differs only in a generated label."""
    families = {version.name for version in old}
    earlier = {host for version in old for host in version.hosts}
    return [host for version in new if version.name in families for host in version.hosts if host not in earlier]


def _with_lost_targets(pairs: list[Pair]) -> Iterator[Pair]:
    """A Swift package's manifests are called `package/Target`, and the package without them is not."""
    bare = {after.name: after for before, after in pairs if after and not before and after.origin != "declared"}
    taken = set()
    for before, after in pairs:
        if before and not after and (package := before.name.rpartition("/")[0]) in bare:
            taken.add(package)
            yield before, bare[package]
        elif before or (after and after.name not in bare):
            yield before, after
    yield from ((None, after) for before, after in pairs if after and not before and after.name in bare.keys() - taken)


def _new_actions(before: frozenset[tuple[str, bool]], after: Iterable[tuple[str, bool]]) -> list[str]:
    return sorted({action for action, misuse in after if not before & {(action, misuse), (action, False)}})


def _home(version: Version) -> tuple[str, str]:
    return version.identity, sdk_home(version.within or "")


def _from_the_same_root(old: Sequence[Version], new: Sequence[Version]) -> tuple[Sequence[Version], Sequence[Version]]:
    """A release's archive has a folder around its files, and its name changes with the version."""

    def readings(versions: Sequence[Version]) -> Iterator[Sequence[Version]]:
        yield versions
        places = [(version.within or "").partition("/") for version in versions]
        if len({folder for folder, _, _ in places}) == 1 and all(rest for _, _, rest in places):
            yield [version._replace(within=rest) for version, (_, _, rest) in zip(versions, places, strict=True)]

    def shared_places(sides: tuple[Sequence[Version], Sequence[Version]]) -> int:
        return len(set.intersection(*({version.within for version in side} for side in sides)))

    return max(product(readings(old), readings(new)), key=shared_places)


def _without_moved_lines(old: Sequence[Version], new: Sequence[Version]) -> tuple[list[Version], list[Version]]:
    """A header or a crawl's record has not changed if the same is on another line."""

    def key(version: Version) -> tuple[object, ...] | None:
        record = _RECORD.search(version.source or "")
        if not record and not _LINE.fullmatch(version.in_file or ""):
            return None
        return version.within, version.url, record and record["name"], version.footprint, version.cautions

    def without(versions: Sequence[Version], others: Sequence[Version]) -> Iterator[Version]:
        unmatched = Counter(filter(None, map(key, others)))
        for version in versions:
            if (found := key(version)) and unmatched[found]:
                unmatched[found] -= 1
            else:
                yield version

    return list(without(old, new)), list(without(new, old))


def _pairs(old: Sequence[Version], new: Sequence[Version]) -> Iterator[Pair]:
    """By place, or else by identity, since an SDK moves when its version is in its path."""
    is_lone = len(old) == len(new) == 1 and not old[0].is_host and not new[0].is_host
    if is_lone and None in (old[0].within, new[0].within) and old[0].vendor == new[0].vendor:
        yield old[0], new[0]
        return
    by_place: dict[object, list[int]] = defaultdict(list)
    for number, version in reversed(list(enumerate(old))):
        by_place[version.in_file, version.within].append(number)
    by_home = {_home(version): number for number, version in enumerate(old) if version.identity}
    # An SDK that is still there has not moved, so a namesake elsewhere is another SDK.
    staying = set(map(_home, new))
    moved = {home[0]: number for home, number in by_home.items() if home not in staying}
    paired = set()
    for version in new:
        here = by_place[version.in_file, version.within]
        match = here.pop() if here else by_home.get(_home(version))
        if match is None:
            match = moved.pop(version.identity, None)
        paired.add(match)
        yield None if match is None else old[match], version
    yield from ((version, None) for number, version in enumerate(old) if number not in paired)

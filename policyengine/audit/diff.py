"""What changed between two versions of an app's SDKs, a vendor list or one declaration."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from policyengine.audit.pairing import pairs
from policyengine.audit.practices import (
    VERDICTS,
    Footprint,
    Growth,
    growth,
    new_domains,
    newly_seen,
    newly_unreadable,
)
from policyengine.audit.sentences import ChangedSentences, changed_sentences
from policyengine.audit.traits import Traits
from policyengine.audit.versions import Version
from policyengine.engine.engine import Engine
from policyengine.model.policy import Origin
from policyengine.model.rules import Verdict
from policyengine.support.frozen import FrozenMap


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
    for before, after in pairs(old, new):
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


def _new_actions(before: frozenset[tuple[str, bool]], after: Iterable[tuple[str, bool]]) -> list[str]:
    return sorted({action for action, misuse in after if not before & {(action, misuse), (action, False)}})

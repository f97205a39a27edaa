"""What `diff` keeps of a declaration or a host, to hold against the other side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from policyengine.audit.findings import Finding
from policyengine.audit.naming import CAPTURE, host_family, identity, label
from policyengine.audit.practices import (
    VERDICTS,
    Footprint,
    footprint,
)
from policyengine.audit.projects import is_only_counted
from policyengine.audit.traits import Traits
from policyengine.engine.engine import Engine
from policyengine.model.policy import SDK_TABLE, UNDECLARED, Origin, Policy
from policyengine.support.frozen import FrozenMap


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

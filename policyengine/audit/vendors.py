"""Which TCF vendors a publisher can allow, and under which restrictions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from policyengine.audit.findings import Finding
from policyengine.audit.run import Audit
from policyengine.formats.tcf_vendors import Entry
from policyengine.model.diagnostics import InputError
from policyengine.model.policy import Policy
from policyengine.model.rules import Verdict

REQUIRE_CONSENT = 1
"""The TCF's number for this type of publisher restriction."""


class Admission(NamedTuple):
    """What a publisher should do about one vendor."""

    finding: Finding
    """On the vendor as it is listed. A restriction does not change it."""
    allowed: bool
    require_consent: tuple[int, ...] = ()
    """The purposes that the publisher must restrict to consent, for it to be allowed."""
    restricted_verdict: Verdict | None = None

    def to_dict(self) -> dict[str, Any]:
        told = self.finding.explanation
        return {
            "id": told.id,
            "name": told.name,
            "verdict": told.verdict,
            "allow": self.allowed,
            "require_consent": list(self.require_consent),
            "restricted_verdict": self.restricted_verdict,
            "why": self.finding.remark(),
        }


def admissions(
    entries: Iterable[Entry], audit: Audit, passing: Collection[Verdict], deleted: Iterable[Policy] = ()
) -> Iterator[Admission]:
    """One for each vendor that the audit picks. Raises `InputError` at the end if a selector picked none."""
    matched: set[str] = set()
    for entry in entries:
        policy = entry.policy()
        matched.update(selectors := audit.only.matching(policy))
        if selectors or not audit.only:
            yield _admission(entry, audit.judge(policy), audit, passing)
    if faults := list(audit.only.unmatched(matched, deleted)):
        raise InputError(*faults)


def _admission(entry: Entry, finding: Finding, audit: Audit, passing: Collection[Verdict]) -> Admission:
    def passes(finding: Finding) -> bool:
        """A vendor that cannot be read whole gets `limit` without having earned it."""
        is_clear = finding.policy is not None and finding.policy.is_clear(audit.engine.catalogue.vocabulary)
        return finding.excepted or finding.outcome == "accept" or (finding.outcome in passing and is_clear)

    if passes(finding):
        return Admission(finding, allowed=True)
    flexible = entry.flexible_purposes
    # Most of those that fail do so however they are restricted, which one decision shows.
    if flexible and passes(audit.judge(entry.policy(flexible))):
        for purposes in _smallest_first(flexible):
            if passes(restricted := audit.judge(entry.policy(purposes))):
                return Admission(finding, True, purposes, restricted.explanation.verdict)
    return Admission(finding, allowed=False)


def _smallest_first(purposes: Sequence[int]) -> Iterator[tuple[int, ...]]:
    for size in range(1, len(purposes) + 1):
        yield from combinations(purposes, size)


def consent_settings(admitted: Iterable[Admission]) -> dict[str, Any]:
    """The vendors to allow and the publisher's restrictions, grouped by purpose as in a TC string."""
    allowed = []
    restricted = defaultdict(list)
    for admission in admitted:
        if admission.allowed:
            allowed.append(admission.finding.explanation.id)
        for purpose in admission.require_consent:
            restricted[purpose].append(admission.finding.explanation.id)
    restrictions = [
        {"purposeId": purpose, "restrictionType": REQUIRE_CONSENT, "vendorIds": restricted[purpose]}
        for purpose in sorted(restricted)
    ]
    return {"vendorIds": allowed, "publisherRestrictions": restrictions}

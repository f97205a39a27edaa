"""Which sentences make a new version of a policy in prose worse than the old."""

from typing import NamedTuple

from policyengine.audit.practices import footprint, growth
from policyengine.model.policy import Policy
from policyengine.model.vocabulary import Vocabulary


class ChangedSentences(NamedTuple):
    """Sentences that only put the same thing in other words are in neither list."""

    added: list[str]
    """Those behind a practice that the old version does not allow, and any that may tell of a first sale."""
    withdrawn: list[str]
    """Denials and ways to opt out for which the new version has no counterpart."""


def changed_sentences(old: Policy | None, new: Policy | None, vocabulary: Vocabulary) -> ChangedSentences:
    if new is None:
        return ChangedSentences([], [])
    allowed = footprint(old, "accept", vocabulary).practices if old else ()
    known = {quote for statement in (old.statements if old else ()) for quote in statement.quotes}
    added: dict[str, None] = {}
    for statement in new.statements:
        if fresh := [quote for quote in statement.quotes if quote not in known]:
            practices = footprint(Policy([statement]), "accept", vocabulary).practices
            if any(growth(allowed, practices, vocabulary)):
                added.update(dict.fromkeys(fresh))
    if old is None or not _unclear_sales(old):
        added.update(dict.fromkeys(_unclear_sales(new)))
    kept = {(remark.kind, purpose) for remark in new.remarks for purpose in remark.about}
    withdrawn = [
        remark.quote
        for remark in (old.remarks if old else ())
        if remark.kind != "unclear" and any((remark.kind, purpose) not in kept for purpose in remark.about)
    ]
    return ChangedSentences(list(added), list(dict.fromkeys(withdrawn)))


def _unclear_sales(policy: Policy) -> list[str]:
    unclear = [remark for remark in policy.remarks if remark.kind == "unclear"]
    return [remark.quote for remark in unclear if not remark.about or "company_revenue" in remark.about]

"""Which of the purposes in a clause go with which of its data and recipients."""

from collections.abc import Iterator
from itertools import pairwise

from policyengine.formats.prose.claims import CONDITIONS, Claim, Clause


def by_occasion(clause: Clause, claim: Claim) -> Iterator[Claim]:
    """In "when you order, write or join our newsletter, we collect…", the newsletter is not what it is all for."""
    if not claim.purposes:
        yield claim
        return
    occasions = _occasions(clause)
    among_occasions = [mark for mark in clause.of("purpose") if mark.start in occasions]
    if among_occasions and claim.mentions_data:
        clause = clause.without(among_occasions)
        stated = {mark.name for mark in clause.of("purpose")}
        to_mail = [key for key in claim.data if key in ("email", "contact_details")]
        if to_mail and "marketing_messages" in {*claim.purposes} - stated:
            yield claim.but(data=to_mail, purposes=["marketing_messages"], is_incidental=True)
        claim = claim.but(purposes=[name for name in claim.purposes if name in stated])
    if claim.is_passed_on and len(claim.recipients) > 1 and "service_providers" in claim.recipients:
        clause, claim, own = _without_trades(clause, claim)
        yield from own
    yield from by_purpose(clause, claim)


def _without_trades(clause: Clause, claim: Claim) -> tuple[Clause, Claim, list[Claim]]:
    """In "with analytics providers and social networks", the analytics is the providers' alone."""
    providers = clause.of("recipient", "service_providers")
    trades = [
        purpose
        for purpose in clause.of("purpose")
        if any(each.start <= purpose.start and purpose.end < each.end for each in providers)
    ]
    if not trades:
        return clause, claim, []
    rest = clause.without(trades)
    stated = {mark.name for mark in rest.of("purpose")}
    errands = [name for name in claim.purposes if name not in stated]
    own = claim.but(recipients=["service_providers"], purposes=errands, is_incidental=True)
    purposes = [name for name in claim.purposes if name in stated]
    return rest, claim.but(purposes=purposes), [own] if errands and claim.act != "sell" else []


def _occasions(clause: Clause) -> range:
    """Where a clause lists several things that the user may do: from "when you" up to the service's own act."""
    words = clause.words(clause.start, clause.end)
    if "or" not in words or "you" not in words:
        return range(0)
    pairs = enumerate(pairwise(words), start=clause.start)
    start = next((at for at, (word, following) in pairs if following == "you" and word in CONDITIONS), None)
    if start is None:
        return range(0)
    resumes = (mark.start for mark in clause.of("cue", "turn", "after_occasions") if mark.start > start + 1)
    end = next(resumes, clause.end)
    return range(start, end) if "or" in clause.words(start, end) else range(0)


def by_purpose(clause: Clause, claim: Claim) -> Iterator[Claim]:
    """In "we use cookies to learn which pages you view, and for ads", the pages belong to one purpose alone."""
    purposes, mentions = clause.of("purpose"), clause.mentions_of_data()
    if not purposes or not mentions or mentions[0].start >= purposes[0].start:
        yield claim
        return
    later: dict[str, list[str]] = {}
    purpose = purposes[0].name
    for mark in clause.marks:
        if mark.family == "purpose":
            purpose = mark.name
        elif mark.family == "data" and mark.start >= purposes[0].start:
            later.setdefault(purpose, []).append(mark.name)
    if later:
        subject = [mark.name for mark in clause.of("data") if mark.start < purposes[0].start]
        claim = claim.but(data=list(dict.fromkeys(subject)))
    for purpose, data in later.items():
        yield claim.but(data=list(dict.fromkeys(data)), purposes=[purpose], is_incidental=True)
    yield claim

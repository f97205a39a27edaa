"""From a capture to a finding for each of its hosts."""

from collections.abc import Iterable
from typing import Any

from policyengine.audit.findings import Finding, JudgedCapture
from policyengine.audit.naming import CAPTURE
from policyengine.audit.practices import VERDICTS
from policyengine.audit.traffic import LastingCookie, Received, Traffic
from policyengine.captures.restated import Restated
from policyengine.captures.sightings import Masker
from policyengine.captures.tally import HostTally, Tally
from policyengine.engine.explanation import Explanation
from policyengine.formats import har
from policyengine.gateway.judge import PASSES, Judge
from policyengine.gateway.list_store import shortfall
from policyengine.gateway.request import Request
from policyengine.gateway.ruling import Ruling, strictest
from policyengine.inputs.document import unreadable
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import InputError, error
from policyengine.model.policy import Origin, Policy
from policyengine.profile import service_of

_WOULD_PASS = "The proxy would let it pass, and ask it not to sell or share your data."


def judge_capture(judge: Judge, item: Item) -> JudgedCapture:
    """The strictest verdicts come first. Raises `InputError`."""
    tally = Tally(judge, item.source)
    try:
        with item.open() as stream:
            for exchange in har.exchanges(stream, item.source):
                tally.add(exchange)
    except OSError as failure:
        raise unreadable(item.source, failure) from None
    if not tally.hosts:
        hint = "open the network panel first, then load the page, and then save the capture"
        raise InputError(error("empty-capture", "there is no web request in it", hint).at(item.source))
    received, masker = tally.sightings.received(judge.lists.owner_of), tally.sightings.masker()
    findings = [_Host(judge, host, masker).finding(item, received.get(name, ())) for name, host in tally.hosts.items()]
    findings.sort(key=_place_in_report)
    notes = [f"{item.source}: {gap}" for gap in tally.gaps()]
    return JudgedCapture(findings, [*_on_lists(judge), *notes])


def _on_lists(judge: Judge) -> list[str]:
    return [f"{fault.message.capitalize()}; {fault.hint}." for fault in shortfall(judge.lists)]


def _place_in_report(finding: Finding) -> tuple[int, str, str]:
    """A domain's hosts stand together."""
    host = finding.explanation.name or ""
    return -VERDICTS.index(finding.explanation.verdict), service_of(host), host


def judge_third_party(judge: Judge, url: str) -> list[Item] | JudgedCapture:
    """An item, if the site's own declaration decides."""
    from policyengine.gateway.lookup_url import visit_as_third_party

    try:
        request = Request.to(url, party="third")
    except InputError as failure:
        return [Item(url, faults=failure.diagnostics)]
    ruling = visit_as_third_party(request, url, judge)
    if isinstance(ruling, Item):
        return [ruling]
    objections = dict.fromkeys(ruling.decision.objections if ruling.decision else ())
    tally = HostTally(1, request, rulings={(): ruling}, objections=objections)
    finding = _Host(judge, tally, Masker(frozenset(), frozenset())).finding(Item(url), ())
    return JudgedCapture([finding], _on_lists(judge))


class _Host:
    """Its verdict is the strictest that any request to it gets."""

    def __init__(self, judge: Judge, tally: HostTally, masker: Masker) -> None:
        self._judge = judge
        self._tally = tally
        self._masker = masker
        self._request = tally.first_request
        self._name = masker.host(self._request.host)
        rulings = tally.rulings.values()
        self._ruling = strictest(rulings)
        self._listings = [ruling.listing for ruling in (self._ruling, *rulings) if ruling.listing]
        self._is_third_party = any(ruling.third_party for ruling in rulings)
        is_claimed = self._is_third_party or self._request.party == "unknown"
        self._claims = judge.claims.on(self._request.host) if is_claimed else []

    def finding(self, item: Item, received: Iterable[Received]) -> Finding:
        traffic = self._traffic(item.source, received)
        ruling = self._ruling
        decision = ruling.decision or self._judge.engine.decide(None, third_party=ruling.third_party)
        return Finding(self._explanation(traffic), decision, item.path, traffic=traffic)

    def _traffic(self, source: str, received: Iterable[Received]) -> Traffic:
        tally, listing = self._tally, next(iter(self._listings), None)
        return Traffic(
            host=self._name,
            line=tally.line,
            policy=self._policy(source),
            third_party=self._is_third_party,
            sites=tuple(sorted(tally.sites)),
            basis=self._ruling.basis,
            owner=self._judge.lists.owner_of(self._request.host) or None,
            purpose=listing.label if listing else None,
            listed_by=listing.list if listing else None,
            tcf_vendors={claim.vendor.id: claim.name or "" for claim in self._claims if claim.vendor},
            requests={verdict: tally.requests[verdict] for verdict in reversed(VERDICTS)},
            unanswered=tally.unanswered,
            cookies=self._cookies(),
            received=tuple(received),
            objections=tuple(tally.objections),
        )

    def _policy(self, source: str) -> Policy:
        known = [*(listing.policy for listing in self._listings), *self._claims]
        origin: Origin | None = known[0].origin if known else None
        if decided := _decided_on(self._ruling):
            origin = decided.origin
        statements = dict.fromkeys(statement for policy in known for statement in policy.statements)
        return Policy(statements, name=self._name, source=source, format=CAPTURE, origin=origin)

    def _cookies(self) -> tuple[LastingCookie, ...]:
        cookies = []
        for name, days in self._tally.cookies.items():
            listing = self._judge.lists.on_cookie(name, self._request)
            purpose = listing.label if listing else None
            cookies.append(
                LastingCookie(self._masker.cookie_name(name), None if days is None else round(days), purpose)
            )
        return tuple(sorted(dict.fromkeys(cookies), key=lambda cookie: (-(cookie.days or 0), cookie.name)))

    def _explanation(self, traffic: Traffic) -> Explanation:
        ruling = self._ruling
        own: dict[str, Any] = {
            "source": traffic.policy.source,
            "name": traffic.host,
            "id": next(iter(traffic.tcf_vendors)) if len(traffic.tcf_vendors) == 1 else None,
            "origin": traffic.policy.origin,
            "verdict": ruling.verdict,
            "reason": self._reason(traffic),
            "why": "; ".join([self._standing(traffic), *traffic.brief()]),
            "hosts": (traffic.host,),
            "diagnostics": (),
        }
        if ruling.decision is None:
            return Explanation(decided_by=ruling.basis, **own)
        told = ruling.decision.explanation
        if _decided_on(ruling) is None:
            # Nothing is known of it, so it has no cost, which is not a cost of 0.
            return Restated(told, cost=None, utility=None, **own)
        return Restated(told, **own)

    def _reason(self, traffic: Traffic) -> str:
        """The gateway's is about one request, which it has sent on."""
        ruling, sentences = self._ruling, []
        share, total = traffic.requests[ruling.verdict], sum(traffic.requests.values())
        if share < total:
            sentences.append(f"This is the verdict on {share:,} of its {total:,} requests.")
        if ruling.basis == "claim" and (policy := _decided_on(ruling)):
            sentences.append(f"{(policy.name or 'A declaration').rstrip('.')} claims this host.")
        return " ".join([*sentences, ruling.reason.replace(PASSES, _WOULD_PASS)])

    def _standing(self, traffic: Traffic) -> str:
        """What it is, and what decided it where that is not the usual thing."""
        rulings = self._tally.rulings.values()
        if traffic.purpose:
            is_whole = all(each.listing and each.listing.label == traffic.purpose for each in rulings)
            text = f"listed {'as' if is_whole else 'in part as'} {traffic.purpose}"
        elif self._request.party == "first" and not traffic.third_party:
            text = "opened as a page" if self._request.resource == "document" else "the site's own"
        else:
            text = "an unlisted third party" if traffic.third_party else "unlisted, and asked for by no page"
        if traffic.owner:
            text += f" ({traffic.owner})"
        ruling = self._ruling
        if ruling.listing and ruling.listing.spared:
            text += ", but not treated as a tracker here"
        if ruling.basis == "choice":
            return f"{text}; your choice"
        if ruling.decision and ruling.decision.decided_by == "rule" and ruling.decision.rule:
            return f"{text}; rule {ruling.decision.rule.index}"
        return text


def _decided_on(ruling: Ruling) -> Policy | None:
    return ruling.decision.case.policy if ruling.decision else None

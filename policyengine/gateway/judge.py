"""From what is known of a request to a ruling. Nothing here waits, or touches the network or the disk."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from policyengine.engine.decision import Decision
from policyengine.engine.engine import Engine
from policyengine.gateway.causes import NOT_UNDERSTOOD
from policyengine.gateway.claims import Claims
from policyengine.gateway.lists import Listing, Lists
from policyengine.gateway.request import Party, Request, Resource
from policyengine.gateway.ruling import Basis, Ruling, Treatment, strictest
from policyengine.gateway.site import Declared, Site
from policyengine.inputs.address_patterns import url_patterns
from policyengine.model.policy import Policy
from policyengine.model.rules import Has, Rule, Verdict
from policyengine.personal import PersonalEngine
from policyengine.preferences.matching import evidence
from policyengine.preferences.matching.matcher import patterns
from policyengine.preferences.matching.wildcards import Wildcards
from policyengine.profile import service_of
from policyengine.support.frozen import FrozenMap

_REMEMBERED = 4096
_REMEMBERED_WITH_POLICIES = 1024
"""Fewer, since each may keep a site's policies and their explanation alive."""
_ANY_HOST = "host.invalid"
_ANY_URL = f"https://{_ANY_HOST}/"
_TREATMENTS: Mapping[Verdict, Treatment] = {"accept": "pass", "limit": "limit", "block": "block"}
PASSES = "It passes, with a request not to sell or share your data."


class _Facts(NamedTuple):
    """What the verdict depends on, besides the site's own word. What no rule reads is left out, so hosts share them."""

    url: str
    third_party: bool
    site: str | None
    resource: str | None
    listing: Listing | None
    claims: tuple[Policy, ...]


@dataclass(slots=True, eq=False)
class Case:
    """A request, as far as it is known before its site is asked."""

    host: str
    site: str
    facts: _Facts
    settled: Ruling | None
    """The ruling, if nothing that the site says could change it. The site is then not even asked."""
    offline: Ruling | None
    """The ruling without the site's word, once it has been worked out."""


class _Patterns:
    """Tell the values that some patterns treat otherwise than they treat a stand-in."""

    def __init__(self, patterns: Iterable[str], stand_in: str) -> None:
        self._matching = Wildcards({pattern: [number] for number, pattern in enumerate(patterns)}).matching
        self._usual = self._matching(stand_in)

    def single_out(self, value: str) -> bool:
        return self._matching(value) != self._usual


class Judge:
    """One engine, with the user's choices, the local declarations and the lists. A change makes a new judge."""

    def __init__(
        self,
        engine: Engine,
        *,
        choices: Mapping[str, Verdict] = FrozenMap(),
        site_choices: Mapping[tuple[str, str], Verdict] = FrozenMap(),
        claims: Claims | None = None,
        lists: Lists | None = None,
        enforcing: bool = True,
    ) -> None:
        """`choices` are by host, and `site_choices` by host and site."""
        self.engine = engine
        self.choices = choices
        self.site_choices = site_choices
        self.claims = Claims() if claims is None else claims
        self.lists = Lists() if lists is None else lists
        self._enforcing = enforcing
        asked = {attribute for rule in engine.ruleset.rules for attribute in _asked_of_requests(rule)}
        self._keys_read = {key for key, _ in asked}
        self._reads_urls = not self._keys_read <= {"host", "third-party", "site", "resource"}
        self._hosts = _Patterns([pattern for key, pattern in asked if key == "host"], _ANY_HOST)
        self._urls = _Patterns([each for key, url in asked if key == "uri" for each in url_patterns(url)], _ANY_URL)
        self._services = engine.snapshot.services() if isinstance(engine, PersonalEngine) else frozenset()
        self._final_rules = set(_blocking_whatever_is_declared(engine.ruleset.rules))
        self._case = lru_cache(_REMEMBERED)(self._open_case)
        self._settled = lru_cache(_REMEMBERED)(self._settle)
        self._shared_ruling = lru_cache(_REMEMBERED_WITH_POLICIES)(self._rule)
        self._ruling_in = lru_cache(_REMEMBERED_WITH_POLICIES)(self._rule_in)

    def offline(self, request: Request) -> Ruling:
        """The ruling from choices, rules, claims and lists alone: no site is asked, and no name is looked up."""
        case = self.case(request)
        if case.offline is None:
            case.offline = _in(case, self._shared_ruling(case.facts, (), "site", None))
        return case.offline

    def case(self, request: Request) -> Case:
        url = request.url if self._reads_urls else request.origin
        return self._case(url, request.host, request.party, request.page, request.resource, self.lists.on(request))

    def rule(self, case: Case, request: Request, site: Site) -> Ruling:
        """The ruling on a request that is not settled, given what its site declares."""
        declared = site.covering(request.target, request.method)
        return self._ruling_in(case, declared, "site", site.policy_failure if declared else site.reference_failure)

    def rule_on_cookie(self, request: Request, declared: Declared, failure: str) -> Ruling:
        return self._ruling_in(self.case(request), declared, "cookie", failure)

    def objection_to_cookie(self, request: Request, name: str) -> Ruling | None:
        """The ruling on a cookie that a list knows as a tracker's, unless the rules accept that."""
        listing = self.lists.on_cookie(name, request)
        if listing is None or not listing.is_tracker:
            return None
        case = self.case(request)
        ruling = self._on_policy(case.facts, listing.policy, "cookie")
        return None if ruling.verdict == "accept" else _in(case, _with_listing(ruling, listing))

    def target(self, request: Request, ruling: Ruling) -> str:
        """The path and query to send on. A visit, too, loses the parameters that follow a person."""
        if "?" not in request.target or not self._enforcing:
            return request.target
        target = self.lists.without_parameters(request)
        if target == request.target or ruling.treatment == "limit":
            return target
        may_follow = request.party == "third" or request.resource in ("document", "frame")
        if ruling.basis == "choice" or not may_follow:
            return request.target
        decision = self._decide(self.case(request).facts, self.lists.parameter_policy)
        return request.target if decision.verdict == "accept" else target

    def _open_case(
        self, url: str, host: str, party: Party, page: str, resource: Resource, listing: Listing | None
    ) -> Case:
        site = page and service_of(page)
        facts = _Facts(
            url=url if self._is_singled_out(url, host) else _ANY_URL,
            third_party=party == "third",
            site=site if "site" in self._keys_read else None,
            resource=resource if "resource" in self._keys_read else None,
            listing=listing,
            claims=self._claims_on(host, party, resource),
        )
        if choice := self.site_choices.get((host, site)):
            settled = self._ruling(facts, choice, "choice", f"You chose to {choice} it on {site}.")
        elif choice := self.choices.get(host):
            settled = self._ruling(facts, choice, "choice", f"You chose to {choice} it.")
        elif shared := self._settled(facts):
            settled = shared
        else:
            return Case(host, site, facts, settled=None, offline=None)
        settled = settled._replace(host=host, site=site, listing=listing)
        return Case(host, site, facts, settled=settled, offline=settled)

    def _is_singled_out(self, url: str, host: str) -> bool:
        """Whether a rule or the profile may tell it from any other address."""
        if "xn--" in host or (self._services and service_of(host) in self._services):
            return True
        if "host" in self._keys_read and self._hosts.single_out(host):
            return True
        return self._reads_urls and self._urls.single_out(evidence.request(url, False).children[0].attributes["uri"])

    def _claims_on(self, host: str, party: Party, resource: Resource) -> tuple[Policy, ...]:
        """Anyone can claim any domain, so no claim stands between the user and what may be a page that they go to."""
        claims = () if party == "first" else tuple(self.claims.on(host))
        return () if claims and resource == "tunnel" and self.lists.serves_pages(host) else claims

    def _settle(self, facts: _Facts) -> Ruling | None:
        rule = self._decide(facts, None).rule
        if rule and rule.index in self._final_rules:
            return _with_listing(self._on_silence(facts, None), facts.listing)
        is_tracker = facts.listing is not None and facts.listing.is_tracker
        if is_tracker or any(ruling.verdict == "block" for ruling in self._by_others(facts)):
            return self._rule(facts, (), "site", None)
        return None

    def _by_others(self, facts: _Facts) -> Iterator[Ruling]:
        if facts.listing:
            yield self._on_policy(facts, facts.listing.policy, "list")
        yield from (self._on_policy(facts, policy, "claim") for policy in facts.claims)

    def _rule_in(self, case: Case, declared: Declared, basis: Basis, failure: str) -> Ruling:
        return _in(case, self._shared_ruling(case.facts, declared, basis, failure))

    def _rule(self, facts: _Facts, declared: Declared, basis: Basis, failure: str | None) -> Ruling:
        """`failure` says why a policy could not be read, and is None if the site was not asked."""
        rulings = [self._on_policy(facts, policy, basis) for policy in declared if policy]
        rulings += self._by_others(facts)
        # Neither a listing nor what is broken may do better than saying nothing.
        own_words = [*declared, *(claim for claim in facts.claims if claim.origin != "listed")]
        if not own_words or None in own_words:
            rulings.append(self._on_silence(facts, failure))
        elif not all(policy and policy.is_clear(self.engine.catalogue.vocabulary) for policy in own_words):
            rulings.append(self._on_silence(facts, NOT_UNDERSTOOD))
        ruling = _with_listing(strictest(rulings), facts.listing)
        if not facts.claims:
            return ruling
        # One claimant's word is not enough to exempt a cookie on a host that others claim too.
        opt_outs = (frozenset(policy.opt_out_cookies) for policy in facts.claims)
        return ruling._replace(opt_out_cookies=frozenset.intersection(*opt_outs))

    def _decide(self, facts: _Facts, policy: Policy | None) -> Decision:
        return self.engine.decide(
            policy, facts.url, third_party=facts.third_party, site=facts.site, resource=facts.resource
        )

    def _on_policy(self, facts: _Facts, policy: Policy, basis: Basis) -> Ruling:
        decision = self._decide(facts, policy)
        return self._ruling(facts, decision.verdict, basis, decision.explanation.reason, decision)

    def _on_silence(self, facts: _Facts, failure: str | None) -> Ruling:
        """A `failure` to read a policy changes the reason, and never the verdict."""
        decision = self._decide(facts, None)
        asking = decision if decision.rule and decision.rule.prompt else None
        is_known_to_be_silent = failure == ""
        if decision.decided_by == "rule" and not decision.capped:
            ruling = self._ruling(facts, decision.verdict, "silence", decision.explanation.reason, decision)
        elif facts.third_party:
            reason = "It is a third party that declares nothing." if is_known_to_be_silent else "It is a third party."
            ruling = self._ruling(facts, "limit", "silence", reason, asking)
        else:
            reason = f"It declares nothing. {PASSES}" if is_known_to_be_silent else PASSES
            ruling = self._ruling(facts, "accept", "silence", reason, asking)
        return ruling._replace(reason=f"No policy could be read: {failure}. {ruling.reason}") if failure else ruling

    def _ruling(
        self, facts: _Facts, verdict: Verdict, basis: Basis, reason: str, decision: Decision | None = None
    ) -> Ruling:
        """For any host."""
        rule = decision.rule if decision else None
        prompt = bool(rule and rule.prompt)
        if rule and prompt and verdict == "accept":
            question = rule.prompt_message or rule.description or f"rule {rule.index} applies"
            verdict, reason = "limit", f"It is limited until you choose: {question}"
        treatment = "signal" if (verdict, basis) == ("accept", "silence") else _TREATMENTS[verdict]
        return Ruling(
            host="",
            third_party=facts.third_party,
            verdict=verdict,
            treatment=treatment if self._enforcing else "pass",
            basis=basis,
            reason=reason,
            prompt=prompt,
            decision=decision,
        )


def _in(case: Case, ruling: Ruling) -> Ruling:
    return ruling._replace(host=case.host, site=case.site)


def _with_listing(ruling: Ruling, listing: Listing | None) -> Ruling:
    return ruling._replace(listing=listing, reason=f"{listing.sentence()} {ruling.reason}") if listing else ruling


def _asked_of_requests(rule: Rule) -> Iterator[tuple[str, str]]:
    for part in rule.condition.walk():
        if isinstance(part, Has) and part.tag in ("REQUEST", "REQUEST-GROUP"):
            yield from part.attributes


def _blocking_whatever_is_declared(rules: tuple[Rule, ...]) -> Iterator[int]:
    """The blocking rules that look only at the request, and that no policy could get past by an earlier rule."""
    for rule in rules:
        if all(pattern.tag == "REQUEST-GROUP" for pattern in patterns(rule.condition)):
            if rule.behaviour == "block":
                yield rule.index
        elif rule.behaviour != "block":
            return

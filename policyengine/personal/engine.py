"""An engine that weighs each service as the user's profile says."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from policyengine.engine.arbiter import Case
from policyengine.engine.decision import Decision
from policyengine.engine.engine import Engine
from policyengine.model.diagnostics import Diagnostic, quote, warning
from policyengine.model.policy import Policy
from policyengine.model.vocabulary import ANYTHING
from policyengine.personal.derived import digest
from policyengine.personal.trust import distrust
from policyengine.profile import Profile, Snapshot
from policyengine.profile.services import service_at, service_named
from policyengine.utility.answers import applying
from policyengine.utility.choices import Option
from policyengine.utility.defaults import Rate
from policyengine.utility.scoring import Weights

if TYPE_CHECKING:
    from policyengine.utility.belief import Belief

_REMEMBERED = 4096


class PersonalEngine(Engine):
    """An engine under a profile, as that was when it was made or last refreshed. Deciding writes nothing.

    The service is the registrable domain of the URL, unless `service` names one for every decision.
    """

    def __init__(
        self, engine: Engine, profile: Profile | None, service: str | None = None, snapshot: Snapshot | None = None
    ) -> None:
        self.plain: Engine = engine.plain if isinstance(engine, PersonalEngine) else engine
        """The engine without the profile. It does the deciding, under weights that are chosen here."""
        self.arbiter, self.prior, self.diagnostics = engine.arbiter, engine.prior, engine.diagnostics
        self.profile = profile
        self.service = None if service is None else service_named(service)
        self._adopt(snapshot or (profile.snapshot() if profile else Snapshot()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.plain, self.profile, self.service, self.snapshot)

    def refresh(self) -> bool:
        """Reads the profile again if it has changed, and says whether it had. Cheap when it has not."""
        if self.profile is None or self.profile.revision() == self.snapshot.revision:
            return False
        self._adopt(self.profile.snapshot())
        return True

    def _adopt(self, snapshot: Snapshot) -> None:
        known = snapshot.services()
        general = self._weights(snapshot, None, None)

        @lru_cache(_REMEMBERED)
        def for_service(service: str | None) -> Weights:
            return self._weights(snapshot, service, general) if service in known else general

        @lru_cache(_REMEMBERED)
        def for_url(url: str | None) -> Weights:
            return for_service(self.service_for(url)) if known else general

        self._for_service, self._for_url = for_service, for_url
        self.weights, self.snapshot = for_service(self.service), snapshot

    def _weights(self, snapshot: Snapshot, service: str | None, general: Weights | None) -> Weights:
        plain = self.plain.weights
        own_answers = any(answer.service == service for answer in snapshot.answers)
        utilities = general.utilities if general and not own_answers else self._utilities(snapshot, service)
        factor = next((distrust(trust) for trust in snapshot.trust if trust.service == service), plain.distrust)
        held = tuple(entry.statement() for entry in snapshot.disclosures if entry.service == service)
        never = frozenset(answer.action for answer in applying(snapshot.answers, service) if answer.pick == "never")
        answered = utilities != plain.utilities or never
        used = {"answers": answered, "trust": factor != plain.distrust, "disclosures": held}
        if not (shaped_by := tuple(part for part, mattered in used.items() if mattered)):
            return plain
        return replace(
            plain,
            utilities=utilities,
            distrust=factor,
            held=plain.held + held,
            never=never,
            service=service,
            shaped_by=shaped_by,
            impersonal=plain,
        )

    def _utilities(self, snapshot: Snapshot, service: str | None) -> Mapping[str, float]:
        utilities = self.plain.weights.utilities
        if not (answers := applying(snapshot.answers, service)):
            return utilities
        stored = snapshot.derived.get(digest(answers)) if self.prior.is_default else None
        solved = stored or self._belief(snapshot, service).utilities
        prior = self.prior.utilities
        moved = {name: solved[name] for name in prior.keys() & solved.keys() if abs(solved[name] - prior[name]) > 1e-11}
        return {**utilities, **moved}

    def _belief(self, snapshot: Snapshot, service: str | None) -> "Belief":
        return self.prior.given(applying(snapshot.answers, service))

    def service_for(self, url: str | None) -> str | None:
        return self.service or (service_at(url) if url else None)

    def weights_for(self, service: str | None) -> Weights:
        return self._for_service(service)

    def belief(self, service: str | None) -> "Belief":
        return self._belief(self.snapshot, service)

    def decide(
        self,
        policy: Policy | None,
        url: str | None = None,
        *,
        third_party: bool = False,
        site: str | None = None,
        resource: str | None = None,
        weights: Weights | None = None,
    ) -> Decision:
        return self.plain.decide(
            policy, url, third_party=third_party, site=site, resource=resource, weights=weights or self._for_url(url)
        )

    def options(self, policy: Policy | None, url: str | None = None, *, third_party: bool = False) -> list[Option]:
        """The verdicts that answers could lead to, worst first, such that the one worth most is the verdict."""
        return self.arbiter.options(Case(policy, url, third_party, self._for_url(url)))

    def rate(self) -> Rate | None:
        """None until the user has priced an action that they mind. Several prices are pooled."""
        utilities = self.weights_for(None).utilities
        prices = [price for price in self.snapshot.prices if utilities.get(price.action, 1) < 1]
        if not (prices := [price for price in prices if price.currency == prices[-1].currency]):
            return None
        cost = sum(1 - utilities[price.action] for price in prices)
        return Rate(sum(price.amount for price in prices) / cost, prices[0].currency)

    def warnings(self) -> list[Diagnostic]:
        """About units in the ledger, and actions that are never allowed, that this catalogue does not know."""
        vocabulary = self.catalogue.vocabulary
        never = {answer.action for answer in self.snapshot.answers if answer.pick == "never"}
        idle = [
            warning(
                "idle-answer",
                f"you never allow {quote(action)}, but that action is unknown here, so it blocks nothing",
                "give the actions file that declares it",
            )
            for action in sorted(never - self.catalogue.actions.keys())
        ]
        return idle + [
            warning(
                "unknown-unit",
                f"{quote(entry.service)} holds {quote(entry.unit)}, which is unknown here, and weighed as other data",
                "give the actions file that declares it",
            )
            for entry in self.snapshot.disclosures
            if entry.unit != ANYTHING and not vocabulary.knows("data", entry.unit)
        ]

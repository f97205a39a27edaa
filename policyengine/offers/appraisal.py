"""What each offer is worth to one user, and which to take."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from policyengine.consequences.catalogue import Clause
from policyengine.consequences.counter_offer import least_change
from policyengine.engine.decision import Decision
from policyengine.engine.engine import Engine
from policyengine.formats.native import writer as native_writer
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import ANYTHING
from policyengine.offers.reading import Offer, Offers
from policyengine.personal import Interview, PersonalEngine
from policyengine.support.bits import union
from policyengine.utility.choices import DECLINE, Option

_PLACES = 9


class Valuation(NamedTuple):
    """What one offer costs the user, and why."""

    offer: Offer
    decision: Decision
    """On the offer and all that the service holds. The verdict is not about the reward."""
    cost: float
    """That of `actions`. Also the reward at which taking it is as good as declining."""
    utility: float
    actions: Mapping[str, float]
    """The probability of each action that the offer has a part in, costliest first."""
    forbidden: bool = False
    """It has a part in an action that the user never allows."""

    @property
    def worth(self) -> float:
        return round(self.offer.reward - self.cost, _PLACES)


class CounterOffer(NamedTuple):
    """The least change that makes an offer acceptable, at the same reward."""

    withhold: tuple[str, ...]
    exclude: tuple[str, ...]
    cost: float
    offer: Offer


class Appraisal:
    """Offers under an engine's utilities as they are now. A personal engine brings its profile and its service."""

    def __init__(self, engine: Engine, offers: Offers) -> None:
        self.engine = engine if isinstance(engine, PersonalEngine) else PersonalEngine(engine, None)
        self.may_decline = offers.may_decline
        self.rate = offers.rate or self.engine.rate()
        """For giving rewards in money; None if neither the offers nor the user have named any."""
        self._weights = self.engine.weights
        self.valuations = [self._valued(offer) for offer in offers.offers]
        self._ranked = sorted(self.valuations, key=lambda valuation: (valuation.forbidden, -valuation.worth))
        self.best = next((valuation for valuation in self._ranked if not self.refused(valuation)), None)
        """None if declining is best."""

    def is_clear(self, offer: Offer) -> bool:
        """One that is not is taken to do anything."""
        return offer.policy.is_clear(self.engine.catalogue.vocabulary)

    def _valued(self, offer: Offer) -> Valuation:
        policy = offer.policy if self.is_clear(offer) else Policy([Statement.of([ANYTHING])])
        weights, clauses = self._weights, self._charged(policy)
        cost, chances = weights.cost(clauses), weights.probabilities(clauses)
        costs = {name: chance * (1 - round(weights.utilities[name], _PLACES)) for name, chance in chances.items()}
        actions = {name: chances[name] for name in sorted(costs, key=lambda name: (-costs[name], name))}
        decision = self.engine.decide(policy, weights=weights)
        return Valuation(
            offer,
            decision,
            cost=cost,
            utility=weights.utility(cost),
            actions=actions,
            forbidden=any(map(weights.refuses, clauses)),
        )

    def _charged(self, policy: Policy) -> dict[Clause, int]:
        """The clauses that the offer has a part in, alone or with what is held, each with its inputs to them.

        The rest hold just as much after declining. Taking off the whole cost of what is held would instead make
        data cheaper for having been disclosed.
        """
        derivation = self.engine.derivation
        offered = derivation.inputs.of(policy.statements)
        both = offered | derivation.inputs.of(self._weights.held)
        alone = set(derivation.clauses(offered))
        parts = {
            clause: union(derivation.support(part, both) for part in derivation.chain(clause, both)) & offered
            for clause in derivation.clauses(both)
        }
        return {clause: part for clause, part in parts.items() if part or clause in alone}

    def reward_to_win(self, valuation: Valuation) -> float | None:
        """The reward at which an offer draws level with the best alternative, if there is one."""
        if valuation.forbidden:
            return None
        others = [other.worth for other in self._ranked[:2] if other is not valuation and not other.forbidden]
        if self.may_decline:
            others.append(DECLINE.reward)
        return round(valuation.cost + max(others), _PLACES) if others else None

    @property
    def _worth_to_match(self) -> float:
        return DECLINE.reward if self.may_decline or self._ranked[0].forbidden else self._ranked[0].worth

    def refused(self, valuation: Valuation) -> bool:
        """It is forbidden, or worse than declining or, where one must be taken, than the best."""
        return valuation.forbidden or valuation.worth < self._worth_to_match

    def counter_offer(self, valuation: Valuation) -> CounterOffer | None:
        """None unless the offer is refused and some change would do."""
        offer = valuation.offer
        budget = round(offer.reward - self._worth_to_match, _PLACES)
        if not self.refused(valuation) or not self.is_clear(offer) or budget < 0:
            return None
        counters = (self._completed(offer, start, budget) for start in self._starts(offer, budget))
        within = (counter for counter in counters if counter.cost <= budget)
        enough = [counter for counter in within if not (self._weights.never and self._valued(counter.offer).forbidden)]
        return min(enough, key=lambda counter: (len(counter.withhold + counter.exclude), counter.cost), default=None)

    def _starts(self, offer: Offer, budget: float) -> list[tuple[str, ...]]:
        """Changes to begin from. The solver cannot see that an offer may step out of what the ledger enables alone."""
        derivation, weights, statements = self.engine.derivation, self._weights, offer.policy.statements
        charged = self._charged(offer.policy)
        repeated = [charged[clause] for clause in self.engine.clauses(weights.held) if clause in charged]
        if not repeated:
            return [()]
        insisted = {unit for name in offer.insists for unit in self._units_under(name)}
        units = derivation.inputs.by_unit(statements).items()
        repeating = tuple(unit for unit, bits in units if unit not in insisted and any(bits & it for it in repeated))
        own = least_change(derivation, statements, (), weights.barrier, budget, offer.insists)
        return list(dict.fromkeys([(), own, repeating]))

    def _units_under(self, name: str) -> frozenset[str]:
        vocabulary = self.engine.catalogue.vocabulary
        return vocabulary.expand("data", [name]) if vocabulary.knows("data", name) else frozenset()

    def _completed(self, offer: Offer, start: tuple[str, ...], budget: float) -> CounterOffer:
        """A change, with the least that must be added to it."""
        weights, vocabulary = self._weights, self.engine.catalogue.vocabulary
        left = offer.policy.without(start, vocabulary)
        charged = self._charged(left)

        def price(clause: Clause) -> float:
            return weights.barrier(clause) if clause in charged else 0.0

        names = start + least_change(
            self.engine.derivation, left.statements, weights.held, price, budget, offer.insists
        )
        changed = offer._replace(policy=offer.policy.without(names, vocabulary))
        return CounterOffer(
            withhold=tuple(name for name in names if vocabulary.knows("data", name)),
            exclude=tuple(name for name in names if vocabulary.knows("purpose", name)),
            cost=self._valued(changed).cost,
            offer=changed,
        )

    def declaration(self, counter: CounterOffer) -> str:
        """A counter-offer as text in our own format."""
        return native_writer.write(counter.offer.policy, self.engine.catalogue.vocabulary)

    def interview(self, *, look_ahead: bool = False, about: Collection[str] | None = None) -> Interview:
        """The questions that bear on this choice. Appraise again after each answer."""
        options = [Option(it.offer.reward, it.actions) for it in self.valuations if not it.forbidden]
        if self.may_decline or not options:
            options.append(DECLINE)
        return Interview(self.engine, options, self.engine.service, about=about, look_ahead=look_ahead, rate=self.rate)

    def to_dict(self) -> dict[str, Any]:
        """The object that `offers --format json` prints."""
        interview = self.interview()
        question, rate = interview.best_question(), self.rate
        return {
            "offers": [self._described(valuation, rate and rate.amount) for valuation in self.valuations],
            "best": self.best and self.best.offer.name,
            "question": question and question._asdict(),
            "bother": interview.bother(),
            "may_decline": self.may_decline,
            "currency": rate and rate.currency,
        }

    def _described(self, valuation: Valuation, rate: float | None) -> dict[str, Any]:
        offer, decision = valuation.offer, valuation.decision
        change = None
        if counter := self.counter_offer(valuation):
            change = {"withhold": list(counter.withhold), "exclude": list(counter.exclude), "cost": counter.cost}
        return {
            "name": offer.name,
            "actions": list(valuation.actions),
            "cost": valuation.cost,
            "utility": valuation.utility,
            "reward": offer.reward,
            "worth": valuation.worth,
            "break_even": valuation.cost,
            "break_even_money": rate and round(valuation.cost * rate, 2),
            "reward_to_win": self.reward_to_win(valuation),
            "understood": self.is_clear(offer),
            "counter_offer": change,
            "profile": decision.profile and decision.profile.to_dict(),
            "diagnostics": [found.to_dict() for found in self.engine.faults(offer.policy)],
        }

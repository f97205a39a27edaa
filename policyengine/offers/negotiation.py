"""The user's side of several rounds of offer and counter-offer."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from policyengine.engine.arbiter import optional_terms
from policyengine.engine.engine import Engine
from policyengine.model.policy import Policy
from policyengine.offers.appraisal import Appraisal
from policyengine.offers.belief import Move, Sites, sites_that_would
from policyengine.offers.planning import Planner
from policyengine.offers.reading import Offer, Offers
from policyengine.offers.terms import Reply, Terms, items_of, narrowings, touched
from policyengine.personal import Interview, PersonalEngine
from policyengine.utility.answers import Pick
from policyengine.utility.choices import Question
from policyengine.utility.defaults import Rate
from policyengine.utility.scoring import Weights

_REMEMBERED = 8192
_ROUNDING = 0.0001
"""A price that is shown in cents, and typed back, is still the same price."""


class Estimate(NamedTuple):
    """The most that the site would ever pay for something: the belief's 10th, 50th and 90th percentile."""

    low: float
    median: float
    high: float


class Negotiation:
    """Learns what the site would pay for each unit and purpose, and makes the move of highest expected gain.

    It never agrees to less than the user's cost, or to what their rules block; `url` is the address that those see.
    `ask` puts a question to the user when one is worth the bother; None skips it. Its sums are at `rate`.
    """

    def __init__(
        self,
        engine: Engine,
        rounds: int = 6,
        ask: Callable[[Question], Pick | None] | None = None,
        url: str | None = None,
        rate: Rate | None = None,
    ) -> None:
        if ask is not None and not (isinstance(engine, PersonalEngine) and engine.profile):
            raise ValueError("answers need somewhere to go; give a PersonalEngine with a profile")
        self._engine = engine if isinstance(engine, PersonalEngine) else PersonalEngine(engine, None)
        self._vocabulary = engine.catalogue.vocabulary
        self._rounds, self._ask, self._url, self._rate = rounds, ask, url, rate
        self._remembered = lru_cache(_REMEMBERED)(self._appraised)
        self._interviews: list[Interview] = []
        self.history: list[tuple[Sequence[Offer], Reply]] = []

    @property
    def over(self) -> bool:
        return any(reply.move != "counter" for _, reply in self.history)

    def respond(self, *offers: Offer) -> Reply:
        """To agree to a proposal, the site offers it back. To refuse one, it repeats its offer."""
        if self.over:
            raise ValueError("this negotiation is over; start another")
        if self._ask is not None:
            interview = self.interview(*offers)
            while question := interview.next_question():
                if pick := self._ask(question):
                    interview.answer(question, pick)
                else:
                    interview.skip(question)
            interview.finish()
        reply = self._reply(offers)
        self.history.append((offers, reply))
        return reply

    def interview(self, *offers: Offer) -> Interview:
        """The questions that bear on these offers, and on the proposal that would answer them, less those skipped."""
        reply = self._reply(offers)
        choices = [offer for offer in offers if self.terms(offer).allowed]
        if reply.move == "counter" and reply.offer:
            choices.append(reply.offer)
        skipped = {action for earlier in self._interviews for action in earlier.skipped}
        about = [action for action in self._engine.catalogue.actions if action not in skipped]
        self._interviews.append(Appraisal(self._engine, Offers(choices, rate=self._rate)).interview(about=about))
        return self._interviews[-1]

    def terms(self, offer: Offer, struck: tuple[str, ...] = ()) -> Terms:
        """What an offer costs with some names struck out, and whether the user's rules allow it."""
        found = self._remembered(offer.policy, struck, self._engine.weights)
        return found._replace(offer=offer._replace(policy=found.offer.policy))

    def _appraised(self, policy: Policy, struck: tuple[str, ...], weights: Weights) -> Terms:
        """`weights` are the engine's own, and are here so that an answer makes what is remembered stale."""
        offer = Offer("", policy.without(struck, self._vocabulary) if struck else policy)
        [valuation] = Appraisal(self._engine, Offers([offer])).valuations
        decision = self._engine.decide(offer.policy, self._url)
        # To limit is to decline what is optional, and a deal takes that too.
        limited = decision.verdict == "limit" and optional_terms(offer.policy.statements)
        ruled_out = decision.decided_by == "rule" and (decision.verdict == "block" or limited)
        items = items_of(offer.policy, self._vocabulary)
        return Terms(offer, struck, items, valuation.cost, allowed=not (ruled_out or valuation.forbidden))

    def left_out(self, offer: Offer) -> tuple[str, ...]:
        """The units and purposes that the site's first offer of this name had, and this one has not."""
        first = next((it for offers, _ in self.history for it in offers if it.name == offer.name), offer)
        return tuple(sorted(items_of(first.policy, self._vocabulary) - items_of(offer.policy, self._vocabulary)))

    def learned(self) -> dict[str, Estimate]:
        """For each unit and purpose, dearest first. Empty until the site has made an offer that is understood."""
        if not (moves := list(self._moves([offers for offers, _ in self.history]))):
            return {}
        sites = self._belief(moves)
        ranges = {item: np.quantile(sites.most([item]), (0.1, 0.5, 0.9)).tolist() for item in sites.items}
        return {item: Estimate(*ranges[item]) for item in sorted(ranges, key=lambda item: -ranges[item][1])}

    def _reply(self, offers: Sequence[Offer]) -> Reply:
        rounds = [*(earlier for earlier, _ in self.history), offers]
        acceptable = [it for it in map(self.terms, offers) if it.allowed and it.offer.reward >= it.cost]
        best = max(acceptable, key=_gain, default=None)
        ending = Reply("accept", best.offer, self.left_out(best.offer), best.cost) if best else Reply("decline")
        is_last = len(rounds) >= self._rounds or any(offer.final for offer in offers)
        # A proposal is the user's word, so one that is agreed to is not bargained over again.
        agreed = bool(self.history) and any(self._meets(it.offer, self.history[-1][1]) for it in acceptable)
        if is_last or agreed or not (choices := self._choices(rounds)):
            return ending
        planner = Planner(self._belief(list(self._moves(rounds))), choices, len(rounds) + 1, self._rounds)
        proposal = planner.best(standing_gain=_gain(best) if best else 0.0)
        terms = proposal.terms
        if best and _gain(best) >= min(proposal.gain, proposal.price - terms.cost):
            return ending
        offer = terms.offer._replace(reward=proposal.price)
        return Reply("counter", offer, terms.struck, cost=terms.cost, chance=proposal.chance)

    def _belief(self, moves: Sequence[Move]) -> Sites:
        return sites_that_would(moves)

    def _meets(self, offer: Offer, reply: Reply) -> bool:
        if reply.offer is None or offer.reward < reply.offer.reward - _ROUNDING:
            return False
        return items_of(offer.policy, self._vocabulary) == items_of(reply.offer.policy, self._vocabulary)

    def _choices(self, rounds: Sequence[Sequence[Offer]]) -> list[Terms]:
        """What may be proposed: each offer as it was first made, less anything that has not been insisted on."""
        made = [offer for offers in rounds for offer in offers if offer.policy.is_clear(self._vocabulary)]
        choices = []
        for name in dict.fromkeys(offer.name for offer in made):
            versions = [offer for offer in made if offer.name == name]
            first = versions[0]._replace(insists=tuple(dict.fromkeys(it for v in versions for it in v.insists)))
            items = items_of(first.policy, self._vocabulary)
            insisted = touched(items, first.insists, self._vocabulary)
            found = narrowings(partial(self.terms, first), sorted(items - insisted))
            # Striking a purpose can take units with it. The site is told of those too.
            choices += [it._replace(struck=tuple(sorted(items - it.items))) for it in found if insisted <= it.items]
        return choices

    def _moves(self, rounds: Sequence[Sequence[Offer]]) -> Iterator[Move]:
        before: set[tuple[frozenset[str], float]] = set()
        for number, offers in enumerate(rounds, 1):
            reply = self.history[number - 2][1] if number > 1 else Reply("decline")
            made = set()
            for offer in offers:
                items = items_of(offer.policy, self._vocabulary)
                if not items or not offer.policy.is_clear(self._vocabulary):
                    continue
                made.add((items, offer.reward))
                insisted = touched(items, offer.insists, self._vocabulary)
                move = Move(number, items, offer.reward, insisted, offer.final, (items, offer.reward) in before)
                if reply.offer and reply.offer.name == offer.name and not self._meets(offer, reply):
                    move = move._replace(
                        asked_items=items_of(reply.offer.policy, self._vocabulary),
                        asked_price=reply.offer.reward,
                        asked_without=frozenset(reply.struck),
                    )
                yield move
            before = made


def _gain(terms: Terms) -> float:
    return terms.offer.reward - terms.cost

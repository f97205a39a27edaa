"""A negotiation, on a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mean
from typing import Any

from click import style

from policyengine.engine import wording
from policyengine.model.vocabulary import Vocabulary
from policyengine.offers import Negotiation, Offer, Reply
from policyengine.offers.terms import items_of
from policyengine.reports.terminal import wrapped
from policyengine.support.text import counted
from policyengine.utility.defaults import Rate

_MOST_LEARNED = 3
_MOST_NAMES = 12
_SOME_CHANCE = 0.1


class Account:
    """Tells each round after it is played. Amounts are in money if the offers were."""

    def __init__(self, negotiation: Negotiation, openings: Sequence[Offer], vocabulary: Vocabulary, rate: Rate | None):
        self._negotiation, self._vocabulary, self._rate = negotiation, vocabulary, rate
        self._openings = {offer.name: offer for offer in openings}
        self.rounds: list[dict[str, Any]] = []

    def amount(self, units: float) -> str:
        return wording.money(units * self._rate.amount, self._rate.currency) if self._rate else f"{units:.3f}"

    def _left_out(self, offer: Offer) -> list[str]:
        whole = items_of(self._openings[offer.name].policy, self._vocabulary)
        return sorted(whole - items_of(offer.policy, self._vocabulary))

    def in_words(self, offer: Offer) -> str:
        without = f" without {wording.labels(names, _MOST_NAMES)}" if (names := self._left_out(offer)) else ""
        return f"{self.amount(offer.reward)} for {offer.name}{without}"

    def terms_of(self, offer: Offer) -> dict[str, Any]:
        return {"name": offer.name, "reward": offer.reward, "without": self._left_out(offer)}

    def described(self, offer: Offer) -> dict[str, Any]:
        terms = self._negotiation.terms(offer)
        demands = {"insists": list(offer.insists), "final": offer.final}
        return {**self.terms_of(offer), **demands, "cost": terms.cost, "allowed": terms.allowed}

    def last_round(self) -> Iterator[str]:
        offers, reply = self._negotiation.history[-1]
        learned, why = self._negotiation.learned(), " ".join(self._why())
        self.rounds.append(
            {
                "offers": list(map(self.described, offers)),
                "move": reply.move,
                "offer": reply.offer and self.described(reply.offer),
                "chance": reply.chance,
                "why": why,
                "learned": {name: estimate._asdict() for name, estimate in learned.items()},
            }
        )
        yield style(f"Round {len(self.rounds)}", bold=True)
        for offer in offers:
            yield wrapped(" ".join(self._site_says(offer)), 11, "  Site     ")
        if reply.move == "counter" and len(self.rounds) > 1:
            guesses = [
                f"{wording.labels([name])} {self.amount(it.median)} ({self.amount(it.low)} to {self.amount(it.high)})"
                for name, it in list(learned.items())[:_MOST_LEARNED]
            ]
            yield wrapped(f"It might pay most for: {'; '.join(guesses)}.", 11, "  Guess    ")
        yield wrapped(self._you_say(reply), 11, "  You      ")
        if why:
            yield wrapped(why, 11, "  Why      ")

    def _site_says(self, offer: Offer) -> Iterator[str]:
        terms = self._negotiation.terms(offer)
        yield f"{self.in_words(offer)}, which costs you {self.amount(terms.cost)}."
        if not offer.policy.is_clear(self._vocabulary):
            yield "It does not say clearly what it does with your data, so it is taken to do anything."
        if not terms.allowed:
            yield "Your rules, or what you never allow, are against it."
        if offer.insists:
            yield f"It insists on {wording.labels(offer.insists, _MOST_NAMES)}."
        if offer.final:
            yield "This is its last offer."

    def _you_say(self, reply: Reply) -> str:
        if reply.offer is None:
            return "Decline."
        if reply.move == "accept":
            return f"Accept {self.in_words(reply.offer)}."
        return f"Ask {self.in_words(reply.offer)}, which would cost you {self.amount(reply.cost)}."

    def _why(self) -> Iterator[str]:
        *earlier, (offers, reply) = self._negotiation.history
        if reply.offer is None:
            yield "No offer is both allowed and worth its cost."
        if reply.move != "counter" or reply.offer is None:
            return
        if earlier and (asked := earlier[-1][1].offer):
            was_insisted = {name for offer in earlier[-1][0] for name in offer.insists}
            if insisted := [name for offer in offers for name in offer.insists if name not in was_insisted]:
                yield f"It insisted on {wording.labels(insisted, _MOST_NAMES)}, a sign that it values that highly."
            elif offers[0] in earlier[-1][0]:
                yield f"It refused {self.amount(asked.reward)} and named no new price."
            else:
                yield f"It answered {self.amount(asked.reward)} with {self.amount(offers[0].reward)}."
            if self.amount(reply.offer.reward) != self.amount(asked.reward):
                direction = "rises" if reply.offer.reward > asked.reward else "falls"
                if self._left_out(asked) == self._left_out(reply.offer):
                    yield f"Your price {direction}, for the same terms."
                else:
                    yield f"You now offer different data or uses, and your price {direction}."
        if reply.chance is not None and reply.chance >= _SOME_CHANCE:
            yield f"The chance that it agrees is put at {reply.chance:.0%}."
        else:
            yield "It is not expected to agree, but its answer should show what these terms are worth to it."

    def ending(self, deal: Reply) -> str:
        if deal.move != "accept" or deal.offer is None:
            left = "" if self._negotiation.over else "The site left."
            return f"{style('NO DEAL', fg='red', bold=True)}  {left}".rstrip()
        gain = self.amount(deal.offer.reward - deal.cost)
        told = f"{self.in_words(deal.offer)}. That is {gain} more than it costs you."
        return style("DEAL", fg="green", bold=True) + wrapped(told, 6, "      ")[len("DEAL") :]

    def trial(self, people: int, deals: Sequence[tuple[Offer, float]]) -> Iterator[str]:
        """`deals` are the offers that simulated people took, each with the site's profit."""
        yield f"{len(deals)} of {people} simulated people came to a deal."
        if not deals:
            return
        reward, profit = mean(offer.reward for offer, _ in deals), mean(profit for _, profit in deals)
        yield f"On average the site paid {self.amount(reward)} for a deal, and kept {self.amount(profit)}."
        struck = Counter(name for offer, _ in deals for name in self._left_out(offer))
        for name, count in struck.most_common():
            yield f"  {wording.labels([name])}: left out of {counted(count, 'deal')}"

"""Finds by optimisation the fewest units to withhold."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import clingo

from policyengine.consequences.catalogue import Clause
from policyengine.consequences.derivation import Derivation
from policyengine.consequences.grounding import grounded
from policyengine.model.knowledge import program
from policyengine.support.asp import fact
from policyengine.support.bits import positions, union
from policyengine.support.interrupts import interrupts_deferred

MAX_CONFLICTS = 20_000
"""Past this many, the best set so far is given. It is enough, but may not be the smallest."""

_LARGEST_SUM = 2**30
_HIGHEST_PRICE = 1000


def cheapest(
    derivation: Derivation,
    supplied: Mapping[str, int],
    held: int,
    price: Callable[[Clause], float],
    tolerance: float,
    understood: bool,
    rules: str = "",
) -> tuple[str, ...]:
    """The units without which a policy would be accepted; none if there is no such set.

    `supplied` has the inputs of each unit, and `held` those that cannot be taken back. `rules` is a program that
    derives `ruled` and `accepted` from `withheld/1` and `enabled/1`.
    """
    inputs = held | union(supplied.values())
    # Withholding satisfies no new clause, so the others are left out.
    numbers, relevant = derivation.satisfied(inputs), derivation.in_play(inputs)
    scale = Scale.of(derivation, tolerance)
    facts = [fact("tolerance", scale.down(tolerance))]
    if understood:
        facts.append("understood.")
    facts += [fact("held", position) for position in positions(held & relevant)]
    for unit, bits in supplied.items():
        facts.append(fact("unit", unit))
        facts += [fact("supplies", unit, position) for position in positions(bits & relevant)]
    facts += weight_facts({number: derivation.catalogue.clauses[number] for number in numbers}, price, scale)

    parts = [derivation.program(numbers, relevant), program("withhold"), rules, *facts]
    best: list[clingo.Symbol] = []

    def keep(model: clingo.Model) -> None:
        best[:] = model.symbols(shown=True)

    control = grounded(parts, f"--solve-limit={MAX_CONFLICTS}", "--opt-strategy=bb,hier", "--opt-heuristic=sign")
    with interrupts_deferred():
        control.solve(on_model=keep)
    return tuple(sorted(symbol.arguments[0].string for symbol in best))


class Scale(NamedTuple):
    """Costs as the solver's integers."""

    unit: int
    """This many make a cost of 1."""
    ceiling: float
    """A price above this is over the tolerance by itself, so it need not be told from a higher one."""

    @classmethod
    def of(cls, derivation: Derivation, tolerance: float) -> "Scale":
        ceiling = min(tolerance + 1, _HIGHEST_PRICE)
        return cls(max(1, min(10**6, int(_LARGEST_SUM / ceiling / len(derivation.catalogue.actions)))), ceiling)

    def down(self, tolerance: float) -> int:
        return math.floor(min(tolerance * self.unit + 1e-6, _LARGEST_SUM))

    def up(self, price: float) -> int:
        return math.ceil(min(price, self.ceiling) * self.unit - 1e-6)


def weight_facts(clauses: Mapping[int, Clause], price: Callable[[Clause], float], scale: Scale) -> Iterator[str]:
    by_action: dict[str, set[int]] = defaultdict(set)
    for number, clause in clauses.items():
        weight = scale.up(price(clause))
        if price(clause) == math.inf:
            yield fact("refused", number)
        by_action[clause.action].add(weight)
        yield fact("weight", number, clause.action, weight)
        if not clause.misuse:
            yield fact("declared", number, clause.action)
    for action, weights in by_action.items():
        ascending = sorted(weights)
        for lower, weight in zip([0, *ascending], ascending, strict=False):
            yield fact("step", action, weight, weight - lower)

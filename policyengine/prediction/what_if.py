"""How people would take a practice, and what would change their minds."""

from collections.abc import Sequence
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np

from policyengine.prediction.arrays import Floats
from policyengine.prediction.changes import Move
from policyengine.prediction.model import Model
from policyengine.prediction.population import Population, allow_totals
from policyengine.prediction.practices import ProposedUse, every_flow
from policyengine.prediction.rows import Flow, Rows
from policyengine.prediction.smart_home import NOT_SPECIFIED

_MOST_CHANGED = 3
_MOST_CANDIDATES = 20_000
_ALTERNATIVES = 3


class Alternative(NamedTuple):
    """New levels for some factors, and the share that would allow the flow with them."""

    changes: dict[str, str]
    allow: float


class Reception(NamedTuple):
    """How people would take one practice."""

    practice: ProposedUse
    allow: float
    """The share expected to allow the least welcome flow that the practice may be; for one person, the chance."""
    at_best: float
    flow: Flow
    """That least welcome flow."""


class Outlook(NamedTuple):
    """How people would take all the practices of a service."""

    people: int
    outcomes: list[Reception]
    focus: Reception | None
    """The least welcome practice that the survey covers, if there is one."""
    alternatives: list[Alternative]
    """If the focus would be denied, the smallest changes that would get it allowed."""
    moves: list[Move]
    """What would move comfort with the focus."""

    @property
    def allow(self) -> float:
        """The share for the least welcome practice, on its least welcome reading."""
        return min((outcome.allow for outcome in self.outcomes), default=1.0)

    @property
    def at_best(self) -> float:
        """No more would allow all the practices than allow any one of them, on its most welcome reading."""
        return min((outcome.at_best for outcome in self.outcomes), default=1.0)


class HeatMap(NamedTuple):
    """The share that would deny, for the levels of the first two factors. The others are averaged over."""

    rows: Sequence[str]
    columns: Sequence[str]
    deny: Floats


def what_if(population: Population, practices: Sequence[ProposedUse]) -> Outlook:
    """The shares are of everyone. The alternatives and the moves are from `Population.sample`."""
    model = population.model
    flows = list(dict.fromkeys(flow for practice in practices for flow in practice.flows))
    people, found = population.shares(model.layout.keys(flows))
    shares = dict(zip(flows, found.tolist(), strict=True))
    outcomes = []
    for practice in practices:
        least, most = (pick(practice.flows, key=shares.__getitem__) for pick in (min, max))
        outcomes.append(Reception(practice, shares[least], shares[most], least))
    if not (covered := [outcome for outcome in outcomes if outcome.practice.is_covered]):
        return Outlook(people, outcomes, focus=None, alternatives=[], moves=[])
    focus = min(covered, key=lambda outcome: outcome.allow)
    sample = population.sample()
    alternatives = smallest_changes(model, sample, focus.flow) if focus.allow < 0.5 else []
    changes = model.changes
    moves = changes.moves(model.layout.keys(focus.practice.flows), changes.typical(sample)) if changes else []
    return Outlook(people, outcomes, focus, alternatives=alternatives, moves=moves)


def shares_among(model: Model, answers: Rows, flows: Sequence[Flow]) -> Floats:
    return allow_totals(model.allow_model, model.layout.keys(flows), answers)[0] / answers.count_people()


def smallest_changes(model: Model, answers: Rows, flow: Flow) -> list[Alternative]:
    """The best flows that at least half would allow, among those that differ in as few factors as possible.

    Keeping quiet about a factor is not offered as a change.
    """
    factors = list(model.layout.factors)
    others = [
        [level for level in levels if level not in (own, NOT_SPECIFIED)]
        for own, levels in zip(flow, model.layout.factors.values(), strict=True)
    ]
    for size in range(1, _MOST_CHANGED + 1):
        choices = [
            [others[at] if at in changed else [own] for at, own in enumerate(flow)]
            for changed in combinations(range(len(flow)), size)
        ]
        if sum(prod(map(len, choice)) for choice in choices) > _MOST_CANDIDATES:
            break
        candidates = [candidate for choice in choices for candidate in every_flow(choice)]
        shares = shares_among(model, answers, candidates)
        if best := [place for place in np.argsort(-shares, kind="stable")[:_ALTERNATIVES] if shares[place] >= 0.5]:
            return [
                Alternative(
                    {name: new for name, new, old in zip(factors, candidates[place], flow, strict=True) if new != old},
                    float(shares[place]),
                )
                for place in best
            ]
    return []


def heat_map(model: Model, answers: Rows, practice: ProposedUse | None = None) -> HeatMap:
    """The paper's Figure 2. A practice fixes the factors after the first two."""
    levels = list(model.layout.factors.values())
    if practice:
        levels[2:] = [list(dict.fromkeys(column)) for column in zip(*practice.flows, strict=True)][2:]
    rows, columns = levels[0], levels[1] if levels[1:] else ["all"]
    deny = 1 - shares_among(model, answers, every_flow(levels)).reshape(len(rows), len(columns), -1).mean(axis=2)
    down, across = np.argsort(-deny.mean(axis=1), kind="stable"), np.argsort(-deny.mean(axis=0), kind="stable")
    return HeatMap([rows[at] for at in down], [columns[at] for at in across], deny[down][:, across])

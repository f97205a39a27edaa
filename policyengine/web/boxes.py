"""One declaration with a checkbox for each unit, purpose and recipient, and its verdict without those unticked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from policyengine.engine.decision import Decision
from policyengine.engine.engine import Engine
from policyengine.model.policy import Policy
from policyengine.model.rules import Verdict
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import Axis


class Checkbox(NamedTuple):
    """A unit, a purpose or a recipient that can be unticked."""

    name: str
    ticked: bool
    idle: bool
    """It is ticked, but went with something that is not."""
    critical: Sequence[str]
    """The actions that hang on it: without it they are gone, or less probable."""
    verdict: Verdict | None
    """The verdict with this box the other way, if that differs."""


class Trial:
    """`whole` is the decision on the `policy` as declared, and `decision` that on what is `left` without `struck`."""

    def __init__(self, engine: Engine, whole: Decision, policy: Policy, struck: set[str]) -> None:
        self._engine = engine
        self._vocabulary = engine.catalogue.vocabulary
        self.whole, self.policy, self.struck = whole, policy, struck
        self.left = self._without(struck)
        self.decision = self._decide(self.left)

    def boxes(self) -> dict[str, list[Checkbox]]:
        """Under their legends."""
        return {
            "Data": list(self._boxes(self.whole.units, used=frozenset(self.decision.units))),
            "Purposes": self._boxes_for_uses("purpose"),
            "Recipients": self._boxes_for_uses("recipient"),
        }

    def undeclared(self) -> dict[str, tuple[str, ...]]:
        """The units that it does not ask for, with the actions that giving each would bring."""
        return {unit: actions for unit, actions in self.decision.critical.items() if unit not in self.whole.units}

    def _without(self, names: set[str]) -> Policy:
        if not names or not self.policy.statements:
            return self.policy
        left = (it.without(names - self._still_covered(it, names), self._vocabulary) for it in self.policy.statements)
        return self.policy.replace(statements=list(filter(None, left)) or [Statement.of([])])

    def _still_covered(self, statement: Statement, struck: set[str]) -> set[str]:
        """Partners may be advertisers, so unticking advertisers must not take partners that are still ticked along."""
        uses = statement.purposes + statement.recipients
        ticked = [(term.axis, name) for term in uses for name in term.named if self._vocabulary.knows(term.axis, name)]
        return {under for axis, name in ticked if name not in struck for under in self._vocabulary.expand(axis, [name])}

    def _decide(self, policy: Policy) -> Decision:
        return self._engine.decide(policy, self.whole.case.url, third_party=self.whole.case.third_party)

    def _boxes_for_uses(self, axis: Axis) -> list[Checkbox]:
        """One that is unstated or unknown may be any."""
        vocabulary = self._vocabulary
        widest = [name for name, entry in vocabulary.terms[axis].items() if not {"within", "kind_of"} & entry.keys()]
        names: list[str] = []
        for name in _uses(self.policy, axis):
            names += [name] if vocabulary.knows(axis, name) else widest
        return list(self._boxes(list(dict.fromkeys(names)), used=vocabulary.expand(axis, _uses(self.left, axis))))

    def _boxes(self, names: Sequence[str], used: frozenset[str]) -> Iterator[Checkbox]:
        decision = self.decision
        for name in names:
            ticked, other = name not in self.struck, self._decide(self._without(self.struck ^ {name}))
            having, lacking = (decision, other) if ticked else (other, decision)
            critical = []
            if having.cost != lacking.cost:
                chances = {risk.name: risk.probability for risk in lacking.actions}
                critical = [it.name for it in having.actions if it.cost and it.probability > chances.get(it.name, 0)]
            verdict = other.verdict if other.verdict != decision.verdict else None
            yield Checkbox(name, ticked, idle=ticked and name not in used, critical=critical, verdict=verdict)


def _uses(policy: Policy, axis: Axis) -> list[str]:
    terms = (term for statement in policy.statements for term in statement.terms if term.axis == axis)
    return [name for term in terms for name in term.names]

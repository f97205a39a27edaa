"""The fewest units without which a declaration would be accepted, rules included."""

from collections.abc import Mapping, Sequence

from policyengine.consequences.undoing import sole_cheapest
from policyengine.consequences.withholding import cheapest
from policyengine.engine.arbiter import Arbiter, Assessment, Case
from policyengine.model.policy import Policy
from policyengine.model.rules import Rule
from policyengine.preferences.matching.withholding import may_come_true, rules_program

RULES_AT_FIRST = 32


def units_to_withhold(arbiter: Arbiter, case: Case, found: Assessment, supplied: Mapping[str, int]) -> tuple[str, ...]:
    """Empty if it is accepted, or if no set would do. `supplied` has the inputs of each unit that it declares."""
    if found.verdict == "accept" or case.policy is None or case.policy.origin == "prose":
        return ()
    return _Search(arbiter, case, case.policy, found, supplied).run()


def _is_lenient(rule: Rule) -> bool:
    return rule.behaviour in ("accept", "weigh")


class _Search:
    def __init__(
        self, arbiter: Arbiter, case: Case, policy: Policy, found: Assessment, supplied: Mapping[str, int]
    ) -> None:
        self._arbiter = arbiter
        self._case = case
        self._policy = policy
        self._understood = arbiter.may_accept(policy)
        self._evidence = arbiter.evidence(case, found.clauses)
        self._supplied = supplied
        self._held = arbiter.derivation.inputs.of(case.weights.held)
        matcher = arbiter.matcher
        indexes = may_come_true(matcher).union(rule.index for rule in matcher.true_rules(self._evidence))
        self._possible = [matcher.rules[index - 1] for index in sorted(indexes)]
        """The rules that may be true, whatever is withheld."""

    def run(self) -> tuple[str, ...]:
        if any(rule.behaviour == "accept" for rule in self._possible):
            return self._under_rules()
        if not self._understood:
            return ()
        # Rules that never accept only narrow the choice, so a set that is best on cost and gets past them is best.
        weights = self._case.weights
        units = sole_cheapest(self._arbiter.derivation, self._supplied, self._held, weights.barrier, weights.tolerance)
        if units is None:
            units = self._solved()
        if all(map(_is_lenient, self._possible)) or all(map(_is_lenient, self._true_without(units)[:1])):
            return units
        return self._under_rules()

    def _solved(self, rules: str = "") -> tuple[str, ...]:
        weights = self._case.weights
        return cheapest(
            self._arbiter.derivation,
            self._supplied,
            held=self._held,
            price=weights.barrier,
            tolerance=weights.tolerance,
            understood=self._understood,
            rules=rules,
        )

    def _true_without(self, units: Sequence[str]) -> list[Rule]:
        arbiter = self._arbiter
        case = self._case._replace(policy=self._policy.without(units, arbiter.catalogue.vocabulary))
        clauses = arbiter.clauses(case.statements + case.weights.held) if arbiter.matcher.asks_about_actions else ()
        return arbiter.matcher.true_rules(arbiter.evidence(case, clauses))

    def _under_rules(self) -> tuple[str, ...]:
        """Thousands of rules are slow to ground, so the solver is shown more only while its answer needs them.

        It takes a lenient rule that it is not shown to accept everything. No set that is enough is then ruled out.
        """
        matcher = self._arbiter.matcher
        # A few rules are shown whole, so that one compiled program serves every policy.
        candidates = matcher.rules if len(matcher.rules) <= RULES_AT_FIRST else self._possible
        shown = {rule.index for rule in candidates[:RULES_AT_FIRST]}
        while True:
            hidden = [rule for rule in self._possible if rule.index not in shown]
            end = next((rule.index for rule in hidden if _is_lenient(rule)), None)
            before = tuple(index for index in sorted(shown) if end is None or index < end)
            units = self._solved(rules_program(matcher, before, self._evidence, self._policy, end is not None))
            if not hidden:
                return units
            true = self._true_without(units)
            deciding = true[0].index if true else len(matcher.rules)
            tried = [rule for rule in hidden if rule.index <= deciding]
            missed = {rule.index for rule in tried if _is_lenient(rule) or (true and rule is true[0])}
            if not missed:
                return units
            # The other true rules would be next. Doubling keeps the rounds few.
            shown |= missed.union([rule.index for rule in true if rule.index not in shown][: len(shown)])

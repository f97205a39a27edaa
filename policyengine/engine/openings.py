"""The ways past the rules that are left to a policy, judged by a part of it.

Most rules go against a whole policy if they go against a part. One match of a part then rules out every change that
would leave that part standing.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from policyengine.engine.arbiter import Arbiter, Case
from policyengine.engine.parts import Struck
from policyengine.model.policy import Policy
from policyengine.model.rules import Rule
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import Vocabulary
from policyengine.preferences.matching.withholding import may_come_true, settled_by_parts
from policyengine.support.bits import positions, union


def is_lenient(rule: Rule) -> bool:
    return rule.behaviour in ("accept", "weigh")


def true_rules(arbiter: Arbiter, case: Case) -> Iterator[Rule]:
    clauses = arbiter.clauses(case.statements + case.weights.held) if arbiter.matcher.asks_about_actions else ()
    return arbiter.matcher.each_true_rule(arbiter.evidence(case, clauses))


class Openings:
    """An opening is the index of a rule that accepts or weighs, or `no_rule` for being weighed when none is true."""

    def __init__(self, arbiter: Arbiter, case: Case, policy: Policy) -> None:
        self._arbiter = arbiter
        self._case = case
        self._policy = policy
        rules = arbiter.matcher.rules
        indexes = may_come_true(arbiter.matcher).union(rule.index for rule in true_rules(arbiter, case))
        self.possible = [rules[index - 1] for index in sorted(indexes)]
        """The rules that may be true, whatever is struck out."""
        self.no_rule = len(rules) + 1
        self.all = {self.no_rule, *(rule.index for rule in self.possible if is_lenient(rule))}

    def left_by(self, part: Iterable[Statement]) -> set[int]:
        """Those that some statements do not close. Each is one of the policy's own, or what is left of one."""
        settled = settled_by_parts(self._arbiter.matcher)
        left = set(self._unsettled)
        for rule in true_rules(self._arbiter, self._case._replace(policy=self._policy.replace(statements=part))):
            if is_lenient(rule):
                left.add(rule.index)
            elif rule.index in settled:
                return {index for index in left if index < rule.index}
        return left

    @cached_property
    def _unsettled(self) -> set[int]:
        """Those that stay open although a part does not meet their rule."""
        return self.all - settled_by_parts(self._arbiter.matcher)

    def closing(self) -> list[Statement]:
        """The policy's statements that close some opening."""
        return [each for each in self._policy.statements if not self.all <= self.left_by([each])]


class Screen:
    """Quickly rules out sets of items whose striking would leave no opening. A set has a bit for each item."""

    def __init__(self, openings: Openings, items: Sequence[Struck], vocabulary: Vocabulary) -> None:
        self._openings = openings
        self._items = items
        self._vocabulary = vocabulary
        self._touching = {statement: self._items_touching(statement) for statement in openings.closing()}
        self._left_by = cache(self._find_left_by)

    def rules_out(self, struck: int) -> bool:
        left = self._openings.all
        # The less a statement is changed, the likelier it is that another set has changed it in the same way.
        for statement, touching in sorted(self._touching.items(), key=lambda entry: (entry[1] & struck).bit_count()):
            left = left & self._left_by(statement, touching & struck)
            if not left:
                return True
        return False

    def _items_touching(self, statement: Statement) -> int:
        expand = self._vocabulary.expand
        covered = {name for term in statement.terms for name in expand(term.axis, term.names)}
        return union(1 << at for at, item in enumerate(self._items) if covered & expand(item.axis, item.names))

    def _find_left_by(self, statement: Statement, struck: int) -> set[int]:
        left = statement.without([name for at in positions(struck) for name in self._items[at].names], self._vocabulary)
        return self._openings.left_by([left]) if left else self._openings.all

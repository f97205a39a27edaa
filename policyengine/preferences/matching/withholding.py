"""What the rules would say of a policy if units were withheld from it, as part of an answer-set program."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from policyengine.model.elements import GROUP_TAGS, IMPLIED_TAGS, Element, Group, Term
from policyengine.model.knowledge import program
from policyengine.model.policy import Policy
from policyengine.model.rules import TRUE, AllOf, AnyOf, Condition, Not
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import LINKED
from policyengine.preferences.matching.core import MayBe, Some
from policyengine.preferences.matching.element_tests import ElementTests, readable_terms, wanted_terms
from policyengine.preferences.matching.facts import ROOT, ConditionFacts
from policyengine.preferences.matching.matcher import Matcher
from policyengine.preferences.matching.subject import COOKIE, SUBJECT
from policyengine.support.asp import fact
from policyengine.support.bits import positions

_COLLECTS_NOTHING = Statement.of([])
_GROUPS = frozenset({*GROUP_TAGS.values(), *IMPLIED_TAGS.values()})
_LOSABLE = _GROUPS | {"STATEMENT", "ACTION", COOKIE}
_ALWAYS_THERE = frozenset({"POLICY", SUBJECT})
"""They stay, but what they hold may change."""


@lru_cache(maxsize=4)
def may_come_true(matcher: Matcher) -> frozenset[int]:
    """The indexes of the rules that withholding might make true. Any other that is false stays so."""
    rules = zip(matcher.rules, matcher.conditions, strict=True)
    return frozenset(rule.index for rule, condition in rules if _may_become(condition, truth=True, may_empty=True))


@lru_cache(maxsize=4)
def settled_by_parts(matcher: Matcher) -> frozenset[int]:
    """The indexes of the rules that go against a whole policy whenever they go against a part of it.

    A rule that blocks or limits does so by being true, and any other by being false.
    """
    return frozenset(
        rule.index
        for rule, condition in zip(matcher.rules, matcher.conditions, strict=True)
        if not _may_become(condition, truth=rule.behaviour in ("block", "limit"), may_empty=False)
    )


def _may_become(condition: Condition, truth: bool, may_empty: bool, in_group: bool = False) -> bool:
    """Withholding narrows terms and takes elements away. To an empty policy it adds a statement that has no data."""
    if isinstance(condition, Not):
        return _may_become(condition.part, not truth, may_empty, in_group)
    if isinstance(condition, MayBe):
        return not truth
    if isinstance(condition, Some):
        may_be_lost = in_group or condition.excluded or not condition.tags.isdisjoint(_LOSABLE)
        if not may_be_lost and condition.tags.isdisjoint(_ALWAYS_THERE):
            return False
        may_be_added = may_empty and not in_group and (condition.excluded or "STATEMENT" in condition.tags)
        if may_be_added and truth and not _needs_terms(condition.part):
            return True
        if may_be_lost and not truth:
            return True
        in_group = in_group or not (condition.excluded or condition.tags - _GROUPS)
    return any(_may_become(part, truth, may_empty, in_group) for part in condition.inner)


def _needs_terms(condition: Condition) -> bool:
    """Whether it is plain that a statement which collects nothing does not meet it."""
    match condition:
        case AllOf(parts):
            return any(map(_needs_terms, parts))
        case AnyOf(parts):
            return all(map(_needs_terms, parts))
    return isinstance(condition, Some) and not condition.excluded and condition.tags <= _GROUPS


def rules_program(
    matcher: Matcher, indexes: tuple[int, ...], evidence: Element, policy: Policy, then_accept: bool
) -> str:
    """Derives `ruled` and `accepted` from `withheld/1` and `enabled/1`, under the rules with these indexes.

    With `then_accept`, a rule that accepts everything follows them.
    """
    return _compiled(matcher, indexes, then_accept).program(evidence, policy)


class _Rules:
    """The solver never frees a string, so tests are run here and only their outcomes reach it."""

    def __init__(self, matcher: Matcher, indexes: tuple[int, ...], then_accept: bool) -> None:
        self._matcher = matcher
        self._rules = [matcher.rules[index - 1] for index in indexes]
        lowered = [matcher.conditions[index - 1] for index in indexes]
        conditions = ConditionFacts()
        for number, (rule, condition) in enumerate(zip(self._rules, lowered, strict=True), 1):
            conditions.add_rule(number, rule.behaviour, condition)
        if then_accept:
            conditions.add_rule(len(indexes) + 1, "accept", TRUE)
            conditions.facts.append(fact("accepts", len(indexes) + 1))
        vocabulary = matcher.vocabulary
        self._tags = conditions.tags
        on_units = {test for test in conditions.tests if isinstance(test, MayBe) and test.axis == "data"}
        places = {test: [number] for test, number in conditions.tests.items() if test not in on_units}
        self._tests = ElementTests(places, vocabulary)
        self._wanting: dict[str, list[str]] = {}
        self._about_link: list[int] = []
        facts = list(conditions.facts)
        for test in on_units:
            wanted = wanted_terms(test, vocabulary)
            if wanted and not test.readable:
                facts.append(fact("suspects", conditions.tests[test]))
            if LINKED in wanted and not test.outside:
                self._about_link.append(conditions.tests[test])
            for unit in wanted:
                self._wanting.setdefault(unit, []).append(fact("wants", conditions.tests[test], unit))
        parts = (part for condition in lowered for part in condition.walk())
        self._sees_any_tag = any(isinstance(part, Some) and part.excluded and part.tags for part in parts)
        self._fixed = "\n".join([program("core"), program("withhold_rules"), *facts])

    def program(self, evidence: Element, policy: Policy) -> str:
        accepting = ((number, rule) for number, rule in enumerate(self._rules, 1) if rule.behaviour == "accept")
        facts = [fact("accepts", number) for number, rule in accepting if self._matcher.may_accept(rule, policy)]
        facts += self._facts(evidence, ROOT, count(ROOT + 1))
        names = {name for statement in policy.statements for term in statement.data for name in term.names}
        for unit in sorted(self._matcher.vocabulary.expand("data", names)):
            facts += sorted(self._wanting.get(unit, ()))
        return "\n".join([self._fixed, *facts])

    def _matters(self, element: Element) -> bool:
        return self._sees_any_tag or element.tag in self._tags or isinstance(element, Statement | Group | Term)

    def _facts(self, element: Element, number: int, numbers: Iterator[int]) -> Iterator[str]:
        # As in `Policy.without`, a policy that loses all its statements says that it collects nothing.
        children = element.children
        if isinstance(element, Policy) and element.statements:
            children += (_COLLECTS_NOTHING,)
        for child in filter(self._matters, children):
            inner = next(numbers)
            yield fact("element", inner, child.tag if child.tag in self._tags else "") + fact("child", number, inner)
            yield from (fact("passes", test, inner) for test in positions(self._tests.passed_by(child)))
            if isinstance(child, Term) and child.axis == "data":
                if child.clarity(self._matcher.vocabulary) == "unreadable":
                    yield fact("unreadable", inner)
                if child.linked:
                    yield from (fact("passes", test, inner) for test in self._about_link)
                units = readable_terms(child, self._matcher.vocabulary)
                yield from (fact("datum", inner, unit) for unit in sorted(units))
            elif isinstance(child, Group) and child.axis == "data" and child.terms:
                yield fact("data_group", inner)
            elif isinstance(child, Statement):
                yield fact("stand_in" if child is _COLLECTS_NOTHING else "statement", inner)
            elif child.tag == "ACTION" and number == ROOT:
                yield fact("action", inner, child.attributes["name"])
            yield from self._facts(child, inner, numbers)


_compiled = lru_cache(maxsize=4)(_Rules)

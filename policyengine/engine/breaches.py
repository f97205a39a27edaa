"""What the true rules say of one case: the reason of each, and the statements behind it."""

import textwrap
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from policyengine.engine import wording
from policyengine.engine.arbiter import Arbiter, Case
from policyengine.engine.doubts import Doubt, Doubts
from policyengine.engine.parts import CitedStatement, Violation
from policyengine.model.elements import Element
from policyengine.model.rules import TRUE, Rule, Verdict
from policyengine.model.statement import Statement

_MOST_MATCHED = 3
_LONGEST_RULE = 200


def _spelt(rule: Rule, arbiter: Arbiter) -> str:
    from policyengine.preferences.patterns import ROOT
    from policyengine.preferences.text.writer import spell

    if rule.condition == TRUE:
        return f"otherwise {rule.behaviour}"
    spelt = f"{rule.behaviour} if {spell(rule.condition, ROOT)}"
    return spelt if len(spelt) <= _LONGEST_RULE else textwrap.shorten(spelt, _LONGEST_RULE, placeholder=" …")


def rule_in_words(rule: Rule, arbiter: Arbiter) -> str:
    return rule.description or arbiter.about_rule(_spelt, rule)


class Breaches:
    """The deciding rule and every other are told by the same code, so that each is as true as the other."""

    def __init__(self, arbiter: Arbiter, case: Case, unreadable: Sequence[str]) -> None:
        self._arbiter = arbiter
        self._matcher = arbiter.matcher
        self._policy = case.policy
        self._doubts = Doubts(arbiter, case)
        self._unreadable = next(iter(unreadable), "it is not clear")

    @cached_property
    def _cited(self) -> Callable[[Statement], CitedStatement]:
        return cache(wording.cited)

    def reason(self, rule: Rule) -> str:
        # A rule that accepts needs every reading to pass, so only one that objects can be in doubt.
        return self._in_words(rule, None if rule.behaviour == "accept" else self._doubts.about(rule))

    def _in_words(self, rule: Rule, doubt: Doubt | None) -> str:
        words = rule_in_words(rule, self._arbiter)
        if doubt is None:
            return rule.description or f"Rule {rule.index} applies: {words}."
        cited = f"your rule “{words.rstrip('.')}”"
        if doubt.words:
            return f"It may break {cited}: {wording.left_open(doubt.words)}."
        return f"It could not be ruled out that it breaks {cited}: {doubt.unknown or self._unreadable}."

    def matched(self, rule: Rule) -> tuple[CitedStatement, ...]:
        behind = self._matcher.statements_behind(rule, self._policy) if self._policy else []
        return tuple(map(self._cited, behind[:_MOST_MATCHED]))

    def violations(self, evidence: Element, verdict: Verdict) -> tuple[Violation, ...]:
        true_rules = self._matcher.true_rules(evidence)
        found = []
        for rule in true_rules:
            first = true_rules[0]
            if rule.behaviour not in ("block", "limit") or (rule.condition == TRUE and rule is not first):
                continue
            is_overruled = verdict not in ("block", rule.behaviour)
            doubt = self._doubts.about(rule)
            violation = Violation(
                index=rule.index,
                description=rule.description,
                behaviour=rule.behaviour,
                reason=self._in_words(rule, doubt),
                sure=doubt is None,
                matched=self.matched(rule),
                overruled_by=first.index if is_overruled else None,
                source=rule.source,
                line=rule.line,
            )
            found.append(violation)
        return tuple(found)

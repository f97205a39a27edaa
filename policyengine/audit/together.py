"""Several declarations as one recipient: what they could do if they pooled what they have.

Statements can be pooled. A member's setting cannot: its name, address, device, details such as disputes, and what the
profile knows of it. So the pooled statements are decided in each member's setting, and each member by itself too.
The strictest of all those verdicts is the whole's.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from policyengine.audit.findings import Combination, Member, Synergy
from policyengine.audit.naming import identity, label
from policyengine.audit.practices import VERDICTS
from policyengine.engine.decision import Decision
from policyengine.engine.engine import Engine
from policyengine.engine.explanation import ON_REQUEST, Explanation
from policyengine.engine.parts import Violation
from policyengine.model.diagnostics import error, quote
from policyengine.model.policy import Origin, Policy
from policyengine.model.rules import AllOf, AnyOf, Condition, Has, Not
from policyengine.preferences.matching.evidence import evidence

_WEAKEST_FIRST: tuple[Origin, ...] = ("prose", "listed", "declared")
_PARTICIPLES = {"accept": "accepted", "limit": "limited", "block": "blocked"}
_ABOUT_THE_VERDICT = ("verdict", "decided_by", "capped", "reason", "why", "rule", "matched")
_SETTING = ("details", "attributes", "device")
_ADVICE = ("decline", "withhold", "change", "advice")


class _Decided(NamedTuple):
    member: Policy
    alone: Decision
    pooled: Decision
    """On the statements of all, in this member's setting."""


class Pool:
    """One recipient, from the decisions on its members. It is understood only if no input is `unreadable`."""

    def __init__(
        self,
        engine: Engine,
        members: Sequence[Decision],
        source: str,
        *,
        unreadable: Sequence[str] = (),
        prepare: Callable[[Policy, str | None], None] | None = None,
    ) -> None:
        self._engine = engine
        self._source = source
        self._unreadable = unreadable
        conditions = {part for meaning in engine.matcher.meanings for part in _about_the_setting(meaning)}
        self._setting_tests = engine.matcher.compiled(*conditions)
        self._decided = self._decide(members, prepare)
        self._strictest_pooled = max(self._decided, key=lambda it: _severity(it.pooled))
        self._strictest_alone = max(self._decided, key=lambda it: _severity(it.alone))
        self.decision = self._strictest_pooled.pooled
        """On the pooled statements. The whole's verdict is that of `explanation`, and may be stricter."""
        self.explanation = self._explained()

    def _decide(
        self, members: Sequence[Decision], prepare: Callable[[Policy, str | None], None] | None = None
    ) -> list[_Decided]:
        """Members whose settings neither the rules nor the profile tell apart share one pooled decision."""
        declared = [(alone.case.policy, alone) for alone in members if alone.case.policy]
        whole = self._pooled([policy for policy, _ in declared])
        by_setting: dict[object, Decision] = {}
        decided = []
        for policy, alone in declared:
            url, third_party = alone.case.url, alone.case.third_party
            own: dict[str, Any] = {field: getattr(policy, field) for field in _SETTING} | {"judged_as": policy}
            bare = Policy([], **own)
            setting = alone.case.weights, *self._setting_tests.met(evidence(bare, url, third_party))
            if setting not in by_setting:
                placed = whole.replace(**own)
                if prepare:
                    prepare(placed, url)
                by_setting[setting] = self._engine.decide(placed, url, third_party=third_party)
            decided.append(_Decided(policy, alone, by_setting[setting]))
        return decided

    def _pooled(self, policies: Sequence[Policy]) -> Policy:
        unclear = [*self._unreadable, *(identity(policy) for policy in policies if not policy.understood)]
        faults = [error("unclear-member", f"{quote(name)} is not understood").at(self._source) for name in unclear]
        return Policy(
            [statement for policy in policies for statement in policy.statements],
            name="together",
            source=self._source,
            origin=min(filter(None, (policy.origin for policy in policies)), key=_WEAKEST_FIRST.index, default=None),
            hosts=dict.fromkeys(host for policy in policies for host in policy.hosts),
            cautions=dict.fromkeys(f"{identity(each)}: {it}" for each in policies for it in each.cautions),
            diagnostics=dict.fromkeys([*(fault for policy in policies for fault in policy.diagnostics), *faults]),
        )

    def _explained(self) -> Explanation:
        told = self.decision.explanation
        if len(self._decided) == 1:
            return told
        member, alone = self._strictest_alone.member, self._strictest_alone.alone
        outcomes = {(it.pooled.verdict, it.pooled.rule and it.pooled.rule.index) for it in self._decided}
        lead = VERDICTS.index(alone.verdict) - VERDICTS.index(self.decision.verdict)
        if lead > 0 or (lead == 0 and len(outcomes) > 1 and alone.verdict != "accept"):
            own, name = alone.explanation, _full_name(member)
            told = own.replace(
                **self._strictest_alone.pooled.explanation.parts(but=(*_ABOUT_THE_VERDICT, *_ADVICE, *ON_REQUEST)),
                reason=f"{name} is {_PARTICIPLES[own.verdict]} by itself, so the whole is too. {own.reason}",
                why=f"{name} by itself: {own.why}",
                decline=tuple(sorted({*own.decline, *told.decline})) if own.verdict == "limit" else (),
                withhold=own.withhold,
                change=own.change,
                advice=own.advice,
            )
        elif len(outcomes) > 1:
            name = _full_name(self._strictest_pooled.member)
            told = told.replace(
                reason=f"{name} would be {_PARTICIPLES[told.verdict]} if it had the data of all. {told.reason}",
                why=f"{name} with the data of all: {told.why}",
            )
        told = told.replace(violations=self._violations())
        if told.change and not self._accepted_without([name for item in told.change for name in item.names]):
            told = told.replace(change=(), advice=told.advice if told.decline else "")
        return told.replace(withhold=()) if told.withhold and not self._accepted_without(told.withhold) else told

    def _violations(self) -> tuple[Violation, ...]:
        """Each rule that a member breaks by itself, or else with the data of all, and one member that shows it."""
        cases = [(it.alone, f"{_full_name(it.member)} by itself") for it in self._decided]
        cases += {it.pooled: "With the data of all" for it in self._decided}.items()
        found: dict[int, Violation] = {}
        for decision, who in cases:
            for violation in decision.explanation.violations:
                earlier = found.get(violation.index)
                if earlier is None or _weight(violation) > _weight(earlier):
                    found[violation.index] = violation._replace(reason=f"{who}: {violation.reason}")
        return tuple(found[index] for index in sorted(found))

    def _accepted_without(self, units: Sequence[str]) -> bool:
        vocabulary = self._engine.catalogue.vocabulary
        members = [
            self._engine.decide(policy.without(units, vocabulary), alone.case.url, third_party=alone.case.third_party)
            for policy, alone, _ in self._decided
        ]
        return all(it.alone.verdict == it.pooled.verdict == "accept" for it in self._decide(members))

    def combination(self) -> Combination:
        suppliers: dict[str, dict[str, None]] = defaultdict(dict)
        alone: set[tuple[str, bool]] = set()
        listed = []
        for policy, decision, _ in self._decided:
            name = label(policy) or policy.name or policy.source or ""
            listed.append(Member(name, policy.source, decision.verdict))
            alone.update((clause.action, clause.misuse) for clause in self._engine.clauses(policy.statements))
            declared = {unit for statement in policy.statements for term in statement.data for unit in term.names}
            for unit in self._engine.catalogue.vocabulary.expand("data", declared):
                suppliers[unit][name] = None
        synergies = [
            Synergy(risk, {unit: tuple(suppliers[unit]) for unit in risk.because if suppliers[unit]})
            for risk in self.explanation.actions
            if not alone & {(risk.name, risk.misuse), (risk.name, False)}
        ]
        return Combination(listed, synergies)


def _weight(violation: Violation) -> tuple[bool, bool]:
    return violation.overruled_by is None, violation.sure


def _severity(decision: Decision) -> tuple[int, float]:
    return VERDICTS.index(decision.verdict), decision.cost


def _full_name(policy: Policy) -> str:
    if policy.name and policy.source and not label(policy):
        return f"{policy.name} ({policy.source})"
    return label(policy) or policy.name or policy.source or "One of them"


def _about_the_setting(condition: Condition) -> Iterator[Condition]:
    """Conditions whose answers, on a policy with no statements, are all that a rule can learn of the rest of it."""
    for part in _operands(condition):
        if isinstance(part, Has) and part.tag == "POLICY":
            yield Has("POLICY", attributes=part.attributes)
            for inner in _operands(part.part):
                if not (isinstance(inner, Has) and inner.tag == "STATEMENT"):
                    yield Has("POLICY", inner)
        else:
            yield part


def _operands(condition: Condition) -> Iterator[Condition]:
    if isinstance(condition, AllOf | AnyOf | Not):
        for part in condition.inner:
            yield from _operands(part)
    else:
        yield condition

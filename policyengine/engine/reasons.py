"""Why a decision came out as it did, and what would change it. Each part is worked out on demand."""

# A part that is worked out stands in for a stored one, and both are read-only.
# mypy: disable-error-code="override"

from collections.abc import Iterable, Mapping
from functools import cached_property

from policyengine.consequences.catalogue import Clause
from policyengine.engine import wording
from policyengine.engine.advice import MOST_ITEMS, SmallestChange, smallest_change
from policyengine.engine.arbiter import Arbiter, Assessment, Case, optional_terms
from policyengine.engine.breaches import Breaches
from policyengine.engine.critical import Gains
from policyengine.engine.decline import DECLINE_ALL, Declining, to_decline
from policyengine.engine.explanation import Explanation
from policyengine.engine.parts import (
    BroadWords,
    CitedRule,
    CitedStatement,
    Completion,
    PassedOver,
    ProfileEffect,
    Risk,
    Struck,
    Violation,
)
from policyengine.engine.quotations import Answer, QuotedStatement
from policyengine.engine.risks import Risks
from policyengine.model.diagnostics import quote
from policyengine.model.elements import Element, Group
from policyengine.model.rules import Rule
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import AXES, NOUNS
from policyengine.support.frozen import FrozenMap
from policyengine.support.text import listing

_MOST_QUOTED = 3
_NOTABLE = 0.02


def _cited(rule: Rule, arbiter: Arbiter) -> CitedRule:
    return CitedRule(**{field: getattr(rule, field) for field in CitedRule._fields})


def _broad_words(statements: Iterable[Statement]) -> set[BroadWords]:
    terms = (term for statement in statements for term in statement.terms)
    return {BroadWords(term.axis, broad.words) for term in terms for broad in term.broad}


def _required_part(statement: Statement) -> Statement | None:
    """What is left once all that is optional is declined."""
    if not optional_terms([statement]):
        return statement
    groups = [child for child in statement.children if isinstance(child, Group)]
    kept = [group.with_terms(tuple(term for term in group.terms if term.choice == "always")) for group in groups]
    is_whole = {group.axis for group in kept if group.terms} == set(AXES)
    return Statement(kept) if is_whole else None


class Reasons(Explanation):
    """An explanation whose costly parts are worked out from the case, each when it is first read."""

    _arbiter: Arbiter
    _case: Case
    _found: Assessment

    def __init__(self, arbiter: Arbiter, case: Case, found: Assessment) -> None:
        super().__init__(
            _arbiter=arbiter,
            _case=case,
            _found=found,
            verdict=found.verdict,
            decided_by=found.decided_by,
            capped=found.capped,
            rule=found.rule and arbiter.about_rule(_cited, found.rule),
            cost=found.cost,
            utility=case.weights.utility(found.cost),
            tolerance=case.weights.tolerance,
        )
        if policy := case.policy:
            vars(self).update(
                source=policy.source,
                name=policy.name,
                id=policy.vendor and policy.vendor.id,
                origin=policy.origin,
                hosts=policy.hosts,
                cautions=policy.cautions,
                scope=policy.scope,
                diagnostics=arbiter.faults(policy),
            )

    @cached_property
    def _evidence(self) -> Element:
        return self._arbiter.evidence(self._case, self._found.clauses)

    def _titles(self, actions: Iterable[str]) -> list[str]:
        return [self._arbiter.catalogue.actions[name].short for name in dict.fromkeys(actions)]

    @cached_property
    def reason(self) -> str:
        found = self._found
        if found.refused:
            enables = "enables" if any(map(self._case.weights.refuses, self._risks.sure)) else "may enable"
            return f"It {enables} what you never allow: {listing(self._titles(found.refused), 3)}."
        if found.capped:
            return self._why_capped()
        if found.decided_by == "rule" and found.rule:
            return self._breaches.reason(found.rule) + self._on_choices_not_found(found.rule)
        if self.verdict == "block" and (words := self._tipping_words):
            if set(words) & (_broad_words(self._case.weights.held) - _broad_words(self._case.statements)):
                return "It may not be worth it: that depends on what the service does with what it already has."
            if self.origin == "prose":
                return f"It may not be worth it: {wording.left_open(words)}. {self._no_choice_found}"
            return f"It may not be worth it, whatever you decline: {wording.left_open(words)}."
        if self.verdict == "block" and self.origin == "prose":
            return f"What was read of it is not worth it. {self._no_choice_found}"
        if self.origin == "prose" and (declined := self._declining.phrases):
            return f"Decline {listing(declined, MOST_ITEMS)}. Then what was read of it is worth it."
        if (policy := self._case.policy) and self.verdict != "limit" and not optional_terms(policy.statements):
            return wording.WEIGHED_WITH_NO_CHOICE[self.verdict]
        return wording.WEIGHED[self.verdict]

    @property
    def _no_choice_found(self) -> str:
        """A reader of prose can tell that it found no way to refuse, and not that there is none."""
        remarks = self._case.policy.remarks if self._case.policy else ()
        has_offers = any(remark.kind == "opt-out" for remark in remarks)
        return wording.CHOICES_IN_DOUBT if has_offers else wording.NO_CHOICE_FOUND

    def _on_choices_not_found(self, rule: Rule) -> str:
        if self.origin != "prose" or self.verdict != "block" or not self._case.policy:
            return ""
        behind = self._arbiter.matcher.statements_behind(rule, self._case.policy)
        return f" {self._no_choice_found}" if behind and not optional_terms(behind) else ""

    @cached_property
    def _risks(self) -> Risks:
        return Risks(self._arbiter.derivation, self._everything, self._case.weights)

    @cached_property
    def _tipping_words(self) -> list[BroadWords]:
        """The broad words behind the costliest doubtful action, if all that is sure is within the tolerance.

        A block is owed to what cannot be declined, so only that is looked at.
        """
        derivation, weights = self._arbiter.derivation, self._case.weights
        required = (*filter(None, map(_required_part, self._case.statements)), *weights.held)
        risks = self._risks if required == self._everything else Risks(derivation, required, weights)
        if weights.cost(risks.sure) > weights.tolerance:
            return []
        possible = derivation.clauses(derivation.inputs.of(required))
        worst = max((clause for clause in possible if clause not in risks.sure), key=weights.price)
        [risk] = risks.told_by([worst])
        if risk.broad:
            return list(risk.broad)
        vocabulary = self._arbiter.catalogue.vocabulary
        named = [(axis, name) for name in (*risk.because, *risk.uses) for axis in AXES if vocabulary.knows(axis, name)]
        wide = [(axis, name) for axis, name in named if len(vocabulary.expand(axis, [name])) > 1]
        return [BroadWords(axis, vocabulary.label(name)) for axis, name in wide or named]

    def _why_capped(self) -> str:
        errors = [fault for fault in self.diagnostics if fault.severity == "error" or fault.code == "no-statement"]
        if self.unreadable and not errors:
            return f"It cannot be accepted, because an entry cannot be read: {self.unreadable[0]}."
        if errors:
            return f"It cannot be accepted, because it is not understood: {wording.placed(errors[0])}."
        if self.origin == "prose":
            return "Nothing was found that you would refuse, but a machine's reading of prose can miss things."
        return "It does not say clearly what it does with your data, so it cannot be accepted."

    @cached_property
    def _breaches(self) -> Breaches:
        return Breaches(self._arbiter, self._case, self.unreadable)

    @cached_property
    def violations(self) -> tuple[Violation, ...]:
        return self._breaches.violations(self._evidence, self.verdict)

    @cached_property
    def unreadable(self) -> tuple[str, ...]:
        policy, vocabulary = self._case.policy, self._arbiter.catalogue.vocabulary
        if policy is None or policy.is_clear(vocabulary):
            return ()
        if noted := [wording.placed(fault) for fault in self.diagnostics if fault.obscures]:
            return tuple(noted)
        unread = (term for each in policy.statements for term in each.terms if term.clarity(vocabulary) == "unreadable")
        if (term := next(unread, None)) is None:
            return ()
        errors = [wording.placed(fault) for fault in self.diagnostics if fault.severity == "error"]
        return tuple(errors or [f"unknown {NOUNS[term.axis]} {quote(term.names[0])}"])

    @cached_property
    def _unclear(self) -> list[str]:
        """What keeps it from being understood."""
        faults = [fault for fault in self.diagnostics if fault.severity == "error" or fault.code == "no-statement"]
        # A dependency's line is in a file of the project, which its row does not name.
        placed = wording.placed if self.origin else wording.placed_in_file
        return [*map(placed, faults), *self.unreadable]

    @cached_property
    def why(self) -> str:
        causes = self._unclear[:1]
        if self.capped:
            return causes[0] if causes else self.reason
        if (effect := self.profile) and effect.held:
            held = wording.labels(effect.held, 3)
            causes.append(f"{effect.service} already has your {held} ({effect.held_cost:.2f})")
        if self.decided_by == "rule" or self._found.refused:
            causes.append(self.reason.removesuffix("."))
        elif actions := [*(effect.together if effect else ()), *self.costliest]:
            causes.append("risk of " + listing(self._titles(actions)[:3]))
        return "; ".join(causes)

    @cached_property
    def costliest(self) -> tuple[str, ...]:
        priced = sorted((-self._case.weights.price(clause), clause.action) for clause in self._found.clauses)
        return tuple(dict.fromkeys(action for price, action in priced if -price >= _NOTABLE))

    @cached_property
    def sentences(self) -> Mapping[str, str]:
        return FrozenMap({name: action.sentence for name, action in self._arbiter.catalogue.actions.items()})

    @cached_property
    def statements(self) -> tuple[CitedStatement, ...]:
        return tuple(map(wording.cited, self._case.statements))

    @cached_property
    def matched(self) -> tuple[CitedStatement, ...]:
        return self._breaches.matched(self._found.rule) if self._found.rule else ()

    @cached_property
    def overview(self) -> tuple[Answer, ...]:
        if self._case.policy is None or self.origin != "prose":
            return ()
        from policyengine.engine.overview import overview

        return overview(self._case.policy)

    @cached_property
    def quoted(self) -> tuple[QuotedStatement, ...]:
        policy, rule = self._case.policy, self._found.rule
        if policy is None or not any(statement.quotes for statement in policy.statements):
            return ()
        from policyengine.engine.overview import quotes_of

        behind = self._arbiter.matcher.statements_behind(rule, policy) if rule and self.decided_by == "rule" else []
        shown = [each for each in behind or sorted(policy.statements, key=self._weight, reverse=True) if each.quotes]
        return tuple(
            QuotedStatement(each.line, wording.summary(each), quotes_of(each, policy)) for each in shown[:_MOST_QUOTED]
        )

    def _weight(self, statement: Statement) -> tuple[bool, bool, float]:
        """A block is owed to what cannot be declined, and first to the words that its reason names."""
        derivation = self._arbiter.derivation
        is_behind = self.verdict != "block" or not optional_terms([statement])
        named = set(self._tipping_words) if self.verdict == "block" else set()
        is_named = len(named) > 1 and named <= _broad_words([statement])
        return is_behind, is_named, self._case.weights.cost(derivation.clauses(derivation.inputs.of([statement])))

    @cached_property
    def _everything(self) -> tuple[Statement, ...]:
        return self._case.statements + self._case.weights.held

    @cached_property
    def _inputs(self) -> int:
        return self._arbiter.derivation.inputs.of(self._everything)

    @cached_property
    def _supplied(self) -> dict[str, int]:
        return self._arbiter.derivation.inputs.by_unit(self._everything)

    @cached_property
    def _declared(self) -> dict[str, int]:
        if not self._case.weights.held:
            return self._supplied
        return self._arbiter.derivation.inputs.by_unit(self._case.statements)

    @cached_property
    def units(self) -> tuple[str, ...]:
        return tuple(self._declared)

    @cached_property
    def inferred(self) -> tuple[str, ...]:
        return tuple(sorted(self._arbiter.derivation.inferred(self._inputs) - self._supplied.keys()))

    @cached_property
    def _ranked(self) -> list[Clause]:
        return self._risks.ranked(self._found.clauses)

    @cached_property
    def actions(self) -> tuple[Risk, ...]:
        return tuple(self._risks.told_by(self._ranked))

    def first_actions(self, count: int) -> tuple[Risk, ...]:
        if "actions" in vars(self):
            return super().first_actions(count)
        return tuple(self._risks.told_by(self._ranked[:count]))

    def action_costs(self) -> list[float]:
        return super().action_costs() if "actions" in vars(self) else list(map(self._risks.cost, self._ranked))

    @cached_property
    def _gains(self) -> Gains:
        return Gains(self._arbiter.derivation, self._case, self._found.clauses, self._supplied)

    @cached_property
    def critical(self) -> Mapping[str, tuple[str, ...]]:
        return self._gains.critical()

    @cached_property
    def completing(self) -> tuple[Completion, ...]:
        return self._gains.completing() if self.units else ()

    @cached_property
    def _smallest(self) -> SmallestChange:
        if self.verdict == "accept" or self.capped:
            return SmallestChange()
        return smallest_change(self._arbiter, self._case)

    @cached_property
    def change(self) -> tuple[Struck, ...]:
        return self._smallest.items

    @cached_property
    def advice(self) -> str:
        if declined := self._declining.phrases:
            advice = DECLINE_ALL if len(declined) > MOST_ITEMS else f"Decline {listing(declined)}."
            if self._unclear:
                return f"{advice} Even then, it could not be accepted: {self._unclear[0]}."
            return advice if self._declining.is_enough else f"{advice} Even then, it would not be accepted."
        if self.verdict == "accept" or self.capped or not self._case.policy:
            return ""
        if not self.change:
            if self._smallest.complete:
                return "No small change would get it accepted."
            return "No small change that would get it accepted was found."
        without = wording.change(self.change, self._smallest.entailed)
        if self._arbiter.may_accept(self._case.policy):
            return f"It would be accepted without {without}."
        return f"What could be read of it would pass without {without}."

    @cached_property
    def _declining(self) -> Declining:
        return to_decline(self._arbiter, self._case, self.decided_by) if self.verdict == "limit" else Declining()

    @cached_property
    def decline(self) -> tuple[str, ...]:
        return tuple(self._declining.words)

    @cached_property
    def withhold(self) -> tuple[str, ...]:
        from policyengine.engine.withhold import units_to_withhold

        return units_to_withhold(self._arbiter, self._case, self._found, self._declared)

    @cached_property
    def passed_over(self) -> tuple[PassedOver, ...]:
        from policyengine.preferences.failures import why_not

        matcher = self._arbiter.matcher
        first = matcher.first(self._evidence)
        rules = matcher.rules[: first.index - 1 if first else None]
        return tuple(
            PassedOver(rule.index, rule.line, rule.description or rule.behaviour, tuple(because), rule.source)
            for rule, because in zip(rules, why_not(rules, self._evidence, matcher), strict=True)
        )

    @cached_property
    def profile(self) -> ProfileEffect | None:
        weights, derivation = self._case.weights, self._arbiter.derivation
        if weights.impersonal is None:
            return None
        declared = derivation.clauses(derivation.inputs.of(self._case.statements))
        held = derivation.clauses(derivation.inputs.of(weights.held))
        before, alone = weights.probabilities(held), weights.probabilities(declared)
        new = [risk for risk in self.actions if risk.probability > before.get(risk.name, 0)]
        return ProfileEffect(
            weights.service,
            weights.shaped_by,
            weights.impersonal.cost(declared),
            tuple(derivation.inputs.by_unit(weights.held)),
            weights.cost(held),
            tuple(risk.name for risk in new),
            tuple(risk.name for risk in new if risk.probability > alone.get(risk.name, 0)),
        )

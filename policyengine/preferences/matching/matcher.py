"""Finds the first true rule, and knows how far that rule can be believed."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from policyengine.model.diagnostics import InputError
from policyengine.model.elements import Element
from policyengine.model.policy import Policy
from policyengine.model.rules import TRUE, Condition, Every, Has, Not, Only, Rule, Ruleset, all_of
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import Vocabulary
from policyengine.preferences.matching.circuit import Circuit
from policyengine.preferences.matching.core import MAX_CONDITIONS, TOO_LARGE, lower, signed
from policyengine.preferences.matching.inference import Inferences, Premises
from policyengine.preferences.matching.subject import IDENTITY_TAGS, SUBJECT

_REMEMBERED_RULES = 1024


def patterns(condition: Condition) -> Iterator[Has]:
    """The patterns that a condition holds against the children of its own element."""
    if isinstance(condition, Has):
        yield condition
    else:
        for part in condition.inner:
            yield from patterns(part)


def _names_its_subject(condition: Condition) -> bool:
    """Whether it asks only about the request and who is judged, and lists those whom it means."""
    asked = [(part.tag, positive) for part, positive in signed(condition) if isinstance(part, Has)]
    allowed = IDENTITY_TAGS | {SUBJECT, "REQUEST-GROUP", "REQUEST"}
    return all(tag in allowed for tag, _ in asked) and any(tag in IDENTITY_TAGS and positive for tag, positive in asked)


class Matcher:
    """A ruleset, compiled. Threads may share it."""

    def __init__(self, ruleset: Ruleset, vocabulary: Vocabulary, inferences: Iterable[tuple[str, Premises]]) -> None:
        self.rules = ruleset.rules
        self.vocabulary = vocabulary
        self._inferences = Inferences(inferences, vocabulary)
        self.meanings = self._inferences.applied(self.rules)
        """Each rule's condition, marked where it sees inferred units."""
        self.conditions = list(self._lowered())
        self._circuit = Circuit(self.conditions, vocabulary)
        self._topics = [{pattern.tag for pattern in patterns(rule.condition)} for rule in self.rules]
        self._sought_by = lru_cache(maxsize=_REMEMBERED_RULES)(self._compile_sought)
        self.ever_accepts = any(rule.behaviour == "accept" for rule in self.rules)
        self.asks_about_requests = any("REQUEST-GROUP" in topics for topics in self._topics)
        self.asks_about_subject = any(SUBJECT in topics for topics in self._topics)
        self.asks_about_actions = any("ACTION" in topics for topics in self._topics)

    def _lowered(self) -> Iterator[Condition]:
        size = 0
        for rule, meaning in zip(self.rules, self.meanings, strict=True):
            condition = rule.condition
            if meaning is not condition:
                condition = self._inferences.written_out(meaning)
                size += sum(1 for _ in condition.walk())
                if size > MAX_CONDITIONS:
                    raise InputError(TOO_LARGE.at(rule.source, rule.line))
            yield lower(condition)

    def written_out(self, rule: Rule) -> Condition:
        """A rule's condition, in terms of declared units alone."""
        return self._inferences.written_out(self.meanings[rule.index - 1])

    def looks_at_policy(self, rule: Rule) -> bool:
        return bool(self._topics[rule.index - 1] - {"REQUEST-GROUP"})

    def compiled(self, *conditions: Condition) -> Circuit:
        """Parts of `meanings`, ready to be tried on the elements that they are about."""
        return Circuit((lower(self._inferences.written_out(part)) for part in conditions), self.vocabulary)

    def first(self, evidence: Element) -> Rule | None:
        index = self._circuit.first(evidence)
        return None if index is None else self.rules[index]

    def true_rules(self, evidence: Element) -> list[Rule]:
        return list(self.each_true_rule(evidence))

    def each_true_rule(self, evidence: Element) -> Iterator[Rule]:
        """In order. Where thousands are true, stopping early saves most of the time."""
        return (self.rules[index] for index in self._circuit.met(evidence))

    def may_accept(self, rule: Rule, policy: Policy | None) -> bool:
        """Whether a rule's `accept` stands, given that a policy may be missing or not understood."""
        if policy is None:
            about_policy = [pattern for pattern in patterns(rule.condition) if pattern.tag != "REQUEST-GROUP"]
            return not about_policy or Has("POLICY") in about_policy
        return policy.is_clear(self.vocabulary) or rule.index in self._blind_to_policy

    @cached_property
    def _blind_to_policy(self) -> set[int]:
        """The rules whose turn owes nothing to the policy. An `otherwise` owes it to all the rules before it."""
        blind, seen = set(), False
        for rule, topics in zip(self.rules, self._topics, strict=True):
            looks = bool(topics - {"REQUEST-GROUP"})
            seen = seen or looks
            if (not looks and (topics or not seen)) or (SUBJECT in topics and _names_its_subject(rule.condition)):
                blind.add(rule.index)
        return blind

    def statements_behind(self, rule: Rule, policy: Policy) -> list[Statement]:
        """The statements that meet what a rule asks of some statement: each alone, or else between them."""
        bodies, circuit = self._sought_by(rule.index)
        if alone := _meeting(circuit, policy):
            return alone
        ways = (way for body in bodies for way in self._inferences.jointly(body))
        met = (way for way in ways if self.compiled(all_of(way)).first(policy) is not None)
        return _meeting(self.compiled(*(pattern.part for pattern in next(met, []))), policy)

    def _compile_sought(self, index: int) -> tuple[list[Condition], Circuit]:
        bodies = [pattern.part for pattern in _sought_statements(self.meanings[index - 1]) if pattern.part != TRUE]
        return bodies, self.compiled(*bodies)


def _meeting(circuit: Circuit, policy: Policy) -> list[Statement]:
    return [statement for statement in policy.statements if circuit.first(statement) is not None]


def _sought_statements(condition: Condition) -> Iterator[Has]:
    if isinstance(condition, Has) and condition.tag == "STATEMENT":
        yield condition
    elif not isinstance(condition, Not | Every | Only):
        for part in condition.inner:
            yield from _sought_statements(part)

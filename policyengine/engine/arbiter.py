"""The rule for accept, limit and block."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, TypeVar, cast

from policyengine.consequences.catalogue import Catalogue, Clause
from policyengine.consequences.derivation import Derivation
from policyengine.model.diagnostics import Diagnostic
from policyengine.model.elements import Element, Term
from policyengine.model.policy import Policy
from policyengine.model.rules import TRUE, Rule, Ruleset, Verdict
from policyengine.model.statement import Statement
from policyengine.preferences.matching.evidence import evidence
from policyengine.preferences.matching.matcher import Matcher
from policyengine.utility.choices import DECLINE, Option
from policyengine.utility.scoring import Weights

DecidedBy = Literal["rule", "utility", "error", "choice", "silence"]
"""The last two are the gateway's, for a host: the user's choice, and the default where nothing is declared."""

Finding = TypeVar("Finding")

_REMEMBERED_ABOUT_RULES = 2048


class Case(NamedTuple):
    """All that a verdict depends on, besides the rules and the catalogue."""

    policy: Policy | None
    """None for a service that declares nothing."""
    url: str | None
    third_party: bool
    weights: Weights
    site: str | None = None
    resource: str | None = None

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.policy.statements if self.policy else ()


class Assessment(NamedTuple):
    """A verdict, and what was found on the way to it."""

    verdict: Verdict
    decided_by: DecidedBy
    rule: Rule | None
    cost: float
    capped: bool
    """It would be `accept`, but the declaration is missing, not wholly understood, or read from prose."""
    clauses: tuple[Clause, ...]
    """Those that hold with everything optional agreed to."""
    refused: tuple[str, ...] = ()
    """The actions among them that the user never allows. They block it, whatever the rules say."""


def optional_terms(statements: Iterable[Statement]) -> set[Term]:
    return {
        term for each in statements for term in each.data + each.purposes + each.recipients if term.choice != "always"
    }


def declared_actions(clauses: Iterable[Clause]) -> Iterable[str]:
    """The actions that rules see. Counting misuse would make a rule fire on every shop."""
    return dict.fromkeys(clause.action for clause in clauses if not clause.misuse)


class Arbiter:
    """Rules and a catalogue, compiled. The first true rule decides; without one, the cost does."""

    def __init__(self, ruleset: Ruleset, catalogue: Catalogue) -> None:
        self.ruleset = ruleset
        self.catalogue = catalogue
        self.matcher = Matcher(ruleset, catalogue.vocabulary, catalogue.inferences)
        self._found_about_rules = lru_cache(_REMEMBERED_ABOUT_RULES)(self._find_about_rule)

    def __reduce__(self) -> tuple[Any, ...]:
        return Arbiter, (self.ruleset, self.catalogue)

    @cached_property
    def derivation(self) -> Derivation:
        return Derivation(self.catalogue)

    def about_rule(self, find: Callable[[Rule, "Arbiter"], Finding], rule: Rule) -> Finding:
        """What `find` gives for one of these rules. No policy can change it, so it is remembered."""
        return cast(Finding, self._found_about_rules(find, rule.index))

    def _find_about_rule(self, find: Callable[[Rule, "Arbiter"], object], index: int) -> object:
        return find(self.ruleset.rules[index - 1], self)

    def clauses(self, statements: Iterable[Statement]) -> list[Clause]:
        """The catalogue's clauses that these statements satisfy."""
        return self.derivation.clauses(self.derivation.inputs.of(statements))

    def clauses_declining(self, case: Case, declined: set[Term]) -> list[Clause]:
        inputs = self.derivation.inputs
        return self.derivation.clauses(inputs.without(case.statements, declined) | inputs.of(case.weights.held))

    def evidence(self, case: Case, clauses: Iterable[Clause]) -> Element:
        """The tree that the rules are matched against."""
        actions = declared_actions(clauses) if self.matcher.asks_about_actions else ()
        return evidence(
            case.policy,
            case.url,
            case.third_party,
            actions,
            with_subject=self.matcher.asks_about_subject,
            site=case.site,
            resource=case.resource,
        )

    def assess(self, case: Case) -> Assessment:
        policy, weights = case.policy, case.weights
        clauses = tuple(self.clauses(case.statements + weights.held))
        cost = weights.cost(clauses)
        if weights.never and (refused := declared_actions(filter(weights.refuses, clauses))):
            return Assessment("block", "utility", None, cost, capped=False, clauses=clauses, refused=tuple(refused))
        rule = self.matcher.first(self.evidence(case, clauses))
        verdict: Verdict
        decided_by: DecidedBy
        if rule is not None and rule.behaviour != "weigh":
            verdict, decided_by = rule.behaviour, "rule"
            is_prose = policy is not None and policy.origin == "prose"
            capped = verdict == "accept" and (is_prose or not self.matcher.may_accept(rule, policy))
        else:
            verdict, decided_by = self._weigh(case, cost), "utility"
            capped = verdict == "accept" and not (policy and self.may_accept(policy))
            if rule is not None and rule.condition == TRUE and not rule.prompt:
                rule = None
        return Assessment("limit" if capped else verdict, decided_by, rule, cost, capped, clauses)

    def may_accept(self, policy: Policy) -> bool:
        """Whether a low cost is enough. What was read from prose may have missed something."""
        return policy.origin != "prose" and policy.is_clear(self.catalogue.vocabulary)

    def _weigh(self, case: Case, cost: float) -> Verdict:
        weights = case.weights
        if cost <= weights.tolerance:
            return "accept"
        optional = optional_terms(case.statements)
        if optional and weights.cost(self.clauses_declining(case, optional)) <= weights.tolerance:
            return "limit"
        return "block"

    def options(self, case: Case) -> list[Option]:
        """`_weigh` as a choice, for finding the question to ask: worst first, and the one worth most is the verdict.

        `limit` is worth the tolerance less the cost of what cannot be declined. `accept` is worth that, and the
        tolerance less the full cost on top. If a rule decides, there is no choice.
        """
        weights, assessment = case.weights, self.assess(case)
        if case.policy is None or assessment.decided_by == "rule" or assessment.refused:
            return []
        full = weights.probabilities(assessment.clauses)
        if not (optional := optional_terms(case.statements)):
            return [DECLINE, Option(weights.tolerance, full)]
        least = weights.probabilities(self.clauses_declining(case, optional))
        options = [DECLINE, Option(weights.tolerance, least)]
        if self.may_accept(case.policy):
            both = {action: probability + least.get(action, 0) for action, probability in full.items()}
            options.append(Option(2 * weights.tolerance, both))
        return options

    def faults(self, policy: Policy) -> tuple[Diagnostic, ...]:
        """A policy's diagnostics, less those about units that the actions file turns out to declare."""
        known = self.catalogue.vocabulary.extra_units
        return tuple(
            found for found in policy.diagnostics if found.code != "unknown-unit" or found.subject not in known
        )

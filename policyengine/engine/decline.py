"""What to decline under `limit`. It starts from declining all that is optional, and agrees to what the cost allows."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from policyengine.consequences.supplies import FIXED, Supplies, Supply
from policyengine.engine import wording
from policyengine.engine.advice import is_indispensable
from policyengine.engine.arbiter import Arbiter, Assessment, Case, DecidedBy, optional_terms
from policyengine.engine.explanation import Explanation
from policyengine.model.elements import Group, Term
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import Vocabulary
from policyengine.support.bits import union
from policyengine.support.frozen import FrozenMap

DECLINE_ALL = "Decline all that is optional."
"""The advice where there is too much to name."""

# Data is agreed to first, since declining one use is simpler than declining all of its data.
_AGREED_FIRST = ("data", "recipient", "purpose")


def _names(term: Term, vocabulary: Vocabulary) -> list[str]:
    if term.declared:
        return [term.declared]
    return [name if vocabulary.knows(term.axis, name) else f"any_{term.axis}" for name in term.names]


def _in_order(term: Term) -> tuple[object, ...]:
    """Of terms with the same names, the last lends its words. That is one which gives them one by one, if any does."""
    return _AGREED_FIRST.index(term.axis), term.names, term.named, [broad.words for broad in term.broad]


class Declining(NamedTuple):
    """What to decline: each name, with its words."""

    words: Mapping[str, str] = FrozenMap()
    is_enough: bool = True
    """No rule objects to what is left, and its cost is within the tolerance."""
    purposes: frozenset[str] = frozenset()
    """Those of the names that are purposes."""

    @property
    def phrases(self) -> list[str]:
        """Purposes come first, since after "collecting" one would be read as data."""
        names = sorted(self.words, key=lambda name: name not in self.purposes)
        return list(dict.fromkeys(self.words[name] for name in names))


def to_decline(arbiter: Arbiter, case: Case, decided_by: DecidedBy) -> Declining:
    derivation, weights = arbiter.derivation, case.weights
    bit_of: dict[str, int] = {}
    told_by: dict[str, Term] = {}
    parts: dict[Term, int] = {}
    for term in sorted(optional_terms(case.statements), key=_in_order):
        names = _names(term, arbiter.catalogue.vocabulary)
        parts[term] = union([bit_of.setdefault(name, 1 << len(bit_of)) for name in names])
        told_by |= dict.fromkeys(names, term)

    def supply(terms: Sequence[Term]) -> Supply:
        return [(parts.get(term, FIXED), derivation.inputs.of_term(term)) for term in terms]

    supplies, held = Supplies(derivation.inputs, case.statements, supply), derivation.inputs.of(weights.held)

    @cache
    def cost(inputs: int) -> float:
        return weights.cost(derivation.clauses(inputs | held))

    def assessed(declined: int) -> Assessment:
        gone = {term for term, bits in parts.items() if bits & declined}
        return arbiter.assess(case._replace(policy=case.policy and _without(case.policy, gone)))

    declined = union(bit_of.values())
    # A rule's `limit` is not about the tolerance, so everything that adds to the cost is named.
    target = cost(supplies.inputs(declined)) if decided_by == "rule" else weights.tolerance
    at_best = assessed(declined) if decided_by == "rule" and declined else None
    # Nobody can decline what they came for, so it is agreed to before all else.
    for name in sorted(bit_of, key=lambda name: not is_indispensable(name)):
        fewer = declined & ~bit_of[name]
        # A rule may object to what costs nothing.
        if cost(supplies.inputs(fewer)) <= target and (at_best is None or assessed(fewer).rule is at_best.rule):
            declined = fewer
    words = {name: wording.to_decline(told_by[name], name) for name in sorted(bit_of) if bit_of[name] & declined}
    required = {name for term in _required_terms(case.statements) for name in term.named}
    words |= {name: f"{words[name]} where that is optional" for name in required.intersection(words)}
    purposes = frozenset(name for name in words if told_by[name].axis == "purpose")
    return Declining(words, is_enough=at_best is None or _is_as_good_as_it_gets(at_best, arbiter), purposes=purposes)


def _required_terms(statements: Sequence[Statement]) -> list[Term]:
    """Those that are left when all that is optional is declined."""
    optional = optional_terms(statements)
    left = filter(None, (_less(statement, optional) for statement in statements))
    return [term for statement in left for term in statement.terms]


def _is_as_good_as_it_gets(found: Assessment, arbiter: Arbiter) -> bool:
    """A rule such as `otherwise limit` objects to nothing in particular."""
    if found.verdict == "limit" and found.rule and not arbiter.matcher.looks_at_policy(found.rule):
        return True
    return found.verdict == "accept" or found.capped


def after_declining(policy: Policy, told: Explanation, vocabulary: Vocabulary) -> Policy:
    """What is left once the user has declined as advised. Unlike `Policy.without`, it spares what is required."""
    gone = optional_terms(policy.statements) if told.decline else set()
    if gone and not told.advice.startswith(DECLINE_ALL):
        gone = {term for term in gone if any(name in told.decline for name in _names(term, vocabulary))}
    return _without(policy, gone) if gone else policy


def _without(policy: Policy, gone: set[Term]) -> Policy:
    left = [kept for statement in policy.statements if (kept := _less(statement, gone))]
    return policy.replace(statements=left or [Statement.of([])])


def _less(statement: Statement, gone: set[Term]) -> Statement | None:
    """None if it loses all of its data, its purposes or its recipients."""
    if any(terms and gone.issuperset(terms) for terms in (statement.data, statement.purposes, statement.recipients)):
        return None
    children = [
        child.with_terms(tuple(term for term in child.terms if term not in gone)) if isinstance(child, Group) else child
        for child in statement.children
    ]
    return Statement(children, statement.line, statement.quotes)

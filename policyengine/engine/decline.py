"""What to decline under `limit`. It starts from declining all that is optional, and agrees to what the cost allows."""

from collections.abc import Sequence
from functools import cache

from policyengine.consequences.supplies import FIXED, Supplies, Supply
from policyengine.engine import wording
from policyengine.engine.advice import is_indispensable
from policyengine.engine.arbiter import Arbiter, Case, DecidedBy, optional_terms
from policyengine.engine.explanation import Explanation
from policyengine.model.elements import Group, Term
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import Vocabulary
from policyengine.support.bits import union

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


def to_decline(arbiter: Arbiter, case: Case, decided_by: DecidedBy) -> dict[str, str]:
    """Each name, with its words."""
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

    declined = union(bit_of.values())
    # A rule's `limit` is not about the tolerance, so everything that adds to the cost is named.
    target = cost(supplies.inputs(declined)) if decided_by == "rule" else weights.tolerance
    # Nobody can decline what they came for, so it is agreed to before all else.
    for name in sorted(bit_of, key=lambda name: not is_indispensable(name)):
        if cost(supplies.inputs(declined & ~bit_of[name])) <= target:
            declined &= ~bit_of[name]
    return {name: wording.to_decline(told_by[name], name) for name in sorted(bit_of) if bit_of[name] & declined}


def after_declining(policy: Policy, told: Explanation, vocabulary: Vocabulary) -> Policy:
    """What is left once the user has declined as advised. Unlike `Policy.without`, it spares what is required."""
    gone = optional_terms(policy.statements) if told.decline else set()
    if gone and told.advice != DECLINE_ALL:
        gone = {term for term in gone if any(name in told.decline for name in _names(term, vocabulary))}
    if not gone:
        return policy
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

"""What enables each action, in the declaration's own words: a broad term is never told as one of its members."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from policyengine.consequences.catalogue import Clause, Context
from policyengine.consequences.derivation import Derivation
from policyengine.engine.parts import BroadWords, Risk
from policyengine.engine.wording import unreadable
from policyengine.model.elements import Broad, Name, Term
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import Axis, Vocabulary
from policyengine.support.bits import union
from policyengine.utility.scoring import Weights

_USE_AXES: tuple[Axis, ...] = ("purpose", "recipient", "retention")


class _Cause(NamedTuple):
    axis: Axis
    name: str
    is_broad: bool
    days: float | None = None
    """A retention's period, if that is what was declared."""


def _cause(term: Term, said: Name, vocabulary: Vocabulary) -> _Cause:
    if term.days and isinstance(said, str):
        return _Cause(term.axis, said, is_broad=False, days=term.days)
    if term.declared:
        return _Cause(term.axis, term.declared, is_broad=False)
    if isinstance(said, Broad):
        return _Cause(term.axis, said.words, is_broad=True)
    if vocabulary.knows(term.axis, said):
        return _Cause(term.axis, said, is_broad=False)
    return _Cause(term.axis, unreadable(term.axis), is_broad=True)


Parts = list[tuple[_Cause, int]]
"""Each cause among some terms, with the inputs that it allows."""


class _Account(NamedTuple):
    """One statement: the inputs that it gives, and the part that its terms have in them."""

    given: int
    parts: Mapping[Axis, Parts]
    linking: int
    """The inputs that come of its data being linked to the user."""


class _Accountant:
    """Remembers the parts of terms, and of lists of them, under one catalogue."""

    def __init__(self, derivation: Derivation) -> None:
        self._inputs = derivation.inputs
        self._vocabulary = derivation.catalogue.vocabulary
        self._of_term = lru_cache(maxsize=4096)(self._parts_of_term)
        self._of_terms = lru_cache(maxsize=4096)(self._parts_of_terms)

    def account(self, statement: Statement) -> _Account:
        parts: dict[Axis, Parts] = {
            "data": self._parts_of_terms(statement.data),
            "purpose": self._of_terms(statement.purposes),
            "recipient": self._of_terms(statement.recipients),
            "retention": self._of_terms(statement.retention),
        }
        return _Account(self._inputs.of([statement]), parts, self._inputs.of_linking(statement))

    def _parts_of_term(self, term: Term) -> Parts:
        causes = [_cause(term, said, self._vocabulary) for said in term.said]
        return list(zip(causes, self._inputs.of_said(term), strict=True))

    def _parts_of_terms(self, terms: tuple[Term, ...]) -> Parts:
        found: dict[_Cause, int] = {}
        for term in terms:
            for cause, bits in self._of_term(term):
                found[cause] = found[cause] | bits if cause in found else bits
        return list(found.items())


def _involved(context: Context, support: int, accounts: list[_Account], sure: int) -> list[_Cause]:
    """The causes in as few kinds of statement as give a clause, so that no datum is told with another's use."""
    asked = [axis for axis in _USE_AXES if getattr(context, axis)]
    alike: dict[tuple[_Cause, ...], list[_Account]] = defaultdict(list)
    gives: dict[tuple[_Cause, ...], int] = defaultdict(int)
    missing = 0
    for account in accounts:
        if given := account.given & support:
            uses = tuple([cause for axis in asked for cause, bits in account.parts[axis] if bits & given])
            alike[uses].append(account)
            gives[uses] |= given
            missing |= given
    involved: list[_Cause] = []
    while missing:
        uses = max(gives, key=lambda it: ((gives[it] & missing).bit_count(), (gives[it] & sure).bit_count()))
        for account in alike[uses]:
            # Every linked datum tells who the user is. That is no reason to list them beside the one that matters.
            wanted = (missing & ~account.linking or missing) & account.given
            involved += [cause for cause, bits in account.parts["data"] if bits & wanted]
        involved += uses
        missing &= ~gives[uses]
    return involved


def _likeliest(clauses: Collection[Clause], sure: set[Clause], weights: Weights) -> Iterable[Clause]:
    """For each action. Among equals it is one that is sure, then one that takes no misuse, then the last."""
    best: dict[str, Clause] = {}
    highest = weights.probabilities(clauses)
    for clause in clauses:
        if weights.probability(clause) == highest.get(clause.action):
            rival = best.setdefault(clause.action, clause)
            if rival is not clause and (clause in sure, not clause.misuse) >= (rival in sure, not rival.misuse):
                best[clause.action] = clause
    return best.values()


class Risks:
    """Tells the actions that some statements make executable. Their causes take the time, so each is asked for."""

    def __init__(self, derivation: Derivation, statements: tuple[Statement, ...], weights: Weights) -> None:
        self._derivation = derivation
        self._statements = statements
        self._weights = weights
        self._surely_given = derivation.inputs.surely_of(statements)
        self.sure = set(derivation.clauses(self._surely_given))
        """The clauses that hold whatever the broad terms mean."""

    def ranked(self, clauses: Collection[Clause]) -> list[Clause]:
        """The likeliest clause of each action, costliest first."""
        return sorted(_likeliest(clauses, self.sure, self._weights), key=lambda it: (-self.cost(it), it.action))

    def cost(self, clause: Clause) -> float:
        """The same as that of its `Risk`."""
        return self._weights.probability(clause) * (1 - self._utility(clause))

    def _utility(self, clause: Clause) -> float:
        return round(self._weights.utilities[clause.action], 9)

    def told_by(self, clauses: Iterable[Clause]) -> Iterator[Risk]:
        derivation, actions = self._derivation, self._derivation.catalogue.actions
        accounts = list(map(derivation.kept(_Accountant).account, self._statements))
        given, linking = union(each.given for each in accounts), union(each.linking for each in accounts)
        for clause in clauses:
            is_sure, support = clause in self.sure, 0
            involved: dict[_Cause, None] = {}
            for part in derivation.chain(clause, self._surely_given if is_sure else given):
                support |= (of_part := derivation.support(part, given, shortest=True))
                involved |= dict.fromkeys(_involved(part.context, of_part, accounts, self._surely_given))
            data, uses, broad = [], [], []
            for axis, name, is_broad, _ in involved:
                if is_broad:
                    broad.append(BroadWords(axis, name))
                elif axis == "data":
                    data.append(name)
                else:
                    uses.append(name)
            periods = [cause.days or 0 for cause in involved if cause.axis == "retention"]
            action = actions[clause.action]
            yield Risk(
                name=clause.action,
                probability=self._weights.probability(clause),
                utility=self._utility(clause),
                because=tuple(sorted(data)),
                uses=tuple(dict.fromkeys(uses)),
                misuse=clause.misuse,
                sentence=action.sentence,
                title=action.short,
                broad=tuple(broad),
                sure=is_sure,
                linked=bool(linking & support),
                after=tuple([actions[outcome.action].short for outcome in clause.after]),
                days=max(periods) if periods and all(periods) else None,
            )

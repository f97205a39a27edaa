"""Reduces a policy to the few facts that the catalogue's clauses can tell apart.

An input is a unit, as a clause names it, held under one context. A set of inputs is an integer with a bit
for each. Since a statement stands for every combination of its terms, its inputs are those that some datum,
some purpose, some recipient and some retention all allow.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, lru_cache, partial, reduce
from operator import and_

from policyengine.consequences.catalogue import Catalogue
from policyengine.consequences.clauses import Clause, Context, Outcome
from policyengine.model.elements import CHOICES, Broad, Term
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import LINKED, Axis
from policyengine.support.bits import union

ANY_USE = Context()


class Inputs:
    """The inputs of one catalogue: the position of each, and which of them a term or a statement gives."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._vocabulary = catalogue.vocabulary
        self.position: dict[tuple[Context, str], int] = {}
        self._concluding: dict[str, list[int]] = defaultdict(list)
        for number, inference in enumerate(catalogue.inferences):
            self._concluding[inference.unit].append(number)
        self.sources = cache(self._sources)
        self.inferences_of = cache(self._inferences_of)
        self._inferences = catalogue.inferences
        self._clauses = catalogue.clauses
        self._reaching: dict[Outcome, list[int]] = defaultdict(list)
        for number, clause in enumerate(catalogue.clauses):
            self._reaching[clause.outcome].append(number)
        own = [self.giving(clause.context, *clause.units) for clause in catalogue.clauses]
        self.of_clause = self._with_preconditions(own)
        """The inputs that each clause depends on."""
        self.giving(ANY_USE, *(inference.unit for inference in catalogue.inferences))

        self.everything = (1 << len(self.position)) - 1

        self._of_context: dict[Context, int] = defaultdict(int)
        self.of_unit: dict[str, int] = defaultdict(int)
        for (context, name), position in self.position.items():
            self._of_context[context] |= 1 << position
            for unit in self.sources(name):
                self.of_unit[unit] |= 1 << position
        self._of_choice = {
            choice: sum(bits for context, bits in self._of_context.items() if choice in context.choices)
            for choice in CHOICES
        }
        self.of_term = lru_cache(maxsize=4096)(self._allowed_by)
        """The inputs that one term allows."""
        self.supplying = lru_cache(maxsize=4096)(self._supplying)
        """The units that give some of these inputs, by which of them they give."""
        self._of_units = lru_cache(maxsize=4096)(self._allowed_by_units)
        self._surely_of_term = lru_cache(maxsize=4096)(self._surely_allowed_by)
        self._surely_of_uses = lru_cache(maxsize=4096)(self._surely_allowed_by_any)
        self._of_uses = lru_cache(maxsize=4096)(self._allowed_by_any)

    def _with_preconditions(self, own: list[int]) -> list[int]:
        needed = {outcome for clause in self._clauses for outcome in clause.after}
        of_outcome = {it: union(own[number] for number in self.behind(self._reaching[it])) for it in needed}
        return [
            bits | union(map(of_outcome.__getitem__, it.after)) for bits, it in zip(own, self._clauses, strict=True)
        ]

    def behind(self, numbers: Iterable[int]) -> list[int]:
        """The numbers of these clauses, and of all that lead to the actions that they need."""
        found, seen = set(numbers), set[Outcome]()
        while outcomes := {outcome for number in found for outcome in self._clauses[number].after} - seen:
            seen |= outcomes
            found.update(number for outcome in outcomes for number in self._reaching[outcome])
        return sorted(found)

    def indispensable(self, clause: Clause) -> int | None:
        """The position of an input without which a clause cannot hold. None if all of its units can be inferred."""
        given_only = (unit for unit in clause.units if not self.inferences_of(unit))
        return next((self.position[clause.context, unit] for unit in given_only), None)

    def one_per_context(self, among: int) -> int:
        """A use allows all the inputs of a context or none, so one of them can stand for the rest."""
        last = {context: position for (context, _), position in self.position.items() if among >> position & 1}
        return sum(1 << position for position in last.values())

    def _sources(self, name: str) -> set[str]:
        """The units of which any one gives this. An inference from one premise is only another kind of group."""
        found, pending = set[str](), [name]
        while pending:
            for unit in self._vocabulary.expand("data", [pending.pop()]) - found:
                found.add(unit)
                ways = (self._inferences[number].premises for number in self._concluding.get(unit, ()))
                pending += [premises[0] for premises in ways if len(premises) == 1]
        return found

    def _inferences_of(self, name: str) -> list[int]:
        """The numbers of the inferences from several premises that give this."""
        numbers = (number for unit in self.sources(name) for number in self._concluding.get(unit, ()))
        return sorted(number for number in numbers if len(self._inferences[number].premises) > 1)

    def giving(self, context: Context, *names: str) -> int:
        """The inputs for some names and for all that they follow from. Each gets its position when first asked for."""
        bits, pending = 0, list(names)
        while pending:
            name = pending.pop()
            bit = 1 << self.position.setdefault((context, name), len(self.position))
            if not bits & bit:
                bits |= bit
                pending += [part for number in self.inferences_of(name) for part in self._inferences[number].premises]
        return bits

    def _allowing(self, axis: Axis, terms: frozenset[str]) -> int:
        """The inputs that some of these terms allow."""
        if axis == "data":
            return union(self.of_unit.get(unit, 0) for unit in terms)
        contexts = self._of_context.items()
        return union(mask for context, mask in contexts if (wanted := getattr(context, axis)) is None or wanted & terms)

    def _as_declared(self, term: Term, bits: int) -> int:
        if term.linked:
            bits |= self.of_unit.get(LINKED, 0)
        return bits & self._of_choice[term.choice]

    def _allowed_by(self, term: Term) -> int:
        return self._as_declared(term, self._allowing(term.axis, self._vocabulary.weighed(term.axis, term.names)))

    def of_said(self, term: Term) -> tuple[int, ...]:
        """The inputs that each of a term's names, or broad words, allows."""
        weighed = partial(self._vocabulary.weighed, term.axis)
        possible = (weighed(said.names if isinstance(said, Broad) else [said]) for said in term.said)
        return tuple(self._as_declared(term, self._allowing(term.axis, terms)) for terms in possible)

    def _allowed_by_units(self, datum: Term) -> list[tuple[str, int]]:
        units = self._vocabulary.weighed("data", datum.names)
        return [(unit, self._as_declared(datum, self.of_unit.get(unit, 0))) for unit in units]

    def _supplying(self, inputs: int) -> dict[int, list[str]]:
        units: dict[int, list[str]] = {}
        for unit, bits in self.of_unit.items():
            if bits & inputs:
                units.setdefault(bits & inputs, []).append(unit)
        return units

    def _surely_allowed_by(self, term: Term) -> int:
        """On every reading: a wide term counts as itself, and broad words as what all their members share."""
        axis, vocabulary = term.axis, self._vocabulary
        bits = self._allowing(axis, frozenset(name for name in term.named if vocabulary.knows(axis, name)))
        if axis == "retention" and term.days is None:
            for name in term.named:
                if shortest := vocabulary.terms[axis].get(name, {}).get("at_least"):
                    bits &= self._allowing(axis, frozenset([shortest]))
        for broad in term.broad:
            if len(members := vocabulary.expand(axis, broad.names)) > 1:
                bits |= reduce(and_, (self._allowing(axis, frozenset([member])) for member in members))
        return self._as_declared(term, bits)

    def surely_of(self, statements: Iterable[Statement]) -> int:
        """The inputs that hold whatever the broad terms mean."""
        bits, of_uses = 0, self._surely_of_uses
        for each in statements:
            uses = of_uses(each.purposes) & of_uses(each.recipients) & of_uses(each.retention)
            bits |= self._surely_allowed_by_any(each.data) & uses
        return bits

    def _surely_allowed_by_any(self, terms: Iterable[Term]) -> int:
        return union(map(self._surely_of_term, terms))

    def of_linking(self, statement: Statement) -> int:
        """The inputs that come of data being linked to the user."""
        is_linked = any(term.linked for term in statement.data)
        return self.of_unit.get(LINKED, 0) & self.of_uses(statement) if is_linked else 0

    def _allowed_by_any(self, terms: Iterable[Term]) -> int:
        bits, of_term = 0, self.of_term
        for term in terms:
            bits |= of_term(term)
        return bits

    def of_uses(self, statement: Statement) -> int:
        """The inputs that a statement's purposes, recipients and retention allow, whatever its data."""
        of_uses = self._of_uses
        return of_uses(statement.purposes) & of_uses(statement.recipients) & of_uses(statement.retention)

    def of(self, statements: Iterable[Statement]) -> int:
        bits = 0
        for statement in statements:
            bits |= self._allowed_by_any(statement.data) & self.of_uses(statement)
        return bits

    def without(self, statements: Iterable[Statement], declined: Collection[Term]) -> int:
        """The inputs that are left when some terms are declined."""
        bits = 0
        for statement in statements:
            allowed = self._of_uses(statement.retention)
            for terms in (statement.data, statement.purposes, statement.recipients):
                allowed &= self._allowed_by_any([term for term in terms if term not in declined])
            bits |= allowed
        return bits

    def by_unit(self, statements: Iterable[Statement]) -> dict[str, int]:
        """Every unit that the statements may cover, with the inputs that it supplies."""
        supplied: dict[str, int] = defaultdict(int)
        for statement in statements:
            uses = self.of_uses(statement)
            for term in statement.data:
                for unit, bits in self._of_units(term):
                    supplied[unit] |= bits & uses
        return dict(sorted(supplied.items()))

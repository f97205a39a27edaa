"""Asks of all policies: finds one that shows something, or proves that none does, or admits to neither.

The solver's policies have a bounded number of statements. That still proves something of every policy: one that meets
some conditions goes on meeting them when cut down to a statement for each "some statement" that they need.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from policyengine.authoring.solver import Atom, Problem, Solver
from policyengine.authoring.universe import Universe, reaches
from policyengine.consequences.catalogue import Clause
from policyengine.consequences.derivation import Derivation
from policyengine.consequences.preconditions import MAX_BEHIND
from policyengine.consequences.withholding import Scale, weight_facts
from policyengine.engine.engine import Engine
from policyengine.model.elements import CHOICES
from policyengine.model.knowledge import program
from policyengine.model.policy import Policy
from policyengine.model.rules import AllOf, AnyOf, Condition, Not
from policyengine.preferences.matching.core import Some, Value
from policyengine.preferences.matching.facts import ConditionFacts
from policyengine.preferences.matching.wildcards import matches
from policyengine.support.asp import fact

MAX_STATEMENTS = 12

_BAD_POLICIES = {"unclear": Policy([]), "missing": None}
_UNDECIDABLE = "the search cannot settle wildcards, element patterns, or the APIs of a dependency with no manifest"
_FEW_STATEMENTS = 2
_DATA_GROUPS = 3
_FIRST_ACTION = 10_000
"""Element numbers above those of any frame."""


class SearchResult(NamedTuple):
    """`solver` can show it, or `contradiction` proves it impossible, or `doubt` says why neither is known."""

    solver: Solver | None = None
    contradiction: list[Atom] | None = None
    doubt: str | None = None


class Search:
    """One ruleset, or two side by side. Each side's rules are numbered from that side's start."""

    def __init__(self, sides: Mapping[str, Engine], weighing: bool = False) -> None:
        self._sides = sides
        self._starts: dict[str, int] = {}
        self._conditions: dict[int, Condition] = {}
        conditions = ConditionFacts()
        facts = [fact("element", 0, "EVIDENCE"), *(fact("single", tag) for tag in ("RETENTION", "ACCESS"))]
        for side, engine in sides.items():
            start = self._starts[side] = max([*self._conditions, *self._starts.values()], default=-1) + 2
            facts.append(fact("start", side, start))
            for rule, condition in zip(engine.matcher.rules, engine.matcher.conditions, strict=True):
                number = start + rule.index - 1
                self._conditions[number] = condition
                facts += [fact("rule", number, rule.behaviour, conditions.add(condition)), fact("side", number, side)]
                if rule.prompt:
                    facts.append(fact("prompting", number))
                cases = (case for case, policy in _BAD_POLICIES.items() if engine.matcher.may_accept(rule, policy))
                facts += [fact("may_accept", number, case) for case in cases]
        self._catalogue = catalogue = engine.catalogue
        patterns = {test.pattern for test in conditions.tests if isinstance(test, Value) and test.key == "name"}
        self._actions = [name for name in catalogue.actions if any(matches(pattern, name) for pattern in patterns)]
        declared = [
            number
            for number, clause in enumerate(catalogue.clauses)
            if clause.action in self._actions and clause.probability and not clause.misuse
        ]
        facts += [fact("declared", number, catalogue.clauses[number].action) for number in declared]
        declared = engine.derivation.inputs.behind(declared)
        facts += self._action_facts(conditions)
        with_choices = any(catalogue.clauses[number].context.choices != CHOICES for number in declared)
        universe = Universe(self._conditions.values(), catalogue.vocabulary, with_choices or weighing)
        self._problem = Problem(universe, conditions, engine.derivation, clauses=declared, facts=facts)
        self._witness_problem = self._with_weighing(engine) if weighing else self._problem
        self._data_groups = 1 if all(map(_is_existential, self._group_conditions())) else _DATA_GROUPS
        self.solver = cache(self._solver)
        self._wanted = cache(self._existentials)

    def _action_facts(self, conditions: ConditionFacts) -> Iterator[str]:
        for number, name in enumerate(self._actions, _FIRST_ACTION):
            yield fact("element", number, "ACTION") + fact("child", 0, number) + fact("action", number, name)
            for test, condition in conditions.tests.items():
                if isinstance(test, Value) and test.key == "name" and matches(test.pattern, name):
                    yield fact("passes", condition, number)

    def _with_weighing(self, engine: Engine) -> Problem:
        agreed = self._catalogue.clauses
        declined = tuple(map(_with_all_declined, agreed))
        derivation = Derivation(replace(self._catalogue, clauses=agreed + declined))
        scale = Scale.of(derivation, max(each.weights.tolerance for each in self._sides.values()))
        facts = [program("weighing"), *weight_facts(dict(enumerate(agreed + agreed)), engine.weights.price, scale)]
        facts += [
            fact("case", number, "agreed" if number < len(agreed) else "declined") for number in range(2 * len(agreed))
        ]
        facts += [fact("tolerance", side, scale.down(each.weights.tolerance)) for side, each in self._sides.items()]
        return self._problem._replace(derivation=derivation, clauses=range(2 * len(agreed)), witness_facts=facts)

    def _group_conditions(self) -> Iterator[Condition]:
        asked = self._problem.universe.asked["STATEMENT"]
        return (atom.part for atom in asked if isinstance(atom, Some) and atom.tags == {"DATA-GROUP"})

    def _solver(self, statements: int = _FEW_STATEMENTS, proving: bool = False) -> Solver:
        return Solver(self._problem if proving else self._witness_problem, statements, self._data_groups, proving)

    def rule(self, predicate: str, side: str, index: int) -> Atom:
        """That a rule `fires`, or is the `first` to."""
        return Atom(predicate, (self._starts[side] + index - 1,))

    def ask(self, atoms: Sequence[Atom]) -> SearchResult:
        statements = _FEW_STATEMENTS
        while True:
            if (solver := self.solver(statements)).possible(atoms):
                return SearchResult(solver)
            core = self.solver(statements, proving=True).contradiction(atoms)
            needed = self._needed(atoms if core is None else core, "STATEMENT")
            if core is not None and needed <= statements:
                if self._data_groups == 1 or self._needed(core, "DATA-GROUP") <= self._data_groups:
                    return SearchResult(contradiction=core)
                return SearchResult(doubt=f"only statements with up to {self._data_groups} data groups were searched")
            if core is None and (needed <= statements or statements == MAX_STATEMENTS):
                return SearchResult(doubt=_UNDECIDABLE)
            if statements == MAX_STATEMENTS:
                return SearchResult(doubt=f"only policies with up to {MAX_STATEMENTS} statements were searched")
            statements = min(max(needed, 2 * statements), MAX_STATEMENTS)

    def _needed(self, atoms: Sequence[Atom], tag: str) -> int:
        """How many elements with this tag are enough for any evidence that meets the assumptions."""
        wanted: set[object] = set()
        for atom in atoms:
            if atom.predicate == "fires":
                wanted |= self._wanted(int(atom.arguments[0]), atom.true, tag)
        if all(atom.predicate == "fires" for atom in atoms):
            return len(wanted)
        # A question about outcomes: on each side, some one rule is true and any others may have to be false.
        wanted = wanted.union(*(self._wanted(number, False, tag) for number in self._conditions))
        deciding = max((len(self._wanted(number, True, tag) - wanted) for number in self._conditions), default=0)
        return len(wanted) + deciding * len(self._sides)

    def _existentials(self, number: int, true: bool, tag: str) -> frozenset[object]:
        return frozenset(self._sought(self._conditions[number], true, tag))

    def _sought(self, condition: Condition, true: bool, tag: str) -> Iterator[object]:
        if isinstance(condition, Some) and reaches(condition, tag):
            # The text language sees a statement's data as one group, however it is split.
            if true and (condition.excluded or "IMPLIED-DATA" not in condition.tags):
                yield condition
        elif isinstance(condition, Some) and condition.tags == {"ACTION"}:
            if true and tag == "STATEMENT":
                yield from ((condition, part) for part in range(self._most_units()))
        else:
            parts = [set(self._sought(part, true != isinstance(condition, Not), tag)) for part in condition.inner]
            if isinstance(condition, AnyOf if true else AllOf) and sum(map(bool, parts)) > 1:
                # One of the alternatives is enough.
                yield from ((condition, number) for number in range(max(map(len, parts))))
            else:
                yield from set().union(*parts)

    def _most_units(self) -> int:
        """The most statements that it can take to satisfy one of the clauses that matter."""
        inputs, inferences = self._problem.derivation.inputs, self._catalogue.inferences

        def sources(name: str, seen: frozenset[str]) -> int:
            if name in seen or len(seen) > MAX_STATEMENTS:
                return 0 if name in seen else MAX_STATEMENTS + 1
            ways = (inferences[number].premises for number in inputs.inferences_of(name))
            return max([1, *(sum(sources(part, seen | {name}) for part in premises) for premises in ways)])

        clauses = [self._catalogue.clauses[number] for number in self._problem.clauses]
        own = {clause: sum(sources(unit, frozenset()) for unit in clause.units) for clause in clauses}
        of_action: dict[str, int] = defaultdict(int)
        # Each pass follows the actions that are preconditions one step further.
        for _ in range(MAX_BEHIND + 1 if any(clause.after for clause in clauses) else 1):
            for clause in clauses:
                needed = own[clause] + sum(of_action[outcome.action] for outcome in clause.after)
                of_action[clause.action] = min(max(of_action[clause.action], needed), MAX_STATEMENTS + 1)
        return max(of_action.values(), default=0)


def _with_all_declined(clause: Clause) -> Clause:
    """Its actions have other names, so that what is declined rests only on what is declined."""
    after = tuple(outcome._replace(action=f"{outcome.action} declined") for outcome in clause.after)
    context = clause.context._replace(choices=("always",))
    return clause._replace(action=f"{clause.action} declined", context=context, after=after)


def _is_existential(condition: Condition) -> bool:
    """Whether several data groups meet this just when their union does."""
    if isinstance(condition, AnyOf):
        return all(map(_is_existential, condition.parts))
    return isinstance(condition, Some) or condition == AllOf(())

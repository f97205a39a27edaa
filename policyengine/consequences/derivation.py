"""Derives with clingo which clauses a set of inputs satisfies."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from typing import NamedTuple, TypeVar, cast

from policyengine.consequences.answers import Answers, Atom, UnsettledError
from policyengine.consequences.catalogue import DEFAULT_CATALOGUE, Catalogue
from policyengine.consequences.clauses import Clause, Context, Outcome
from policyengine.consequences.grounding import ground, ground_once, grounded
from policyengine.consequences.inputs import ANY_USE, Inputs
from policyengine.model.diagnostics import InputError
from policyengine.model.knowledge import program
from policyengine.support.asp import fact
from policyengine.support.bits import positions, union

Helper = TypeVar("Helper")


class Charge(NamedTuple):
    """A satisfied clause, with its price and the inputs that it depends on."""

    price: float
    number: int
    action: str
    needs: int


class Derivation:
    """A catalogue, grounded once and solved under assumptions. Threads may share it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.inputs = Inputs(catalogue)
        self._keys = list(self.inputs.position)
        contexts = dict.fromkeys(clause.context for clause in catalogue.clauses) | {ANY_USE: None}
        self._contexts = {context: number for number, context in enumerate(contexts)}
        self._input_facts = [
            fact("input", position, self._contexts[context], name)
            for position, (context, name) in enumerate(self._keys)
        ]
        needed = dict.fromkeys(outcome for clause in catalogue.clauses for outcome in clause.after)
        self._outcomes = {outcome: number for number, outcome in enumerate(needed)}
        self._clause_facts = ["".join(self._state_clause(*numbered)) for numbered in enumerate(catalogue.clauses)]
        self._inference_facts = "".join(self._state_inferences())
        everything = [self.program(range(len(catalogue.clauses)), self.inputs.everything), program("assumed")]
        is_built_in = catalogue.sources == (str(DEFAULT_CATALOGUE),)
        self._answers = Answers(ground_once(everything) if is_built_in else ground(everything))
        literals = self._answers.literals["satisfied"]
        self._satisfiable = {
            number: Atom(number, literals[number], self.inputs.of_clause[number])
            for number, clause in enumerate(catalogue.clauses)
            if clause.probability
        }
        self._by_indispensable = [
            (self.inputs.indispensable(catalogue.clauses[number]), atom) for number, atom in self._satisfiable.items()
        ]
        self._needs = dict(zip(catalogue.clauses, self.inputs.of_clause, strict=True))
        self._touched_by = cache(self._depending_on)
        self._kept = cache(lambda make: make(self))
        self._charge = lru_cache(maxsize=4096)(self._find_charge)
        self._support = lru_cache(maxsize=4096)(self._find_support)
        self._completing = lru_cache(maxsize=16384)(self._recall_completing)
        self.satisfied = lru_cache(maxsize=1024)(self._find_satisfied)
        """The numbers of the clauses that some inputs satisfy."""

    def kept(self, make: Callable[["Derivation"], Helper]) -> Helper:
        """What `make` gives for this derivation, made once. What it remembers is then freed with the catalogue."""
        return cast(Helper, self._kept(make))

    def _state_clause(self, number: int, clause: Clause) -> Iterator[str]:
        yield fact("clause", number, self._contexts[clause.context])
        yield from (fact("needs", number, unit) for unit in clause.units)
        yield from (fact("after", number, self._outcomes[outcome]) for outcome in clause.after)
        if clause.outcome in self._outcomes:
            yield fact("brings_about", number, self._outcomes[clause.outcome])

    def _state_inferences(self) -> Iterator[str]:
        for name in dict.fromkeys(name for _, name in self._keys):
            yield from (fact("infers", number, name) for number in self.inputs.inferences_of(name))
        for number, (_, premises) in enumerate(self.catalogue.inferences):
            yield from (fact("premise", number, part) for part in premises if len(premises) > 1)

    def program(self, clauses: Iterable[int], inputs: int) -> str:
        """`consequences.lp`, with the facts of some clauses and some inputs."""
        parts = [program("consequences"), self._inference_facts]
        parts += [self._clause_facts[number] for number in clauses]
        parts += [self._input_facts[position] for position in positions(inputs)]
        return "\n".join(parts)

    def _find_satisfied(self, inputs: int) -> tuple[int, ...]:
        # Looking at a digit takes a third of the time of masking a long integer, and rules most clauses out.
        digits = f"{inputs:0{len(self._keys)}b}"[::-1]
        possible = [atom for at, atom in self._by_indispensable if at is None or digits[at] == "1"]
        return tuple(self._answers.true_among(possible, inputs))

    def clauses(self, inputs: int) -> list[Clause]:
        clauses = self.catalogue.clauses
        return [clauses[number] for number in self.satisfied(inputs)]

    def charges(self, inputs: int, price: Callable[[Clause], float]) -> list[Charge]:
        """The clauses that these inputs satisfy, costliest first. Fewer inputs satisfy no others."""
        charges = [self._charge(number, price) for number in self.satisfied(inputs)]
        return sorted(charges, key=attrgetter("price"), reverse=True)

    def _find_charge(self, number: int, price: Callable[[Clause], float]) -> Charge:
        clause = self.catalogue.clauses[number]
        return Charge(price(clause), number, clause.action, self.inputs.of_clause[number])

    def is_satisfied(self, number: int, inputs: int) -> bool:
        """For one clause that has some probability."""
        return self._answers.is_true(self._satisfiable[number], inputs)

    def completing(self, number: int, inputs: int, uses: int) -> tuple[str, ...]:
        """The units of which any one satisfies a clause, once it is added under some uses."""
        try:
            return self.recall_completing(number, inputs, uses)
        except UnsettledError:
            return self._solve_completing(self._satisfiable[number], inputs, uses & ~inputs)

    def recall_completing(self, number: int, inputs: int, uses: int) -> tuple[str, ...]:
        """The same, but raises `UnsettledError` rather than ask the solver."""
        atom = self._satisfiable[number]
        given = inputs & atom.relevant
        addable = uses & atom.relevant & ~given
        return self._completing(atom, given, addable) if addable else ()

    def _recall_completing(self, atom: Atom, given: int, addable: int) -> tuple[str, ...]:
        supplying = self.inputs.supplying(addable)
        return tuple(unit for added, units in supplying.items() if atom.recall(given | added) for unit in units)

    def _solve_completing(self, atom: Atom, inputs: int, offered: int) -> tuple[str, ...]:
        """Each solve answers for the other clauses too, so there is at most one for each unit."""
        self.satisfied(inputs | offered)
        found: list[str] = []
        for added, units in self.inputs.supplying(offered & atom.relevant).items():
            try:
                is_satisfied = atom.recall(inputs & atom.relevant | added)
            except UnsettledError:
                more = inputs | self.inputs.of_unit[units[0]] & offered
                is_satisfied = atom.number in self._answers.true_among(self._touched_by(units[0]), more)
            if is_satisfied:
                found += units
        return tuple(found)

    def _depending_on(self, unit: str) -> list[Atom]:
        return [atom for atom in self._satisfiable.values() if atom.relevant & self.inputs.of_unit[unit]]

    @cached_property
    def _inferable(self) -> dict[int, Atom]:
        literals = self._answers.literals["holds"]
        return {at: Atom(at, literals[at], self.inputs.giving(*self._keys[at])) for at in sorted(literals)}

    def _is_known(self, context: Context, name: str, inputs: int) -> bool:
        at = self.inputs.position[context, name]
        if inputs >> at & 1:
            return True
        return at in self._inferable and self._answers.is_true(self._inferable[at], inputs)

    def in_play(self, inputs: int) -> int:
        """Those of these inputs, and of what they let be inferred, that a satisfied clause depends on."""
        needed = union(self.inputs.of_clause[number] for number in self.satisfied(inputs))
        inferred = self._answers.true_among(self._inferable.values(), inputs)
        return needed & (inputs | union(1 << at for at in inferred))

    @cached_property
    def _concluded(self) -> list[str]:
        return list(dict.fromkeys(inference.unit for inference in self.catalogue.inferences))

    def inferred(self, inputs: int) -> set[str]:
        """Those of the units that can follow from others which are held, under any use."""
        return {unit for unit in self._concluded if self._is_known(ANY_USE, unit, inputs)}

    def chain(self, clause: Clause, inputs: int) -> list[Clause]:
        """A clause that these inputs satisfy, then one satisfied clause for each action that it rests on."""
        if not clause.after:
            return [clause]
        # An outcome takes the first clause that needs only earlier ones, so that none is explained by itself.
        ways: dict[Outcome, Clause] = {}
        satisfied = self.clauses(inputs)
        while ready := [it for it in satisfied if it.outcome not in ways and ways.keys() >= set(it.after)]:
            ways.update((way.outcome, way) for way in reversed(ready))
        found, pending = {clause: None}, list(clause.after)
        while pending:
            if (way := ways[pending.pop(0)]) not in found:
                found[way] = None
                pending += way.after
        return list(found)

    def support(self, clause: Clause, inputs: int, *, shortest: bool = False) -> int:
        """What satisfies a clause, directly or through inferences. If `shortest`, what is given needs no inference."""
        return self._support(clause, inputs & self._needs[clause], shortest)

    def _find_support(self, clause: Clause, inputs: int, shortest: bool) -> int:
        bits, pending = 0, list(clause.units)
        while pending:
            name = pending.pop()
            bit = 1 << self.inputs.position[clause.context, name]
            if not bits & bit:
                bits |= bit
                for number in () if shortest and inputs & bit else self.inputs.inferences_of(name):
                    premises = self.catalogue.inferences[number].premises
                    if all(self._is_known(clause.context, part, inputs) for part in premises):
                        pending += premises
        return bits

    def affected(self, units: Iterable[str]) -> list[str]:
        """The actions with a clause that draws on all of these units."""
        vocabulary = self.catalogue.vocabulary
        facts = []
        for unit in units:
            if not vocabulary.knows("data", unit):
                raise InputError(vocabulary.unknown("data", unit))
            facts.append(fact("asked", unit))
            possible = vocabulary.expand("data", [unit])
            names = (name for name in vocabulary.names("data") if possible & self.inputs.sources(name))
            facts += [fact("stands_for", unit, name) for name in names]
        control = grounded([program("affected"), self._inference_facts, *self._clause_facts, *facts])
        numbers = sorted(atom.symbol.arguments[0].number for atom in control.symbolic_atoms.by_signature("affected", 1))
        return list(dict.fromkeys(self.catalogue.clauses[number].action for number in numbers))

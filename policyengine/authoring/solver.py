"""One grounding of the universe with some rules, to be asked many questions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import clingo

from policyengine.authoring.subjects import LISTS
from policyengine.authoring.universe import AXIS_OF, FRAME, ROOT, FrameOption, Universe, is_about_terms
from policyengine.authoring.witnesses import Filled, Witness, witness
from policyengine.consequences.derivation import Derivation
from policyengine.consequences.grounding import grounded
from policyengine.model.elements import IMPLIED_TAGS, Element, Term, unstated
from policyengine.model.knowledge import program
from policyengine.model.policy import UNDECLARED
from policyengine.model.rules import Condition
from policyengine.model.statement import NON_IDENTIFIABLE, ClaimedBasis
from policyengine.preferences.matching.circuit import Circuit
from policyengine.preferences.matching.facts import ConditionFacts
from policyengine.preferences.matching.subject import SUBJECT
from policyengine.support.asp import fact
from policyengine.support.bits import positions, union
from policyengine.support.interrupts import interrupts_deferred

MAX_CONFLICTS = 10_000
"""For each question. The solver gives up after these, and the answer says so."""

# Most questions are easy and a witness holds little, so a light heuristic that tries "false" first halves the time.
_SEARCH_OPTIONS = ("--opt-strategy=usc,oll", "--heuristic=Vmtf", "--sign-def=neg")


class Atom(NamedTuple):
    """Something to assume of the evidence."""

    predicate: str
    arguments: tuple[int | str, ...]
    true: bool = True

    def __invert__(self) -> "Atom":
        return self._replace(true=not self.true)


class Problem(NamedTuple):
    """What does not depend on how the universe is looked at."""

    universe: Universe
    conditions: ConditionFacts
    derivation: Derivation
    clauses: Sequence[int]
    """The clauses of the catalogue that matter."""
    facts: Sequence[str]
    witness_facts: Sequence[str] = ()


class _Solved(NamedTuple):
    """A model, or else the assumptions that cannot hold together. Neither, if the solver gave up."""

    shown: Sequence[clingo.Symbol] | None = None
    core: list[Atom] | None = None


class Solver:
    """Finds witnesses or, if `proving`, contradictions, among policies with this many statements and data groups."""

    def __init__(self, problem: Problem, statements: int, data_groups: int, proving: bool) -> None:
        self._problem = problem
        self._proving = proving
        self._copies = {"STATEMENT": statements, "DATA-GROUP": data_groups}
        inputs = problem.derivation.inputs
        self._inputs = union(inputs.of_clause[number] for number in problem.clauses)
        self._one_input_per_context = inputs.one_per_context(self._inputs)
        self.tags: list[str] = [ROOT]
        self.children: dict[int, list[int]] = {}
        self.options: list[FrameOption] = []
        parts = [program("core"), program("universe"), *problem.conditions.facts, *problem.facts, *self._frame(0)]
        for tag in dict.fromkeys(self.tags):
            parts += self._option_facts(tag)
        parts.append(problem.derivation.program(problem.clauses, self._inputs))
        parts += ["proving."] if proving else [program("witness"), *problem.witness_facts]
        self._control = grounded(parts, f"--solve-limit={MAX_CONFLICTS}", *_SEARCH_OPTIONS)
        self._literals: dict[tuple[str, tuple[int | str, ...]], int] = {}

    def _frame(self, parent: int) -> Iterator[str]:
        self.children[parent] = []
        for tag in FRAME.get(self.tags[parent], ()):
            for copy in range(self._copies.get(tag, 1)):
                number = len(self.tags)
                self.tags.append(tag)
                yield fact("element", number, tag) + fact("child", parent, number)
                if copy:
                    yield fact("follows", number, self.children[parent][-1])
                self.children[parent].append(number)
                if tag in AXIS_OF:
                    yield fact("axis", number, AXIS_OF[tag])
                    if tag in IMPLIED_TAGS.values():
                        yield fact("implied", number) + fact("terms", number)
                    elif not self._proving:
                        yield fact("terms", number)
                yield from self._frame(number)

    def _choices_for(self, tag: str) -> Iterable[FrameOption]:
        universe = self._problem.universe
        if tag == "STATEMENT":
            return [FrameOption(NON_IDENTIFIABLE, size=4), *universe.options(tag)]
        if tag not in IMPLIED_TAGS.values():
            return universe.options(tag)
        axis = AXIS_OF[tag]
        if self._proving:
            return universe.native_terms(axis)
        if axis == "data":
            return []
        return [
            FrameOption(
                unstated(axis, choice).terms[0], ("native", "p3p") if choice == "always" else ("native",), size=3
            )
            for choice in universe.choices_on(axis)
        ]

    def _option_facts(self, tag: str) -> Iterator[str]:
        universe, conditions = self._problem.universe, self._problem.conditions
        asked = list(universe.asked[tag])
        if self._proving:
            yield from (fact("open", conditions.add(atom), tag) for atom in asked if not universe.exhausts(atom, tag))
            if tag in AXIS_OF:
                asked = [atom for atom in asked if is_about_terms(atom) == (tag in IMPLIED_TAGS.values())]
        numbers = [conditions.add(atom) for atom in asked]
        circuit = Circuit(asked, self._problem.derivation.catalogue.vocabulary)
        distinct: dict[object, tuple[FrameOption, list[tuple[object, ...]]]] = {}
        for option in sorted(self._choices_for(tag), key=FrameOption.weight):
            holder = option.element if option.attribute else Element(tag, [option.element])
            traits = [("meets", numbers[index]) for index in circuit.met(holder)] + self._traits(option, tag)
            distinct.setdefault((tuple(traits), option.element if option.kept else None), (option, traits))
        for option, traits in distinct.values():
            number = len(self.options)
            self.options.append(option)
            yield fact("option", tag, number) + fact("size", number, option.weight())
            yield "".join(fact(str(predicate), number, *arguments) for predicate, *arguments in traits)

    def _traits(self, option: FrameOption, tag: str) -> list[tuple[object, ...]]:
        element = option.element
        traits: list[tuple[object, ...]] = [] if self._proving else [("format", name) for name in option.formats]
        if tag == "REQUEST-GROUP" and not option.attribute:
            traits.append(("exclusive", "request"))
        elif tag == SUBJECT:
            traits += self._subject_traits(element.tag, option.written)
        elif option.attribute:
            traits.append(("exclusive", next(iter(element.attributes))))
        elif isinstance(element, ClaimedBasis):
            traits.append(("exclusive", element.tag))
        elif element is NON_IDENTIFIABLE:
            traits.append(("nothing",))
        elif isinstance(element, Term):
            traits.append(("term",))
            if not self._proving and element.clarity(self._problem.derivation.catalogue.vocabulary) == "unreadable":
                traits.append(("unreadable",))
            if element.axis != "retention" and "native" in option.formats and not self._proving:
                traits.append(("choice", element.choice))
            if self._inputs and (tag in IMPLIED_TAGS.values() or not self._proving):
                allowed = self._problem.derivation.inputs.of_term(element)
                if element.axis == "data":
                    traits += [("supplies", position) for position in positions(allowed & self._inputs)]
                else:
                    traits += [("allows", position) for position in positions(allowed & self._one_input_per_context)]
        return traits

    def _subject_traits(self, tag: str, value: str) -> Iterator[tuple[object, ...]]:
        # An SDK that the table speaks for may also lack its manifest, though no witness needs to show that.
        if tag not in LISTS and not (self._proving and (tag, value) == ("FORMAT", "missing-manifest")):
            yield "exclusive", tag
        if not self._proving:
            yield "trait", tag
            if tag == "FORMAT" and value in UNDECLARED:
                yield ("undeclared",)

    def statements(self) -> list[int]:
        return [number for number, tag in enumerate(self.tags) if tag == "STATEMENT"]

    def holds(self, condition: Condition, element: int) -> Atom:
        return Atom("holds", (self._problem.conditions.add(condition), element))

    def _literal(self, atom: Atom) -> int:
        """Zero for an atom that grounding found to be false."""
        key = atom.predicate, atom.arguments
        if key not in self._literals:
            terms = [
                clingo.Number(value) if isinstance(value, int) else clingo.String(value) for value in atom.arguments
            ]
            found = self._control.symbolic_atoms[clingo.Function(atom.predicate, terms)]
            self._literals[key] = found.literal if found else 0
        return self._literals[key] if atom.true else -self._literals[key]

    def _solve(self, atoms: Sequence[Atom], smallest: bool = False) -> _Solved:
        if impossible := [atom for atom in atoms if atom.true and not self._literal(atom)]:
            return _Solved(core=[impossible[0]])
        by_literal = {literal: atom for atom in atoms if (literal := self._literal(atom))}
        settings = self._control.configuration.solve
        settings.opt_mode, settings.models = ("opt", 0) if smallest else ("ignore", 1)  # type: ignore[union-attr]
        shown = None
        with interrupts_deferred(), self._control.solve(list(by_literal), yield_=True) as models:
            for model in models:
                shown = model.symbols(shown=True)
            if shown is None and models.get().unsatisfiable:
                return _Solved(core=[by_literal[literal] for literal in models.core()])
        return _Solved(shown)

    def possible(self, atoms: Sequence[Atom]) -> bool:
        return self._solve(atoms).shown is not None

    def contradiction(self, atoms: Sequence[Atom]) -> list[Atom] | None:
        """A minimal subset of the assumptions that cannot hold together, if there is one."""
        if (core := self._solve(atoms).core) is None:
            return None
        # Later assumptions are dropped first, so the earliest rules get the blame.
        core = [atom for atom in atoms if atom in core]
        for atom in reversed(core[:]):
            rest = [other for other in core if other != atom]
            if self._solve(rest).core is not None:
                core = rest
        return core

    def smallest(self, atoms: Sequence[Atom]) -> Witness | None:
        shown, core = self._solve(atoms, smallest=True)
        if shown is None and core is None and (larger := self._solve(atoms).shown) is not None:
            shown = self._pruned(atoms, larger)
        if shown is None:
            return None
        held: dict[int, list[FrameOption]] = {0: []}
        native = False
        for symbol in sorted(shown):
            arguments = symbol.arguments
            if symbol.name == "written":
                native = arguments[0].string == "native"
            else:
                held.setdefault(arguments[0].number, []).extend(self.options[each.number] for each in arguments[1:])
        return witness(self._filled(0, held), native)

    def _pruned(self, atoms: Sequence[Atom], shown: Sequence[clingo.Symbol]) -> Sequence[clingo.Symbol]:
        """Where the smallest model is too hard to find, one from which no option can be dropped."""

        def options_in(symbols: Iterable[clingo.Symbol]) -> set[Atom]:
            return {Atom("has", tuple(each.number for each in it.arguments)) for it in symbols if it.name == "has"}

        every = options_in(found.symbol for found in self._control.symbolic_atoms.by_signature("has", 2))
        held = options_in(shown)
        for option in sorted(held, reverse=True):
            if option in held:
                absent = [~other for other in every if other == option or other not in held]
                if smaller := self._solve([*atoms, *absent]).shown:
                    shown, held = smaller, options_in(smaller)
        return shown

    def _filled(self, number: int, held: Mapping[int, list[FrameOption]]) -> Filled:
        children = [self._filled(child, held) for child in self.children[number] if child in held]
        return Filled(self.tags[number], held[number], children)

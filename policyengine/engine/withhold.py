"""The fewest units without which a declaration would be accepted, rules included."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from policyengine.consequences.undoing import sole_cheapest
from policyengine.consequences.withholding import cheapest
from policyengine.engine.arbiter import Arbiter, Assessment, Case
from policyengine.engine.openings import Openings, is_lenient, true_rules
from policyengine.model.elements import Group, Term
from policyengine.model.policy import Policy
from policyengine.model.rules import Rule
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import Vocabulary
from policyengine.preferences.matching.element_tests import readable_terms
from policyengine.preferences.matching.withholding import may_come_true, rules_program

RULES_AT_FIRST = 32


def units_to_withhold(arbiter: Arbiter, case: Case, found: Assessment, supplied: Mapping[str, int]) -> tuple[str, ...]:
    """Empty if it is accepted, or if no set would do. `supplied` has the inputs of each unit that it declares."""
    if found.verdict == "accept" or case.policy is None or case.policy.origin == "prose":
        return ()
    return _Search(arbiter, case, case.policy, found, supplied).run()


def _units_alone(statement: Statement, vocabulary: Vocabulary) -> Iterator[tuple[str, Statement]]:
    """Each unit of a statement, with what is left of the statement when all other data is withheld."""
    groups = [child for child in statement.children if isinstance(child, Group) and child.axis == "data"]
    rest = [child for child in statement.children if child not in groups]
    for group in groups:
        for term in group.terms:
            for unit, alone in _narrowings(term, vocabulary):
                yield unit, Statement([*rest, group.with_terms((alone,))])


@lru_cache(maxsize=1024)
def _narrowings(term: Term, vocabulary: Vocabulary) -> list[tuple[str, Term]]:
    units = readable_terms(term, vocabulary)
    return [(unit, term.saying([unit]) if len(units) > 1 else term) for unit in units]


class _Search:
    def __init__(
        self, arbiter: Arbiter, case: Case, policy: Policy, found: Assessment, supplied: Mapping[str, int]
    ) -> None:
        self._arbiter = arbiter
        self._case = case
        self._policy = policy
        self._understood = arbiter.may_accept(policy)
        self._clauses = found.clauses
        self._supplied = supplied
        self._held = arbiter.derivation.inputs.of(case.weights.held)
        self._openings = Openings(arbiter, case, policy)
        self._possible = self._openings.possible

    def run(self) -> tuple[str, ...]:
        if any(rule.behaviour == "accept" for rule in self._possible):
            return self._under_rules()
        if not self._understood:
            return ()
        # Rules that never accept only narrow the choice, so a set that is best on cost and gets past them is best.
        units = self._sole_cheapest(self._supplied)
        if units is None:
            units = self._solved(self._supplied)
        if all(map(is_lenient, self._possible)) or all(map(is_lenient, self._true_without(units)[:1])):
            return units
        return self._under_rules()

    def _sole_cheapest(self, supplied: Mapping[str, int]) -> tuple[str, ...] | None:
        weights = self._case.weights
        return sole_cheapest(self._arbiter.derivation, supplied, self._held, weights.barrier, weights.tolerance)

    def _solved(self, supplied: Mapping[str, int], rules: str = "") -> tuple[str, ...]:
        weights = self._case.weights
        return cheapest(
            self._arbiter.derivation,
            supplied,
            held=self._held,
            price=weights.barrier,
            tolerance=weights.tolerance,
            understood=self._understood,
            rules=rules,
        )

    def _without(self, units: Iterable[str]) -> Case:
        return self._case._replace(policy=self._policy.without(units, self._arbiter.catalogue.vocabulary))

    def _true_without(self, units: Iterable[str]) -> list[Rule]:
        return list(true_rules(self._arbiter, self._without(units)))

    def _under_rules(self) -> tuple[str, ...]:
        if self._understood:
            units = self._by_openings()
            return self._by_solver() if units is None else units
        accepting = (rule for rule in self._possible if rule.behaviour == "accept")
        return self._by_solver() if any(self._arbiter.matcher.may_accept(it, self._policy) for it in accepting) else ()

    def _by_openings(self) -> tuple[str, ...] | None:
        """Each opening takes at least some set. If one of those is the smallest and is enough, it is the answer."""
        least: set[frozenset[str]] = set()
        fewest = len(self._supplied)
        for closing, openings in sorted(self._closed_by().items(), key=lambda entry: len(entry[0])):
            if len(closing) > fewest:
                break
            behaviours = self._reached(openings, closing)
            if "accept" in behaviours:
                least.add(closing)
            elif "weigh" in behaviours:
                left = {unit: inputs for unit, inputs in self._supplied.items() if unit not in closing}
                costly = self._sole_cheapest(left)
                if costly is None and len(self._possible) <= RULES_AT_FIRST:
                    return None  # It takes the solver anyway, which may as well see so few rules.
                least.add(closing.union(self._solved(left) if costly is None else costly))
            fewest = min(map(len, least), default=fewest)
        smallest = [tuple(sorted(units)) for units in least if len(units) == fewest]
        if len(smallest) > 1:
            return None
        if smallest and self._arbiter.assess(self._without(smallest[0])).verdict == "accept":
            return smallest[0]
        return () if fewest == len(self._supplied) else None

    def _closed_by(self) -> dict[frozenset[str], list[int]]:
        """The openings, by the units of which any one would close them."""
        openings, parts = self._openings, defaultdict(list)
        for statement in openings.closing():
            for unit, part in _units_alone(statement, self._arbiter.catalogue.vocabulary):
                parts[unit].append(part)
        left = {unit: openings.left_by(part) for unit, part in parts.items()}
        found = defaultdict(list)
        for opening in openings.all:
            found[frozenset([unit for unit in left if opening not in left[unit]])].append(opening)
        return found

    def _reached(self, openings: list[int], withheld: frozenset[str]) -> set[str]:
        """The behaviours of those of these openings that may be taken once some units, or more, are withheld."""
        matcher = self._arbiter.matcher
        possible = may_come_true(matcher).union(rule.index for rule in self._true_without(withheld))
        behaviours: set[str] = {matcher.rules[index - 1].behaviour for index in possible.intersection(openings)}
        return behaviours | {"weigh"} if self._openings.no_rule in openings else behaviours

    def _by_solver(self) -> tuple[str, ...]:
        """Thousands of rules are slow to ground, so the solver is shown more only while its answer needs them.

        It takes a lenient rule that it is not shown to accept everything. No set that is enough is then ruled out.
        """
        matcher, evidence = self._arbiter.matcher, self._arbiter.evidence(self._case, self._clauses)
        # A few rules are shown whole, so that one compiled program serves every policy.
        candidates = matcher.rules if len(matcher.rules) <= RULES_AT_FIRST else self._possible
        shown = {rule.index for rule in candidates[:RULES_AT_FIRST]}
        while True:
            hidden = [rule for rule in self._possible if rule.index not in shown]
            end = next((rule.index for rule in hidden if is_lenient(rule)), None)
            before = tuple(index for index in sorted(shown) if end is None or index < end)
            rules = rules_program(matcher, before, evidence, self._policy, then_accept=end is not None)
            units = self._solved(self._supplied, rules)
            if not hidden:
                return units
            true = self._true_without(units)
            deciding = true[0].index if true else len(matcher.rules)
            tried = [rule for rule in hidden if rule.index <= deciding]
            missed = {rule.index for rule in tried if is_lenient(rule) or (true and rule is true[0])}
            if not missed:
                return units
            # The other true rules would be next. Doubling keeps the rounds few.
            shown |= missed.union([rule.index for rule in true if rule.index not in shown][: len(shown)])
